"""Programs that call exit from a signal handler, while their thread is inside the tracer."""

import itertools
import unittest

from building import HEADERS, LINK, SOURCES, Case

import harness


class Interruption(Case):
    def test_exit_under_any_lock_neither_hangs_nor_loses_calls(self):
        self.sh(
            "mpicc.mpich",
            SOURCES / "interrupted.c",
            "-o",
            "app",
            "-rdynamic",
            *HEADERS,
            *LINK,
            "-ldl",
        )
        options = ("--level", "profile", "--set", "lane_size=4K", "--set", "stall_timeout=600s")
        for lock in itertools.count(1):
            folder = f"trace{lock}"
            command = ("run", "-o", folder, *options, "--", "./app", lock)
            result = self.ringtrace(*command, env={"UCX_TLS": "self"}, status=None, timeout=60)
            calls = self.column("count", "calls", folder)
            if result.returncode == 0:
                break
            self.assertEqual(result.returncode, 3, result.stderr)
            self.assertGreaterEqual(calls["MPI_Barrier"], 1)
            self.assertEqual(list(self.rings.iterdir()), [])
        self.assertEqual(calls["MPI_Barrier"], 201)
        self.assertGreater(lock, 5)


if __name__ == "__main__":
    harness.require("mpicc.mpich")
    unittest.main()
