"""The levels counts and profile give the answers of trace, in output that does not grow."""

import unittest

import blocks

import harness
from harness import PROGRAMS

PARTS = ("sends", "persistent", "alltoallv", "collectives", "gathers", "one_sided", "graph")
PROGRAM = PROGRAMS / "monitored.openmpi"


class Levels(harness.Case):
    def answers(self, trace):
        found = {"comms": self.json("comms", trace, "--by", "rank")}
        for command in ("matrix", "histogram"):
            for name in ("p2p", "collective", "rma"):
                found[command, name] = self.json(command, trace, "--class", name)
        calls = self.json("calls", trace, "--by", "rank")
        found["calls"] = [(row["call"], row["rank"], row["count"], row["bytes"]) for row in calls]
        self.assertTrue(all(found.values()))
        return found

    def test_totals_equal_those_of_a_full_trace(self):
        for level in ("trace", "profile", "counts"):
            self.trace("openmpi", 3, PROGRAM, *PARTS, output=level, run_options=["--level", level])
        full = self.answers("trace")
        for level in ("profile", "counts"):
            self.assertEqual(self.answers(level), full, level)
            for row in self.json("calls", level):
                for column in ("seconds", "min_seconds", "max_seconds"):
                    self.assertEqual(row[column] is None, level == "counts")

    def size_and_samples(self, level, steps):
        output = f"{level}{steps}"
        fast = ["--set", "flush_interval=2ms", "--set", "sample_interval=1ms"]
        # One more stack, by chance, brings its names along. tests/sampling bounds those.
        options = ["--level", level, "--set", "stacks=off", *fast]
        self.trace("openmpi", 1, PROGRAM, steps, output=output, run_options=options)
        (file,) = (self.dir / output).glob("*/*")
        # How many blocks the start's definitions take depends on when the flushes come.
        kinds = [block.kind for block in blocks.blocks_of(file)]
        size = file.stat().st_size - blocks.HEADER_BYTES * kinds.count(blocks.DEFINITIONS)
        return size, max(row["samples"] or 0 for row in self.json("usage", output))

    def test_twelve_hours_fit_in_a_megabyte(self):
        """Runs the samplers 100 times too fast, and extends any growth to 12 hours of samples."""
        for level in ("profile", "counts"):
            short, _ = self.size_and_samples(level, 100)
            long, samples = self.size_and_samples(level, 2500)
            self.assertGreater(samples, 10)
            self.assertLess(long - short, 2048, level)
            self.assertLess(long + (long - short) * (12 * 3600 * 10) / 2400, 1_000_000, level)

    def test_comms(self):
        self.trace("openmpi", 3, PROGRAM, "collectives", "gathers")

        def listed(*options):
            rows = self.json("comms", "trace", *options)
            return sorted(tuple(row.values())[1:] for row in rows)

        self.assertEqual(
            listed(),
            [
                ("alone", 1, "1", "all-to-all", 1, 0),
                ("the ends", 2, "2,0", "all-to-all", 2, 4),
                ("world", 3, "0-2", "all-to-all", 6, 48),
                ("world", 3, "0-2", "all-to-one", 2, 54),
                ("world", 3, "0-2", "one-to-all", 1, 100),
            ],
        )
        self.assertEqual(
            listed("--by", "rank", "--ranks", "2"),
            [
                ("the ends", 2, "2,0", "all-to-all", 1, 4, 2),
                ("world", 3, "0-2", "all-to-all", 2, 16, 2),
                ("world", 3, "0-2", "all-to-one", 2, 54, 2),
            ],
        )


if __name__ == "__main__":
    harness.require("mpirun.openmpi")
    unittest.main()
