"""<ringtrace/monitoring.h>. The program checks its own counters; here its trace is checked."""

import unittest

import harness
from harness import PROGRAMS


def ring(messages, size):
    return {(rank, (rank + 1) % 3): (messages, size) for rank in range(3)}


class Counters(harness.Case):
    def check(self, mpi, level, comms, lane="4K"):
        env = {"RINGTRACE_OUTPUT": "trace", "RINGTRACE_LEVEL": level, "RINGTRACE_LANE_SIZE": lane}
        self.sh(*harness.launcher(mpi, 3), PROGRAMS / f"counters.{mpi}", comms, env=env)
        self.assertEqual(self.matrix(), ring(104, 1120))
        self.assertEqual(self.matrix("--phase", "solve"), ring(3, 90))
        self.assertEqual(self.matrix("--phase", "output"), ring(1, 30))
        self.assertIn("paused", self.ringtrace("matrix", "trace").stderr)
        self.ringtrace("matrix", "trace", "--phase", "absent", status=2)

    def test_open_mpi(self):
        self.check("openmpi", "trace", 2500)

    def test_a_reading_ahead_of_the_drain_forgets_no_communicator(self):
        self.env["RINGTRACE_FLUSH_INTERVAL"] = "60s"
        self.check("openmpi", "trace", 4000, lane="8M")

    def test_at_the_level_counts(self):
        self.check("openmpi", "counts", 2500)

    def test_paused_sends_do_not_become_internal(self):
        self.env["RINGTRACE_INTERNAL"] = "on"
        self.check("openmpi", "trace", 0)
        result = self.ringtrace("histogram", "trace", "--class", "internal", "--format", "csv")
        self.assertIn("as Open MPI counts it", result.stderr)
        self.assertRegex(result.stdout, r"\Amin_bytes.*\n,,[1-9]\d*,\d+\n\Z")

    def test_mpich(self):
        self.check("mpich", "trace", 2)

    def test_without_a_recording_the_functions_say_so(self):
        command = [*harness.launcher("openmpi", 1), PROGRAMS / "counters.openmpi"]
        self.assertEqual(self.sh(*command, env={"RINGTRACE_LEVEL": "off"}).stdout, "off\n")


if __name__ == "__main__":
    harness.require("mpirun.openmpi", "mpirun.mpich")
    unittest.main()
