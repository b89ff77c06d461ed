"""What `run`, `summary` and `hang` say of the crashes and hangs of faults.c, on both MPIs."""

import os
import re
import shutil
import signal
import unittest
from pathlib import Path

from jobs import QUICK, JobCase

import harness
from harness import MPIS, PROGRAMS, RINGTRACE, SOURCE, launcher

harness.require("mpirun.mpich")

SOURCE_LINES = (SOURCE / "tests" / "live" / "faults.c").read_text("utf-8").splitlines()


def at(words):
    (number,) = [n for n, text in enumerate(SOURCE_LINES, 1) if f"/* {words} */" in text]
    return f"at faults.c:{number}"


def one_line(text):
    return " ".join(text.split())


class Faults(JobCase):
    def begin(self, mpi, scene, *options, before=(), around=(), quick=QUICK):
        """Starts a scene, whose trace gets its name, inside `ringtrace run`."""
        self.name = f"{mpi}-{scene}"
        launch = [*launcher(mpi, 3), *(quick if mpi == "openmpi" else ())]
        run = [RINGTRACE, "run", "-o", self.name, "--set", "flush_interval=100ms", *options, "--"]
        return self.start(*run, *around, *launch, *before, PROGRAMS / f"faults.{mpi}", scene)

    def closing_lines(self, job):
        return one_line(job.communicate(timeout=300)[1])

    def hang(self, *options):
        result = self.ringtrace("hang", self.name, "--after", "1h", *options, status=None)
        return one_line(result.stdout)

    def column(self, name):
        return [row[name] for row in self.rows("hang", self.name, status=None)]

    def await_words(self, *patterns):
        def said():
            self.answer = self.hang()
            return all(re.search(pattern, self.answer) for pattern in patterns)

        try:
            self.until(said, patterns, pause=0.3)
        except AssertionError as error:
            self.fail(f"{error}\nlast answer: {self.answer}")


class Crashes(Faults):
    def crash(self, mpi, scene, words):
        sentence = f"Rank 1 ended first: {words}."
        job = self.begin(mpi, scene)
        self.assertIn(f"ringtrace: {sentence}", self.closing_lines(job))
        self.assertNotEqual(job.returncode, 0)
        crashed = [state == "crashed" for state in self.column("state")]
        self.assertEqual(crashed, [False, True, False])
        return sentence

    def test_the_correct_twins_neither_crash_nor_hang(self):
        for mpi in MPIS:
            job = self.begin(mpi, "right")
            self.assertNotRegex(self.closing_lines(job), "crash|ended first")
            self.assertEqual(job.returncode, 0)
            self.assertEqual(self.hang(), "No hang: every process has finished.")
            self.assertNotIn("crash", self.json("summary", self.name))

    def test_an_mpi_error_in_every_answer_and_in_a_merged_file(self):
        for mpi in MPIS:
            words = f"MPI ended it for the error MPI_ERR_RANK, in MPI_Send {at('bad rank')}"
            sentence = self.crash(mpi, "error", words)
        self.ringtrace("merge", self.name, "-o", "merged.rt")
        self.name = "merged.rt"
        self.assertRegex(self.hang(), f"^{sentence}")
        summary = one_line(self.ringtrace("summary", self.name).stdout)
        self.assertRegex(summary, f"^Crash {sentence}")
        self.assertNotIn("still running", summary)
        (crash,) = self.json("summary", self.name)["crash"]
        self.assertEqual((crash["rank"], crash["how"], crash["call"]), (1, "error", "MPI_Send"))

    def test_an_error_in_a_poll_has_its_line_and_is_a_finding(self):
        words = f"MPI ended it for the error MPI_ERR_ARG, in MPI_Test {at('bad poll')}"
        self.crash("mpich", "poll", words)
        (row,) = [r for r in self.json("check", self.name, status=1) if "failed" in r["finding"]]
        self.assertEqual((row["rank"], f"at {row['site']}"), (1, at("bad poll")))
        self.assertRegex(row["detail"], "^1 MPI_Test: .*MPI_ERR_ARG, for which MPI ended the job")

    def test_a_rank_that_crashed_in_a_collective_had_entered_it(self):
        job = self.begin("mpich", "member")
        self.await_words("ranks 0,2 have waited [^;]* in MPI_Bcast")
        (self.dir / "full").touch()
        self.closing_lines(job)
        self.await_words("rank 1 had not finished it: it crashed in MPI_Bcast")

    @harness.long("Open MPI is slow to end")
    def test_an_error_without_a_class_is_not_given_one(self):
        said = self.closing_lines(self.begin("openmpi", "late"))
        self.assertIn("MPI ended it for an error", said)

    def kill_rank_1(self, job):
        self.await_words("ranks 0,2 have waited [^;]* in MPI_Barrier number 2")
        (self.dir / "full").touch()
        return self.closing_lines(job)

    @harness.long("the end of the job is a race in MPICH's launcher")
    def test_mpichs_launcher_tells_of_a_kill_that_nobody_outlived(self):
        said = self.kill_rank_1(self.begin("mpich", "killed"))
        self.assertRegex(said, "Rank 1 ended first|gives status 9 if a rank got SIGKILL")

    @harness.long("it takes root, to mount a file over /proc/meminfo")
    def test_a_kill_on_a_full_node(self):
        if self.sh("unshare", "--mount", "true", status=None).returncode:
            self.skipTest("no mount namespace can be made")
        sizes = dict.fromkeys(("MemFree", "Shmem", "Buffers", "Cached", "SReclaimable"), 0)
        sizes = {"MemTotal": 102400, "MemAvailable": 2048, **sizes}
        (self.dir / "meminfo").write_text("".join(f"{k}: {v} kB\n" for k, v in sizes.items()))
        script = 'mount --bind meminfo /proc/meminfo && exec "$@"'
        job = self.begin("mpich", "killed", around=["unshare", "--mount", "sh", "-c", script, "sh"])

        def is_sampled():
            rows = self.rows("usage", self.name, status=None)
            return any(row["metric"] == "memory_used" and row["max"] for row in rows)

        self.until(is_sampled, "a sample of the node's memory", pause=0.2)
        said = self.kill_rank_1(job)
        self.assertRegex(said, r"emory was near its limit: at its fullest, .* 98 MiB of 100 MiB")

    def test_mpi_abort(self):
        self.crash("mpich", "abort", f"it called MPI_Abort with code 7 {at('aborting')}")

    def test_exit_from_an_error_handler(self):
        words = f"it exited with status 5, without MPI_Finalize, in MPI_Send {at('bad rank')}"
        self.crash("openmpi", "handler", words)

    @harness.unsanitized("the sanitizer stands in for the C library's signals")
    def test_signals_with_their_lines(self):
        self.crash("mpich", "stray", f"it was killed by SIGSEGV, in stray {at('stray')}")
        self.crash("openmpi", "assert", f"it was killed by SIGABRT, in asserting {at('asserting')}")

    @harness.long("each way to crash, on the other MPI")
    @harness.unsanitized("the sanitizer stands in for the C library's signals")
    def test_the_rest(self):
        self.crash("openmpi", "abort", f"it called MPI_Abort with code 7 {at('aborting')}")
        self.crash("openmpi", "stray", f"it was killed by SIGSEGV, in stray {at('stray')}")
        self.crash("mpich", "assert", f"it was killed by SIGABRT, in asserting {at('asserting')}")
        for mpi in MPIS:
            words = f"it exited with status 3, without MPI_Finalize, in exiting {at('exiting')}"
            self.crash(mpi, "exit", words)

    @harness.unsanitized("the sanitizer's shadow memory needs all of the address space")
    def test_memory_near_its_limit(self):
        job = self.begin("mpich", "greedy", before=["prlimit", f"--as={4 << 30}"])

        def is_full():
            rows = self.rows("usage", self.name, status=None)
            return any(r["metric"] == "virtual" and float(r["max"] or 0) > 3.9e9 for r in rows)

        self.until(is_full, "the memory to fill", pause=0.2)
        (self.dir / "full").touch()
        self.assertRegex(
            self.closing_lines(job),
            r"Rank 1 ended first: it exited .* Memory was near its limit: rank 1 had used "
            r"[\d.]+ GiB of 4 GiB that `ulimit -v` allows",
        )

    @harness.long("Open MPI leaves the other ranks two seconds")
    def test_a_kill_for_want_of_memory_in_a_cgroup(self):
        own = Path("/proc/self/cgroup").read_text("utf-8")
        old = ":memory:" in own
        folder = self.dir / "sys" / "fs" / "cgroup" / ("memory" if old else "")
        folder.mkdir(parents=True)
        (folder / ("memory.limit_in_bytes" if old else "memory.max")).write_text("1048576\n")
        events = folder / ("memory.oom_control" if old else "memory.events")

        def is_seen():
            """Not if the ranks had yet to find their neighbours, on a very slow machine."""
            (self.dir / "full").unlink(missing_ok=True)
            shutil.rmtree(self.dir / "openmpi-killed", ignore_errors=True)
            events.write_text("oom 0\noom_kill 0\n")
            job = self.begin("openmpi", "killed", "--set", f"sysroot={self.dir}", quick=QUICK[:3])
            self.await_words(r"waited [\d.]+ s in MPI_Barrier")
            events.write_text("oom 1\noom_kill 1\n")
            (self.dir / "full").touch()
            said = self.closing_lines(job)
            self.assertNotRegex(said, "Rank [02]")
            return re.search("Rank 1 ended first: the kernel killed it .* of 1 MiB that it", said)

        self.until(is_seen, "a neighbour to see it")

    def test_inside_the_launcher_the_rank_says_so_itself(self):
        inside = [RINGTRACE, "run", "-o", "trace", "--", PROGRAMS / "faults.mpich", "exit"]
        said = self.sh(*launcher("mpich", 3), *inside, status=None).stderr
        self.assertEqual(
            re.findall(r"rank (\d) is ending by ([^;]*)", said),
            [("1", "exit, before MPI_Finalize")],
        )


class Hangs(Faults):
    def scene(self, mpi, scene, *patterns, waits_for=None, options=()):
        job = self.begin(mpi, scene, *options)
        self.await_words(*patterns)
        if waits_for:
            self.until(lambda: self.column("waits_for") == waits_for, waits_for, pause=0.3)
        os.killpg(job.pid, signal.SIGTERM)
        said = self.closing_lines(job)
        self.assertNotRegex(said, "Rank . (ended first|crashed)")

    def test_a_wrong_tag_stays_a_deadlock_when_the_launcher_is_killed(self):
        miss = f"rank 1 waits for tag 8 from rank 0, which sent tag 7 {at('tag')}, never received"
        keep_pid = ["sh", "-c", 'echo $$ > launcher; exec "$@"', "sh"]
        job = self.begin("openmpi", "tag", around=keep_pid)
        self.await_words("^Deadlock", miss, r"waited ([2-9]|\d\d+)[\d.]* s in MPI_Recv")
        os.kill(int((self.dir / "launcher").read_text("ascii")), signal.SIGKILL)
        job.communicate(timeout=300)
        self.await_rings_unlocked()
        self.assertRegex(self.hang(), f"^Deadlock.*{miss}")
        self.assertNotIn("crashed", self.column("state"))

    def test_without_events_a_message_that_is_left_over_has_no_tag(self):
        words = "waits for tag 8 from rank 0, which sent 1 message, never received"
        self.scene("mpich", "tag", words, options=["--level", "profile"])

    def test_a_wrong_tag_after_older_events_were_given_up(self):
        words = f"which sent (1 message, never received; .* kept had )?tag 7 {at('tag')}"
        options = ["--set", "when_full=overwrite", "--set", "lane_size=4K"]
        self.scene("mpich", "tag", words, options=options)

    def test_a_wrong_tag_on_a_send_that_blocks(self):
        self.scene("mpich", "large", f"from rank 0, which is sending tag 7 {at('large')}")

    def test_a_wrong_communicator_and_a_wrong_peer(self):
        self.scene(
            "mpich",
            "astray",
            "rank 1 waits for tag 4 from rank 0 on world, which sent tag 4 on twin "
            + at("other communicator"),
            f"rank 2 waits for tag 5 from rank 1, but rank 0 sent tag 5 {at('other peer')}",
        )

    def test_a_collective_on_the_wrong_communicator(self):
        self.scene("mpich", "barriers", "near miss: it has entered it on twin instead")

    def windows(self, mpi):
        self.scene(mpi, "fence", "^Deadlock", waits_for=["2", "2", "0-1"])
        self.scene(
            mpi,
            "uncompleted",
            "^Deadlock.*in MPI_Win_wait; rank 2 has not called MPI_Win_complete",
            waits_for=["2", "", "0"],
        )
        self.scene(mpi, "lock", "^Deadlock.*rank 2 has not released the lock")

    def test_windows(self):
        self.windows("mpich")
        self.assert_same_in_parallel(self.name)

    def test_a_target_that_has_not_posted(self):
        self.scene(
            "openmpi", "unposted", "rank 1 [^;]*; rank 0 has not called MPI_Win_post",
            "rank 2 [^;]*; rank 0 has not called MPI_Win_post", waits_for=["", "0", "0"],
        )

    def files_and_init(self, mpi):
        words = "ranks 0-1 have waited [^;]* in MPI_File_set_size; rank 2 has not entered it"
        self.scene(mpi, "file", words, waits_for=["2", "2", ""])
        words = "ranks 0,2 have waited [^;]* in MPI_Init; rank 1 has not entered it"
        self.scene(mpi, "init", words, waits_for=["1", "1"])

    def test_files_and_init(self):
        self.files_and_init("mpich")

    @harness.long("the same hangs on the other MPI")
    def test_the_rest(self):
        self.windows("openmpi")
        self.files_and_init("openmpi")


if __name__ == "__main__":
    unittest.main()
