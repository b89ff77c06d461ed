"""Rerunning with the written file cuts the bytes on a real link, between network namespaces."""

import shlex
import subprocess
import sys
import unittest

from harness import PROGRAMS, RINGTRACE, SOURCE, Case, require

UNSHARE = ("unshare", "--map-root-user", "--net", "--mount", "--uts")
MIB = 1 << 20


class Rerun(Case):
    def link_bytes(self, *command):
        env = {"OMPI_MCA_btl": "self,tcp", "UCX_TLS": "tcp,self"}
        env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        for leftover in self.dir.glob("ready*"):
            leftover.unlink()
        cluster = (*UNSHARE, SOURCE / "tests" / "mpi" / "nodes.sh")
        result = self.sh(*cluster, *command, env=env, timeout=120, status=None)
        self.assertRegex(result.stdout, r"^\d+\n", result.stderr)
        return int(result.stdout.split()[0])

    def check(self, mpi, launcher, agent, hosts):
        launch = (f"mpirun.{mpi}", *agent, self.dir / "agent")
        first = (*launch, hosts, "node1:2,node2:2", "-n", "4", PROGRAMS / f"pairs.{mpi}")
        before = self.link_bytes(RINGTRACE, "run", "-o", "trace", "--", *first)
        out = self.ringtrace("placement", "trace", "--for", launcher, "-o", "ranks").stdout
        self.assertIn("Off-node: 16 MiB before, 1 MiB after", out)
        after = self.link_bytes(*launch, *shlex.split(out.split("Launch with:")[1])[1:])
        # Headers and the setting up of connections add a little.
        for measured, predicted in ((before, 16 * MIB), (after, MIB)):
            self.assertTrue(predicted <= measured < 1.15 * predicted, (measured, predicted))

    def test_open_mpi(self):
        self.check("openmpi", "openmpi", ("--mca", "plm_rsh_agent"), "--host")

    def test_mpich(self):
        self.check("mpich", "hydra", ("-launcher", "rsh", "-launcher-exec"), "-hosts")


if __name__ == "__main__":
    require("mpirun.openmpi", "mpirun.mpich", "unshare", "nsenter")
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        print("skipped: this user may not make namespaces")
        sys.exit(77)
    unittest.main()
