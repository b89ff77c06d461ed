"""`hang` on real jobs, live and dead. A test waits until the answer is due, not for a set time."""

import os
import re
import signal
import unittest

import blocks
from jobs import JobCase

from harness import PROGRAMS

# On a slow machine, even a healthy job may have stood still for a while.
PROGRESSING = "was progressing|No hang so far|Possible deadlock"
TIME = r"[\d.]+ \w*s"


class Hang(JobCase):
    def hang(self, *options):
        result = self.ringtrace("hang", "trace", *options, status=None)
        return result.returncode, " ".join(result.stdout.split())

    def said(self, status, *patterns, after="1h"):
        def ask():
            self.answer = self.hang("--after", after)
            return self.answer[0] == status and all(re.search(p, self.answer[1]) for p in patterns)

        try:
            self.until(ask, patterns)
        except AssertionError as error:
            self.fail(f"{error}\nlast answer: {self.answer}")

    def table(self, *columns, status=1):
        rows = self.rows("hang", "trace", "--after", "1h", status=status)
        return [tuple(row[column] for column in columns) for row in rows]

    def test_a_rank_that_misses_a_collective_live_killed_and_recovered(self):
        job = self.launch("collective")
        story = (
            r"Deadlock: .* cycle, (2 -> 3 -> 2|3 -> 2 -> 3)\.",
            rf"ranks 0-1,3 ha\w+ waited {TIME} in MPI_Allreduce number 12 on world; rank 2 ha\w "
            rf"not entered it: it ha\w waited {TIME} in MPI_Recv for tag 5 from rank 3$",
        )
        self.said(1, *story)
        waiting = ("MPI_Allreduce", "", "", "world", "2")
        self.assertEqual(
            self.table("call", "peer", "tag", "comm", "waits_for"),
            [waiting, waiting, ("MPI_Recv", "3", "5", "world", "3"), waiting],
        )
        self.assertRegex(self.table("site")[2][0], r"^stuck\.(c:|openmpi\+)")
        self.said(1, r"waited ([2-9]|\d\d+)[\d.]* s")
        self.kill(job)
        self.said(1, *story)
        killed = self.answer
        summary = " ".join(self.ringtrace("summary", "trace").stdout.split())
        self.assertRegex(summary, rf"Where .*rank 2 had waited {TIME} in MPI_Recv for tag 5")
        self.ringtrace("recover", "trace")
        self.assertEqual(list(self.rings.iterdir()), [])
        self.assertEqual(self.hang("--after", "1h"), killed)

    def test_a_rank_whose_file_is_missing_is_not_said_to_be_late(self):
        job = self.launch("collective")
        self.said(1, "Deadlock", r"waited ([2-9]|\d\d+)[\d.]* s")
        self.kill(job)
        self.ringtrace("recover", "trace")
        blocks.remove_rank(self.dir / "trace", 1)
        self.said(1, r"world; rank 2 had not entered it: .*; nothing is known of rank 1")
        self.assertEqual(self.table("rank", "waits_for"), [("0", "2"), ("2", "3"), ("3", "2")])

    def test_it_sees_through_waitall_from_a_login_node(self):
        self.launch("requests", level="profile")
        self.hide_rings()
        self.said(
            1,
            "Deadlock",
            rf"ranks 1-3 have waited {TIME} in MPI_Finalize; rank 0 has not entered it: it has "
            rf"waited {TIME} in MPI_Waitall on MPI_Irecv for tag 8 from rank 3$",
        )

    def test_two_cycles_of_sends(self):
        self.launch("sends")
        self.said(1, "0 -> 1 -> 0; 2 -> 3 -> 2", "MPI_Ssend with tag 9 to ranks 0-3")

    def test_sends_that_were_never_waited_for_hide_no_deadlock(self):
        self.launch("forgetful")
        self.said(1, "0 -> 1 -> 0; 2 -> 3 -> 2")

    def test_totals_without_tags_do_not_make_a_pending_send_seem_received(self):
        self.launch("stalled", level="profile")
        begun = "tag 5 from rank 0, which the other side has begun too"
        self.said(1, "^No progress", begun, after="1.2")

    def test_the_level_counts_keeps_enough_to_tell(self):
        job = self.launch("healthy", level="counts")
        self.said(0, "is progressing")
        self.kill(job)
        self.said(0, PROGRESSING)
        self.launch("collective", level="counts", output="hung")
        self.until(lambda: "Deadlock" in self.ringtrace("hang", "hung", status=None).stdout, "it")

    def test_mismatched_collectives(self):
        self.launch("mismatch")
        self.said(
            1, "Deadlock", "MPI_Barrier number 12 on world; mismatch: rank 1 has entered MPI_Bcast"
        )

    def test_a_mismatched_collective_that_returned(self):
        self.launch("passed")
        self.said(1, "mismatch: rank 0 made MPI_Bcast instead, and went on", after="0.3")

    def test_a_mismatched_root_that_returned(self):
        self.launch("roots")
        self.said(1, "mismatch: rank 1 made MPI_Gather with root 1, not 0, and went", after="0.3")

    def test_a_deadlock_through_sendrecv(self):
        self.launch("shift")
        self.said(1, "Deadlock", rf"rank 1 has waited {TIME} in MPI_Sendrecv for tag 2 from rank 0")

    def test_a_sendrecv_that_waits_for_its_send(self):
        self.launch("unheard")
        self.said(1, "Deadlock.* 0 -> 1 -> 0", "MPI_Sendrecv with tag 4 to rank 1$")

    def test_a_sendrecv_makes_no_cycle_while_its_receiver_is_free(self):
        self.launch("slow")
        self.said(1, r"No progress for [^:]* compute", "with tag 4 to rank 1", after="1.2")

    def test_polling_is_no_progress_and_no_proof(self):
        job = self.launch("polling")
        self.said(
            1,
            "No progress .* seem to wait in a cycle, 0 -> 1 -> 0",
            rf"rank 0 has polled in vain for {TIME} in MPI_Test on MPI_Irecv for tag 3 from rank 1",
            rf"ranks 1-3 have polled in vain for {TIME} in MPI_Iprobe for tag 4 from rank 0",
            after="1.2",
        )
        self.said(0, "^Possible deadlock: .* seem to wait in a cycle, 0 -> 1 -> 0")
        self.kill(job)
        self.assert_same_in_parallel()

    def test_a_rank_outside_mpi_and_then_stopped(self):
        self.launch("outside")
        culprit = rf"rank 3 has not entered it: it has been outside MPI for {TIME}, since MPI_Allr"
        self.said(1, "No progress", culprit, after="0.3")
        pid = self.pids()[0]
        os.kill(pid, signal.SIGSTOP)
        self.addCleanup(os.kill, pid, signal.SIGCONT)
        self.said(0, "no heartbeat")

    def test_a_request_that_is_met_makes_no_cycle(self):
        self.launch("late")
        self.said(1, r"No progress for [^:]* compute", after="1.2")
        self.assertEqual(self.table("waits_for", status=0), [("2",), ("0",), ("",), ("",)])

    def test_a_wildcard_makes_no_cycle_while_any_sender_is_free(self):
        self.launch("wildcard")
        self.said(1, r"No progress for [^:]* compute", "any tag from any rank", after="1.2")

    def test_a_dead_rank_among_the_living(self):
        self.launch("dead", "--enable-recovery")
        self.said(
            0,
            "^Rank 1 ended first: it (was killed by SIGKILL|died of an unknown cause), outside MPI",
            rf"rank 1 has not entered it: it crashed about {TIME} ago, outside MPI",
        )
        states = [state for (state,) in self.table("state", status=0)]
        self.assertEqual(states, ["waiting", "crashed", "waiting", "waiting"])

    def test_a_healthy_job_is_progressing_live_and_killed(self):
        job = self.launch("healthy")
        for _ in range(20):
            self.assertEqual(self.hang("--after", "1h")[0], 0)
        self.kill(job, signal.SIGTERM)
        for _ in ("with rings", "without"):
            status, text = self.hang("--after", "1h")
            self.assertEqual(status, 0)
            self.assertRegex(text, PROGRESSING)
            self.assertRegex(text, "no rank (crashed: the job was ended by SIGTERM|is known to)")
            for ring in self.rings.iterdir():
                ring.unlink()

    def test_a_finished_job(self):
        self.trace("openmpi", 2, PROGRAMS / "stuck.openmpi", "nothing")
        self.assertEqual(self.hang("--after", "0"), (0, "No hang: every process has finished."))


if __name__ == "__main__":
    unittest.main()
