"""Files and rings that only some ranks see. The serial command sees them all, at the same paths."""

import shutil
import subprocess
import sys
import unittest

from compare import QUIET, RANK, ParallelCase, flip, solver

from harness import FRONT, MPIS, PROGRAMS, RINGTRACE, SOURCE, launcher, require, unsanitized

UNSHARE = ("unshare", "--map-root-user", "--mount")
QUESTION = "summary disk/T --format json"


class Disks(ParallelCase):
    """Each rank has its node's folder, node0, node1 or node2, mounted over `disk`."""

    def setUp(self):
        super().setUp()
        self.disk = self.dir / "disk"
        self.T = self.disk / "T"
        self.rings = self.disk / "rings"
        self.rings.mkdir(parents=True)
        self.env["RINGTRACE_RING_DIR"] = str(self.rings)
        self.nodes = [self.dir / f"node{number}" for number in range(3)]
        for node in self.nodes:
            node.mkdir()

    def give(self, path, *nodes):
        for number in nodes:
            copy = self.nodes[number] / path.relative_to(self.disk)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        return copy

    def same_apart(self, question, status=0, warning="", ranks=3, shared=False, **options):
        """If `shared`, only the rings are each node's own."""
        part = "/rings" if shared else ""
        script = f'mount --bind node$(({RANK} % 3)){part} disk{part} && exec "$@"'
        inside = ("unshare", "--mount", "sh", "-c", script, "sh")
        self.same(question, status, warning, ranks, outside=UNSHARE, inside=inside, **options)

    def test_each_node_has_its_own_files_and_the_first_has_none(self):
        run = solver(self.T, per_node=4)
        run[5].ending = "killed"
        run.write()
        flip(run.path(2), 2000)
        for path in (self.T / run.id).iterdir():
            self.give(path, 1 + path.name.startswith("node1"))
        for mpi in MPIS:
            self.same_apart(QUESTION, warning="(rank 2) is", mpi=mpi)
        self.same_apart("regions disk/T --by rank --format csv", ranks=7)
        self.same_apart("matrix disk/T --to 0.0006 --class p2p,rma --format csv", ranks=5)
        self.same_apart(f"calls disk/T/{run.id}")

    def test_files_on_several_nodes_count_once_and_the_longest_is_read(self):
        run = solver(self.T)
        run[3].ending = "killed"
        run.write()
        for rank, nodes in enumerate(((0, 1, 2), (0, 1), (1, 2), (0,), (2,), (1,), (0, 2))):
            self.give(run.path(rank), *nodes)
        self.give(next(self.T.glob("*/*.state")), 1, 2)
        for rank, node in ((0, 0), (2, 2), (5, 0)):
            self.give(run.path(rank), node).write_bytes(run.path(rank).read_bytes()[:3000])
        self.same_apart(QUESTION, warning="rank 3: unfinished")
        self.same_apart("calls disk/T --by rank --format csv", ranks=6)

    def test_the_newest_run_of_any_node(self):
        for number, name in enumerate(("old", "middle", "new")):
            run = solver(self.T, 2 + number, run=name, started=10**18 + number)
            run.write()
            for process in run:
                self.give(run.path(process.rank), *((0, 1, 2), (process.rank % 2,), (2,))[number])
        self.same_apart(QUESTION, warning="newest of 3 runs, new")
        self.same_apart(f"{QUESTION} --run mid --strict")

    def test_each_node_has_merged_its_own_files(self):
        run = solver(self.T, ranks=6)
        run.write()
        self.ringtrace("merge", self.T, "-o", "disk/all.rt")
        for number, node in enumerate(self.nodes):
            files = (run.path(rank % 6) for rank in range(2 * number, 2 * number + 3))
            self.ringtrace("merge", *files, "-o", node / "all.rt")
        self.same_apart("summary disk/all.rt --strict", ranks=4)

    def test_a_killed_job_whose_rings_stayed_on_its_nodes(self):
        tracer = ("env", f"LD_PRELOAD={FRONT}", f"RINGTRACE_OUTPUT={self.T}")
        program = (*tracer, "RINGTRACE_FLUSH_INTERVAL=60s", PROGRAMS / "killed.mpich")
        self.sh(*launcher("mpich", 1), *program, status=None)
        (ring,) = self.rings.glob("*.ring")
        for node in self.nodes:
            (node / "rings").mkdir()
        self.give(ring, 2)
        from_rings = "the last calls were read from this node's rings"
        self.assertIn("MPI_Send", self.ringtrace("calls", "disk/T").stdout)
        self.same_apart(QUESTION, warning=from_rings, shared=True, ranks=6)
        # The files are with the ring, and then on another node.
        for node in (2, 1):
            shutil.rmtree(self.nodes[2] / "T", ignore_errors=True)
            for path in self.T.glob("*/*"):
                self.give(path, node)
            self.same_apart(QUESTION, warning=from_rings)
            self.same_apart("calls disk/T --from 0.000001 --format csv", warning=from_rings)
        self.same_apart("hang disk/T --all")
        self.same_apart("diff disk/T disk/T --allow-incomplete --all")

    @unsanitized("the hosts get none of the sanitizer's options, and MPI leaks")
    def test_hosts_that_write_to_their_own_memory(self):
        """A real job on two hosts, each with its own /dev/shm, read from those hosts."""
        env = {"OMPI_MCA_btl": "self,tcp", "UCX_TLS": "sysv,self", "RINGTRACE_RING_DIR": "/dev/shm"}
        env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        agent = self.dir / "agent"
        hosts = {
            "openmpi": ("--mca", "plm_rsh_agent", agent, "--host", "node1,node2"),
            "mpich": ("-launcher", "rsh", "-launcher-exec", agent, "-hosts", "node1,node2"),
        }
        script = """set -e; ringtrace=$1 program=$2; shift 2
            "$@" "$ringtrace" run -o /dev/shm/T -- "$program" >/dev/null 2>&1
            "$@" "$ringtrace" summary /dev/shm/T --strict --format json --parallel >parallel
            for node in node1 node2; do "$PWD/agent" $node "cp -r /dev/shm/T $PWD/$node"; done
            "$ringtrace" summary node1/T --strict 2>&1 | grep -q missing
            cp -r node1/T node2
            "$ringtrace" summary node2/T --strict --format json >serial
            rm -r node?/T ready?"""
        cluster = (*UNSHARE, "--net", "--uts", SOURCE / "tests" / "mpi" / "nodes.sh")
        for mpi in MPIS:
            with self.subTest(mpi):
                launch = (f"mpirun.{mpi}", *QUIET[mpi], *hosts[mpi], "-n", 2)
                words = (RINGTRACE, PROGRAMS / f"exchange.{mpi}", *launch)
                self.sh(*cluster, "sh", "-c", script, "sh", *words, env=env, timeout=120)
                serial = (self.dir / "serial").read_text()
                self.assertIn('"nodes": 2', serial)
                self.assertEqual((self.dir / "parallel").read_text(), serial)


if __name__ == "__main__":
    require("unshare", "nsenter")
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        print("skipped: this user may not make namespaces")
        sys.exit(77)
    unittest.main()
