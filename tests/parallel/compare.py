"""Runs a command serially and with --parallel, and compares all that the user gets."""

import itertools
import random
import shlex

import synth

from harness import MPIS, RINGTRACE, Case, launcher, require

require(*(f"mpirun.{mpi}" for mpi in MPIS))

REGION_ENTER, REGION_VISIT = 32, 33
# Spares the search for networks, and mpirun's own words on an exit status.
QUIET = {"openmpi": ("--quiet", "--mca", "pml", "ob1"), "mpich": ()}
# The rank's number, in a shell under either launcher.
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"


class ParallelCase(Case):
    def setUp(self):
        super().setUp()
        self.env["OMPI_MCA_odls_base_sigkill_timeout"] = "0"
        self.sizes = itertools.cycle((3, 2, 4))

    def parallel(self, *words, mpi="mpich", ranks=3, outside=(), inside=(), **options):
        """`outside` comes before the launcher, and `inside` before each rank's command."""
        launch = (*outside, *launcher(mpi, ranks), *QUIET[mpi], *inside)
        return self.sh(*launch, RINGTRACE, *words, "--parallel", **{"timeout": 120, **options})

    def outcome(self, result):
        """Also takes away the files that it wrote, which are named out*."""
        files = {path.name: path.read_bytes() for path in self.dir.glob("out*")}
        for name in files:
            (self.dir / name).unlink()
        return result.returncode, result.stdout, result.stderr, files

    def same(self, question, status=0, warning="", ranks=None, **options):
        """Also checks the serial command's status, and that its stderr holds `warning`."""
        words = shlex.split(question)
        ranks = ranks or next(self.sizes)
        with self.subTest(question, ranks=ranks, mpi=options.get("mpi")):
            serial = self.outcome(self.ringtrace(*words, status=status))
            self.assertIn(warning, serial[2])
            self.assertTrue(status or serial[1] or serial[3], "there is no answer to compare")
            result = self.parallel(*words, ranks=ranks, status=None, **options)
            self.assertEqual(self.outcome(result), serial)


def solver(trace, ranks=7, steps=12, seed=0, **options):
    """An unwritten run with regions, phases, communicators and most kinds of event, unevenly."""
    rng = random.Random(seed)
    run = synth.Run(trace, ranks, **options)
    for p in run:
        p.block_events = 16
        p.set("regions.numbered", "1")
        p.comm(3, range(p.rank % 2, ranks, 2), comm_id=50 + p.rank % 2)
        p.name("comm", 3, f"parity {p.rank % 2}")
        # Ranks number their names differently, and some lack one.
        solve, halo = 1 + p.rank % 2, 2 - p.rank % 2
        p.name("scope", solve, "solve")
        p.name("scope", halo, "solve/halo" if p.rank else "only on 0")
        p.name("phase", 1, "warm")
        for step in range(steps):
            start = step * 100_000
            where = {"region": 1 + step % 2, "scope": (solve, halo, 0)[step % 3]}
            where["phase"] = int(step < 4)
            mark = {**where, "peer": 0, "start": start}
            p.event(REGION_ENTER, 0, end=start, **mark)
            size = 1 << step
            p.send((p.rank + 1) % ranks, size + p.rank, tag=step, site=step % 3, **where)
            source = (p.rank - 1) % ranks
            p.recv(source, size + source, tag=step, duration=rng.randrange(2000, 9000), **where)
            p.polls("MPI_Iprobe", rng.randrange(1, 50), **where)
            p.event(synth.RMA_IN, "MPI_Get", peer=rng.randrange(ranks), size=size, **where)
            at = {"start": start + 20_000, "duration": rng.randrange(1000, 9000)}
            p.collective("MPI_Allreduce", 8, to=synth.TO_ALL, **at, **where)
            p.collective("MPI_Scan", 3 * step, to=synth.TO_HIGHER, comm=3, **where)
            p.event(REGION_VISIT, 0, end=start + 60_000 + 100 * p.rank, **mark)
    return run


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x40
    path.write_bytes(data)
