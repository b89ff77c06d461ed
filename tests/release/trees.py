"""What every installed tree must do, however it got there."""

import csv
import os
import re
import tarfile

import harness

VERSION = re.search(r"ringtrace VERSION (\S+)", (harness.SOURCE / "CMakeLists.txt").read_text())[1]
PROGRAMS = harness.SOURCE / "tests" / "release" / "programs"
OUTSIDE = harness.SOURCE / "tests" / "release" / "outside"
EXAMPLES = "share/doc/ringtrace/examples"
# docs/examples/halo.c on two ranks: a face of 24 x 24 doubles each way, for 100 steps.
HALO_CELLS = {(0, 1): (100, 100 * 24 * 24 * 8), (1, 0): (100, 100 * 24 * 24 * 8)}
MONITORING = {
    "OMPI_MCA_pml_monitoring_enable": "2",
    "OMPI_MCA_pml_monitoring_enable_output": "3",
    "OMPI_MCA_pml_monitoring_filename": "monitoring",
}


def files(tree):
    """The relative paths of all but the folders."""
    return {str(path.relative_to(tree)) for path in tree.rglob("*") if not path.is_dir()}


class Case(harness.Case):
    def build(self, folder, *options):
        """Returns the commands that ran."""
        command = ["cmake", "--build", folder, "--verbose", "--parallel", os.cpu_count()]
        return self.sh(*command, *options, timeout=1500).stdout

    def pack(self, config, *options):
        """Runs CPack on the build under test, and returns the package."""
        before = set(self.dir.glob("ringtrace*"))
        self.sh("cpack", "--config", harness.BUILD / config, "-B", self.dir, *options)
        (package,) = set(self.dir.glob("ringtrace*")) - before
        return package

    def unpack(self, package):
        """Returns the one folder that an archive holds."""
        with tarfile.open(package) as archive:
            (top,) = {name.split("/")[0] for name in archive.getnames()}
        self.sh("tar", "--no-same-owner", "-xf", package)
        return self.dir / top

    def answer(self, tree, *arguments):
        out = self.sh(tree / "bin" / "ringtrace", *arguments, "--format", "csv").stdout
        return list(csv.DictReader(out.splitlines()))

    def cells(self, tree, trace):
        return {
            (int(row["src"]), int(row["dst"])): (int(row["messages"]), int(row["bytes"]))
            for row in self.answer(tree, "matrix", trace, "--strict")
        }

    def record(self, tree, trace, mpi, *command, **options):
        launch = [*harness.launcher(mpi, 2), *command]
        return self.sh(tree / "bin" / "ringtrace", "run", "-o", trace, "--", *launch, **options)

    def check_halo(self, tree, mpi):
        """Leaves the trace in a folder named after the MPI."""
        self.sh(f"mpicc.{mpi}", "-g", "-O1", "-o", f"halo.{mpi}", tree / EXAMPLES / "halo.c")
        self.record(tree, mpi, mpi, f"./halo.{mpi}")
        self.assertEqual(self.cells(tree, mpi), HALO_CELLS)

    def check_parallel(self, tree, mpi):
        matrix = [tree / "bin" / "ringtrace", "matrix", mpi]
        shared = self.sh(*harness.launcher(mpi, 2), *matrix, "--parallel")
        self.assertEqual(shared.stdout, self.sh(*matrix).stdout)

    def check_lammps(self, tree):
        """The matrix must equal Open MPI's own count of the same run."""
        melt = ["lmp", "-log", "none", "-in", tree / EXAMPLES / "in.melt"]
        self.record(tree, "melt", "openmpi", *melt, env=MONITORING)
        counted = "".join(path.read_text() for path in self.dir.glob("monitoring.*.prof"))
        lines = re.findall(r"^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", counted, re.M)
        expected = {(int(src), int(dst)): (int(n), int(size)) for src, dst, size, n in lines}
        self.assertEqual(set(expected), {(0, 1), (1, 0)})
        self.assertEqual(self.cells(tree, "melt"), expected)
        self.sh(tree / "bin" / "ringtrace", "plot", "matrix", "melt", "-o", "melt.png")
        self.assertEqual((self.dir / "melt.png").read_bytes()[:8], b"\x89PNG\r\n\x1a\n")
