"""Each finding, on a run built to have it; and none on a healthy one."""

import os
import shlex
import unittest

import synth

from harness import Case

SECOND = 10**9


class Findings(Case):
    def run_of(self, work, **options):
        """Ranks that work for so many seconds, then meet in an Allreduce that ends at 10 s."""
        run = synth.Run(self.dir / "a trace", ranks=len(work), **options)
        for process, seconds in zip(run, work):
            process.set("ready.ticks", 0)
            process.collective(
                "MPI_Allreduce", 8, to=synth.TO_ALL, start=int(seconds * SECOND), end=10 * SECOND
            )
        return run

    def findings(self, run, *options):
        found = self.json("summary", run.write().name, *options)["findings"]
        for finding in found:
            self.ringtrace(*shlex.split(finding["command"])[1:])
        return found

    def test_a_healthy_run_has_none(self):
        run = self.run_of([9.5, 9.9, 9.6, 9.7], per_node=2)
        for process in run:
            process.send(process.rank ^ 1, 1 << 20)
            process.polls("MPI_Test", 50_000)
        self.assertEqual(self.findings(run), [])
        self.assertTrue(self.ringtrace("summary", "a trace").stdout.startswith("Program"))

    def test_imbalance_names_its_culprit(self):
        run = self.run_of([1, 1, 9, 1])
        (finding,) = self.findings(run)
        self.assertEqual(finding["kind"], "imbalance")
        self.assertAlmostEqual(finding["seconds"], 6, places=3)
        self.assertIn("rank 2 spends 9", finding["text"])
        self.assertTrue(self.ringtrace("summary", "a trace").stdout.startswith("Finding"))
        self.assertEqual(self.json("summary", "a trace", "--ranks", "0")["findings"], [])

    def test_a_killed_rank_is_not_blamed(self):
        run = self.run_of([1, 1, 9, 1])
        run[2].ending = "killed"
        self.assertEqual(self.findings(run), [])

    def test_they_are_ranked_by_the_time_at_stake(self):
        run = synth.Run(self.dir / "a trace", ranks=2, level="profile")
        for process in run:
            process.polls("MPI_Iprobe", 10**6, each=100)
            for _ in range(20_000):
                process.send(process.rank ^ 1, 8, duration=10_000)
        found = [(finding["kind"], round(finding["seconds"], 3)) for finding in self.findings(run)]
        self.assertEqual(found, [("tiny-messages", 0.2), ("polling", 0.1)])

    def test_a_better_placement(self):
        run = self.run_of([5] * 4, per_node=2)
        for process in run:
            process.send(process.rank ^ 2, 1 << 30)
            process.send(process.rank ^ 1, 1 << 28)
        (finding,) = self.findings(run)
        self.assertIn("from 4 GiB to 1 GiB", finding["text"])
        self.assertAlmostEqual(finding["seconds"], 3.75, places=3)

    def test_ranks_that_share_a_core(self):
        code = "from mpi4py import MPI; import time; time.sleep(0.3)"
        cpu = min(os.sched_getaffinity(0))
        self.trace("openmpi", 2, "taskset", "-c", cpu, "/usr/bin/python3", "-c", code)
        found = {each["kind"]: each for each in self.json("summary", "trace")["findings"]}
        self.assertIn("Ranks 0-1 share cores", found["binding"]["text"])
        self.assertIsNone(found["binding"]["seconds"])


if __name__ == "__main__":
    unittest.main()
