"""The class internal, from Open MPI's monitoring."""

import unittest

import harness
from harness import PROGRAMS

INTERNAL = ("--class", "internal")
EACH_OTHER = {(src, dst): (1, 1000) for src in range(3) for dst in range(3) if src != dst}


class Internal(harness.Case):
    def record(self, *parts, mpi="openmpi", ranks=3, **options):
        program = PROGRAMS / f"monitored.{mpi}"
        return self.trace(mpi, ranks, program, *parts, run_options=["--internal"], **options)

    def refusal(self, *options):
        return self.ringtrace("matrix", "trace", *INTERNAL, *options, status=2).stderr

    def test_alltoallv_counts_and_the_programs_own_messages_do_not(self):
        result = self.record("sends", "persistent", "alltoallv", "environment")
        self.assertEqual(result.stdout, "unset 0\n")
        self.assertEqual(self.matrix(*INTERNAL), EACH_OTHER)
        self.assertEqual(list(self.matrix(*INTERNAL, "--ranks", "1")), [(1, 0), (1, 2)])
        self.assertEqual(self.matrix("--class", "p2p,internal")[0, 1], (7, 1802))
        self.assertEqual(
            self.json("histogram", "trace", *INTERNAL),
            [{"min_bytes": 512, "max_bytes": 1023, "messages": 6, "bytes": 6000}],
        )
        self.assertEqual(self.json("summary", "trace")["internal_bytes"], 6000)
        self.assertEqual(list(self.rings.iterdir()), [])
        self.assertEqual(list(self.dir.rglob("*.prof")), [])
        self.assertIn("whole run", self.refusal("--from", "0.001"))

    def test_it_survives_what_crashes_monitoring_and_leaves_unknown_bytes_empty(self):
        self.record("graph", "collectives", "alltoallv", "one_sided")
        bins = self.json("histogram", "trace", *INTERNAL)
        self.assertIn(None, [row["bytes"] for row in bins])
        messages = sum(count for count, _ in self.matrix(*INTERNAL).values())
        self.assertEqual(sum(row["messages"] for row in bins), messages)

    def test_a_pml_chosen_by_variable(self):
        result = self.record("alltoallv", "environment", env={"OMPI_MCA_pml": "ob1"})
        self.assertEqual(result.stdout, "ob1 0\n")
        self.assertEqual(self.matrix(*INTERNAL), EACH_OTHER)

    def test_a_pml_chosen_by_file(self):
        (self.dir / ".openmpi").mkdir()
        (self.dir / ".openmpi" / "mca-params.conf").write_text("pml = ob1\ncoll = ^han\n")
        self.record("alltoallv", env={"HOME": str(self.dir)})
        self.assertEqual(self.matrix(*INTERNAL), EACH_OTHER)

    def test_the_users_own_monitoring_keeps_its_files(self):
        own = {"enable": "1", "enable_output": "3", "filename": "mine"}
        env = {f"OMPI_MCA_pml_monitoring_{key}": value for key, value in own.items()}
        self.record("sends", "alltoallv", env=env)
        self.assertEqual(self.matrix(*INTERNAL), EACH_OTHER)
        self.assertIn("A2A\t2\t2000 bytes", (self.dir / "mine.2.prof").read_text())

    def test_the_users_own_monitoring_keeps_its_output(self):
        env = {"OMPI_MCA_pml_monitoring_enable": "2", "OMPI_MCA_pml_monitoring_enable_output": "1"}
        result = self.record("sends", ranks=1, env=env)
        self.assertIn("E\t0\t0\t202 bytes", result.stdout)
        self.assertIn("already in use", result.stderr)
        self.assertIn("already in use", self.refusal())

    def test_another_mpi_cannot_tell(self):
        result = self.record("sends", mpi="mpich", ranks=2)
        self.assertEqual(result.stderr.count("cannot tell"), 1)
        self.assertIn("cannot tell", self.refusal())
        self.assertIsNone(self.json("summary", "trace")["internal_bytes"])

    def test_a_program_that_starts_by_a_session_is_left_alone(self):
        result = self.trace("mpich", 2, PROGRAMS / "sessions.mpich", run_options=["--internal"])
        self.assertEqual(result.stderr.count("starts MPI with a session"), 1)
        self.assertEqual(self.matrix(), {(0, 1): (1, 8)})

    def test_a_trace_without_it_names_the_option(self):
        self.trace("openmpi", 1, PROGRAMS / "monitored.openmpi")
        self.assertIn("run --internal", self.refusal())


if __name__ == "__main__":
    harness.require("mpirun.openmpi", "mpirun.mpich")
    unittest.main()
