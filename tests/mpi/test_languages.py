"""Fortran, C++ and Python programs, unmodified: each call counts once."""

import subprocess
import unittest

import traced
from traced import calls

from harness import MPIS, SOURCE, require

LANGUAGES = SOURCE / "tests" / "mpi" / "languages"
PYTHON = "/usr/bin/python3"  # The one that the distribution's mpi4py is for.
SCRIPT = """
from array import array
from mpi4py import MPI
world = MPI.COMM_WORLD
data = array("i", range(5))
if world.rank == 0:
    world.Send(data, 1)
    world.isend("text", 1).wait()
else:
    world.Recv(data)
    assert world.recv() == "text"
    print(len(MPI.pickle.dumps("text")))
world.Allreduce(MPI.IN_PLACE, data)
"""


def line_of(name, text):
    lines = (LANGUAGES / name).read_text().splitlines()
    return f"{name}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


class Languages(traced.TracedCase):
    def sites(self, trace):
        rows = self.json("calls", trace, "--by", "site")
        return {(row["call"], row["site"], row["function"], row["count"]) for row in rows}

    def check_fortran(self, mpi, interface):
        self.sh(f"mpicc.{mpi}", "-g", "-c", LANGUAGES / "send_four.c")
        options = ("-g", "-w", "-ffree-line-length-none", f"-DINTERFACE={interface}")
        self.sh(f"mpifort.{mpi}", *options, LANGUAGES / "bindings.F90", "send_four.o")
        trace = f"{mpi}-{interface}"
        self.trace(mpi, 3, "./a.out", output=trace, run_options=("--set", "sites=unwind"))

        events = self.events(trace)
        self.assertEqual(self.problems, "")
        common = {"MPI_Init": 1, "MPI_Allreduce": 1, "MPI_Finalize": 1}
        own = [{"MPI_Irecv": 1, "MPI_Waitall": 1, "MPI_Send": 7}, {"MPI_Recv": 7}, {"MPI_Ssend": 1}]
        self.assertEqual([calls(events, rank) for rank in range(3)], [{**common, **o} for o in own])
        self.assert_messages(events, {(0, 1): (7, 28), (2, 0): (1, 20)})
        everyone = {(src, dst): (1, 4) for src in range(3) for dst in range(3) if src != dst}
        self.assertEqual(self.matrix("--class", "collective", trace=trace), everyone)
        expected = {
            ("MPI_Allreduce", line_of("bindings.F90", "MPI_Allreduce"), "sum_ranks", 3),
            ("MPI_Send", line_of("bindings.F90", "MPI_Send"), "bindings", 3),
            ("MPI_Send", line_of("send_four.c", "MPI_Send"), "send_four", 4),
        }
        self.assertLessEqual(expected, self.sites(trace))

    def test_fortran(self):
        for mpi in MPIS:
            for interface in (1, 2, 3):
                with self.subTest(mpi, interface=interface):
                    self.check_fortran(mpi, interface)

        # Without the setting, the sites are in the bindings, and the command says what to do.
        self.trace(mpi, 3, "./a.out")
        self.assertIn("sites=unwind", self.ringtrace("calls", "trace", "--by", "site").stderr)

    def test_a_send_after_an_error_handler_threw_is_counted(self):
        for mpi in MPIS:
            with self.subTest(mpi):
                skip = ("-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX")
                self.sh(f"mpicxx.{mpi}", "-g", "-O2", *skip, LANGUAGES / "throwing.cpp")
                printed = self.trace(mpi, 2, "./a.out", output=mpi).stdout
                self.assertEqual(printed.count("caught"), 2)
                events = self.events(mpi)
                self.assert_messages(events, {(0, 1): (1, 8)})
                self.assertEqual([e.flags for e in events if e.flags], [traced.FAILED] * 2)
                site = line_of("throwing.cpp", "MPI_Recv")
                self.assertIn(("MPI_Recv", site, "solver::exchange(int)", 1), self.sites(mpi))

    def test_mpi4py(self):
        if subprocess.run([PYTHON, "-c", "import mpi4py"], check=False).returncode:
            self.skipTest("mpi4py is not installed")
        pickled = int(self.trace("openmpi", 2, PYTHON, "-c", SCRIPT).stdout)
        events = self.events("trace")
        self.assertEqual(self.problems, "")
        self.assert_messages(events, {(0, 1): (2, 20 + pickled)})
        names = ("Init_thread", "Send", "Isend", "Wait", "Allreduce", "Finalize")
        self.assertEqual(calls(events), {f"MPI_{name}": 1 for name in names})
        self.assertEqual(self.matrix("--class", "collective"), {(0, 1): (1, 20), (1, 0): (1, 20)})


if __name__ == "__main__":
    require(PYTHON, *(f"{tool}.{mpi}" for tool in ("mpifort", "mpicxx") for mpi in MPIS))
    unittest.main()
