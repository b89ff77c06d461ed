#!/bin/bash
# Runs a command on a cluster of three hosts: head, node1 and node2. Start it with
# `unshare --map-root-user --net --mount --uts`; the cluster then reaches nothing outside, and ends
# with this script. It writes ./agent, which works like ssh and passes on no environment.
set -eu
PATH=$PATH:/usr/sbin:/sbin

holders=()
trap 'kill "${holders[@]}"' EXIT

hostname head
printf '%s\n' '127.0.0.1 localhost' '10.77.0.100 head' '10.77.0.1 node1' '10.77.0.2 node2' >hosts
mount --bind hosts /etc/hosts
mount -t sysfs sysfs /sys
ip link set lo up
ip link add eth0 type bridge
ip address add 10.77.0.100/24 dev eth0
ip link set eth0 up

for n in 1 2; do
    mkfifo "ready$n"
    unshare --net --uts --mount sh -c "hostname node$n; mount -t sysfs sysfs /sys
        mount -t tmpfs tmpfs /dev/shm; echo >ready$n; exec sleep 600" >/dev/null 2>&1 &
    holders+=($!)
    read -r <"ready$n"
    echo $! >"node$n.pid"
    ip link add "port$n" type veth peer name eth0 netns $!
    ip link set "port$n" master eth0 up
    nsenter --target $! --net sh -c \
        "ip link set lo up; ip address add 10.77.0.$n/24 dev eth0; ip link set eth0 up"
done

cat >agent <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
holder=$(cat "${0%/*}/$1.pid")
shift
exec nsenter --target "$holder" --net --uts --mount \
    env -i PATH="$PATH" HOME="${0%/*}" UCX_TLS=sysv,self sh -c "$*"
END
chmod +x agent
"$@"
