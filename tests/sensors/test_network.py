"""Real link counters, against known MPI traffic over TCP between two network namespaces."""

import os
import unittest

from harness import RINGTRACE, SOURCE, Case, require

MIB = 1 << 20

# Runs in namespaces of its own, as node "left", and makes node "right" beside it. All of them end
# with their processes, so nothing can be left behind.
TWO_NODES = """
set -e
hostname left
mount -t sysfs none /sys
ip link set lo up
mkfifo made
unshare --net --uts --mount sh -c \\
    'hostname right; mount -t sysfs none /sys; echo > made; exec sleep 200' &
right=$!
trap 'kill $right' EXIT
read -r _ < made
ip link add eth0 type veth peer name eth0 netns $right
ip address add 192.0.2.1/24 dev eth0
ip link set eth0 up
enter="nsenter --target $right --net --uts --mount --wd=$PWD"
$enter sh -c 'ip link set lo up; ip address add 192.0.2.2/24 dev eth0; ip link set eth0 up'
printf '#!/bin/sh\\nshift\\nexec %s sh -c "$*"\\n' "$enter" > agent
chmod +x agent
"$1" run -o trace -- mpirun.openmpi --mca plm_rsh_agent "$PWD/agent" --mca btl self,tcp \\
    --mca pml ob1 --mca rtc ^hwloc --host left,192.0.2.2 -n 2 ./exchange
"""


class Network(Case):
    def test_links_carry_what_mpi_sent(self):
        self.sh("mpicc.openmpi", SOURCE / "tests/sensors/exchange.c", "-o", "exchange")
        self.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        unshare = ["unshare", *user, "--net", "--uts", "--mount"]
        if self.sh(*unshare, "mount", "-t", "sysfs", "none", "/sys", status=None).returncode:
            self.skipTest("this user cannot make network namespaces")
        self.sh(*unshare, "sh", "-c", TWO_NODES, "sh", RINGTRACE, timeout=120)
        rows = self.json("links", "trace")
        value = {(r["node"], r["region"], r["link"], r["counter"]): r["value"] for r in rows}
        for region, sender, receiver, size in (
            ("1", "left", "right", 8),
            ("2", "right", "left", 2),
        ):
            for node, way in ((sender, "tx"), (receiver, "rx")):
                self.assertEqual(value[node, region, "mpi", f"offnode_{way}_bytes"], size * MIB)
                # Headers add up to 5%, if the kernel does not merge packets.
                measured = value[node, region, "eth0", f"{way}_bytes"] / (size * MIB)
                self.assertTrue(1 <= measured < 1.1, (node, region, measured))
            self.assertLess(value[receiver, region, "eth0", "tx_bytes"], size * MIB / 10)


if __name__ == "__main__":
    require("mpicc.openmpi", "mpirun.openmpi", "ip", "unshare", "nsenter", "hostname")
    unittest.main()
