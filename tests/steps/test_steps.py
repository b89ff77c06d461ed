"""`steps` on made-up programs, whose steps are known."""

import random
import shutil
import unittest

import synth
from steps.programs import MS, US, Job

import harness

SLOW, SLOW_RANK = 17, 2


def uneven(step, time=MS):
    """One rank takes ten times as long in one step."""
    return lambda rank: time * (10 if (step, rank) == (SLOW, SLOW_RANK) else 1)


class Case(harness.Case):
    def job(self, ranks=4, **options):
        shutil.rmtree(self.dir / "trace", ignore_errors=True)
        return Job(self.dir / "trace", ranks, **options)

    def steps(self, *options):
        return self.json("steps", "trace", *options)

    def table(self, *options):
        return " ".join(self.ringtrace("steps", "trace", *options).stdout.split())

    def expect(self, count, *options):
        """The number of steps, and that the slow one has its number and rank."""
        rows = self.steps(*options)
        self.assertEqual([row["step"] for row in rows], list(range(1, count + 1)))
        slowest = max(rows, key=lambda row: row["seconds"])
        self.assertEqual((slowest["step"], slowest["slowest_rank"]), (SLOW, SLOW_RANK))
        return rows


class Finding(Case):
    def loop(self, body, count=43, before=None, after=None, ranks=4):
        with self.job(ranks) as job:
            job.collective("input", "MPI_Bcast")
            job.compute(30 * MS)
            if before:
                before(job)
            for step in range(1, count + 1):
                body(job, step)
            if after:
                after(job)
            job.collective("result", "MPI_Reduce")
        return self.expect(count)

    def test_rows_are_exact(self):
        def body(job, step):
            job.compute(uneven(step))
            job.collective("norm")

        rows = self.loop(body)
        columns = "step start_seconds seconds slowest_rank rank_mean_mpi_seconds ranks"
        self.assertEqual(list(rows[0]), columns.split())
        start = 30_010 * US
        for row in rows:
            time, mpi = (10_010 * US, 6760 * US) if row["step"] == SLOW else (1010 * US, 10 * US)
            found = [row[key] for key in ("start_seconds", "seconds", "rank_mean_mpi_seconds")]
            self.assertEqual([round(value * 1e9) for value in found], [start, time, mpi])
            start += time

    def test_computation_after_the_calls(self):
        def body(job, step):
            job.shift("halo")
            job.compute(uneven(step))

        self.loop(body)

    def test_computation_between_the_calls(self):
        def body(job, step):
            job.shift("halo")
            job.compute(uneven(step))
            job.collective("norm")

        self.loop(body)

    def test_a_delay_stays_in_its_step_while_it_travels(self):
        def body(job, step):
            job.compute(uneven(step))
            job.shift("halo")

        rows = self.loop(body, ranks=12)
        self.assertEqual([row["step"] for row in rows if row["seconds"] > 0.002], [SLOW])

    def test_ranks_at_the_edges_make_fewer_calls(self):
        def body(job, step):
            job.compute(uneven(step))
            job.shift("up", 1, periodic=False)
            job.shift("down", -1, periodic=False)

        self.loop(body)
        self.assertEqual(self.ringtrace("steps", "trace").stderr, "")

    def test_halos_of_many_fields_from_one_site(self):
        for fields in (2, 6, 20):
            for norm in (True, False):

                def body(job, step, fields=fields, norm=norm):
                    job.compute(uneven(step))
                    for _ in range(fields):
                        job.compute(2 * US)
                        job.shift("halo")
                    if norm:
                        job.collective("norm")

                with self.subTest(fields=fields, norm=norm):
                    self.loop(body)

    def test_stages_of_equal_length(self):
        def body(job, step):
            for _ in range(4):
                job.compute(uneven(step))
                job.shift("halo")
            job.collective("time step")

        self.loop(body)

    def test_a_solver_with_a_varying_number_of_iterations(self):
        for last in (False, True):
            draw = random.Random(1)

            def body(job, step, draw=draw, last=last):
                job.compute(uneven(step, 2 * MS))
                if not last:
                    job.shift("halo")
                    job.collective("time step")
                for _ in range(draw.randint(6, 19)):
                    job.shift("halo")
                    job.compute(100 * US)
                    job.collective("residual")
                if last:
                    job.collective("diagnostics", "MPI_Reduce")

            with self.subTest(last=last):
                self.loop(body)

    def test_an_eigensolver_has_the_same_steps_however_long_its_parts_take(self):
        for seed, points in ((0, 6), (1, 6), (2, 10), (3, 10)):
            calls, times = random.Random(points), random.Random(seed)

            def transform(job, count, times=times):
                for _ in range(count):
                    job.compute(US * times.lognormvariate(3, 2))
                    job.collective("fft", "MPI_Alltoall", time=int(US * times.lognormvariate(3, 2)))

            with self.subTest(seed=seed), self.job(2) as job:
                for _ in range(100):
                    job.collective("input", "MPI_Bcast", time=10**seed * 10 * US)
                for _ in range(9):
                    for _ in range(points):
                        job.collective("norms")
                        for _ in range(calls.choice((2, 2, 2, 3, 5))):
                            transform(job, calls.choice((8, 8, 8, 6, 4, 2)))
                            job.collective("overlaps")
                    transform(job, 4 * points)
                    job.collective("density", "MPI_Allgather")
            self.assertEqual(len(self.steps()), 9)
            self.assertIn("can also be read as", self.ringtrace("steps", "trace").stderr)

    def test_a_mesh_in_each_step_is_no_eigensolver(self):
        def body(job, step):
            job.compute(uneven(step))
            job.shift("halo")
            for _ in range(2):
                job.collective("fft", "MPI_Alltoall")
            if step % 10 == 0 or step % 7 == 0:
                job.collective("energy")
            if step % 50 == 0:
                job.collective("output", "MPI_Gather")

        self.loop(body, 300, ranks=3)

    def test_a_choice_that_hangs_on_the_times_says_so(self):
        for output, doubts in ((45, False), (150, True)):
            with self.job() as job:
                for step in range(1, 201):
                    job.compute(MS)
                    job.shift("halo")
                    if step % 20 == 0:
                        job.compute(output * MS)
                        job.collective("output", "MPI_Gather")
            said = self.ringtrace("steps", "trace").stderr
            self.assertEqual("can also be read as" in said, doubts)

    def test_one_wrapper_makes_all_calls(self):
        def body(job, step):
            job.compute(uneven(step))
            for tag in range(3):
                job.shift("wrapper", 1, tag=tag)
                job.shift("wrapper", -1, tag=tag)
            job.collective("sum", size=8)
            job.collective("sum", size=24)

        self.loop(body, before=lambda job: job.collective("sum", size=4))

    def test_work_for_every_so_many_steps(self):
        for period in (5, 7, 10, 16):

            def body(job, step, period=period):
                job.compute(uneven(step))
                job.shift("halo")
                if step % period == 0:
                    job.compute(MS)
                    job.collective("output", "MPI_Gather")

            with self.subTest(period=period):
                rows = self.loop(body, count=103)
                longer = {row["step"] for row in rows if row["seconds"] > 0.0015}
                self.assertEqual(longer, {SLOW, *range(period, 104, period)})

    def test_extra_work_when_the_data_ask_for_it(self):
        for replaces, count in ((True, 123), (False, 200)):
            draw = random.Random(2)

            def body(job, step, draw=draw, replaces=replaces):
                job.collective("check")
                rebuilds = step == 1 or draw.random() < 0.15
                if rebuilds:
                    job.shift("migrate")
                    job.compute(2 * MS)
                if not (rebuilds and replaces):
                    job.shift("positions")
                job.compute(uneven(step))
                job.shift("forces", -1)

            with self.subTest(replaces=replaces):
                self.loop(body, count)

    def test_steps_that_have_no_call_in_common(self):
        draw = random.Random(6)
        for due in (lambda step: step % 20 == 10, lambda step: step % 2 and draw.random() < 0.2):

            def body(job, step, due=due):
                rebuilds = due(step)
                job.shift("migrate" if rebuilds else "positions")
                job.compute(uneven(step, 3 * MS if rebuilds else MS))

            self.loop(body, 200)

    def test_a_check_that_starts_some_steps_after_each_rebuild(self):
        draw = random.Random(7)
        age = 0

        def body(job, step):
            nonlocal age
            age += 1
            if age > 4:
                job.collective("check")
                age *= draw.random() < 0.7
            job.shift("positions" if age else "migrate")
            job.compute(uneven(step, MS if age else 2 * MS))
            job.shift("forces", -1)

        self.loop(body, 137)

    def test_a_few_steps_with_extra_calls_are_no_outer_loop(self):
        def body(job, step):
            job.compute(uneven(step))
            job.collective("norm")
            if step in (3, 11, 17, 29, 38):
                job.collective("balance", "MPI_Allgather")

        self.loop(body)

    def test_calls_of_a_step_in_set_up_or_at_the_end(self):
        def body(job, step):
            job.compute(uneven(step))
            job.shift("halo")

        def with_norm(job, step):
            body(job, step)
            job.collective("norm")

        self.loop(body, before=lambda job: (job.shift("halo"), job.barrier("timer")))
        self.loop(with_norm, before=lambda job: job.shift("halo"))
        self.loop(with_norm, after=lambda job: job.shift("halo"))

    def test_a_long_loop_in_set_up(self):
        def read_input(job):
            for _ in range(500):
                job.collective("line", "MPI_Bcast")

        def body(job, step):
            job.compute(uneven(step))
            job.collective("norm")

        self.loop(body, before=read_input)

    def test_a_wrapper_that_set_up_uses_more_often_than_the_steps(self):
        def read_input(job):
            for _ in range(100):
                job.collective("broadcast", "MPI_Bcast")

        def body(job, step):
            job.compute(uneven(step))
            job.collective("norm")
            job.collective("broadcast", "MPI_Bcast")

        self.loop(body, before=read_input)

    def test_jitter_in_a_call_that_steps_make_twice(self):
        for seed in range(4):
            draw = random.Random(seed)

            def body(job, step, draw=draw):
                for time in (MS, 150 * US):
                    job.compute(
                        uneven(step, 3 * time) if step == SLOW else time * draw.uniform(1, 2)
                    )
                    job.shift("exchange")
                if step % 10 == 0:
                    job.collective("energy")

            self.loop(body, 100)

    def test_a_size_that_recurs_by_chance_marks_no_outer_loop(self):
        def body(job, step):
            job.shift("halo", size=800 + 8 * (step // 12 % 7))
            if step > 100:
                job.collective("thermostat")
            job.compute(uneven(step))

        self.loop(body, 190)

    def test_costly_work_every_seventh_step_is_no_outer_loop(self):
        def body(job, step):
            job.compute(uneven(step, 5 * MS if step % 7 == 0 else MS))
            job.shift("forces")
            job.shift("forces")

        self.loop(body, 137)

    def test_new_lists_that_drift_about_a_period_are_no_outer_loop(self):
        for fields in (1, 6):
            for seed in range(3):
                draw = random.Random(seed)
                due = {7 * turn + draw.choice((0, 0, 0, -1, 1)) for turn in range(1, 20)}

                def body(job, step, fields=fields, due=due):
                    job.shift(f"migrate {step % 3}" if step in due else "positions")
                    job.compute(uneven(step, 4 * MS if step in due else MS))
                    for field in range(fields):
                        job.shift("forces", 1 + field % 3)

                with self.subTest(fields=fields, seed=seed):
                    self.loop(body, 137)

    def test_steps_that_often_lose_their_core(self):
        for share in (0.15, 0.35):
            draw = random.Random(8)
            age = 0
            with self.subTest(share=share):
                with self.job() as job:
                    for _ in range(137):
                        age += 1
                        if age > 4:
                            job.collective("check")
                            age *= draw.random() < 0.57
                        job.shift("positions" if age else "migrate")
                        job.compute(100 * US if age else 400 * US)
                        job.compute(4 * MS * (draw.random() < share))
                        job.shift("forces", -1)
                self.assertEqual(len(self.steps()), 137)

    def test_steps_that_lose_their_core_after_each_reduction(self):
        # Each cycle has checks from its fifth step on, and ends with new lists.
        for cycles, share in (((6, 7, 6, 6, 7) * 2, 1), ((12, 15, 13) * 5, 0.75)):
            draw = random.Random(9)
            with self.subTest(cycles=cycles):
                with self.job() as job:
                    for length in cycles:
                        for age in range(1, length + 1):
                            if age > 4:
                                job.collective("check")
                                job.compute(500 * US * (draw.random() < share))
                            job.shift("positions" if age < length else "migrate")
                            job.compute(100 * US)
                            job.shift("forces", -1)
                self.assertEqual(len(self.steps()), sum(cycles))

    def test_a_core_that_is_lost_in_a_third_of_the_gaps_hides_no_period(self):
        for seed in (35, 121, 261):
            draw = random.Random(seed)
            with self.subTest(seed=seed):
                with self.job(2) as job:
                    for _ in range(100):
                        for time in (200 * US, US):
                            job.compute(time + MS * draw.random() * (draw.random() < 0.37))
                            job.shift("halo")
                self.assertEqual(len(self.steps()), 100)

    def held_up_after_checks(self, seed, delay, outputs, output_time, lists):
        """137 steps, most of which have a reduction and then lose their core."""
        draw = random.Random(seed)
        with self.job(2) as job:
            for step in range(1, 138):
                if (step in outputs and not lists) or draw.random() < 0.6:
                    job.collective("check")
                    job.compute(delay)
                    if lists and draw.random() < 0.3:
                        job.collective("lists")
                        job.compute(5 * delay)
                job.compute(100 * US)
                job.shift("forces")
                if step in outputs:
                    job.collective("output", "MPI_Gather")
                    job.compute(output_time)

    def test_steps_that_their_times_barely_rule_out_are_not_called_no_repetition(self):
        for seed in (0, 2, 8):
            self.held_up_after_checks(seed, 130 * US, (2, 4, 6, 8, 70, 136), 300 * US, lists=False)
            self.assertEqual(len(self.steps()), 137)

    def test_a_few_steps_that_are_left_of_many_say_so(self):
        for seed in (0, 3, 5):
            self.held_up_after_checks(seed, 230 * US, (3, 5, 90, 92, 94, 136), 20 * MS, lists=True)
            self.assertIn("also be read as about 137", self.ringtrace("steps", "trace").stderr)

    def test_a_call_of_a_slow_set_up_and_of_the_end_marks_no_steps(self):
        with self.job() as job:
            for site in ("velocities", "lists"):
                job.collective("temperature")
                job.collective(site, "MPI_Bcast")
                job.compute(150 * MS if site == "velocities" else 5 * MS)
            for step in range(1, 101):
                job.compute(uneven(step))
                job.shift("halo")
            job.collective("temperature")
        self.expect(100)

    def test_polls_count_as_time_and_not_as_calls(self):
        draw = random.Random(3)

        def body(job, step):
            job.compute(uneven(step))
            job.call("post", "MPI_Irecv")
            for rank in job.ranks:
                for _ in range(draw.randint(1, 9)):
                    job.call("poll", "MPI_Test", ranks=[rank])
                job.run[rank].polls("MPI_Test", 10, each=5 * US, start=job.now[rank])
                job.now[rank] += 100 * US
            job.collective("norm")

        for row in self.loop(body):
            self.assertGreater(row["rank_mean_mpi_seconds"], 62e-6)

    def test_calls_from_several_threads(self):
        def body(job, step):
            job.compute(uneven(step))
            job.call("exchange", thread=step % 3)
            job.collective("norm")

        self.loop(body)

    def test_a_rank_with_another_role(self):
        with self.job() as job:
            for step in range(1, 41):
                job.compute(uneven(step), ranks=[1, 2, 3])
                job.shift("halo", ranks=[1, 2, 3])
            job.call("serve", "MPI_Probe", time=max(job.now), ranks=[0])
        self.expect(40)
        self.assertIn("1 rank did not make the same steps", self.ringtrace("steps", "trace").stderr)

    def test_each_run_of_the_loop_has_its_own_set_up(self):
        with self.job() as job:
            step = 0
            for count in (40, 25, 10):
                job.compute(20 * MS)
                job.shift("forces")
                job.barrier("start")
                for step in range(step + 1, step + 1 + count):  # noqa: B020
                    job.collective("check")
                    job.compute(uneven(step))
                    job.shift("forces")
                job.barrier("stop")
        self.expect(75)
        self.assertIn("40.0 ms between steps", self.table())

    def test_no_repetition(self):
        draw = random.Random(4)
        for sites in (range(30), [draw.randrange(6) for _ in range(300)], []):
            with self.job() as job:
                for site in sites:
                    job.compute(MS)
                    job.collective(f"site {site}")
            self.assertIn("no repetition", self.table())
            result = self.ringtrace("steps", "trace", "--format", "csv")
            self.assertEqual(len(result.stdout.splitlines()), 1)
            self.assertIn("no repetition", result.stderr)
        refusal = self.ringtrace("plot", "steps", "trace", "-o", "steps.png", status=2)
        self.assertIn("no repetition", refusal.stderr)


class Selecting(Case):
    def simple(self, job, first, last):
        for step in range(first, last + 1):
            job.compute(uneven(step))
            job.shift("halo")
            job.collective("norm")

    def test_visits_to_a_region(self):
        with self.job() as job:
            for step in range(1, 31):
                job.compute(3 * MS)
                with job.region("advance"):
                    self.simple(job, step, step)
                    self.simple(job, 0, 0)
        rows = self.expect(30, "--region", "advance")
        self.assertEqual((rows[0]["seconds"], rows[0]["rank_mean_mpi_seconds"]), (0.00203, 30e-6))
        self.assertIn("each visit to region advance", self.table("--region", "advance"))
        self.assertIn(
            "solve", self.ringtrace("steps", "trace", "--region", "solve", status=2).stderr
        )

    def test_calls_between_visits_make_no_step_unusual(self):
        with self.job() as job:
            for step in range(1, 31):
                job.barrier("between")
                with job.region("advance"):
                    self.simple(job, step, step)
        table = self.table("--region", "advance")
        self.assertIn("more outside MPI", table)
        self.assertNotIn("MPI_Barrier", table)

    def test_ranks_and_a_window(self):
        with self.job() as job:
            self.simple(job, 1, 60)
        self.assertEqual({row["ranks"] for row in self.expect(60, "--ranks", "1-2")}, {2})
        self.expect(30, "--to", "39.6ms")
        rows = self.steps("--from", "10.15ms")
        self.assertEqual(len(rows), 50)
        self.assertEqual(max(rows, key=lambda row: row["seconds"])["step"], SLOW - 10)

    def test_a_killed_run_ends_with_its_last_whole_step(self):
        with self.job() as job:
            self.simple(job, 1, 30)
            job.compute(MS)
            job.shift("halo")
            for process in job.run:
                process.stuck("MPI_Allreduce", start=max(job.now))
            job.compute(500 * MS)
        self.assertEqual({row["ranks"] for row in self.expect(30)}, {4})

    def test_a_step_that_was_still_polling_at_the_kill_is_left_out(self):
        with self.job() as job:
            for step in range(1, 32):
                job.compute(uneven(step))
                job.call("post", "MPI_Irecv")
                for process in job.run if step < 31 else ():
                    job.call("poll", "MPI_Test", ranks=[process.rank])
                    process.event(synth.DONE, "MPI_Test", flags=synth.PART)
            job.compute(500 * MS)
            for process in job.run:
                process.ending = "killed"
        self.expect(30)

    def test_a_rank_whose_record_ends_early_is_left_out_from_there(self):
        with self.job() as job:
            self.simple(job, 1, 25)
            job.run[1].fate("tallied")
            self.simple(job, 26, 40)
            job.run[3].ending = "missing"
        ranks = [row["ranks"] for row in self.expect(40)]
        self.assertEqual((set(ranks[:24]), set(ranks[26:])), ({3}, {2}))

    def test_no_step_spans_a_gap(self):
        with self.job() as job:
            for fate, first, last in (("kept", 1, 30), ("tallied", 31, 90), ("kept", 91, 100)):
                for process in job.run:
                    process.fate(fate)
                self.simple(job, first, last)
        rows = self.expect(40)
        self.assertEqual(
            (rows[-1]["slowest_rank"], rows[-1]["rank_mean_mpi_seconds"]), (None, None)
        )
        self.assertIn("steps in a gap are missing", self.ringtrace("steps", "trace").stderr)

    def test_totals_are_not_enough(self):
        with self.job(level="profile") as job:
            self.simple(job, 1, 30)
        self.assertIn("--level trace", self.ringtrace("steps", "trace", status=2).stderr)

    @harness.long("it needs more steps than are held in memory")
    def test_more_steps_than_fit_in_memory(self):
        count = 2**18 + 1
        with self.job(3, per_node=2) as job:
            for step in range(1, count + 1):
                job.compute(uneven(step))
                job.collective("norm")
        rows = self.expect(count)
        self.assertEqual({row["seconds"] for row in rows}, {0.00101, 0.01001})
        self.assertEqual({row["rank_mean_mpi_seconds"] for row in rows}, {10e-6, 0.00601})
        self.assertIn("Outliers 1 step", self.table())


class Describing(Case):
    def loop(self, time, count=100, extra=None):
        with self.job() as job:
            job.sampled = True
            job.compute(70 * MS, "read_input")
            job.barrier("start")
            for step in range(1, count + 1):
                job.shift("halo")
                job.compute(lambda rank, step=step: time(step, rank))
                job.collective("norm")
                if extra:
                    extra(job, step)
        return self.table()

    def test_noise_is_no_trend_and_makes_no_outliers(self):
        draw = random.Random(5)
        table = self.loop(lambda step, rank: MS * draw.uniform(0.7, 1.3))
        for words in ("Steps 100 in", "Set-up 70.0 ms before", "Trend steady", "Outliers none"):
            self.assertIn(words, table)

    def test_a_trend_or_a_lasting_change_makes_no_outliers(self):
        table = self.loop(lambda step, rank: MS + step * 50 * US)
        self.assertIn("steps get slower, from 1.51 ms in the first fifth to 5.51 ms", table)
        self.assertIn("Outliers none", table)
        table = self.loop(lambda step, rank: 3 * MS if step < 37 else MS)
        self.assertIn("steps get faster", table)
        self.assertIn("Outliers none", table)

    def test_outliers_name_the_rank_the_function_and_the_calls(self):
        def checkpoint(job, step):
            if step % 25 == 0:
                job.collective("gather", "MPI_Gather")
                job.compute(40 * MS, "write_checkpoint", ranks=[3])
                job.barrier("written")

        table = self.loop(lambda step, rank: MS * (2 if rank == 1 else 1), extra=checkpoint)
        self.assertIn("Typical 2.02 ms a step", table)
        self.assertIn("most often rank 1, in 96 steps", table)
        self.assertIn(
            "4 steps took 160 ms longer than usual, in all; most are 25 steps apart", table
        )
        row = r" 50 42.0 ms 2.02 ms 3 about 3\d.\d ms more in write_checkpoint; "
        self.assertRegex(table, row + r"1 more MPI_\w+, 1 more MPI_\w+ ")

    def test_a_lost_core_is_not_blamed_on_the_function(self):
        def starve(job, step):
            if step == SLOW:
                start, job.now[SLOW_RANK] = job.now[SLOW_RANK], job.now[SLOW_RANK] + 30 * MS
                times = {"start": start, "duration": 30 * MS, "every": MS}
                job.run[SLOW_RANK].sample("main;work", synth.STARVED, **times)
                job.barrier("late")

        self.assertIn("more without a core", self.loop(lambda step, rank: MS, extra=starve))

    def test_a_slow_write_through_mpi_makes_its_rank_the_slowest(self):
        def write(job, step):
            if step == SLOW:
                start, job.now[SLOW_RANK] = job.now[SLOW_RANK], job.now[SLOW_RANK] + 30 * MS
                job.run[SLOW_RANK].event(synth.IO, "MPI_File_write", start=start, duration=30 * MS)

        table = self.loop(lambda step, rank: MS * (2 if rank == 1 else 1), extra=write)
        self.assertIn("30.0 ms more in MPI_File_write; 1 more MPI_File_write", table)
        self.expect(100)

    def test_the_plot_has_each_step_and_names_the_outlier(self):
        self.loop(lambda step, rank: uneven(step)(rank))
        self.ringtrace("plot", "steps", "trace", "-o", "steps.svg", "--keep")
        self.assertIn("step 17: 10 ms", (self.dir / "steps.svg").read_text())
        self.assertEqual(len((self.dir / "steps.svg.csv").read_text().splitlines()), 101)


if __name__ == "__main__":
    unittest.main()
