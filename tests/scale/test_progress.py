"""Long work shows progress, on a terminal only. A preloaded clock decides what is long."""

import contextlib
import os
import pty
import re
import subprocess
import unittest

from scale import limits
from synth import solver

import harness

harness.require("gnuplot")

OPENING = {"Checking files", "Reading definitions"}
TASKS = {
    "runs trace": OPENING,
    "summary trace": OPENING | {"Reading totals"},
    "matrix trace --from 0.01": {"Aligning clocks", "Reading totals"},
    "regions trace": {"Reading regions"},
    "timers trace": {"Reading timers and counters"},
    "notes trace": {"Reading notes"},
    "usage trace": {"Reading samples"},
    "check trace": {"Preparing to match", "Matching"},
    "waits trace": {"Aligning clocks", "Matching"},
    "dump trace --format csv": {"Aligning clocks", "Reading events"},
    "placement trace": {"Reading totals", "Placing ranks"},
    "diff trace trace": OPENING | {"Reading totals"},
    "report trace -o page.html": {"Reading totals", "Matching"},
    "plot timeline trace -o plot.svg": {"Reading events", "Reading regions"},
    "export trace --as perfetto -o trace.json": {"Reading events", "Matching"},
    "merge trace -o merged.rt": {"Listing pieces", "Merging"},
}
CLEAR = "\r\033[K"


class Progress(harness.Case):
    def setUp(self):
        super().setUp()
        self.clock = {"LD_PRELOAD": str(limits.MACHINE), "RT_CLOCK_STEP": "1", "RT_CORES": "1"}

    def on_terminal(self, command, **env):
        """What the command wrote to stderr."""
        screen, terminal = pty.openpty()
        options = {"env": {**self.clock, **env}, "stdout": subprocess.DEVNULL, "stderr": terminal}
        process = self.start(harness.RINGTRACE, *command.split(), **options)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(screen, 65536):
                shown += more
        os.close(screen)
        self.assertEqual(process.wait(), 0, shown[-500:])
        return shown.decode()

    def shares(self, command):
        shown = self.on_terminal(command)
        self.assertIn(CLEAR, shown[shown.rindex("%\033[K") :])
        self.assertNotRegex(shown, r"%\033\[K[^\r]")
        shares = {}
        for task, share in re.findall(r"\r([^\r:]+): (-?\d+)%\033\[K", shown):
            self.assertLessEqual(0, int(share))
            self.assertLessEqual(int(share), 100)
            shares.setdefault(task, []).append(int(share))
        return shares

    def test_each_task_is_shown_as_it_advances_and_then_cleared(self):
        solver.generate(self.dir / "trace", ranks=16, per_node=4, steps=300)
        for command, tasks in TASKS.items():
            with self.subTest(command=command):
                shares = self.shares(command)
                self.assertLessEqual(tasks, set(shares))
                for task in tasks:
                    self.assertGreaterEqual(max(shares[task]), 50, task)

    def test_a_single_long_process_advances_too(self):
        solver.generate(self.dir / "trace", ranks=1, steps=20000)
        for command, task in (
            ("matrix trace", "Checking files"),
            ("matrix trace", "Reading totals"),
            ("merge trace -o merged.rt", "Merging"),
            ("plot timeline trace -o plot.svg", "Reading events"),
            ("plot timeline trace -o plot.svg", "Reading regions"),
        ):
            with self.subTest(command=command, task=task):
                self.assertGreater(len(set(self.shares(command)[task])), 5)

    def test_nothing_is_shown_of_quick_work_or_off_a_terminal(self):
        solver.generate(self.dir / "trace", ranks=4, steps=10)
        self.assertEqual(self.on_terminal("summary trace", RT_CLOCK_STEP="0"), "")
        self.assertEqual(self.ringtrace("summary", "trace", env=self.clock).stderr, "")


if __name__ == "__main__":
    unittest.main()
