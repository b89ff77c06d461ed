"""No answer depends on how many threads or ranks share the processes.

RT_SEEDS, as in 100-199, picks other runs."""

import os
import random
import unittest

from matches import MatchingCase
from tangles import Tangle

import harness

FIRST, LAST = map(int, os.environ.get("RT_SEEDS", "0-99" if harness.LONG else "0-7").split("-"))


class Shares(MatchingCase):
    def on_threads(self, trace, threads):
        return self.sh(harness.PROGRAMS / "print_shares", trace, threads).stdout

    def same_on_ranks(self, ranks, *words):
        serial = self.ringtrace(*words, status=None)
        launch = (*harness.launcher("mpich", ranks), harness.RINGTRACE)
        parallel = self.sh(*launch, *words, "--parallel", status=serial.returncode, timeout=120)
        self.assertTrue(serial.stdout)
        self.assertEqual((parallel.stdout, parallel.stderr), (serial.stdout, serial.stderr))

    def same_page_on_ranks(self, ranks, *words):
        self.ringtrace("report", *words, "-o", "serial.html")
        launch = (*harness.launcher("mpich", ranks), harness.RINGTRACE)
        self.sh(*launch, "report", *words, "-o", "parallel.html", "--parallel", timeout=120)
        pages = [(self.dir / f"{name}.html").read_text() for name in ("serial", "parallel")]
        self.assertTrue(pages[0] == pages[1])

    def test_threads_change_no_answer(self):
        for seed in range(FIRST, LAST + 1):
            with self.subTest(seed=seed):
                tangle = Tangle(self.dir / str(seed), seed, samples=seed % 4 // 2)
                alone = self.on_threads(seed, 1)
                self.assertIn("late-sender", alone)
                for threads in (2, 3, tangle.size):
                    self.assertTrue(self.on_threads(seed, threads) == alone, threads)

    def test_threads_change_nothing_where_old_samples_are_thinned_out(self):
        tangle = Tangle(self.dir / "trace", 2, operations=60, samples=100)
        self.assertGreater(100 * min(tangle.now) // tangle.tick, 3 * 4096)
        alone = self.on_threads("trace", 1)
        self.assertRegex(alone, r"late-sender,.*,own\d,")
        self.assertTrue(self.on_threads("trace", tangle.size) == alone)

    def test_ranks_change_no_answer(self):
        for seed in range(FIRST, LAST + 1, 5):
            with self.subTest(seed=seed):
                Tangle(self.dir / str(seed), seed)
                self.same_on_ranks(2 + seed % 3, "waits", seed, "--all", "--by", "region")
                self.same_on_ranks(4 - seed % 3, "check", seed, "--format", "json")

    def test_a_rank_still_matches_after_rank_0_has_asked_about_its_killed_process(self):
        Tangle(self.dir / "trace", 85)
        self.same_on_ranks(3, "waits", "trace", "--all", "--by", "region")

    def test_a_communicator_keeps_its_name_where_the_receiver_died_without_it(self):
        with self.run_of(2) as run:
            run[0].comm(3, [0, 1])
            run[0].name("comm", 3, "halo")
            run[0].send(1, 8, comm=3)
            run[0].recv(1, 8, comm=3)
            run[1].call("MPI_Wait")
            run[1].ending = "killed"
        alone = self.on_threads("trace", 1)
        self.assertIn("MPI_Send to rank 1 on halo", alone)
        self.assertEqual(self.on_threads("trace", 2), alone)
        self.same_on_ranks(2, "check", "trace")

    def test_ranks_change_no_cause_path_or_page(self):
        for seed in range(FIRST + 2, LAST + 1, 5):
            with self.subTest(seed=seed):
                Tangle(self.dir / str(seed), seed, samples=1)
                self.assertIn("own", self.ringtrace("waits", seed, "--critical-path").stdout)
                for turn, kind in enumerate(("--causes", "--critical-path", "--by=function")):
                    self.same_on_ranks(2 + (seed + turn) % 3, "waits", seed, kind, "--format=json")
                self.same_page_on_ranks(2 + seed % 3, seed)

    @harness.long("it takes 160,000 calls")
    def test_sheets_that_overflow_are_the_same(self):
        solver = ("--ranks", 24, "--per-node", 4, "--steps", 450, "--samples", 200)
        self.sh(harness.PROGRAMS / "bench_generate", "trace", *solver)
        self.same_page_on_ranks(3, "trace")

    def test_steps_and_the_page_are_the_same(self):
        solver = ("--ranks", 12, "--per-node", 4, "--steps", 20, "--samples", 30)
        self.sh(harness.PROGRAMS / "bench_generate", "trace", *solver)
        self.assertEqual(self.on_threads("trace", 5), self.on_threads("trace", 1))
        self.same_on_ranks(4, "steps", "trace", "--format", "json")
        self.same_on_ranks(3, "steps", "trace", "--region", 1, "--ranks", "2-9", "--all")
        self.same_page_on_ranks(3, "trace")
        self.same_page_on_ranks(2, "trace", "--from", 0.004, "--to", 0.009, "--ranks", "3-8")

    @harness.long("it makes a page for each read")
    def test_a_read_that_fails_on_another_rank_changes_no_page_silently(self):
        solver = ("--ranks", 2, "--per-node", 1, "--steps", 5, "--samples", 100)
        self.sh(harness.PROGRAMS / "bench_generate", "trace", *solver)
        self.ringtrace("report", "trace", "-o", "whole.html")
        report = (harness.RINGTRACE, "report", "trace", "-o", "page.html", "--parallel")
        preload = f"LD_PRELOAD={harness.PROGRAMS}/libparallel_mishap.so"
        warned = []
        for at in range(1, 100):
            other = ("env", preload, "MISHAP=once", f"MISHAP_AT={at}", *report)
            launch = (*harness.launcher("mpich", 1), *report, ":", "-n", 1, *other)
            result = self.sh(*launch, status=None, timeout=120)
            warned.append("Cannot allocate memory" in result.stderr)
            if not warned[-1]:
                pages = [(self.dir / f"{name}.html").read_text() for name in ("whole", "page")]
                self.assertTrue(result.returncode == 0 and pages[0] == pages[1], at)
        self.assertEqual((any(warned), warned[-1]), (True, False))

    def bytes_to_rank_0(self, *words):
        """As Open MPI's monitoring counts them."""
        monitoring = {"pml": "ob1,monitoring", "pml_monitoring_enable": "1"}
        monitoring.update(pml_monitoring_enable_output="3", pml_monitoring_filename="sent")
        env = {f"OMPI_MCA_{key}": value for key, value in monitoring.items()}
        self.sh(*harness.launcher("openmpi", 2), harness.RINGTRACE, *words, "--parallel", env=env)
        return self.matrix(trace="sent")[1, 0][1]

    def test_rank_0_fetches_no_events_that_it_does_not_show(self):
        """Each rank talks only to itself, so next to nothing crosses between the shares.
        The critical path is rank 0's, and the steps are found from a few ranks' events."""
        sent = []
        for name, turns in (("few", 50), ("many", 600)):
            dice = random.Random(0)
            with self.run_of(32, name) as run:
                run[0].call("MPI_Wait", start=10**8)
                for process in list(run)[1:]:
                    for _ in range(turns):
                        size = dice.randrange(10**6)
                        process.send(process.rank, size, duration=dice.randrange(10**4))
                        process.recv(process.rank, size, duration=dice.randrange(10**4))
            size = sum(path.stat().st_size for path in (self.dir / name).rglob("*.rt"))
            causes = self.bytes_to_rank_0("waits", name, "--causes")
            page = self.bytes_to_rank_0("report", name, "--ranks", 0, "-o", "page.html")
            sent.append((size, causes, page))
        size, causes, page = (many - few for few, many in zip(*sent))
        self.assertLess(max(causes, page), size / 3)

    def test_ranks_change_nothing_in_a_real_run_that_outgrew_its_room(self):
        self.env["OMPI_MCA_pml"] = "ob1"
        options = ("--set", "lane_size=256K", "--max-size", "400K")
        self.trace("openmpi", 3, harness.PROGRAMS / "tangle.openmpi", 1, 2000, run_options=options)
        self.assertIn("not scaled up", self.ringtrace("waits", "trace").stderr)
        self.same_on_ranks(3, "waits", "trace", "--format", "csv")
        self.same_on_ranks(2, "check", "trace", "--format", "json")
        self.same_page_on_ranks(3, "trace")

    def test_rank_0_takes_over_where_ranks_only_take_turns(self):
        with self.run_of(2) as run:
            for turn in range(3000):
                now = 10**6 + turn * 1000
                run[turn % 2].send(1 - turn % 2, 8, start=now + 300, end=now + 400)
                run[1 - turn % 2].recv(turn % 2, 8, start=now, end=now + 600)
        self.assertIn("late-sender,0,1,MPI_Recv,1500,", self.on_threads("trace", 2))
        self.same_on_ranks(2, "waits", "trace", "--format", "json")

    def test_what_cannot_be_shared_is_still_answered(self):
        with self.run_of(3) as run:
            run[0].call("MPI_Win_start", comm=1, start=0, end=10**7)
            run[2].call("MPI_Win_post", comm=1, start=9 * 10**6)
        self.assertIn("one-sided,0,2,MPI_Win_start", self.on_threads("trace", 3))
        self.same_on_ranks(3, "waits", "trace")
        self.same_on_ranks(2, "waits", "trace", "--causes")
        self.same_page_on_ranks(2, "trace")


if __name__ == "__main__":
    harness.require("mpirun.mpich", "mpirun.openmpi")
    unittest.main()
