"""Clock correction on generated traces, whose true times are known."""

import math
import random
import unittest

import synth
from matches import UNKNOWN, MatchingCase

SECOND = 10**9


def skewed(offset, ppm=0.0):
    return lambda ns: round(offset + ns * (1 + ppm / 1e6))


class Clocks(MatchingCase):
    def exchange(self, clocks, pairs, name="trace", rounds=300, seed=0):
        """Messages over 100 s with 2 to 20 us of latency, each sized by its true start."""
        rng = random.Random(seed)
        with self.run_of(len(clocks), name, per_node=1) as run:
            for process, clock in zip(run, clocks):
                process.start = clock(0)
            for step in range(rounds * len(pairs)):
                src, dst = pairs[step % len(pairs)]
                ns = SECOND // 10 + step * 100 * SECOND // (rounds * len(pairs))
                arrival = ns + rng.randrange(2000, 20000)
                run[src].send(dst, ns, start=clocks[src](ns), duration=100)
                run[dst].recv(src, ns, start=clocks[dst](arrival - 100), end=clocks[dst](arrival))

    def assert_repaired(self, trace="trace"):
        self.assertTrue(any(m.received < m.sent for m in self.matches(trace=trace)))
        messages = self.matches("align", trace=trace)
        self.assertEqual([m for m in messages if m.received < m.sent], [])
        self.assertEqual(self.clocks.remaining, 0)
        return messages

    def assert_within_bound(self, messages):
        """Node 0 keeps true time, so all sends are off by the same amount."""
        errors = [m.sent - m.bytes for m in messages]
        self.assertLessEqual(max(errors) - min(errors), self.clocks.error)

    def test_offset_and_drift_are_recovered_within_the_stated_bound(self):
        for seed in range(8):
            rng = random.Random(seed)
            nodes = rng.randrange(2, 7)
            clocks = [skewed(5 * SECOND)]
            clocks += [
                skewed(rng.randrange(10 * SECOND), rng.uniform(-50, 50)) for _ in range(nodes - 1)
            ]
            ring = [(node, (node + 1) % nodes) for node in range(nodes)]
            pairs = ring + [(b, a) for a, b in ring] * (seed % 2)
            self.exchange(clocks, pairs, f"t{seed}", seed=seed)
            self.assert_within_bound(self.assert_repaired(f"t{seed}"))
            self.assertLess(self.clocks.error, 10_000 * nodes)

    def test_a_length_that_holds_an_offset_is_doubted(self):
        self.exchange([skewed(0), skewed(5 * SECOND)], [(0, 1), (1, 0)], "apart")
        self.exchange([skewed(0), skewed(SECOND // 10)], [(0, 1), (1, 0)], "close")
        for command in ("summary", "runs"):
            with self.subTest(command):
                self.assertRegex(
                    self.ringtrace(command, "apart").stderr,
                    r"length, 105 s, is by the nodes' wall clocks.* more than 99.9 s",
                )
                self.assertNotIn("wall clocks", self.ringtrace(command, "close").stderr)
        self.ringtrace("report", "apart", "-o", "page.html")
        self.assertIn('["run time","99.9 s"]', (self.dir / "page.html").read_text())

    def test_dump_and_windows_state_the_bound_once(self):
        self.exchange([skewed(0), skewed(SECOND)], [(0, 1), (1, 0)])
        window = ("--from", "1", "--to", "2")
        for command, notes in (
            (("dump",), 1),
            (("dump", *window), 1),
            (("matrix", *window), 1),
            (("waits", "--format", "csv", *window), 1),
            (("matrix",), 0),
        ):
            errors = self.ringtrace(*command, "trace").stderr
            self.assertEqual(errors.count("may disagree by at most"), notes, command)

    def test_a_drift_that_changes_is_pushed_forward(self):
        def wobbling(ns):
            return round(SECOND + ns + 300_000 * math.sin(ns / (10 * SECOND)))

        self.exchange([skewed(0), wobbling, skewed(3 * SECOND)], [(0, 1), (1, 0), (1, 2), (2, 1)])
        self.assert_repaired()
        self.assertGreater(self.clocks.pushed, 0)
        self.assertGreater(self.clocks.error, 300_000)

    def test_one_way_traffic_is_repaired_with_an_unknown_bound(self):
        self.exchange([skewed(5 * SECOND, 50), skewed(0)], [(0, 1)])
        self.assert_repaired()
        self.assertEqual(self.clocks.error, UNKNOWN)

    def test_clocks_that_nothing_contradicts_stay(self):
        self.exchange([skewed(0), skewed(1000)], [(0, 1), (1, 0)])
        self.assertEqual(sorted(self.matches()), sorted(self.matches("align")))
        self.assertGreaterEqual(self.clocks.error, 1000)
        self.assertEqual(self.clocks.moved, 0)

    def test_collectives_alone_align_dump_and_windows(self):
        rng = random.Random(1)
        clocks = [skewed(2 * SECOND), skewed(7 * SECOND, 50), skewed(0, -20), skewed(SECOND)]
        with self.run_of(4, per_node=1) as run:
            for process, clock in zip(run, clocks):
                process.start = clock(0)
                for ns in range(SECOND // 2, 50 * SECOND, SECOND):
                    times = clock(ns - rng.randrange(9000)), clock(ns + rng.randrange(500, 3000))
                    process.collective("MPI_Barrier", to=synth.TO_ALL, start=times[0], end=times[1])
        rows = self.json("dump", "trace")
        self.assertEqual(len(rows), 200)
        for at in range(0, 200, 4):
            starts = [row["start_seconds"] for row in rows[at : at + 4]]
            ends = [row["start_seconds"] + row["duration_seconds"] for row in rows[at : at + 4]]
            self.assertLessEqual(max(starts), min(ends) + 1e-12)
        window = self.json("calls", "trace", "--to", "3", "--by", "rank")
        self.assertEqual([row["count"] for row in window], [3] * 4)

    def test_times_that_contradict_each_other_are_reported(self):
        with self.run_of(2, per_node=1) as run:
            for process in run:
                process.recv(1 - process.rank, 1, start=0, end=1000)
                process.send(1 - process.rank, 1, start=5000)
        self.assertIn("contradict", self.ringtrace("waits", "trace").stderr)


if __name__ == "__main__":
    unittest.main()
