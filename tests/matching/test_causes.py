"""Why ranks waited, the critical path and the ideal network, against a model of the program."""

import os
import random
import unittest
from collections import Counter

import synth
from matches import MatchingCase
from play import MS, PERIOD, US, Play, changed, random_program, steps

from harness import PROGRAMS

FIRST, _, LAST = os.environ.get("RT_SEEDS", "1-8").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
ALLREDUCE, HALO = [("allreduce",)], [("shift", 1), ("shift", -1)]


class Played(MatchingCase):
    def play(self, program, ranks, name="trace", latency=5 * US, sampled=True, seed=0, **options):
        play = Play(program, ranks, latency)
        play.write(self.run_of(ranks, name, **options), seed, sampled)
        return play

    def summed(self, *options, keys=("culprit", "function"), trace="trace"):
        """{keys: nanoseconds}"""
        sums = Counter()
        for row in self.json("waits", trace, *options):
            sums[tuple(row[key] for key in keys)] += round(row["seconds"] * 1e9)
        return sums

    def shares(self, *options, **keys):
        sums = self.summed("--by", "function", *options, **keys)
        return Counter({key: ns / sum(sums.values()) for key, ns in sums.items()})

    def path(self, *options, trace="trace"):
        return self.summed("--critical-path", *options, keys=("rank", "function"), trace=trace)


class RandomRuns(Played):
    def test_waits_paths_and_efficiencies_are_those_of_the_model(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                dice, name = random.Random(seed), f"seed{seed}"
                ranks = dice.randrange(2, 7)
                program = random_program(dice, ranks, 40)
                play = self.play(program, ranks, name, latency=dice.randrange(1, 3 * MS))
                self.check_waits(play, name)
                self.check_path(play, name)
                row = self.json("waits", name, "--efficiency")[0]
                ideal = Play(program, ranks, 0).length
                self.assertAlmostEqual(row["transfer"], ideal / play.length)
                most = max(map(play.useful, range(ranks)))
                self.assertAlmostEqual(row["serialization"], most / ideal)

    def check_waits(self, play, name):
        keys = {"keys": ("kind", "rank", "culprit", "call"), "trace": name}
        plain = self.summed(**keys)
        self.assertEqual(sum(plain.values()), play.waiting())
        self.assertEqual(self.summed("--by", "function", **keys), plain)

    def check_path(self, play, name):
        found = self.path(trace=name)
        self.assertEqual(sum(found.values()), play.length)
        sums = [Counter(), Counter()]
        for path, of_path in zip((found, play.critical_path()), sums):
            for (rank, function), ns in path.items():
                of_path[rank, function if function and "MPI_" in function else "work"] += ns
        self.assertEqual(*sums)


class Functions(Played):
    def test_the_extra_work_is_blamed_and_not_what_ran_during_the_wait(self):
        def work(step, rank):
            return {"extra": 300 * (rank == 2), "forces": 600, "move": 400}

        self.play(steps(3000, 3, work, *ALLREDUCE), 3)
        shares = self.shares()
        self.assertGreater(shares[2, "extra"], 0.99, shares)
        self.assertEqual(self.ringtrace("waits", "trace", "--by", "function").stderr, "")

    def test_each_rank_is_told_what_the_culprit_did_beyond_itself(self):
        def work(step, rank):
            return {"f": 5000 * (rank != 2), "g": 5000 * (rank != 1)}

        self.play(steps(300, 3, work, *ALLREDUCE), 3)
        self.assertEqual(set(self.shares(keys=("rank", "function"))), {(1, "g"), (2, "f")})

    def test_chains_lead_to_the_function_at_their_start(self):
        def work(step, rank):
            return {"slow": 4000 * (rank == 0), "common": 3000}

        self.play(steps(400, 6, work, *HALO), 6)
        for rank in range(1, 6):
            self.assertGreater(self.shares("--ranks", rank)[0, "slow"], 0.9, rank)

    def test_chance_is_not_blamed_on_a_function(self):
        def work(step, rank):
            return dict.fromkeys("abcde", 200)

        self.play(steps(2000, 2, work, *ALLREDUCE, jitter=0.1), 2)
        self.assertEqual(set(self.shares(keys=("function",))), {(None,)})
        notes = self.ringtrace("waits", "trace", "--by", "function").stderr
        self.assertIn("too few samples", notes)

    def test_few_samples_are_called_few(self):
        self.play(steps(1, 2, lambda _, rank: {"a": 50_000, "b": 150_000 * rank}, *ALLREDUCE), 2)
        self.assertEqual(self.shares(), {(1, "b"): 1})
        self.assertIn("rough", self.ringtrace("waits", "trace", "--by", "function").stderr)

    def test_a_sliver_of_a_sample_on_the_waiting_rank_hides_no_plain_cause(self):
        """Rank 0 works for 25 ms, so no chance in its samples explains 500 ms."""
        with self.run_of(2) as run:
            for process in run:
                process.collective("MPI_Barrier", to=synth.TO_ALL, start=0, end=MS)
            run[0].sample("main;common", synth.RUNNING, start=10 * MS, end=12 * MS, every=PERIOD)
            run[0].recv(1, 8, start=26 * MS, end=501 * MS + US)
            run[1].sample("main;nap", synth.ASLEEP, start=MS, end=501 * MS, every=PERIOD)
            run[1].send(0, 8, start=501 * MS)
        self.assertEqual(self.shares(), {(1, "nap"): 1})

    def test_a_wait_counts_once_in_a_row(self):
        """Neither the work nor the time in MPI has the samples for a name."""
        with self.run_of(2) as run:
            run[0].recv(1, 8, start=0, end=31 * MS + US)
            run[1].call("MPI_Buffer_detach", start=0, end=30 * MS)
            run[1].sample("main;MPI_Buffer_detach", synth.IN_MPI, start=0, end=PERIOD, every=PERIOD)
            run[1].send(0, 8, start=31 * MS)
        (row,) = self.json("waits", "trace", "--by", "function")
        self.assertEqual((row["function"], row["count"], row["seconds"]), (None, 1, 0.031))

    def test_a_screen_leaves_out_rows_of_microseconds(self):
        with self.run_of(2) as run:
            for waiter, start, wait in ((0, 0, 900 * MS), (1, 1000 * MS, 3 * US)):
                run[waiter].recv(1 - waiter, 8, start=start, end=start + wait + US)
                run[1 - waiter].send(waiter, 8, start=start + wait)
        for options, rows in ((), 1), (("--all",), 2):
            shown = self.ringtrace("waits", "trace", "--by", "function", *options).stdout
            self.assertEqual(shown.count("late-sender"), rows)

    def test_states_are_told(self):
        for state, told in (
            (synth.STARVED, ("[starved]", "starved")),
            (synth.ASLEEP, ("nap", "asleep")),
            (synth.IN_IO, ("nap", "io")),
        ):
            extra = ("nap;libc.so.6!syscall", state)
            phase = ("work", [{"common": 9 * MS}, {"common": 9 * MS, extra: 9 * MS}])
            self.play([phase, *ALLREDUCE] * 100, 2, told[1])
            self.assertEqual(self.shares(keys=("function", "state"), trace=told[1]), {told: 1})

    def test_a_window_has_its_own_function(self):
        def work(step, rank):
            return {"early" if step < 100 else "late": 10_000 * rank}

        self.play(steps(200, 2, work, *ALLREDUCE), 2)
        self.assertEqual(self.shares("--to", "0.9"), {(1, "early"): 1})
        self.assertEqual(
            self.path("--from", "1.2", "--to", "1.7").most_common(1)[0][0], (1, "late")
        )
        self.assertEqual(sum(self.path("--from", "1.2", "--to", "1.7").values()), 500 * MS)

    def test_long_intervals_are_thinned_fairly(self):
        """Over 100,000 samples lie between the two meetings."""
        with self.run_of(2) as run:
            run[1].sample("main;first", duration=600 * 10**9)
            for process in run:
                process.sample("main;common", duration=1800 * 10**9)
            for process in run:
                process.collective("MPI_Barrier", to=synth.TO_ALL, end=2400 * 10**9 + 1)
        self.assertEqual(self.shares(), {(1, "first"): 1})
        self.assertAlmostEqual(self.path()[1, "first"] / 1e9, 600, delta=1)

    def test_without_stacks_the_function_is_unknown(self):
        play = self.play(
            steps(9, 2, lambda _, r: {"f": 1000 + r * 1000}, *ALLREDUCE), 2, sampled=False
        )
        self.assertEqual(self.shares(), {(1, None): 1})
        self.assertEqual(self.path()[1, None], play.useful(1))
        for options in (("--by", "function"), ("--critical-path",), ("--causes",)):
            self.assertIn(
                "functions are unknown", self.ringtrace("waits", "trace", *options).stderr
            )


class Path(Played):
    def test_the_path_shares_work_as_its_own_samples_do(self):
        """Each rank spends as long in `a` as in `b`, but is on the path only for one."""

        def work(step, rank):
            return {"ab"[rank]: 3000} if step % 2 == rank else {"ba"[rank]: 2900}

        play = self.play(steps(3000, 2, work, *ALLREDUCE, jitter=0), 2)
        found, expected = self.path(), play.critical_path()
        self.assertEqual(found, expected)

    def test_start_and_end_are_on_it(self):
        with self.run_of(2) as run:
            for process, work in zip(run, (200, 500)):
                process.call("MPI_Init", start=0, end=100 * MS)
                process.set("ready.ticks", 100 * MS)
                process.sample("main;solve", duration=work * MS)
                process.set("finalizing.ticks", (100 + work) * MS)
                process.call("MPI_Finalize", end=640 * MS)
            run[0].sample("main;plot", duration=300 * MS)
        expected = {
            (1, "MPI_Init"): 100,
            (1, "solve"): 500,
            (0, "MPI_Finalize"): 40,
            (0, "plot"): 300,
        }
        self.assertEqual(self.path(), {key: ms * MS for key, ms in expected.items()})
        self.assertEqual(self.json("waits", "trace"), [])
        (cause,) = self.json("waits", "trace", "--causes")
        self.assertEqual(
            (cause["function"], cause["rank"], cause["saving_seconds"]), ("solve", 1, 0.15)
        )

    def test_a_deadlock_ends_the_path(self):
        with self.run_of(2) as run:
            for rank, work in enumerate((100, 300)):
                run[rank].sample("main;solve", duration=work * MS)
                run[rank].stuck("MPI_Recv", peer=1 - rank, start=work * MS, end=500 * MS)
        self.assertEqual(self.path(), {(1, "solve"): 300 * MS, (1, "MPI_Recv"): 200 * MS})

    def test_a_gap_ends_the_path(self):
        with self.run_of(2) as run:
            for process in run:
                for fate, end in (("kept", 100), ("tallied", 900)):
                    process.fate(fate)
                    process.collective(
                        "MPI_Barrier", to=synth.TO_ALL, start=(end - 1) * MS, end=end * MS
                    )
        self.assertEqual(sum(self.path().values()), 100 * MS)
        self.assertIn(
            "only the first 100 ms", self.ringtrace("waits", "trace", "--critical-path").stderr
        )
        self.assertIsNone(self.json("waits", "trace", "--efficiency")[0]["transfer"])

    def test_what_cannot_be_combined_is_refused(self):
        self.run_of(2).write()
        for options, words in (
            (("--critical-path", "--efficiency"), "ask for one"),
            (("--critical-path", "--by", "site"), "leave out --by"),
            (("--efficiency", "--by", "function"), "by region only"),
            (("--critical-path", "--region", "0"), "--from and --to"),
            (("--causes", "--ranks", "0"), "whole run"),
        ):
            self.assertIn(words, self.ringtrace("waits", "trace", *options, status=2).stderr)


class Efficiencies(Played):
    def row(self, trace="trace"):
        return self.json("waits", trace, "--efficiency")[0]

    def test_output_is_not_useful_and_no_fault_of_the_network(self):
        for level in ("trace", "profile"):
            with self.run_of(2, level, level=level) as run:
                for process in run:
                    process.sample("main;solve", duration=100 * MS)
                    process.sample("main;dump;libc.so.6!write", synth.IN_IO, duration=600 * MS)
                    process.sample(
                        "main;MPI_File_write", synth.IN_IO, start=700 * MS, end=1000 * MS
                    )
                    process.event(synth.IO, "MPI_File_write", duration=300 * MS)
                    process.sample("main;log", synth.IN_IO, start=0, end=1000 * MS, thread=1)
                    process.set("finalizing.ticks", 1000 * MS)
                    process.call("MPI_Finalize", duration=20 * MS)
                    process.sample("main;report", synth.IN_IO, duration=500 * MS)
            row = self.row(level)
            self.assertAlmostEqual(row["parallel"], 0.1)
            self.assertAlmostEqual(row["file_io_share"], 0.9)
            self.assertEqual(row["transfer"], 1 if level == "trace" else None)

    def test_a_last_call_of_no_length_is_waited_for(self):
        for late in (0, 1):
            name = f"late{late}"
            with self.run_of(2, name) as run:
                run[1 - late].collective("MPI_Barrier", to=synth.TO_ALL, start=4 * MS, end=6 * MS)
                run[late].collective("MPI_Barrier", to=synth.TO_ALL, start=6 * MS, duration=0)
            self.assertEqual(self.summed(keys=("culprit",), trace=name), {(late,): 2 * MS})
            self.assertEqual(self.row(name)["serialization"], 1)

    def test_answers_from_totals_say_that_polling_loops_count_as_work(self):
        for name in ("trace", "profile"):
            with self.run_of(1, name, level=name) as run:
                run[0].polls("MPI_Test", 1000, duration=100 * MS)
        for asked, told in (
            (("waits", "profile", "--efficiency"), True),
            (("diff", "trace", "trace", "--threshold", "efficiency=5%"), True),
            (("diff", "trace", "trace"), False),
            (("waits", "trace", "--efficiency"), False),
        ):
            said = self.ringtrace(*asked, status=None).stderr
            self.assertEqual(said.count("counts as useful"), told, asked)

    def test_threads(self):
        """Two of three work half the time. MPI's thread and an idle pool's do not count."""
        with self.run_of(1) as run:
            run[0].thread(3, "progress", of_mpi=True)
            for thread, ms in enumerate((800, 400, 400, 1000, 0)):
                run[0].sample("main;solve", start=0, end=ms * MS, thread=thread)
                state = synth.THREAD_WAIT if thread else synth.IN_MPI
                run[0].sample("main", state, start=ms * MS, end=1000 * MS, thread=thread)
            run[0].collective("MPI_Barrier", start=800 * MS, end=1000 * MS)
        self.assertAlmostEqual(self.row()["threads"], 1600 / 2400)
        self.play(steps(9, 2, lambda *_: {"f": 9000}, *ALLREDUCE), 2, "flat")
        self.assertIsNone(self.row("flat")["threads"])


class Savings(Played):
    """Each prediction is held against the model's run of the changed program."""

    CASES = {
        "one rank": (4, ALLREDUCE, lambda step, rank: {"x": 1500 * (rank == 1)}),
        "half of them": (4, ALLREDUCE, lambda step, rank: {"x": 500 + 1500 * (rank % 2)}),
        "moving": (4, ALLREDUCE, lambda step, rank: {"x": 2000 * (step % 4 == rank)}),
        "moving in a halo": (3, HALO, lambda step, rank: {"x": 2500 * (step // 7 % 3 == rank)}),
        "polling": (2, [("poll", 1)], lambda step, rank: {"x": 2000 * rank}),
        "fences": (3, [("fence",)], lambda step, rank: {"x": 2000 * (rank == 2)}),
        "rare": (2, ALLREDUCE, lambda step, rank: {"x": 10**6 * rank * (step % 500 == 0)}),
    }

    def program(self, ranks, phases, work, count=1200):
        return steps(count, ranks, lambda *at: {**work(*at), "common": 2000}, *phases)

    def gain(self, program, ranks, change):
        after = changed(program, "x", change)
        return Play(program, ranks, 5 * US).length - Play(after, ranks, 5 * US).length

    def part(self, trace, events):
        lines = [
            line.split()
            for line in self.sh(PROGRAMS / "print_causes", trace, events).stdout.splitlines()
        ]
        return float(lines[0][0]), lines[1][0], float(lines[1][3])

    def test_predictions_from_all_events_and_from_a_part(self):
        for name, (ranks, phases, work) in self.CASES.items():
            with self.subTest(name):
                program = self.program(ranks, phases, work)
                self.play(program, ranks, name)
                even = self.gain(program, ranks, lambda times: sum(times) // len(times))
                gone = self.gain(program, ranks, lambda times: 0)
                cause = self.json("waits", name, "--causes")[0]
                self.assertEqual(cause["function"], "x")
                self.assertAlmostEqual(cause["saving_seconds"] * 1e9, even, delta=0.1 * even)
                self.assertAlmostEqual(cause["removal_seconds"] * 1e9, gone, delta=0.15 * gone)
                share, function, saving = self.part(
                    name, 500 * ranks * (8 if phases == HALO else 1)
                )
                self.assertLess(share, 0.6)
                self.assertEqual(function, "x")
                self.assertAlmostEqual(saving, even, delta=0.15 * even)

    def test_nothing_is_saved_where_another_rank_is_nearly_as_late(self):
        def work(step, rank):
            return {"x": 4000 * (rank == 0), "y": 3600 * (rank == 1)}

        program = self.program(3, ALLREDUCE, work)
        self.play(program, 3)
        cause = self.json("waits", "trace", "--causes")[0]
        self.assertEqual((cause["function"], cause["saving_seconds"]), ("x", 0))
        gone = self.gain(program, 3, lambda times: 0)
        self.assertAlmostEqual(cause["removal_seconds"] * 1e9, gone, delta=0.3 * gone)

    def test_a_rank_that_is_late_for_being_sampled_has_no_more_excess_than_that(self):
        """In `forces`, the rank that is sampled is the late one. In `rebin`, either is."""
        with self.run_of(2) as run:
            for step in range(400):
                start, late = step * 11 * MS + PERIOD, step % 2
                name, sampled = ("rebin", step // 10 % 2) if step % 10 < 2 else ("forces", late)
                end = start + 9 * MS
                run[sampled].sample(
                    f"main;{name}", synth.RUNNING, start=end - PERIOD, end=end, every=PERIOD
                )
                for rank in range(2):
                    at = start + 10 * MS + 900 * US * (rank == late)
                    run[rank].collective(
                        "MPI_Allreduce", 8, to=synth.TO_ALL, start=at, end=start + 11 * MS
                    )
        rows = self.json("waits", "trace", "--causes")
        self.assertAlmostEqual(sum(row["excess_seconds"] for row in rows), 0.36)
        self.assertAlmostEqual(sum(row["saving_seconds"] for row in rows), 0.18)

    def test_the_totals_alone_show_a_rank_that_is_always_late(self):
        program = self.program(*self.CASES["one rank"], count=400)
        self.play(program, 4, level="profile")
        even = self.gain(program, 4, lambda times: sum(times) // len(times))
        cause = self.json("waits", "trace", "--causes")[0]
        self.assertEqual((cause["function"], cause["rank"]), ("x", 1))
        self.assertAlmostEqual(cause["saving_seconds"] * 1e9, even, delta=0.15 * even)

    def test_one_rank_s_lost_events_leave_the_causes_among_the_others(self):
        with self.run_of(3) as run:
            run[0].sample("main;slow", duration=900 * MS)
            run[0].send(1, 8)
            run[1].recv(0, 8, end=901 * MS)
            run[2].fate("dropped")
            run[2].call("MPI_Wait")
        cause = self.json("waits", "trace", "--causes")[0]
        self.assertEqual((cause["function"], cause["waited_seconds"]), ("slow", 0.9))

    def test_a_part_is_enough_to_align_the_clocks(self):
        program = self.program(*self.CASES["moving"])
        run = self.run_of(4, per_node=2)
        play = Play(program, 4, 5 * US)
        for rank in (2, 3):
            play.skew(rank, 3 * MS)
        play.write(run)
        even = self.gain(program, 4, lambda times: sum(times) // len(times))
        self.assertAlmostEqual(self.part("trace", 2000)[2], even, delta=0.15 * even)


if __name__ == "__main__":
    unittest.main()
