"""With stack samples, a finding names the cause and what a fix would save, and no symptom."""

import shlex
import unittest

import synth
from synth import IN_IO, STARVED, THREAD_WAIT

from harness import Case

MS = 10**6
STEPS = 30
SOLVE = ("app.py:solve:7", 100)


def at(function, line):
    return f"app.py:main:3;app.py:{function}:{line}"


class Diagnoses(Case):
    starves_in_waits = False

    def play(self, *phases, level="trace"):
        """A phase has a call that ends it, and for each rank its work: stacks, milliseconds and
        perhaps states. Work may be a function of the step."""
        run = synth.Run(self.dir / level, ranks=len(phases[0]) - 1, level=level)
        now = 0
        for step in range(STEPS):
            for call, *work in phases:
                work = [own(step) if callable(own) else own for own in work]
                end = now + max(sum(piece[1] for piece in own) for own in work) * MS + 1000
                for process, own in zip(run, work):
                    start = now
                    for stack, ms, *state in own:
                        process.sample(stack, *state, start=start, duration=ms * MS)
                        start += ms * MS
                    self.meet(process, call, start, end)
                now = end
        return run

    def meet(self, process, call, start, end):
        middle = (start + end) // 2 if self.starves_in_waits and end - start > MS else start
        if middle > start:
            process.sample(at("meet", 90), STARVED, start=start, end=middle)
        process.sample(f"{at('meet', 90)};{call}", start=middle, end=end - 1000)
        if call == "MPI_Test":
            request = process.event(
                synth.COLLECTIVE,
                "MPI_Ibarrier",
                flags=synth.REQUEST,
                comm=synth.WORLD,
                tag=0,
                value=end,
                start=start,
                duration=0,
            )
            polls = (end - start) // 200
            process.polls(call, polls, 90, start=start, end=end - 500)
            process.call(call, start=end - 500, end=end)
            process.event(synth.DONE, "MPI_Ibarrier", flags=synth.PART, value=request)
        elif call == "MPI_Bcast":
            process.collective(call, 8, root=0, start=start, end=end)
        else:
            process.collective(call, 8, to=synth.TO_ALL, start=start, end=end)

    def findings(self, run):
        found = self.json("summary", run.write())["findings"]
        for finding in found:
            self.ringtrace(*shlex.split(finding["command"])[1:])
        return found

    def only(self, run, kind, rank, function, seconds):
        (finding,) = self.findings(run)
        self.assertEqual(
            [finding[key] for key in ("kind", "rank", "function")], [kind, rank, function]
        )
        self.assertAlmostEqual(finding["seconds"], seconds, delta=0.03 * seconds)
        return finding

    def test_the_function_that_made_a_rank_late(self):
        # Rank 2 is in solve while the others wait, but is late with rebin.
        phase = ("MPI_Allreduce", [SOLVE], [SOLVE], [(at("rebin", 212), 60), SOLVE], [SOLVE])
        finding = self.only(self.play(phase), "imbalance", 2, "rebin", 1.35)
        self.assertEqual(
            finding["text"],
            "Ranks wait 1.80 s for rank 2, which spends 1.80 s more than the others in rebin "
            "(app.py:212). Evening that out would save about 1.35 s of 4.80 s.",
        )
        self.assertEqual((finding["file"], finding["line"]), ("app.py", 212))
        self.assertAlmostEqual(finding["of_seconds"], 4.8, places=3)
        self.assertAlmostEqual(finding["to_seconds"] - finding["from_seconds"], 0.06, places=3)
        self.assertAlmostEqual(finding["from_seconds"] % 0.16, 0.1, places=3)
        self.only(self.play(phase, level="profile"), "imbalance", 2, "rebin", 1.35)

    def test_many_small_excesses_of_one_rank_are_one_finding(self):
        more = [(at(f"part{i}", i + 1), 20) for i in range(5)]
        phase = ("MPI_Allreduce", [SOLVE] * 2, [(at("most", 9), 40), *more, SOLVE, SOLVE])
        finding = self.only(self.play(phase), "imbalance", 1, "most", 2.1)
        self.assertIn(
            "4.20 s more than the others, including 1.20 s in most (app.py:9),", finding["text"]
        )

    def test_an_excess_that_is_spread_thin_names_its_largest_part(self):
        def more(step):
            return [SOLVE, (at("most", 9), 20), *((at(f"f{step}_{i}", 1), 20) for i in range(4))]

        run = self.play(("MPI_Allreduce", [SOLVE], more))
        finding = self.only(run, "imbalance", 1, "most", 1.5)
        self.assertIn("It has 600 ms more than the others in most (app.py:9).", finding["text"])

    def test_a_library_is_named_with_its_caller(self):
        blas = (f"{at('factor', 31)};libblas.so.3!dgemm_", 100)
        finding = self.only(
            self.play(("MPI_Allreduce", [SOLVE], [SOLVE, blas])), "imbalance", 1, "factor", 1.5
        )
        self.assertIn("in dgemm, called from factor (app.py:31).", finding["text"])

    def test_a_slow_spot_that_moves(self):
        work = [
            lambda step, r=r: [SOLVE, (at("react", 5), 120 * (step % 3 == r))] for r in range(3)
        ]
        (finding,) = self.findings(self.play(("MPI_Allreduce", *work)))
        self.assertEqual((finding["kind"], finding["function"]), ("waiting", "react"))
        self.assertAlmostEqual(finding["seconds"], 2.4, places=1)

    def test_two_causes_are_told_apart(self):
        turns = [lambda step, r=r: [SOLVE, (at("react", 5), 120 * (step % 2 == r))] for r in (0, 1)]
        steady = ("MPI_Barrier", [SOLVE], [SOLVE, (at("rebin", 212), 200)])
        found = self.findings(self.play(("MPI_Allreduce", *turns), steady))
        self.assertEqual(
            [(each["kind"], each["function"], round(each["seconds"], 1)) for each in found],
            [("imbalance", "rebin", 3), ("waiting", "react", 1.8)],
        )

    def test_serial_code(self):
        alone = [(at("pivot", 44), 60)]
        met = self.play(("MPI_Allreduce", *[[SOLVE]] * 3), ("MPI_Barrier", alone, [], []))
        self.only(met, "serial", 0, "pivot", 1.2)

    def test_serial_code_before_a_broadcast(self):
        run = self.play(("MPI_Bcast", [SOLVE, (at("pivot", 44), 60)], [SOLVE], [SOLVE]))
        self.only(run, "serial", 0, "pivot", 1.2)

    def test_more_of_what_all_ranks_do_is_not_serial(self):
        more = [SOLVE, (at("pack", 4), 40)]
        run = self.play(("MPI_Allreduce", [SOLVE], [SOLVE]), ("MPI_Barrier", more, []))
        self.only(run, "imbalance", 0, "solve", 2.1)

    def test_ranks_without_any_work_are_an_imbalance(self):
        self.only(self.play(("MPI_Allreduce", [SOLVE], [])), "imbalance", 0, "solve", 1.5)

    def test_one_rank_writes_for_all(self):
        output = [
            (f"{at('save', 61)};libc.so.6!fprintf;libc.so.6!", 40),
            (f"{at('save', 61)};libgfortran.so.5!", 20),
            (f"{at('save', 62)};libc.so.6!write", 20, IN_IO),
        ]
        phase = ("MPI_Allreduce", [SOLVE], [SOLVE, *output], [SOLVE])
        for level in ("trace", "profile"):
            finding = self.only(self.play(phase, level=level), "io", 1, "save", 2.4)
            self.assertRegex(finding["text"], r"rank 1, which alone .* formatting .*app.py:61")

    def test_all_ranks_write(self):
        work = [SOLVE, (f"{at('save', 62)};libc.so.6!write", 40, IN_IO)]
        finding = self.only(self.play(("MPI_Allreduce", work, work)), "io", 0, "save", 1.2)
        self.assertAlmostEqual(finding["to_seconds"] - finding["from_seconds"], 0.04, places=3)

    def test_output_that_holds_nobody_up_is_not_blamed(self):
        output = [(f"{at('save', 62)};libc.so.6!write", 100, IN_IO)]
        self.assertEqual(self.findings(self.play(("MPI_Allreduce", [SOLVE], output))), [])

    def test_tiny_writes_need_no_samples(self):
        run = synth.Run(self.dir / "trace", ranks=2, level="profile")
        for process in run:
            for _ in range(1000):
                process.event(synth.IO, "MPI_File_write_at", size=16, duration=MS)
            process.end = 3000 * MS
        finding = self.only(run, "io", 0, None, 1)
        self.assertIn("1,000 tiny reads and writes, of 16 B on average", finding["text"])

    def test_waiting_in_a_collective_write_is_not_io(self):
        run = synth.Run(self.dir / "trace", ranks=2)
        for step in range(STEPS):
            for process in run:
                start, end = (100 * step + 20 + 79 * process.rank) * MS, 100 * (step + 1) * MS
                fields = {"comm": synth.WORLD, "start": start, "end": end}
                process.event(synth.IO, "MPI_File_write_all", size=1 << 20, **fields)
        self.only(run, "imbalance", 1, None, 1.185)

    def test_a_starved_rank_is_not_blamed_for_its_work(self):
        phase = ("MPI_Allreduce", [SOLVE], [SOLVE, (SOLVE[0], 100, STARVED)], [SOLVE])
        for level in ("trace", "profile"):
            finding = self.only(self.play(phase, level=level), "starved", 1, None, 3)
            self.assertIn("Rank 1 waits for a core 50.0% of the time", finding["text"])

    def test_to_be_starved_while_waiting_does_no_harm(self):
        run = synth.Run(self.dir / "trace", ranks=2)
        for step in range(STEPS):
            start, end = step * 100 * MS, (step + 1) * 100 * MS
            busy, idle = run[step % 2], run[1 - step % 2]
            busy.sample(SOLVE[0], start=start, end=end)
            idle.sample(f"{at('meet', 90)};MPI_Barrier", STARVED, start=start, end=end)
            busy.collective("MPI_Barrier", to=synth.TO_ALL, start=end - 1000, end=end)
            idle.collective("MPI_Barrier", to=synth.TO_ALL, start=start, end=end)
        self.assertEqual([finding["kind"] for finding in self.findings(run)], ["serial"])

    def test_ranks_that_yield_one_core_to_each_other_save_half(self):
        """Each starves in MPI while the other works, wherever the samples put that."""
        for name, stack in (("call", f"{at('meet', 90)};MPI_Barrier"), ("work", SOLVE[0])):
            run = synth.Run(self.dir / name, ranks=2)
            for step in range(STEPS + 1):
                for process in run:
                    start = (2 * step + process.rank) * 100 * MS
                    middle, end = start + 100 * MS, start + 200 * MS
                    process.sample(SOLVE[0], start=start, end=middle)
                    process.sample(stack, STARVED, start=middle, end=end)
                    process.collective("MPI_Barrier", to=synth.TO_ALL, start=middle, end=end)
            with self.subTest(name):
                (finding,) = self.findings(run)
                self.assertEqual(finding["kind"], "starved")
                self.assertAlmostEqual(finding["seconds"], 3.1, delta=0.15)

    def test_a_rank_that_is_late_for_no_known_reason_is_so_as_much_as_it_starves(self):
        run = synth.Run(self.dir / "trace", ranks=2)
        for step in range(STEPS):
            start, end = step * 200 * MS, (step + 1) * 200 * MS
            run[0].collective("MPI_Barrier", to=synth.TO_ALL, start=start + 20 * MS, end=end)
            run[1].collective("MPI_Barrier", to=synth.TO_ALL, start=end - 1000, end=end)
        for process in run:  # Alike, and after the last wait, so they tell of no delay.
            process.sample(SOLVE[0], start=end - end // 4, end=end, every=end)
            process.sample(SOLVE[0], STARVED, start=end // 4, end=end, every=end)
        # The mean of rank 1's 4.5 s without a core, and 3/4 of rank 0's 5.4 s of waiting.
        (finding,) = self.findings(run)
        self.assertAlmostEqual(finding["seconds"], 4.275, places=2)
        self.assertIsNone(self.json("waits", "trace", "--causes")[0]["state"])

    def test_polling_for_a_late_rank_is_only_a_symptom(self):
        run = self.play(("MPI_Test", [SOLVE], [SOLVE, (at("rebin", 212), 100)]))
        self.only(run, "imbalance", 1, "rebin", 1.5)

    def test_time_without_a_core_between_polls_is_not_taken_from_a_ranks_work(self):
        self.starves_in_waits = True
        solve, rebin = ([work, (*work, STARVED)] for work in (SOLVE, (at("rebin", 212), 100)))
        found = self.findings(self.play(("MPI_Test", solve, solve + rebin)))
        savings = {finding["kind"]: finding["seconds"] for finding in found}
        self.assertEqual(set(savings), {"starved", "imbalance"})
        self.assertAlmostEqual(savings["imbalance"], 1.5, delta=0.05)

    def threaded(self, parallel_ms, serial_ms, pool="libgomp.so.1!"):
        run = self.play(("MPI_Barrier", [(SOLVE[0], parallel_ms), (at("sort", 8), serial_ms)]))
        for thread in (1, 2, 3):
            run[0].sample(SOLVE[0], start=0, duration=STEPS * parallel_ms * MS, thread=thread)
            run[0].sample(
                pool, THREAD_WAIT, start=0, duration=STEPS * serial_ms * MS, thread=thread
            )
        return run

    def test_idle_threads(self):
        finding = self.only(self.threaded(40, 80), "threads", 0, "sort", 1.8)
        self.assertIn("while only the main one runs sort (app.py:8)", finding["text"])

    def test_threads_of_openmp_that_never_work(self):
        self.only(self.threaded(0, 80), "threads", 0, "sort", 1.8)

    def test_the_idle_pool_of_a_library_is_no_fault(self):
        self.assertEqual(self.findings(self.threaded(0, 80, "libopenblas.so.0!")), [])

    def test_busy_threads_are_healthy(self):
        self.assertEqual(self.findings(self.threaded(200, 20)), [])


if __name__ == "__main__":
    unittest.main()
