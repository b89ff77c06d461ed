"""`doctor` finds each fault that is planted, and none otherwise."""

import json
import os
import shutil
import unittest

import installs

import harness


class Doctor(harness.Case):
    def doctor(self, *arguments, command=harness.RINGTRACE, **options):
        """{check: its rows}"""
        result = self.sh(command, "doctor", *arguments, "--format", "json", **options)
        checks = {}
        for row in json.loads(result.stdout):
            checks.setdefault(row["check"], []).append(row)
        return checks

    def check(self, rows, status, text):
        self.assertEqual([row["status"] for row in rows], [status], rows)
        self.assertIn(text, f"{rows[0]['detail']} {rows[0]['fix']}")

    def test_a_healthy_machine(self):
        checks = self.doctor(env={"TMPDIR": str(self.dir)})
        self.check(checks["mpi"], "ok", "is traced by mpi-")
        self.assertEqual([row["status"] for row in checks["plot"]], ["ok"] * 3)
        self.assertLessEqual({"usage", "energy", "gpu", "links", "mount", "devices"}, set(checks))
        self.check(checks["sites"], "ok", "built with libdw")
        self.check(checks["otf2"], "ok", "built with OTF2")
        self.check(checks["placement"], "ok", "Scotch")
        self.assertEqual(list(self.dir.rglob("*")), [self.rings])

    def test_each_mpi_with_and_without_its_wrappers(self):
        for mpi in harness.MPIS:
            program = harness.PROGRAMS / f"waiter.{mpi}"
            self.check(self.doctor(program)["program"], "ok", f"mpi-{mpi}-")
            lacking = installs.copy_without(self.dir / mpi, f"mpi-{mpi}-*")
            checks = self.doctor(program, command=lacking, status=1)
            self.check(checks["program"], "problem", "RINGTRACE_MPICC")

    def test_programs_that_cannot_be_traced(self):
        (self.dir / "main.c").write_text("int main(void) { return 0; }")
        self.sh("cc", "-static", "-o", "static", "main.c")
        self.sh("cc", "-shared", "-o", "libgone.so", "main.c")
        self.sh("cc", "-o", "needy", "main.c", "-Wl,--no-as-needed", "-L.", "-lgone")
        self.check(self.doctor("static", status=1)["program"], "problem", "statically")
        self.check(self.doctor("./needy", status=1)["program"], "problem", "libgone.so is not")
        self.check(self.doctor("absent", status=1)["program"], "problem", "no program")
        self.check(self.doctor("sh")["program"], "limited", "links no shared MPI")

    def test_bad_settings_and_folders(self):
        (self.dir / "file").touch()
        bad = {"RINGTRACE_LANES": "many", "RINGTRACE_RING_DIR": "no", "RINGTRACE_OUTPUT": "file/t"}
        checks = self.doctor("sh", env=bad, status=1)
        self.check(checks["settings"], "problem", "many")
        self.check(checks["rings"], "problem", "RINGTRACE_RING_DIR")
        self.check(checks["output"], "problem", "file/t")

    def test_a_broken_installation(self):
        command = installs.copy_without(self.dir / "copy", "core.so")
        self.check(self.doctor("sh", command=command, status=1)["tracer"], "problem", "core.so")

    def test_missing_tools_only_limit(self):
        os.symlink(shutil.which("ldd"), self.dir / "ldd")
        checks = self.doctor(env={"PATH": str(self.dir)})
        self.check(checks["mpi"], "limited", "no mpicc")
        self.check(checks["plot"], "limited", "gnuplot-nox")


if __name__ == "__main__":
    harness.require("mpicc", "mpirun.mpich", "mpirun.openmpi", "gnuplot", "cc")
    unittest.main()
