"""Nothing lost, nothing twice. RT_KILLS sets how many processes are killed."""

import os
import shutil
import signal
import unittest
from collections import Counter

from kills import ENDLESS, KillCase

import harness


class Kills(KillCase):
    def test_random_kills(self):
        outcomes = Counter()
        seed = kills = 0
        while kills < int(os.environ.get("RT_KILLS", "48")):
            with self.subTest(seed=seed):
                outcome = ("failed", "")
                outcome = self.kill_at_random(seed)
            outcomes[outcome] += 1
            kills += outcome[1] != "ended first"
            for ring in self.rings.iterdir():
                ring.unlink()
            shutil.rmtree(self.dir / f"trace{seed}", ignore_errors=True)
            seed += 1
        print(*(f"{count:5} {', '.join(key)}" for key, count in sorted(outcomes.items())), sep="\n")

    @harness.unsanitized("the sanitizer reports SIGSEGV")
    def test_a_segmentation_fault(self):
        self.assertEqual(self.count("segv", 7001, ENDLESS).returncode, -signal.SIGSEGV)
        self.assertTrue(self.check_with_ring("trace", {}))

    def test_mpi_abort(self):
        self.assertEqual(self.count("abort", 7001, ENDLESS).returncode, 3)
        self.assertTrue(self.check_with_ring("trace", {}))
        self.assertEqual(self.calls("trace")["MPI_Abort"], 1)

    def test_without_the_ring_only_the_end_is_missing(self):
        """Lanes this large do not fill, so only the flushes save anything."""
        self.count("drain", 30, ENDLESS, slowly=True, flush_interval="20ms", lane_size="16M")
        self.assertGreater(self.flushed_sends, 0)
        self.check_without_ring("trace", {})
        self.assertIn("may be missing", self.ringtrace("summary", "trace").stderr)

    def test_a_disk_that_fills_or_stalls_costs_no_call(self):
        for end in ("full", "stall"):
            for at in (0, 9000):
                with self.subTest(end=end, at=at):
                    trace = f"{end}{at}"
                    settings = {"lane_size": "32K", "stall_timeout": "200ms"}
                    self.assertEqual(self.count(end, at, 20_000, trace, **settings).returncode, 0)
                    (self.dir / trace).mkdir(exist_ok=True)
                    self.assertEqual(self.assert_every_call(trace)["MPI_Send"], 20_000)
                    self.ringtrace("recover", trace)
                    self.assertEqual(list(self.rings.iterdir()), [])
                    self.assertEqual(self.assert_every_call(trace)["MPI_Send"], 20_000)
                    warnings = self.ringtrace("summary", trace).stderr
                    self.assertRegex(warnings, r"\d+ events are in the totals only")
                    self.assertNotRegex(warnings, "damaged|lost")

    def test_drop_counts_what_a_stalled_disk_costs(self):
        settings = {"lane_size": "32K", "stall_timeout": "200ms", "when_full": "drop"}
        self.assertEqual(self.count("stall", 9000, 20_000, **settings).returncode, 0)
        summary = self.json("summary", "trace")
        self.assertGreater(summary["lost_events"], 11_000)
        self.assertGreaterEqual(summary["calls"] + summary["lost_events"], 60_000)


if __name__ == "__main__":
    unittest.main()
