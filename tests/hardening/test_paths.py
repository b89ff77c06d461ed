"""Every path that a user chooses, with spaces, quotes, wildcards and bytes that are no UTF-8."""

import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import unittest
from xml.etree import ElementTree

from harness import BUILD, MPIS, PROGRAMS, Case, launcher, require

ODD = os.fsdecode('it\'s "größe" $HOME `id` [a]*,%s\\<&> '.encode() + b"\xff")
CELLS = {(0, 1): (5, 304)}  # Of waiter.c with no input.


class Paths(Case):
    def setUp(self):
        super().setUp()
        self.work = self.dir / f"work {ODD}"
        self.tree = self.work / "tree:1"
        for name in ("bin", "lib", "share/ringtrace"):
            shutil.copytree(BUILD / name, self.tree / name, symlinks=True)
        self.rings = self.rings.rename(self.work / f"rings {ODD}")
        self.env.update(RINGTRACE_RING_DIR=str(self.rings), XDG_CACHE_HOME=str(self.dir / "cache"))
        self.folder = f"trace {ODD}"

    def ringtrace(self, *arguments, **options):
        return self.sh(self.tree / "bin/ringtrace", *arguments, cwd=self.work, **options)

    def program(self, mpi):
        return shutil.copy(PROGRAMS / f"waiter.{mpi}", self.work / f"program {ODD}")

    def write(self, suffix, *command):
        path = self.work / f"out {ODD}.{suffix}"
        self.ringtrace(*command, "-o", path.name)
        return path

    def test_tracing_outside_and_inside_each_launcher(self):
        for mpi in MPIS:
            with self.subTest(mpi):
                done = self.trace(mpi, 2, self.program(mpi), output=self.folder)
                self.assertEqual(done.stdout, "ready\n")
                self.assertEqual(self.matrix("--strict", trace=self.folder), CELLS)
                self.check_advice(done.stderr)
                inside = [self.tree / "bin/ringtrace", "run", "-o", self.folder, "--"]
                done = self.sh(*launcher(mpi, 2), *inside, self.program(mpi), cwd=self.work)
                self.assertEqual(len(self.json("runs", self.folder)), 2)
                self.assertEqual(self.matrix("--strict", trace=self.folder), CELLS)
                self.assertEqual(os.listdir(self.rings), [])
                shutil.rmtree(self.work / self.folder)

    def check_advice(self, errors):
        """The command that `run` suggests works when it is pasted."""
        line = errors[errors.index("ringtrace summary") :].splitlines()[0]
        self.sh("bash", "-c", f"{shlex.quote(str(self.tree))}/bin/{line}", cwd=self.work)

    def test_answers_and_files(self):
        folder = self.folder
        self.trace("openmpi", 2, self.program("openmpi"), output=folder, run_options=["--internal"])
        self.assertTrue(self.matrix("--class", "internal", trace=folder))
        sites = {row["site"] for row in self.json("calls", folder, "--by", "site")}
        self.assertTrue(all("waiter.c:" in site for site in sites), sites)
        self.assertEqual(self.matrix(trace=self.write("rt", "merge", folder)), CELLS)
        prof = self.write("prof", "export", folder, "--as", "prof")
        self.assertEqual(self.matrix(trace=prof), CELLS)
        for kind in ("matrix", "histogram", "timeline"):
            ElementTree.parse(self.write("svg", "plot", kind, folder))

        picture = self.write("png", "plot", "matrix", folder, "--keep")
        picture.unlink()
        self.sh("gnuplot", f"{picture}.gp", cwd=self.work)
        self.assertIn(b"IEND", picture.read_bytes())

        self.assertIn("größe", self.write("html", "report", folder).read_text("utf-8"))
        json.loads(self.write("json", "export", folder, "--as", "perfetto").read_bytes())
        self.assertIn(b"1 2 304", self.write("mtx", "export", folder, "--as", "mtx").read_bytes())
        self.sh("otf2-print", self.write("otf2", "export", folder, "--as", "otf2") / "traces.otf2")
        self.assertIn(
            "rank 1=", self.write("txt", "placement", folder, "--for", "openmpi").read_text()
        )
        junit = self.work / f"{ODD}.xml"
        self.ringtrace("diff", self.write("json", "baseline", folder), folder, "--junit", junit)
        ElementTree.parse(junit)

    def test_a_live_job_and_its_recovery(self):
        env = {"RINGTRACE_FLUSH_INTERVAL": "60s"}
        inside = [
            self.tree / "bin/ringtrace",
            "run",
            "-o",
            self.folder,
            "--",
            self.program("mpich"),
        ]
        job = self.start(
            *launcher("mpich", 2), *inside, stdin=subprocess.PIPE, cwd=self.work, env=env
        )
        self.assertEqual(job.stdout.readline(), "ready\n")
        pids = [row["pid"] for row in self.json("top", "--once", "--interval", "0.05")]
        self.assertEqual(len(pids), 2)
        self.ringtrace("control", self.folder, "resume")
        os.kill(pids[0], signal.SIGKILL)
        job.wait(timeout=120)
        for path in self.rings.glob("*.ring"):
            with path.open("rb") as ring:
                fcntl.lockf(ring, fcntl.LOCK_SH, 1)  # Waits until its process is gone.
        self.ringtrace("recover", self.folder)
        self.assertEqual(os.listdir(self.rings), [])
        self.assertEqual(self.matrix(trace=self.folder), {(0, 1): (3, 300)})


if __name__ == "__main__":
    require("gnuplot", "otf2-print", *(f"mpirun.{mpi}" for mpi in MPIS))
    unittest.main()
