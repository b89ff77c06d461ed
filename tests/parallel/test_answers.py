"""--parallel gives the serial command's output, warnings and status, from a folder that all see."""

import shutil
import unittest

import synth
from compare import RANK, REGION_ENTER, ParallelCase, flip, solver
from synth.solver import generate

from harness import LAMMPS_HANGS, MPIS, PROGRAMS, SOURCE, long, require, unsanitized

QUESTIONS = (
    "summary T",
    "summary T --format json --region solve",
    "summary T --format csv --ranks 1-3,6 --phase warm",
    "matrix T --class p2p,collective,rma --format csv",
    "matrix T --class rma --ranks 2 --by node --region 2 --format json",
    "histogram T --class p2p,collective --dst 0-4",
    "calls T --by rank --format csv",
    "calls T --by site --region two --region-names 2=two",
    "comms T --by rank --format json",
    "regions T --by rank --format csv",
    "regions T --region 'only on 0' --ranks 0,1",
    "export T --as mtx --value mean -o -",
    "export T --as mat --class collective --phase warm -o out.mat",
    "export T --as prof --region 1 -o out.prof",
)
WINDOWS = (
    "summary T --from 0.00021 --to 0.00083 --region 1 --format json",
    "matrix T --from 0.000503 --format csv",
    "regions T --to 0.00043 --by rank --format csv",
)


class Answers(ParallelCase):
    def setUp(self):
        super().setUp()
        self.T = self.dir / "T"

    def test_every_command_format_and_filter(self):
        solver(self.T, per_node=3).write()
        for question in QUESTIONS + WINDOWS:
            self.same(question)
        self.same("plot matrix T --class collective -o out.svg --keep")
        self.same("plot histogram T --src 1-2 -o out.svg")

    def test_an_analysis_whose_sums_cannot_travel(self):
        """Those of stack samples point into rank 0's tree of calls."""
        run = solver(self.T)
        for p in run:
            for step in range(12):
                stack = f"main;solve;part{(p.rank + step) % 3}"
                at = {"start": step * 100_000, "duration": 9000 * (p.rank + 1), "every": 7000}
                p.sample(stack, thread=step % 2, region=1 + step % 2, **at)
        run.write()
        self.assertIn("part2", self.ringtrace("summary", "T").stdout)
        self.same("summary T")
        self.same("functions T --by rank --region 2 --ranks 1-5 --format csv")
        self.same("functions T --by path --from 0.00021 --to 0.00083 --format csv")

    def test_any_number_of_ranks_under_both_launchers(self):
        solver(self.T, ranks=3).write()
        for mpi in MPIS:
            for ranks in (1, 2, 5):
                self.same("summary T", mpi=mpi, ranks=ranks)
            self.same("calls T --ranks 3", 2, "--ranks", mpi=mpi)

    def test_two_runs_at_once(self):
        solver(self.T).write()
        solver(self.dir / "U", steps=5, seed=1).write()
        self.same("plot matrix T U -o out.svg --keep")

    def test_hang_and_diff(self):
        self.incomplete()
        self.same("hang T --all")
        solver(self.dir / "U").write()
        solver(self.dir / "V", steps=11, seed=1).write()
        self.same("diff U V --format json", 1)

    def test_a_deadlock_with_a_near_miss(self):
        with synth.Run(self.T, 6, per_node=2) as run:
            run[0].send(5, 8, tag=7, site=0x40)
            for p in run:
                p.end = 10**11
                p.fate("open")
                tag = 8 if p.rank == 5 else 1
                site = 0x10 * (1 + p.rank % 2)
                p.event(synth.POST, "MPI_Recv", comm=1, peer=(p.rank + 1) % 6, tag=tag, site=site)
                p.ending = "killed"
        self.assertIn("which sent tag 7", self.ringtrace("hang", "T", status=1).stdout)
        self.same("hang T --all", 1)
        generate(self.dir / "S", ranks=64, per_node=8, steps=1, files="node", stuck=True)
        self.same("hang S --all", 1)

    def test_diff_of_functions_and_against_a_baseline(self):
        for name, steps in (("U", 1), ("V", 2)):
            generate(self.dir / name, ranks=60, per_node=7, steps=steps, samples=9, files="node")
        self.same("diff U V --threshold time=1% --all", 1)
        self.ringtrace("baseline", "U", "-o", "U.json")
        self.same("diff U.json U --format json")

    def test_diff_names_functions_whose_symbols_only_rank_0_finds(self):
        require("strip")
        for folder in ("ran", "empty"):
            (self.dir / folder).mkdir()
        program = self.dir / "ran/planted.mpich"
        self.sh("strip", "-o", program, PROGRAMS / program.name)
        for name, rounds in (("U", 1), ("V", 5)):
            self.trace("mpich", 2, program, "allreduce", "sleep", rounds)
            (self.dir / "trace").rename(self.dir / name)
        # A program that is not where it ran is looked for in the current folder.
        program.unlink()
        shutil.copy(PROGRAMS / program.name, self.dir)
        inside = ("sh", "-c", f'[ {RANK} = 0 ] || cd empty; exec "$@"', "sh")
        question = f"diff {self.dir}/U {self.dir}/V --all --format json"
        self.same(question, 1, ranks=2, inside=inside)

    def test_communicators_get_one_number_and_name_from_all_readers(self):
        with synth.Run(self.T, 6) as run:
            for p in run:
                for number, members in ((3, range(2, 6)), (4, range(p.rank % 2, 6, 2))):
                    if p.rank in members:
                        p.comm(number, members, comm_id=number)
                        p.collective("MPI_Allreduce", 8, to=synth.TO_ALL, comm=number)
                p.collective("MPI_Allreduce", 8, to=synth.TO_ALL, comm=2)
            for rank in (3, 4):
                run[rank].name("comm", 3, f"of rank {rank}")
        self.assertIn("of rank 3", self.ringtrace("comms", "T").stdout)
        self.same("comms T --by rank --format csv")

    def test_fewer_nodes_than_ranks_that_read(self):
        """Several take one node's file, whose size and damage count once."""
        run = solver(self.T, per_node=4)
        run.node_files = True
        run[5].ending = "killed"
        run.write()
        first = min(self.T.glob("*/*.rt"))
        flip(first, first.stat().st_size // 2)
        self.same("summary T --format json", warning="damaged", ranks=5)

    def test_ranks_whose_stacks_are_not_read_and_whole_nodes_samples(self):
        generate(self.T, ranks=600, per_node=6, steps=1, samples=3, files="node", level="profile")
        self.same("summary T --format json", warning="estimated from", ranks=6)

    def test_levels_that_keep_only_totals(self):
        for level in ("profile", "counts"):
            solver(self.T, level=level, run=level).write()
            for question in ("summary T --format json", "calls T", "regions T"):
                self.same(f"{question} --run {level}")
            self.same(f"matrix T --run {level} --from 0.0001", 2, "needs events")

    def test_a_window_on_nodes_whose_clocks_disagree(self):
        with synth.Run(self.T, 4, per_node=1) as run:
            for step in range(400):
                src, dst = run[step % 4], run[(step + 1 + step // 4 % 3) % 4]
                ns = 10**6 * (1 + step)
                # A clock that jumps makes the reader push times, and not only shift them.
                offsets = [p.rank * 10**7 + (p.rank == 2 and step > 200) * 10**5 for p in run]
                src.send(dst.rank, step, start=ns + offsets[src.rank])
                dst.recv(src.rank, step, start=ns + 2000 + offsets[dst.rank])
                src.block_events = 32
        self.same("calls T --from 0.1 --to 0.30105 --by rank --format csv", warning="may disagree")

    def test_sums_that_pass_64_bits(self):
        with synth.Run(self.T, 2) as run:
            run[0].block_events = 1
            for _ in range(9):
                run[0].send(1, 2**62)
        self.assertIn(str(9 * 2**62), self.ringtrace("matrix", "T", "--format", "csv").stdout)
        self.same("matrix T --format csv")

    def incomplete(self):
        run = solver(self.T, ranks=16, per_node=4)
        endings = ("missing", "killed", "running", "unfinalized", "vanished")
        for process, ending in zip(run.processes[1:], endings):
            process.ending = ending
        run[2].event(REGION_ENTER, 0, region=7, peer=0, duration=0)
        for process, fate in zip(run.processes[5:], ("lost", "tallied", "dropped")):
            process.fate(fate)
            process.send(0, 5)
            process.fate("kept")
            process.send(0, 6)
        run[8].set("caveat.x", "something was left out")
        run.write()
        for rank in range(9, 14):
            flip(run.path(rank), run.path(rank).stat().st_size // 2)
        run.path(14).write_bytes(run.path(14).read_bytes()[:-330])
        run.path(15).write_bytes(b"")
        return run

    def test_incomplete_runs(self):
        self.incomplete()
        for question in ("summary T", "summary T --format json", "calls T --by rank --all"):
            self.same(question, warning="7 in all")
        self.same("regions T --format csv", warning="unbalanced")
        self.same("matrix T --strict", 2, "is incomplete")
        self.same("matrix T --from 0.0002", 2, "kept some as totals only")
        self.same("matrix T --from 0.0002 --ranks 0-5")

    def test_merged_files_whole_damaged_and_among_others(self):
        run = self.incomplete()
        self.ringtrace("merge", "T", "-o", "all.rt")
        self.same("summary all.rt --format json", warning="7 in all")
        merged = self.dir / "all.rt"
        merged.write_bytes(merged.read_bytes()[: merged.stat().st_size * 3 // 5])
        flip(merged, merged.stat().st_size // 3)
        self.same("summary all.rt --format json", warning="all.rt")
        merged.rename(self.T / run.id / "all.rt")
        self.same("summary T --format json")

    def test_copies_strays_and_repeated_ranks(self):
        run = solver(self.T)
        run.write()
        folder = self.T / run.id
        # Under other names, a process's pieces go to different ranks.
        for rank in range(4):
            shutil.copy(run.path(rank), folder / f"copy{rank}.rt")
            flip(run.path(rank), run.path(rank).stat().st_size // 2)
        (folder / "both.rt").write_bytes(run.path(4).read_bytes() + run.path(5).read_bytes())
        for name, options in (("again", {}), ("other", {"run": "other"})):
            extra = solver(self.dir / name, seed=1, **options)
            for process in extra:
                process.pid += 50
            extra.write()
            for rank in (1, 6):
                shutil.copy(extra.path(rank), folder / f"{name}{rank}.rt")
        for question in ("summary T", "regions T --by rank --format csv", WINDOWS[0]):
            self.same(question, warning="recorded more than once")

    def test_choosing_a_run_and_refusals(self):
        for number, name in enumerate(("ab1", "ab2", "aa")):
            solver(self.T, 2 + number, run=name, started=10**18 + number).write()
        self.same("matrix T", warning="newest of 3 runs, aa")
        self.same("matrix T/ab1")
        self.same("matrix T --run ab2")
        self.same("matrix T --run ab", 2, "2 runs")
        self.same("matrix T --run x", 2, "no run")
        self.same("matrix T --region 9", 2, "no process")
        self.same("matrix T --format tabel", 2, "--format")
        self.same("matrix nothing", 2, "does not exist")
        (self.dir / "junk.rt").write_bytes(b"x" * 999)
        self.same("matrix junk.rt", 2, "not a ringtrace trace")
        (self.dir / "a.prof").write_text("# POINT TO POINT\nE\t0\t1\t9 bytes\t3 msgs sent\n")
        self.same("matrix a.prof", warning="monitoring")

    def test_samples_timers_and_counters(self):
        self.sh(PROGRAMS / "bench_generate", "T", "--ranks", 12, "--per-node", 4, "--steps", 20)
        for command in ("timers", "counters", "usage", "energy", "links", "binding", "placement"):
            self.same(f"{command} T --format csv")

    def test_timers_and_counters_that_only_the_events_know(self):
        """Those in a window, and those of a process that was killed. On one node, nothing else
        brings rank 0 the lists of blocks."""
        self.sh(PROGRAMS / "bench_generate", "T", "--ranks", 4, "--steps", 40, "--block-events", 99)
        self.same("timers T --from 0.001 --by rank --format csv")
        for path in self.T.rglob("*.rt"):
            path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
        self.assertEqual(len(self.json("counters", "T")), 4)
        self.same("counters T --format csv", warning="killed")

    @long("the trace is very large")
    def test_so_many_blocks_that_each_rank_folds_its_index(self):
        options = ("--ranks", 2, "--steps", 4500, "--block-events", 1)
        self.sh(PROGRAMS / "bench_generate", "T", *options)
        self.same("regions T --from 0.01 --by rank --format csv", ranks=2)
        # Two files of one process go to different ranks, and overlap.
        path = min(self.T.rglob("*.rt"))
        whole = path.read_bytes()
        path.with_name("copy.rt").write_bytes(whole)
        path.write_bytes(whole[: whole.rindex(b"\x89TBK", 0, len(whole) * 19 // 20)])
        for ranks in (2, 3):
            self.same("calls T --by rank --strict --format csv", ranks=ranks)
        self.same("counters T --from 0.01 --format csv", ranks=3)

    @unsanitized(LAMMPS_HANGS)
    def test_a_real_run(self):
        """Its clock counts ticks, which round differently if they are summed first."""
        steps = (SOURCE / "docs" / "examples" / "in.melt").read_text().rsplit("run", 1)[0]
        (self.dir / "in").write_text(steps + "run 30\n")
        options = ("--internal", "--set", "flush_interval=20ms")
        lammps = ("lmp", "-log", "none", "-in", "in")
        self.trace("openmpi", 2, *lammps, output="T", run_options=options)
        self.same("summary T --format json", mpi="openmpi")
        self.same("calls T --by site --format csv")
        self.same("matrix T --class internal --format csv")
        self.same("export T --as prof -o -")
        self.same("calls T --from 0.3 --format csv")


if __name__ == "__main__":
    require("lmp", "gnuplot")
    unittest.main()
