"""The API from MPI with OpenMP, from C++ and from Fortran."""

import re
import unittest

from building import HEADERS, INCLUDE, LINK, SOURCES, Case, line_of

import harness

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
PLAIN = """program plain
    use {module}
    integer :: error, provided
    call {init}
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Finalize(error)
end program
"""


class Languages(Case):
    def launch(self, mpi, ranks, *arguments, output="trace", **env):
        env = {"RINGTRACE_OUTPUT": output, "OMP_NUM_THREADS": "2", **env}
        env["OMP_WAIT_POLICY"] = "passive"
        return self.sh(*harness.launcher(mpi, ranks), "./app", *arguments, env=env).stdout

    def build_hybrid(self, mpi):
        source = SOURCES / "hybrid.c"
        self.sh(f"mpicc.{mpi}", "-std=c99", *STRICT, "-fopenmp", *HEADERS, source, "-oapp", *LINK)

    def test_hybrid(self):
        for mpi, recording in (("mpich", "counts"), ("openmpi", "trace")):
            self.build_hybrid(mpi)
            for level in ("off", recording):
                out = self.launch(mpi, 2, output=mpi, RINGTRACE_LEVEL=level)
                self.assertEqual(re.findall(r"\[(\d)\].*: MPI: (.*)", out), [("0", "2 ranks")])
                self.assertRegex(out, r"OpenMP: version 20\d{4}, threads 2")
                threads = re.findall(r"\[(\d)\].*OpenMP thread (\d) at level 1", out)
                self.assertEqual(sorted(map("".join, threads)), ["00", "01", "10", "11"])
                self.assertEqual(out.count("memory summed over 2 ranks: resident"), 1)
                self.assertEqual(out.count("system memory: total"), 1)
            self.assertEqual(
                self.column("count", "calls", mpi),
                {"MPI_Init_thread": 2, "MPI_Barrier": 4, "MPI_Finalize": 2},
            )
            self.assertEqual(sum(row["value"] for row in self.json("counters", mpi)), 4)
        self.assertEqual(self.rows("check", "openmpi"), [])
        self.assertNotIn("paused", self.ringtrace("calls", "mpich").stderr)
        in_mpi = self.column("rank_mean_mpi_seconds", "regions", "openmpi")
        self.assertTrue(0 < in_mpi["solve/halo"] == in_mpi["solve"] < in_mpi["0"])

    def test_a_million_readings_before_init_are_kept(self):
        self.build_hybrid("openmpi")
        self.launch("openmpi", 1, "1000000")
        for from_events in ([], ["--from", "0"]):
            counts = self.column("count", "timers", "trace", "--strict", *from_events)
            self.assertEqual(counts, {"before": 1_000_000})

    def test_scope_guards(self):
        self.sh("c++", "-std=c++11", *STRICT, *HEADERS, SOURCES / "guards.cpp", "-oapp", *LINK)
        self.assertNotIn("mpi", self.sh("readelf", "--dynamic", "app").stdout)
        self.sh("./app", env={"RINGTRACE_OUTPUT": "trace"})
        unclosed = self.column("unclosed", "regions", "trace")
        self.assertEqual(unclosed, {"0": 0, "solve": 0, "recover": 0})
        line = line_of("guards.cpp", "The start.")
        self.assertEqual(
            [(row["site"], row["end_site"]) for row in self.json("timers", "trace")],
            [
                (f"solve guards.cpp:{line}", "solve guards.cpp"),
                (f"solve guards.cpp:{line}", f"solve guards.cpp:{line + 3}"),
            ],
        )

    def test_fortran_module(self):
        self.sh("gfortran", "-std=f2003", *STRICT, "-c", INCLUDE / "ringtrace.f90")
        sources = [INCLUDE / "ringtrace_mpi.f90", SOURCES / "module.F90", "ringtrace.o"]
        for mpi in harness.MPIS:
            self.sh(f"mpif90.{mpi}", *sources, "-oapp", *LINK)
            self.assertIn("memory summed over 2 ranks", self.launch(mpi, 2, output=mpi))
            timer = self.keyed("timers", mpi)["solve"]
            self.assertEqual(
                (timer["site"], timer["end_site"], timer["count"]),
                ("main module.F90:23", "module.F90:29", 2),
            )
            self.assertEqual([row["value"] for row in self.json("counters", mpi)], [2.5, 2.5])
            calls = self.column("count", "calls", mpi, "--region", "solve", "--phase", "first")
            self.assertEqual(calls, {"MPI_Sendrecv": 2})
            self.assertEqual(len(self.json("calls", mpi)), 3)

    def test_fortran_keeps_the_library_despite_as_needed(self):
        inits = ("MPI_Init(error)", "MPI_Init_thread(MPI_THREAD_SINGLE, provided, error)")
        for mpi, order in zip(harness.MPIS, (inits, inits[::-1])):
            for module, init in zip(("mpi", "mpi_f08"), order):
                (self.dir / "plain.f90").write_text(PLAIN.format(module=module, init=init))
                self.sh(f"mpif90.{mpi}", "plain.f90", "-oapp", *LINK)
                self.launch(mpi, 1, output=mpi + module)
                self.assertEqual(self.column("count", "calls", mpi + module)["MPI_Barrier"], 1)


if __name__ == "__main__":
    harness.require("c++", "gfortran", "readelf", *(f"mpif90.{mpi}" for mpi in harness.MPIS))
    unittest.main()
