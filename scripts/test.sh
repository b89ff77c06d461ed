#!/usr/bin/env bash
# Builds ringtrace with its tests and runs them. Arguments go to ctest, as in `-R mpi/`.
# With --sanitize first, it does so with the sanitizers, in build-sanitize.
# With CI=true, compiler warnings and skipped tests are failures.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"

options=(-DRINGTRACE_TESTS=ON)
[[ ${CI:-} != true ]] || options+=(-DRINGTRACE_WERROR=ON)

install_test_packages
install_trace_processor
if [[ ${1:-} == --sanitize ]]; then
    build=$root/build-sanitize
    configure_sanitized
    set -- --label-exclude unsanitized "${@:2}"
else
    configure "${options[@]}"
fi
compile

cd "$build"
ctest --output-on-failure --no-tests=error --output-log ctest.log "$@"

# CTest knows of skipped files; unittest and cmocka report skipped cases inside a passing one.
skips='\*\*\*Skipped|^OK \(.*skipped=|^\[  SKIPPED \]|^skipped: '
if [[ ${CI:-} == true ]] && grep -ahE "$skips" ctest.log Testing/Temporary/LastTest.log >&2; then
    say "tests were skipped, which CI=true forbids: see $build/Testing/Temporary/LastTest.log"
    exit 1
fi
