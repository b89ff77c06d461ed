"""Each moment of a thread has its state and its stack."""

import os
import unittest

import user
from user import SAMPLED

import harness


class States(user.Case):
    def test_a_threads_life_is_accounted_for_running_blocked_and_in_the_kernel(self):
        steps = self.record(SAMPLED, "seconds=0.3", "nested", "nap", "write_output")
        self.assert_about(self.seconds("nested", "running"), steps["nested"][1])
        self.assert_about(self.seconds("nap", "asleep"), 0.3, steps["nap"][0])
        wall, cpu = steps["write_output"]  # A busy disk makes it wait, which is I/O too.
        self.assert_about(self.seconds("write_output", "io"), cpu, wall)
        paths = self.paths()
        for step, inner in (("nested", "inner_work"), ("nap", "inner_sleep")):
            self.assert_path(paths, "main", step, "with_frame_pointer", inner)
        life = sum(row["self_seconds"] for row in self.functions("--by", "thread"))
        self.assertGreater(life, sum(wall for wall, _ in steps.values()) - 2 * user.PERIOD)
        self.assertLess(life, self.elapsed + 2 * user.PERIOD)

    def test_time_stays_right_when_the_rate_is_halved(self):
        steps = [SAMPLED, "seconds=4.8", "nap", "seconds=0.6", "compute", "nested"]
        ways = ("on", "signal")
        runs = [self.start(*self.command(*steps, output=way, stacks=way)) for way in ways]
        for way, run in zip(ways, runs):
            run.communicate()
            rows = self.functions("--by", "state", trace=way)
            (row,) = (r for r in rows if (r["function"], r["state"]) == ("nested", "running"))
            self.assert_about(row["total_seconds"], 0.6)
            self.assertAlmostEqual(row["total_seconds"] / row["total_samples"], 2 / 49, delta=0.015)

    def test_a_thread_without_a_core_is_starved_and_not_asleep(self):
        wall, cpu = self.record(SAMPLED, "share_core")["share_core"]
        self.assert_about(self.seconds("share_core", "starved"), wall - cpu)
        self.assertLess(self.seconds("share_core", "asleep", "io", "thread-wait"), (wall - cpu) / 2)

    def in_state(self, state):
        rows = self.functions("--by", "state")
        return sum(row["self_seconds"] for row in rows if row["state"] == state)

    def test_a_main_thread_that_has_ended_takes_no_more_time(self):
        self.record(SAMPLED, "seconds=1.5", "end_main")
        main = [row for row in self.functions("--by", "thread") if row["thread"] == 0]
        self.assertLess(sum(row["self_seconds"] for row in main), self.elapsed - 0.75)
        self.assert_about(self.seconds("outlive_main", "asleep"), 1.5, self.elapsed)

    def test_a_sleep_is_not_starvation_in_a_process_that_cannot_be_dumped(self):
        self.record(SAMPLED, "undumpable", "seconds=1", "nap")
        self.assertGreater(self.in_state("asleep"), 0.7)

    def test_the_sampler_needs_none_of_the_programs_descriptors(self):
        if tuple(map(int, os.uname().release.split(".")[:2])) < (5, 9):
            self.skipTest("the kernel has no close_range")
        steps = self.record(SAMPLED, "compute", "seconds=0.6", "nap_without_descriptors")
        self.assert_about(self.seconds("nap", "asleep"), 0.6, steps["nap_without_descriptors"][0])

    def test_the_time_in_which_a_process_is_stopped_is_no_functions(self):
        for step in ("suspended", "suspended=in a round"):
            with self.subTest(step):
                self.record(SAMPLED, "nap", step)
                self.assertLess(self.seconds("main", "asleep"), self.elapsed - 0.9)
                self.assertGreater(self.in_state("asleep"), 1.4)

    def test_other_threads_are_sampled_and_waiting_for_them_is_told_apart(self):
        steps = self.record(SAMPLED, "seconds=0.4", "wait_for_thread", "lopsided")
        self.assert_about(self.seconds("helper_work", "running"), 0.4)
        for step in ("wait_for_thread", "lopsided"):
            self.assert_about(self.seconds(step, "thread-wait"), 0.4, steps[step][0])
        # OpenMP's threads work for the region that the main thread is in.
        self.assert_about(self.seconds("inner_work", "running", options=["--region=parallel"]), 0.4)

    def test_threads_that_end_before_they_are_seen_still_count(self):
        self.record(SAMPLED, "brief_threads")
        self.assertGreater(self.in_state("running"), 0.15)

    def test_regions_of_microseconds_get_their_own_samples(self):
        self.record(SAMPLED, "seconds=0.5", "quick_regions")
        for region, other in (("odd", "even"), ("even", "odd")):
            self.assertEqual(self.seconds(f"in_{other}", options=["--region", region]), 0)
            self.assertEqual(
                self.seconds(f"in_{region}", options=["--region", region]),
                self.seconds(f"in_{region}"),
            )
        self.assertGreater(self.seconds("in_odd") + self.seconds("in_even"), 0)

    def test_mpi_s_inner_frames_fold_into_the_call(self):
        for mpi in harness.MPIS:
            with self.subTest(mpi):
                program = harness.PROGRAMS / f"sampled.{mpi}"
                self.trace(mpi, 2, program, "seconds=0.4", "meet", output=mpi)
                paths = self.paths("--ranks", "0", trace=mpi)
                self.assert_path(paths, "main", "meet", "MPI_Barrier")
                self.assertFalse([path for path in paths if "MPI_Barrier;" in path])

    def test_a_pause_leaves_its_samples_out(self):
        steps = ["pause_recording=1", "compute", "pause_recording=0", "nested"]
        self.trace("openmpi", 1, SAMPLED, *steps, run_options=["--set", "pcontrol=switch"])
        self.assertEqual(self.seconds("compute", "running"), 0)
        self.assertGreater(self.seconds("nested", "running"), 0)


if __name__ == "__main__":
    unittest.main()
