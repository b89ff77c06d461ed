"""Matching, clocks and waits on real programs, on both MPIs."""

import subprocess
import sys
import unittest

from matches import MATCHED, MatchingCase

from harness import MPIS, PROGRAMS, require

UNSHARE = ["unshare", "--uts"]

# Gives each rank a host name, and so a node, of its own, and rank 1 a wrong clock.
ON_ITS_OWN_NODE = """
rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
hostname "node$rank"
[ "$rank" = 1 ] && export RINGTRACE_CLOCK_OFFSET=5s RINGTRACE_CLOCK_DRIFT=50
exec "$@"
"""


class RealRuns(MatchingCase):
    def test_planted_delays_are_found(self):
        """The program measures its delays itself, since a busy machine stretches them."""
        culprits = {
            ("1", 1): ("late-sender", 0),
            ("1", 2): ("late-sender", 0),
            ("2", 0): ("late-receiver", 1),
            ("3", 0): ("collective", 2),
            ("3", 1): ("collective", 2),
        }
        for mpi in MPIS:
            lines = self.trace(mpi, 3, PROGRAMS / f"delays.{mpi}", output=mpi).stdout.splitlines()
            planted = {(a, int(b)): float(c) for a, b, c in map(str.split, lines)}
            self.assertEqual(self.findings(0, mpi), [])
            rows = self.json("waits", mpi, "--by", "region")
            for where, culprit in culprits.items():
                own = [row for row in rows if (row["region"], row["rank"]) == where]
                (row,) = (row for row in own if (row["kind"], row["culprit"]) == culprit)
                # Along the chain, rank 0 gets no more blame than it has made rank 1 wait.
                most = planted["1", 1] if where == ("1", 2) else planted[where]
                least = min(most, planted[where])
                self.assertTrue(0.9 * least <= row["seconds"] <= 1.1 * most, (mpi, planted, own))
                others = sum(other["seconds"] for other in own if other is not row)
                self.assertTrue(where == ("1", 2) or others < least / 10, (mpi, own))
            regions = {row["region"]: row for row in self.json("waits", mpi, "--efficiency")}
            visits = self.json("regions", mpi, "--by", "rank", "--region", "3")
            useful = [row["rank_mean_seconds"] - row["rank_mean_mpi_seconds"] for row in visits]
            self.assertAlmostEqual(regions["3"]["load_balance"], sum(useful) / 3 / max(useful), 3)

    def test_the_function_is_found_however_the_ranks_meet(self):
        """Rank 1 sleeps for 100 ms in each of five steps. On a busy machine it starves too."""
        for mpi, meeting, call in (
            ("openmpi", "poll", "MPI_Test"),
            ("mpich", "fence", "MPI_Win_fence"),
            ("openmpi", "epoch", "MPI_Win_"),
            ("mpich", "file", "MPI_File_write_ordered"),
        ):
            with self.subTest(meeting):
                if mpi not in MPIS:
                    continue
                self.trace(mpi, 2, PROGRAMS / f"planted.{mpi}", meeting, "sleep", 5, output=meeting)
                rows = self.json("waits", meeting, "--by", "function")
                naps = [
                    row for row in rows if row["function"] == "nap" and row["state"] == "asleep"
                ]
                self.assertEqual({row["culprit"] for row in naps}, {1}, rows)
                self.assertGreater(sum(r["seconds"] for r in naps if call in r["call"]), 0.1, rows)
                path = self.json("waits", meeting, "--critical-path")
                length = self.json("summary", meeting)["seconds"]
                self.assertAlmostEqual(sum(row["seconds"] for row in path), length)

    def test_every_kind_of_request_and_communicator_passes_check(self):
        for mpi in MPIS:
            for program, ranks in (("requests", 2), ("groups", 3), ("threads", 1)):
                with self.subTest(mpi=mpi, program=program):
                    self.trace(mpi, ranks, PROGRAMS / f"{program}.{mpi}", output=mpi + program)
                    planted = {"failed-call", "truncated"} if program == "requests" else set()
                    found = {name for name, _ in self.findings(int(bool(planted)), mpi + program)}
                    self.assertEqual(found - {"ambiguous"}, planted, self.details)

    def test_a_pause_ends_the_matching_where_it_begins(self):
        switch = ("--set", "pcontrol=switch")
        self.trace("openmpi", 2, PROGRAMS / "delays.openmpi", "pause", run_options=switch)
        self.assertEqual([(m.bytes, m.got) for m in self.matches() if m.match == MATCHED], [(4, 4)])
        self.assertIn(("gap", 0), self.findings())

    def test_skew_of_5_s_and_50_ppm_is_corrected(self):
        for mpi in MPIS:
            program = [PROGRAMS / f"delays.{mpi}", "chatter"]
            self.trace(mpi, 2, *UNSHARE, "sh", "-c", ON_ITS_OWN_NODE, "sh", *program, output=mpi)
            self.assertEqual(self.findings(0, mpi), [])
            early = [m for m in self.matches(trace=mpi) if m.received < m.sent]
            self.assertEqual(len(early), 200)
            messages = self.matches("align", trace=mpi)
            self.assertEqual([m.match for m in messages], [MATCHED] * 400)
            self.assertEqual([m for m in messages if m.received < m.sent], [])
            self.assertAlmostEqual(self.clocks.moved, 5e9, delta=1e8)
            self.assertTrue(0 < self.clocks.error < 1e8, self.clocks)


if __name__ == "__main__":
    require("unshare", *(f"mpirun.{mpi}" for mpi in MPIS))
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        UNSHARE += ["--user", "--map-root-user"]
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        print("skipped: this user cannot make a UTS namespace")
        sys.exit(77)
    unittest.main()
