"""Random valid programs against the matrices that they compute for themselves.

RT_SEEDS, as in 100-199, asks for a longer run."""

import os
import unittest

import traced

from harness import PROGRAMS

CLASSES = ("p2p", "collective", "rma")


class Random(traced.TracedCase):
    def check(self, mpi, program, ranks, steps, level="trace"):
        first, last = os.environ.get("RT_SEEDS", "1-1").split("-")
        for seed in range(int(first), int(last) + 1):
            with self.subTest(seed=seed):
                command = (PROGRAMS / f"{program}.{mpi}", seed * 100 + ranks, steps)
                trace = f"seed-{seed}"
                options = {"output": trace, "run_options": ("--level", level), "timeout": 100}
                self.compare(trace, self.trace(mpi, ranks, *command, **options).stdout, level)

    def compare(self, trace, printed, level):
        expected = {name: {} for name in CLASSES}
        for name, *numbers in map(str.split, printed.splitlines()):
            if name in CLASSES:
                src, dst, messages, size = map(int, numbers)
                expected[name][src, dst] = (messages, size)
        for name in CLASSES:
            self.assertTrue(expected[name])
            self.assertEqual(self.matrix("--class", name, "--strict", trace=trace), expected[name])
        if level == "trace":
            events = self.events(trace)
            self.assertEqual(self.problems, "")
            self.assert_requests_end(events)
            self.assert_messages(events, expected["p2p"])
            self.ringtrace("check", trace)

    def test_open_mpi(self):
        self.check("openmpi", "random", 5, 1500)

    def test_open_mpi_counts(self):
        self.check("openmpi", "random", 4, 1500, "counts")

    # MPICH never yields a core, so more ranks than cores take milliseconds a step.
    def test_mpich(self):
        self.check("mpich", "random", 3, 250)

    def test_mpich_large_counts(self):
        self.check("mpich", "random_large", 2, 600)


if __name__ == "__main__":
    unittest.main()
