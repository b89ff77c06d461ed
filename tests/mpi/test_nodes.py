"""`run` gets the tracer to other nodes, which are network namespaces here."""

import subprocess
import sys
import unittest

from harness import PROGRAMS, RINGTRACE, SOURCE, Case, require

UNSHARE = ("unshare", "--map-root-user", "--net", "--mount", "--uts")


class Nodes(Case):
    def check(self, mpi, *launch):
        # MPICH 4.0 sometimes hangs over TCP, traced or not. The hosts share System V memory.
        env = {"OMPI_MCA_btl": "self,tcp", "UCX_TLS": "sysv,self"}
        env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        run = (RINGTRACE, "run", "-o", "trace", "--level", "profile", "--")
        cluster = (*UNSHARE, SOURCE / "tests" / "mpi" / "nodes.sh")
        program = PROGRAMS / f"exchange.{mpi}"
        result = self.sh(*cluster, *run, f"mpirun.{mpi}", *launch, program, env=env, timeout=60)
        self.assertEqual(result.stdout, "got 42\n")
        self.assertIn("2 ranks on 2 nodes", result.stderr)
        self.assertEqual(len(self.json("runs", "trace")), 1)
        cells = {("node1", "node2"): (1, 12), ("node2", "node1"): (1, 12)}
        self.assertEqual(self.matrix("--by", "node", "--strict"), cells)
        self.assertIn("profile", self.ringtrace("dump", "trace", status=2).stderr)

    def test_open_mpi(self):
        agent = ("--mca", "plm_rsh_agent", self.dir / "agent")
        self.check("openmpi", *agent, "--host", "node1,node2", "-n", "2")

    def test_mpich(self):
        agent = ("-launcher", "rsh", "-launcher-exec", self.dir / "agent")
        self.check("mpich", *agent, "-hosts", "node1,node2", "-n", "2")


if __name__ == "__main__":
    require("mpirun.openmpi", "mpirun.mpich", "unshare", "nsenter")
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        print("skipped: this user may not make namespaces")
        sys.exit(77)
    unittest.main()
