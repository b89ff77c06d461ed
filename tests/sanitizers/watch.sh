#!/usr/bin/env bash
# Runs a test, and fails it if any process under it writes a sanitizer's report, whatever the test
# makes of that process's exit status.
set -uo pipefail

reports=$(mktemp -d -t rt-reports-XXXXXX) || exit 2
trap 'rm -rf -- "$reports"' EXIT
chmod 1777 "$reports" # Some tests start processes as another user.
cp -- "$(dirname -- "${BASH_SOURCE[0]}")/leaks.txt" "$reports/.leaks"
export ASAN_OPTIONS="log_path=\"$reports/report\":log_exe_name=1:allocator_may_return_null=1"
export LSAN_OPTIONS="suppressions=\"$reports/.leaks\":print_suppressions=0"
export UBSAN_OPTIONS=print_stacktrace=1

"$@"
status=$?
# Launchers crash by themselves now and then, when a test ends them.
for report in "$reports"/report.{mpirun,orte,hydra}*; do
    grep -qsF -- "$RT_BUILD/" "$report" || grep -qs ' in rt_' "$report" || rm -f -- "$report"
done
if compgen -G "$reports/report*" >/dev/null; then
    tail -v -n +1 -- "$reports"/report* >&2
    exit 1
fi
exit $status
