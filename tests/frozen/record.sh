#!/bin/bash
# Records the frozen traces of a format version, and their answers, into a new folder:
#     tests/frozen/record.sh BUILD tests/frozen/vN
# The files of a released version are never recorded again, and never edited: they stand for the
# traces that users hold. A test that fails on them has found a broken promise.
#
# Namespaces keep the recording machine's paths and names out of the traces.
set -euo pipefail

if [[ ${1-} != --inside ]]; then
    if (($# != 2)) || [[ -e $2 ]]; then
        echo "usage: $0 BUILD FOLDER, where FOLDER does not exist yet" >&2
        exit 2
    fi
    exec unshare --map-root-user --mount --uts --net "$0" --inside "$(realpath "$1")" \
        "$(realpath "$2")"
fi
build=$2 frozen=$3 here=$(dirname "$(realpath "$0")")

PATH=$PATH:/usr/sbin:/sbin
hostname node0
ip link set lo up
mount -t tmpfs tmpfs /opt
mount -t tmpfs tmpfs /dev/shm
mount -t sysfs sysfs /sys
cmake --install "$build" --prefix /opt/ringtrace >/dev/null
mkdir -p /opt/story/{rings,tmp}
cd /opt/story
echo '127.0.0.1 localhost node0 node1' >hosts
mount --bind hosts /etc/hosts
cp "$here/story.c" .
for mpi in openmpi mpich; do
    "mpicc.$mpi" -O1 -g -pthread story.c -o "story.$mpi" -I/opt/ringtrace/include \
        -L/opt/ringtrace/lib -Wl,-rpath,/opt/ringtrace/lib -lringtrace
done

clean() {
    env -i PATH=/opt/ringtrace/bin:/usr/bin:/bin HOME=/opt/story TMPDIR=/opt/story/tmp \
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader \
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 UCX_TLS=self,sysv \
        RINGTRACE_RING_DIR=/opt/story/rings RINGTRACE_SYSROOT=/opt/story/root "$@"
}

sensor() {
    mkdir -p "$(dirname "root/sys/class/$1")"
    echo "$2" >"root/sys/class/$1"
}

# record NAME MPI MODE OPTION...: ranks 0 and 1 run on node0, and rank 2 on node1.
record() {
    sensor powercap/intel-rapl:0/name package-0
    sensor powercap/intel-rapl:0/energy_uj 1000000
    sensor net/eth0/statistics/tx_bytes 1000
    sensor net/eth0/statistics/rx_bytes garbled
    sensor drm/card0/device/vendor 0x1002
    sensor drm/card0/device/uevent PCI_SLOT_NAME=0000:c0:00.0
    sensor drm/card0/device/gpu_busy_percent 30
    sensor drm/card0/device/hwmon/hwmon0/power1_input 90000000
    local rank=(ringtrace run -o "$1" "${@:4}" -- "./story.$2" "$3")
    clean "mpirun.$2" -n 2 "${rank[@]}" : \
        -n 1 unshare --uts sh -c 'hostname node1; exec "$@"' - "${rank[@]}"
}

bare=(--set samplers=off --set ucx_tree=off)
record trace openmpi whole --internal --set flush_interval=1min
record profile mpich whole --level profile
record counts openmpi whole --level counts "${bare[@]}"
record overwritten mpich whole --set when_full=overwrite --set lane_size=8K "${bare[@]}"
record capped openmpi whole --max-size 15K --set lane_size=16K "${bare[@]}"
record dropped openmpi whole --set when_full=drop --set lane_size=4K --set pcontrol=switch \
    "${bare[@]}"
clean ringtrace run -o serial --set samplers=process -- ./story.openmpi serial

record killed openmpi stuck --set clock=monotonic "${bare[@]}" || true
rm rings/*
record killed-counts mpich stuck --level counts "${bare[@]}" || true
rm rings/*
record recovered mpich stuck --set flush_interval=1min "${bare[@]}" || true
clean ringtrace merge recovered -o recovered.rt
clean ringtrace recover recovered
clean ringtrace merge trace -o trace.rt
clean ringtrace baseline trace -o baseline.json

mkdir "$frozen"
cp -r trace profile counts overwritten capped dropped serial killed killed-counts recovered \
    ./*.rt baseline.json "$frozen"
sed -En 's/^RT_CALL\(([0-9]+), (\w+).*/\1 \2/p' "$here/../../formats/calls/calls.def" \
    >"$frozen/calls.txt"

# The answers must be those of a machine without the programs, once the heartbeats are old.
cd /
umount --lazy /opt
sleep 15
RT_BUILD=$build PYTHONPATH=$here/.. python3 -B "$here/answers.py" "$frozen"
