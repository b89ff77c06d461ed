"""`inspect` and `control`, on running, finished and killed jobs."""

import os
import signal
import sys
import unittest
from pathlib import Path

import jobs
from jobs import ALONE

import harness

LOG_LEVEL = "ucx/ucs/global_opts/log_level"
WORKER = "rank/0/ucx/ucp/context/*/worker/*"


def thread_names(pid):
    return [path.read_text().strip() for path in Path(f"/proc/{pid}/task").glob("*/comm")]


class WithMpi(jobs.Case):
    def test_running_then_finished(self):
        job = self.waiter("mpich")
        tree = self.tree("rank/1")
        thread = next(p for p, v in tree.items() if "threads" in p and v == "MPI_Recv")[
            : -len("call")
        ]
        expected = {
            thread + "peer": "0",
            thread + "tag": "5",
            thread + "comm": "world",
            thread + "state": "in MPI",
            "rank/1/process/state": "running",
            "rank/1/settings/level": "trace",
            "rank/1/ring/paused": "false",
            "rank/1/requests/count": "1",
            "rank/1/requests/0/call": "MPI_Irecv",
            "rank/1/requests/0/peer": "any",
            "rank/1/requests/0/tag": "77",
            "rank/1/requests/0/comm": "solver",
            "rank/1/comms/0/members": "0-1",
            "rank/1/comms/0/rank": "1",
            "rank/1/peers/0/received_messages": "3",
            "rank/1/peers/0/received_bytes": "300",
            "rank/1/peers/0/sent_messages": "0",
            "rank/1/ucx/about/source": "live",
            "rank/1/" + LOG_LEVEL: "WARN",
        }
        self.assertEqual({path: tree.get(path) for path in expected}, expected)
        self.assertEqual(list(self.tree(WORKER + "/num_all_eps").values()), ["2"])

        self.ringtrace("control", "trace", "ucx-log-level=error", "--ranks", "1")
        self.assertEqual(list(self.tree("/rank/*//" + LOG_LEVEL).values()), ["WARN", "ERROR"])
        refused = self.ringtrace("control", "trace", "ucx-log-level=loud", status=2)
        self.assertIn("no log level 'loud'", refused.stderr)
        self.finish(job)

        self.assertEqual(self.tree("rank/0/ucx/about")["rank/0/ucx/about/source"], "final")
        self.assertEqual(list(self.tree(WORKER + "/num_all_eps").values()), ["2"])
        self.assertEqual(
            self.json("inspect", "trace", "rank/0/peers/1/sent_bytes")[0]["value"], 304
        )
        peak = self.json("inspect", "trace", "rank/1/samplers/process/rss/max")[0]["value"]
        usage = {(row["rank"], row["metric"]): row["max"] for row in self.json("usage", "trace")}
        self.assertEqual(peak, usage[1, "rss"])
        self.ringtrace("merge", "trace", "-o", "one.rt")
        ring = {row["path"] for row in self.json("inspect", "one.rt", "rank/0/ring")}
        self.assertEqual(ring & {"rank/0/ring/calls", "rank/0/ring/path"}, {"rank/0/ring/calls"})
        self.assertIn("none of them", self.ringtrace("control", "trace", "pause", status=2).stderr)
        missing = self.ringtrace("inspect", "trace", "rank/2", status=2)
        self.assertEqual(missing.stdout, "")
        self.assertIn("nothing at 'rank/2'", missing.stderr)

    def test_pause_leaves_out_one_round(self):
        job = self.waiter("openmpi")
        self.assertEqual(self.tree("rank/0/ucx/about/source"), {"rank/0/ucx/about/source": "none"})
        pid = self.tree("rank/0/process/pid")["rank/0/process/pid"]
        self.assertNotIn("ringtrace-ucx", thread_names(pid))
        self.assertIn("say pause", self.ringtrace("control", "trace", "stop", status=2).stderr)
        refused = self.ringtrace("control", "trace", "ucx-log-level=info", status=2)
        self.assertIn("does not use UCX", refused.stderr)

        self.ringtrace("control", "trace", "pause")
        self.assertEqual(list(self.tree("rank/*/ring/paused").values()), ["true", "true"])
        self.step(job)
        self.ringtrace("control", "trace", "resume")
        self.step(job)
        self.finish(job)
        sends = {row["call"]: row["count"] for row in self.json("calls", "trace")}
        self.assertEqual(sends["MPI_Ssend"], 6)

    def test_open_mpi_loads_ucx_as_a_plugin(self):
        choice = {"pml": "ucx", "pml_ucx_tls": "any", "pml_ucx_devices": "any"}
        self.env.update({f"OMPI_MCA_{key}": value for key, value in choice.items()})
        job = self.waiter("openmpi")
        self.assertEqual(list(self.tree("rank/*/ucx/about/source").values()), ["live"] * 2)
        self.finish(job)
        self.assertEqual(list(self.tree("rank/*/ucx/about/source").values()), ["final"] * 2)
        self.assertTrue(self.tree(WORKER + "/ep"))


class WithoutMpi(jobs.Case):
    def check_life(self, *command):
        job, worker = self.launch(*command, env={"UCX_MEMTRACK_DEST": "file:memory.txt"})
        self.assertEqual(list(self.tree(WORKER + "/memory_address").values()), [worker])
        self.assertEqual(list(self.tree(WORKER + "/num_all_eps").values()), ["1"])
        self.assertIn("ucp worker", self.tree("rank/0/ucx/ucs/memtrack").popitem()[1])
        self.finish(job)
        self.assertEqual(list(self.tree(WORKER + "/memory_address").values()), [worker])
        self.assertEqual(list(self.tree("rank/0/ucx/about/source").values()), ["final"])
        self.assertTrue(self.json("summary", "trace")["complete"])

    def test_linked(self):
        self.check_life(ALONE, "wait")

    def test_exits_without_closing(self):
        self.check_life(ALONE, "leak")

    def test_loaded_privately(self):
        self.check_life(
            harness.PROGRAMS / "ucx_host", harness.PROGRAMS / "libucx_plugin.so", "wait"
        )

    def test_transport_layer_alone(self):
        self.ringtrace("run", "-o", "trace", "--", "ucx_info", "-d", "-t", "self")
        self.assertTrue(self.tree("rank/0/ucx/uct/worker/*/iface"))

    def test_unused_or_switched_off_leaves_nothing(self):
        plugin = (harness.PROGRAMS / "ucx_host", harness.PROGRAMS / "libucx_plugin.so")
        traced = {"LD_PRELOAD": str(harness.FRONT), "UCX_MEMTRACK_DEST": "file:/dev/null"}
        self.sh(ALONE, "idle", env=traced)
        self.sh(*plugin, "idle", env=traced)
        self.sh(*plugin, "wait", env={**traced, "RINGTRACE_UCX_TREE": "off"})
        self.sh(ALONE, "wait", env={**traced, "RINGTRACE_LEVEL": "off"})
        self.assertEqual(list(self.dir.rglob("*")), [self.rings])

    def test_objects_end_while_they_are_read(self):
        options = ("--set", "ucx_tree_interval=1ms")
        job, _ = self.launch(ALONE, "churn", options=options, env={"MALLOC_PERTURB_": "165"})
        for _ in range(30):
            self.assertTrue(self.tree(WORKER + "/num_all_eps"))
        self.finish(job)

    def test_stopped_then_killed(self):
        options = ("--set", "ucx_tree_interval=20ms", "--set", "flush_interval=20ms")
        job, worker = self.launch(ALONE, "wait", options=options)
        pid = int(self.tree("rank/0/process/pid")["rank/0/process/pid"])
        # With its ring out of sight, the process looks as it does from another node.
        (ring,) = self.rings.glob("*.ring")
        ring.rename(self.dir / "hidden")
        self.until(lambda: self.tree("rank/0/ucx"), worker, "memory_address")
        (self.dir / "hidden").rename(ring)

        os.kill(pid, signal.SIGSTOP)
        try:
            self.until(lambda: {"": Path(f"/proc/{pid}/stat").read_text().split()[2]}, "T", "")
            about = self.tree("rank/0/ucx/about")
        finally:
            os.kill(pid, signal.SIGKILL)
        self.assertEqual(about["rank/0/ucx/about/source"], "periodic")
        self.assertIn("does not answer", about["rank/0/ucx/about/problem"])
        job.communicate(timeout=120)
        result = self.ringtrace("inspect", "trace", WORKER + "/memory_address")
        self.assertIn(worker, result.stdout)
        self.assertIn("an earlier one", result.stderr)


if __name__ == "__main__":
    harness.require("mpirun.mpich", "mpirun.openmpi", "ucx_info")
    if not ALONE.exists():
        print("skipped: built without UCX's headers")
        sys.exit(77)
    unittest.main()
