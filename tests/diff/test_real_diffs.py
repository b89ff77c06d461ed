"""Real processes. What is asserted holds however busy the machine is; tests/bench/measure_diff.py
measures the rates."""

import unittest
from statistics import mean

from sensors.stage import RAPL, Stage
from solver import DiffCase, having

from harness import PROGRAMS, require


class Paced(DiffCase):
    def paced(self, name, *arguments):
        """The least and the most that region 2 can have taken, by the program's own clock."""
        out = self.trace("openmpi", 2, PROGRAMS / "bench_paced", *arguments, output=name).stdout
        return [
            max(column) / 1e9 for column in zip(*(map(int, x.split()) for x in out.splitlines()))
        ]

    def test_times_are_the_programs_own_and_traffic_is_exact(self):
        base, new = ([f"{side}{i}" for i in range(3)] for side in "ab")
        own = {"base": [self.paced(n, 1) for n in base], "new": [self.paced(n, 2) for n in new]}
        sides = ["--base", *base, "--new", *new, "--region-names", "2=solve"]
        rows = self.diff(*sides, status=None)
        row = rows["time", "region solve"]
        for side, bounds in own.items():
            least, most = map(sorted, zip(*bounds))
            # A run that the machine has held up may be left out, as an outlier.
            counts = (3, 2) if 1.02 * most[2] >= 1.25 * least[1] else (3,)
            means = [(mean(least[:count]), mean(most[:count])) for count in counts]
            self.assertTrue(any(0.99 * a <= row[side] <= 1.01 * b for a, b in means), (row, bounds))
        if row["low"] > 0 and row["relative"] > 0.05:
            self.assertEqual(row["verdict"], "worse")
        self.assertTrue(row["verdict"] != "worse" or row["relative"] > 0.05, row)
        traffic = self.diff(*sides, "--ignore", "time,energy,memory")
        self.assertEqual(having("same", traffic).keys(), traffic.keys())

        self.paced("wider", 1, 101)
        changed = having("changed", self.diff("a0", "wider", status=1))
        self.assertEqual(changed["p2p_bytes", "1->0 in region 2"], 16)


class Internal(DiffCase):
    def record(self, name, *parts, run_options=("--internal",)):
        program = PROGRAMS / "monitored.openmpi"
        self.trace("openmpi", 3, program, *parts, output=name, run_options=run_options)
        return name

    def test_it_is_compared_only_if_both_sides_recorded_it(self):
        """Each MPI_Alltoallv sends 1,000 bytes from every rank to each other one."""
        self.record("once", "alltoallv")
        self.record("twice", "alltoallv", "alltoallv")
        rows = self.diff("once", "twice", status=1)
        cells = [f"{src}->{dst}" for src in range(3) for dst in range(3) if src != dst]
        expected = {("internal_sizes", "size 512 B to <1 KiB"): 6}
        for scope, messages in {"all": 6, **dict.fromkeys(cells, 1)}.items():
            expected["internal_messages", scope] = messages
            expected["internal_bytes", scope] = 1000 * messages
        changed = having("changed", rows)
        self.assertEqual({k: n for k, n in changed.items() if "internal" in k[0]}, expected)

        sides = "once", self.record("without", "alltoallv", run_options=()), "--ignore", "time"
        self.assertEqual([key for key in self.diff(*sides) if "internal" in key[0]], [])
        result = self.ringtrace("diff", *sides)
        self.assertIn("Only one side recorded internal", result.stdout + result.stderr)


class Sensors(Stage, DiffCase):
    def record(self, name, joules, domain="package-0"):
        self.put(f"{RAPL}:0", name=domain, energy_uj=0)
        actor = self.actor()
        self.put(f"{RAPL}:0", energy_uj=joules * 1_000_000)
        self.tell(actor, "region 1")
        self.finish(actor)
        (self.dir / "trace").rename(self.dir / name)
        return name

    def test_energy_and_memory(self):
        base = [self.record(f"a{joules}", joules) for joules in (100, 101, 102)]
        new = [self.record(f"b{joules}", joules) for joules in (130, 131, 132)]
        rows = self.diff("--base", *base, "--new", *new, "--ignore", "time", status=1)
        row = rows["energy", "all"]
        self.assertEqual((row["unit"], row["verdict"], row["change"]), ("joules", "worse", 30))
        self.assertTrue(20 < row["low"] < 30 < row["high"] < 40, row)
        peaks = [self.json("summary", run)["peak_rss_bytes"] for run in base]
        self.assertEqual(rows["peak_memory", "all"]["base"], sum(peaks) // 3)

        self.record("unlike", 500, "psys")
        self.assertIn("be checked", self.refused("diff", "a100", "unlike", "--threshold=energy=1%"))
        rows = self.json("diff", "a100", "unlike", "--ignore", "time")
        self.assertEqual({r["change"] for r in rows if r["metric"] == "energy"}, {None})


if __name__ == "__main__":
    require("mpirun.openmpi")
    unittest.main()
