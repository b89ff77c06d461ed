#!/usr/bin/env bash
# Builds ringtrace, traces a halo exchange, prints the summary and draws the traffic.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"

(($# == 0)) || fail "takes no arguments. It installs what is missing, builds, and traces an example."

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# Debian's mpicc can be there without its headers.
if command -v mpirun >/dev/null && mpicc -E -x c - <<<'#include <mpi.h>' >/dev/null 2>&1; then
    install_packages build plot
    mpicc=mpicc mpirun=(mpirun)
else
    install_packages build plot openmpi
    mpicc=mpicc.openmpi mpirun=(mpirun.openmpi)
    command -v $mpicc >/dev/null || fail "no MPI was found: put its mpicc and mpirun on PATH."
fi
if [[ $("${mpirun[0]}" --version 2>&1) =~ Open\ MPI|OpenRTE ]]; then
    mpirun+=(--oversubscribe)
    # One machine needs no network, and may have none.
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    ((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# shellcheck disable=SC2119
configure
compile

mkdir -p "$build/demo"
cd "$build/demo"
rm -rf trace halo.png
$mpicc -O2 -o halo "$root/docs/examples/halo.c"
PATH=$build/bin:$PATH
# A container's /dev/shm is often too small for 24 rings.
(($(df -Pk /dev/shm | awk 'NR == 2 { print $4 }') > 256 * 1024)) || export RINGTRACE_RING_DIR=$PWD

show ringtrace run -o trace -- "${mpirun[@]}" -n 24 ./halo
show ringtrace summary trace
show ringtrace plot matrix trace -o halo.png

printf '\nThe heatmap is %s\nAsk the trace more, for example:\n  %q matrix %q\n' \
    "$PWD/halo.png" "$build/bin/ringtrace" "$PWD/trace"
