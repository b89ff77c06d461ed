"""Time by function, line, path and state, in traces whose answers are known."""

import json
import unittest
from collections import Counter
from xml.etree import ElementTree

import synth
from synth import ASLEEP, IN_IO, STARVED, THREAD_WAIT

import harness

S = 10**9
START = "_start;libc.so.6!__libc_start_main;main"
THREAD = "libc.so.6!clone3;libc.so.6!start_thread"


class Case(harness.Case):
    def run_of(self, ranks=2, name="trace", **options):
        return synth.Run(self.dir / name, ranks=ranks, **options)

    def seconds(self, *options, keys=("function",), column="self_seconds", trace="trace"):
        sums = Counter()
        for row in self.json("functions", trace, *options):
            key = tuple(row[key] for key in keys)
            sums[key if len(key) > 1 else key[0]] += row[column]
        return {key: round(value, 6) for key, value in sums.items() if value}

    def solver(self, **options):
        """Rank 1 rebins for 3 s and rank 0 for 1 s, after which it waits."""
        with self.run_of(**options) as run:
            for process in run:
                process.sample(f"{START};solve;solve;libm.so.6!exp", duration=2 * S)
                rebin = (1 + 2 * process.rank) * S
                process.sample(f"{START};solve;__grid_MOD_rebin", duration=rebin, region=1)
                process.sample(f"{START};save;libc.so.6!write;[kernel]", IN_IO, duration=S)
            run[0].sample(f"{START};MPI_Barrier", start=4 * S, end=6 * S)
            run[0].collective("MPI_Barrier", start=4 * S, end=6 * S)
            run[1].collective("MPI_Barrier", start=6 * S, duration=0)


class Functions(Case):
    def test_self_and_total_time_at_both_levels(self):
        for level in ("trace", "profile"):
            self.solver(name=level, level=level)
            done = self.ringtrace("functions", level, "--format", "csv")
            self.assertTrue(done.stdout.startswith("function,module,self_seconds,total_seconds,"))
            self.assertEqual(done.stderr, "")
            selves = {"exp": 4, "grid::rebin": 4, "[kernel]": 2, "MPI_Barrier": 2}
            self.assertEqual(self.seconds(trace=level), selves)
            totals = self.seconds(column="total_seconds", trace=level)
            self.assertEqual((totals["main"], totals["solve"], totals["write"]), (12, 8, 2))

    def test_unevenness(self):
        self.solver()
        rows = {row["function"]: row for row in self.json("functions", "trace")}
        figures = [rows["grid::rebin"][key] for key in ("imbalance", "max_rank", "max_seconds")]
        self.assertEqual(figures, [1.5, 1, 3])
        self.assertEqual([rows[name]["imbalance"] for name in ("exp", "MPI_Barrier")], [1, 2])
        self.assertEqual((rows["exp"]["module"], rows["exp"]["self_samples"]), ("libm.so.6", 200))
        self.assertIsNone(rows["main"]["imbalance"])

    def test_keys(self):
        self.solver()
        by_rank = self.seconds("--by", "rank", keys=("function", "rank"))
        self.assertEqual((by_rank["grid::rebin", 0], by_rank["grid::rebin", 1]), (1, 3))
        states = self.seconds("--by", "state", keys=("state",))
        self.assertEqual(states, {"running": 8, "io": 2, "mpi": 2})
        paths = self.seconds("--by", "path", keys=("path",))
        self.assertEqual(paths["_start;__libc_start_main;main;solve;solve;exp"], 4)
        self.assertEqual(sum(paths.values()), 12)

    def test_filters(self):
        self.solver()
        self.assertEqual(self.seconds("--region", "1"), {"grid::rebin": 4})
        self.assertEqual(self.seconds("--region", "1", "--ranks", "0"), {"grid::rebin": 1})
        # Both edges lie inside a sample.
        window = self.seconds("--from", "1.505", "--to", "2.25")
        self.assertEqual(window, {"exp": 0.99, "grid::rebin": 0.5})

    def test_a_window_inside_one_long_sample(self):
        with self.run_of(ranks=0) as run:
            run[0].sample("main;libc.so.6!sleep", ASLEEP, duration=9 * S, every=9 * S)
        self.assertEqual(self.seconds("--from", "4", "--to", "6"), {"sleep": 2})

    def test_lines_count_recursion_once(self):
        with self.run_of(ranks=0) as run:
            run[0].sample("a.py:walk:3;a.py:walk:3;a.py:walk:5", duration=S)
            run[0].sample("a.py:walk:5", duration=S)
        totals = self.seconds("--by", "line", keys=("file", "line"), column="total_seconds")
        self.assertEqual(totals, {("a.py", 3): 1, ("a.py", 5): 2})
        self.assertIn("a.py:5", self.ringtrace("functions", "trace", "--by", "line").stdout)

    def test_the_tree_keeps_the_heaviest_paths_on_the_screen(self):
        with self.run_of(ranks=0) as run:
            for number in range(100):
                run[0].sample(f"{START};setup;small{number}", duration=S // 10)
            run[0].sample(f"{START};solve;sweep", duration=9 * S)
        lines = self.ringtrace("functions", "trace", "--by", "path").stdout.splitlines()
        column = lines[0].index("function")
        names = [line[column:].split("few")[0].rstrip() for line in lines[1:-1]]
        self.assertEqual(names[:2] + names[-2:], ["main", "  setup", "  solve", "    sweep"])
        self.assertIn("of 104 paths", lines[-1])

    def test_libraries_are_told_by_who_called_them(self):
        with self.run_of(ranks=0) as run:
            run[0].sample("main;save;libc.so.6!write;[kernel]", IN_IO, duration=3 * S)
            run[0].sample("main;libfft.so.3!execute;libfft.so.3!", duration=2 * S)
            run[0].sample("main;solve;_ZNSt6vectorIdE4sizeEv;libm.so.6!exp", duration=S)
            run[0].sample("a.py:sort:1;python3.11!;_numbers.so!", duration=S // 2)
        lines = self.ringtrace("functions", "trace").stdout.splitlines()
        remarks = [line.rpartition("  ")[2] for line in lines[1:5]]
        self.assertEqual(remarks, ["io, from save", "from execute", "from solve", "from sort"])

    def test_the_c_library_is_known_by_the_function_that_was_called(self):
        inner = "libc.so.6!__pthread_clockjoin_ex;libc.so.6!__futex_abstimed_wait_common64"
        with self.run_of(ranks=0) as run:
            run[0].sample(f"{START};{inner}", THREAD_WAIT, duration=S)
            run[0].sample(f"{START};libc.so.6!qsort;libc.so.6!msort;compare", duration=S)
            run[0].sample(f"{START};libc.so.6!fwrite;libc.so.6!write;[kernel]", duration=S)
        paths = self.seconds("--by", "path", keys=("path",))
        ends = sorted(path.partition("main;main;")[2] for path in paths)
        self.assertEqual(ends, ["fwrite;[kernel]", "pthread_join", "qsort;compare"])

    def test_time_without_a_core_makes_the_shares_rough(self):
        with self.run_of(ranks=0) as run:
            run[0].sample("main;solve", duration=3 * S)
            run[0].sample("main;solve", STARVED, duration=S)
        self.assertIn("25.0% of this time", self.ringtrace("functions", "trace").stderr)

    def test_few_samples_say_so(self):
        with self.run_of(ranks=0) as run:
            run[0].sample("main;long", duration=S)
            run[0].sample("main;brief", duration=S // 10)
        done = self.ringtrace("functions", "trace")
        rough = [line for line in done.stdout.splitlines() if "few samples" in line]
        self.assertEqual(["brief" in line for line in rough], [True])
        self.assertIn("only 55 samples", done.stderr)

    def test_merged_and_killed_runs(self):
        with self.run_of() as run:
            for process in run:
                process.sample("main;solve", duration=S)
            run[1].ending = "killed"
        self.ringtrace("merge", "trace", "-o", "all.rt")
        self.assertEqual(self.seconds(trace="all.rt"), {"solve": 2})


class Summary(Case):
    def line(self, label):
        lines = self.ringtrace("summary", "trace").stdout.splitlines()
        return next(line[9:] for line in lines if line.startswith(label))

    def test_the_states_and_the_exact_share_of_mpi_add_up(self):
        with self.run_of(ranks=1) as run:
            run[0].sample("main;solve", duration=6 * S)
            run[0].sample("main;libc.so.6!write", IN_IO, duration=2 * S)
            run[0].sample("main;MPI_Barrier", duration=S)
            run[0].sample("main;MPI_Barrier", STARVED, duration=S)
            run[0].collective("MPI_Barrier", start=7 * S, end=10 * S)  # The samples say 2 s.
        summary = self.json("summary", "trace")
        names = ("mpi", "running", "io", "starved", "mpi_starved")
        shares = [round(summary[f"{name}_share"], 6) for name in names]
        self.assertEqual(shares, [0.3, 0.525, 0.175, 0, 0.15])
        self.assertEqual(self.line("The rest"), "52.5% running, 17.5% io")
        top = [(row["function"], row["self_seconds"]) for row in summary["top_functions"]]
        self.assertEqual(top, [("solve", 6), ("write", 2)])

    def test_starved_time_that_was_put_on_the_wrong_side_does_not_change_the_running(self):
        """Of 10 s it ran for 3 outside MPI and 1 inside, and starved for 1 and 5."""
        for stack in ("main;solve", "main;MPI_Barrier"):
            name = stack.partition(";")[2]
            with self.subTest(stack):
                with self.run_of(ranks=1, name=name) as run:
                    run[0].sample("main;solve", duration=3 * S)
                    run[0].sample(stack, STARVED, duration=6 * S)
                    run[0].sample("main;MPI_Barrier", duration=S)
                    run[0].collective("MPI_Barrier", start=4 * S, end=10 * S)
                summary = self.json("summary", name)
                names = ("running", "starved", "mpi", "mpi_starved")
                shares = [round(summary[f"{name}_share"], 6) for name in names]
                self.assertEqual(shares, [0.3, 0.1, 0.6, 0.5])

    def test_time_after_mpi_finalize_is_not_passed_off_as_the_spans(self):
        with self.run_of(ranks=1) as run:
            run[0].sample("main;solve", duration=S)
            run[0].set("finalizing.ticks", S)
            run[0].sample("main;libc.so.6!write", IN_IO, duration=3 * S)
        self.assertIn("75.0% io, 25.0% running, of all the sampled time", self.line("The rest"))

    def test_threads_that_live_for_a_moment_are_no_workers(self):
        with self.run_of(ranks=1) as run:
            run[0].sample("main;solve", duration=9 * S, every=S)
            for thread in range(1, 9):
                run[0].sample("helper", start=thread * S, duration=S // 1000, thread=thread)
        self.assertNotIn("besides the main ones", self.ringtrace("summary", "trace").stdout)

    def test_without_samples_the_states_are_unknown(self):
        with self.run_of(ranks=1) as run:
            run[0].call("MPI_Barrier")
        summary = self.json("summary", "trace")
        self.assertEqual((summary["running_share"], summary["top_functions"]), (None, []))


class ManyRanks(Case):
    RANKS, LATE = 600, 417

    def setUp(self):
        super().setUp()
        with self.run_of(ranks=self.RANKS, level="profile") as run:
            for process in run:
                process.sample("main;solve", duration=2 * S, every=S // 10)
                process.sample("main;assist", start=0, end=S, every=S, thread=1)
                if process.rank == self.LATE:
                    process.sample("main;rebin", duration=6 * S)
                else:
                    process.sample("main;MPI_Barrier", start=2 * S, end=8 * S, every=6 * S)
                process.collective("MPI_Barrier", end=8 * S + 1000)

    def test_summary_reads_some_stacks_and_still_finds_the_one_late_rank(self):
        done = self.ringtrace("summary", "trace", "--format", "json")
        self.assertIn("estimated from 265 ranks", done.stderr)
        summary = json.loads(done.stdout)
        top = {row["function"]: row["self_seconds"] for row in summary["top_functions"]}
        self.assertEqual(top, {"solve": 2 * self.RANKS, "assist": self.RANKS, "rebin": 6})
        first = summary["findings"][0]
        self.assertEqual((first["rank"], first["function"]), (self.LATE, "rebin"))
        self.assertIn("600 besides the main ones", self.ringtrace("summary", "trace").stdout)

    def test_by_rank_has_each_rank_once(self):
        rows = self.json("functions", "trace", "--by", "rank")
        solves = [(row["rank"], row["self_seconds"]) for row in rows if row["function"] == "solve"]
        self.assertEqual(solves, [(rank, 2) for rank in range(self.RANKS)])
        self.assertEqual(self.seconds("--by", "thread", "--ranks", "3-599")["assist"], 597)


class Files(Case):
    def export(self, form, *options):
        return self.ringtrace("export", "trace", "--as", form, "-o", "-", *options).stdout

    def slices(self):
        """(name, depth, from, to) in seconds."""
        slices, stack = [], []
        for event in json.loads(self.export("perfetto"))["traceEvents"]:
            if event["ph"] == "B":
                stack.append(event)
            elif event["ph"] == "E":
                begun = stack.pop()
                slices.append((begun["name"], len(stack), begun["ts"] / 1e6, event["ts"] / 1e6))
        self.assertEqual(stack, [])
        return sorted(slices, key=lambda each: (each[2], each[1]))

    def flame(self):
        self.ringtrace("plot", "flame", "trace", "-o", "flame.svg", "--keep")
        nodes = ElementTree.parse(self.dir / "flame.svg").iter("{http://www.w3.org/2000/svg}text")
        return ["".join(node.itertext()).strip() for node in nodes]

    def test_folded_stacks(self):
        self.solver()
        lines = self.export("folded", "--ranks", "1").replace("_start;__libc_start_main;", "")
        expected = ["solve;grid::rebin 3000000", "solve;solve;exp 2000000"]
        expected.append("save;write;[kernel] 1000000")
        self.assertEqual(lines.splitlines(), [f"main;{line}" for line in expected])

    def test_perfetto_joins_samples_and_lays_overlapping_ones_end_to_end(self):
        with self.run_of(ranks=0) as run:
            run[0].sample(f"{START};a", duration=S)
            run[0].sample(f"{START};b", start=2 * S, end=3 * S, every=S)
            run[0].sample(f"{START};b", STARVED, start=2 * S, end=3 * S, every=S)
            run[0].sample(f"{START};a", start=9 * S, end=10 * S)
        expected = [("main", 0, 0, 4), ("a", 1, 0, 1), ("b", 1, 1, 4), ("[starved]", 2, 3, 4)]
        self.assertEqual(self.slices(), [*expected, ("main", 0, 9, 10), ("a", 1, 9, 10)])

    def test_flame_graph(self):
        self.solver()
        self.assertLessEqual({"main", "solve", "grid::rebin", "MPI_Barrier"}, set(self.flame()))
        boxes = (self.dir / "flame.svg.csv").read_text().splitlines()
        (save,) = (box.split(",") for box in boxes if box.endswith(",save"))
        self.assertEqual((save[0], round(12 * float(save[1]), 6), save[3]), ("1", 10, "io"))

    def test_names_stay_text(self):
        name = '=`touch ran`,"<b>]]>&#x_{x}^2\n'
        with self.run_of(ranks=0) as run:
            run[0].sample(f"a.py:{name}:1", duration=S)
        printable = name.replace("\n", "\\x0a")
        self.assertIn(printable, self.flame())
        self.assertFalse((self.dir / "ran").exists())
        self.assertEqual(self.export("folded"), f"{printable} 1000000\n")
        self.assertEqual(self.slices(), [(name, 0, 0, 1)])
        self.assertEqual(self.rows("functions", "trace")[0]["function"], f"'{name}")


class Unfinished(Case):
    def setUp(self):
        super().setUp()
        with self.run_of(ranks=3, level="profile") as run:
            for process in run:
                process.last_seen("main;solve;libc.so.6!sleep", ASLEEP)
                process.end = 5 * S
            run[0].stuck("MPI_Recv", start=S)
            run[2].last_seen("main;other")
            for process in run:
                process.ending = "running"

    def test_hang_names_the_function_of_ranks_outside_mpi(self):
        rows = self.json("hang", "trace", status=None)
        self.assertEqual([row["function"] for row in rows], [None, "solve", "other"])
        said = " ".join(self.ringtrace("hang", "trace", status=None).stdout.split())
        self.assertIn("ranks 1-2 have been outside MPI; rank 1 last seen asleep in solve", said)


class Threads(Case):
    def setUp(self):
        super().setUp()
        whole = {"start": 0, "end": 4 * S}
        pool = f"{THREAD};libgomp.so.1!gomp_thread_start"
        with self.run_of(ranks=1) as run:
            run[0].sample("main;solve", **whole)
            run[0].thread(1, "progress", of_mpi=True)
            run[0].sample(f"{THREAD};libmpi.so!progress", thread=1, **whole)
            blas = "libopenblas.so.0!blas_thread_server;libc.so.6!pthread_cond_wait"
            run[0].sample(f"{THREAD};{blas}", THREAD_WAIT, thread=2, **whole)
            run[0].sample(f"{pool};solve._omp_fn.0", thread=3, start=0, end=S)
            run[0].sample(f"{pool};libgomp.so.1!wait", THREAD_WAIT, thread=3, start=S, end=4 * S)
            run[0].sample(f"{pool};libgomp.so.1!wait", THREAD_WAIT, thread=4, **whole)
            run[0].sample(f"{THREAD};writer;libc.so.6!lock", THREAD_WAIT, thread=5, **whole)

    def test_idle_pools_and_mpis_threads_are_left_out(self):
        self.assertEqual(self.seconds(), {"solve": 5, "wait": 3, "lock": 4})
        notes = self.ringtrace("functions", "trace").stderr
        self.assertIn("8.00 s in which libraries' threads were idle", notes)
        self.assertIn("4.00 s in which MPI's own threads ran", notes)

    def test_summary_splits_the_working_threads_alone(self):
        said = self.ringtrace("summary", "trace").stdout
        self.assertIn("2 besides the main ones: 87.5% thread-wait, 12.5% running", said)

    def test_by_thread_has_all_of_every_thread(self):
        threads = self.seconds("--by", "thread", keys=("thread",))
        self.assertEqual(threads, dict.fromkeys(range(6), 4))
        named = self.seconds("--by", "thread", keys=("thread_name", "of_mpi"))
        self.assertEqual(named, {("progress", True): 4, (None, False): 20})


class Absence(Case):
    def test_runs_without_samples_say_why(self):
        for level, words in ("trace", "no stack samples"), ("counts", "--level profile"):
            with self.run_of(name=level, level=level) as run:
                run[0].call("MPI_Barrier")
            done = self.ringtrace("functions", level, status=2)
            self.assertEqual(done.stdout, "")
            self.assertIn(words, done.stderr)

    def test_without_perf_it_is_no_full_profile(self):
        with self.run_of() as run:
            for process in run:
                process.sample("", duration=3 * S)
                process.sample("main;libc.so.6!read", IN_IO, duration=S)
                process.set("stacks", "none")
                process.set("stacks.missing", "perf is refused; do this")
        self.assertEqual(self.seconds(), {"[no stack]": 6, "read": 2})
        (line,) = self.ringtrace("functions", "trace").stderr.splitlines()
        self.assertIn("no full profile: perf is refused; do this", line)

    def test_ranks_without_samples_do_not_make_the_rest_uneven(self):
        with self.run_of() as run:
            run[0].sample("main", STARVED, duration=3 * S)
        self.assertEqual(self.json("functions", "trace")[0]["imbalance"], 1)
        self.assertIn("1 of the 2 ranks", self.ringtrace("functions", "trace").stderr)


if __name__ == "__main__":
    harness.require("gnuplot")
    unittest.main()
