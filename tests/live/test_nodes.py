"""A job on two nodes, each with its own /dev/shm, seen from them and from a login node."""

import csv
import io
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from jobs import QUICK, JobCase

from harness import PROGRAMS, RINGTRACE, SOURCE, require

UNSHARE = ("unshare", "--map-root-user", "--net", "--mount", "--uts")


class Nodes(JobCase):
    def setUp(self):
        super().setUp()
        del self.env["RINGTRACE_RING_DIR"]
        self.env.update(OMPI_MCA_btl="self,tcp", UCX_TLS="tcp,self")
        self.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        script = "mount -t tmpfs tmpfs /dev/shm; echo $$ >head.pid; echo; exec sleep 600"
        head = self.start(*UNSHARE, SOURCE / "tests" / "mpi" / "nodes.sh", "sh", "-c", script)
        self.assertEqual(head.stdout.readline(), "\n")

    def holder(self, node):
        return (self.dir / f"{node}.pid").read_text().strip()

    def enter(self, node):
        spaces = ("--user", "--preserve-credentials", "--net", "--mount", "--uts")
        return ("nsenter", "--target", self.holder(node), *spaces, f"--wd={self.dir}")

    def on(self, node, *arguments, status=None):
        return self.sh(*self.enter(node), RINGTRACE, *arguments, status=status).stdout

    def rows_on(self, node, *arguments):
        return list(csv.DictReader(io.StringIO(self.on(node, *arguments, "--format", "csv"))))

    def rings_on(self, node):
        return list(Path(f"/proc/{self.holder(node)}/root/dev/shm").glob("*.ring"))

    def recovers(self, node):
        self.on(node, "recover", "trace", status=0)
        return not self.rings_on(node)

    def submit(self, scene):
        run = (RINGTRACE, "run", "-o", "trace", "--set", "flush_interval=50ms", "--")
        hosts = ("--mca", "plm_rsh_agent", self.dir / "agent", "--host", "node1:2,node2:2")
        program = ("--bind-to", "none", PROGRAMS / "stuck.openmpi", scene)
        return self.start(*self.enter("head"), *run, "mpirun.openmpi", *QUICK, *hosts, *program)

    def test_a_deadlock_seen_from_each_node_then_killed_and_recovered(self):
        job = self.submit("collective")
        for node in ("head", "node1", "node2"):
            self.until(lambda n=node: "Deadlock" in self.on(n, "hang", "trace"), node)
            rows = self.rows_on(node, "hang", "trace")
            self.assertEqual([row["waits_for"] for row in rows], ["2", "2", "3", "2"])
        rows = self.rows_on("head", "top", "trace", "--once")
        self.assertEqual([row["node"] for row in rows], ["node1"] * 2 + ["node2"] * 2)
        self.assertEqual(rows[2]["call"], "MPI_Recv")

        for number in (signal.SIGSTOP, signal.SIGKILL):
            for row in rows:
                os.kill(int(row["pid"]), number)
        job.wait()
        for node in ("node1", "node2"):
            self.assertEqual(len(self.rings_on(node)), 2)
            self.until(lambda n=node: self.recovers(n), node)
        self.assertIn("rank 2 had not entered it", self.on("head", "hang", "trace", status=1))
        calls = {row["call"]: row["count"] for row in self.rows_on("head", "calls", "trace")}
        self.assertEqual(calls["MPI_Allreduce"], "44")


if __name__ == "__main__":
    require("unshare", "nsenter")
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        print("skipped: this user may not make namespaces")
        sys.exit(77)
    unittest.main()
