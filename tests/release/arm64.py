"""The Arm64 build under qemu. scripts/arm64.sh runs this, on a tree of commands that start qemu."""

import os
import unittest
from concurrent.futures import ThreadPoolExecutor

import test_recorder

import harness

WORK = harness.BUILD.parent
CLASSES = ("p2p", "collective", "rma")


class Recorder(test_recorder.Recorder):
    # qemu has a thread of its own, which does keep the process alive.
    test_the_drain_does_not_keep_a_process_alive = None


class Arm64(harness.Case):
    def test_every_c_test(self):
        programs = sorted(harness.PROGRAMS.glob("test_*"))
        self.assertIn(harness.PROGRAMS / "test_codec", programs)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for result in pool.map(lambda program: self.sh(program, timeout=900), programs):
                self.assertNotIn("SKIPPED", result.stdout + result.stderr)

    def test_mpi_through_the_stubs(self):
        # The program computes its own matrices, and some of its calls pass arguments on the stack.
        sources = (harness.SOURCE / "tests" / "mpi" / "random").glob("*.c")
        self.sh(WORK / "mpicc", "-Wno-stringop-overflow", *sources, "-o", "random")
        qemu = ["qemu-aarch64", "-L", WORK / "sysroot"]
        qemu += ["-E", f"LD_PRELOAD={WORK}/build/lib/libringtrace.so"]
        env = {"RINGTRACE_OUTPUT": "trace"}
        printed = self.sh(
            *harness.launcher("mpich", 2), *qemu, "./random", 102, 300, env=env
        ).stdout
        rows = [line.split() for line in printed.splitlines()]
        for name in CLASSES:
            cells = [tuple(map(int, row[1:])) for row in rows if row[0] == name]
            self.assertTrue(cells)
            expected = {cell[:2]: cell[2:] for cell in cells}
            self.assertEqual(self.matrix("--class", name, "--strict"), expected)
        self.ringtrace("check", "trace")


if __name__ == "__main__":
    unittest.main()
