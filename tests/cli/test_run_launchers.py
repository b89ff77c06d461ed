"""`ringtrace run` with real launchers. Another node is played by a stand-in for ssh that starts its
command here, with the bare environment that a login would have."""

import shutil
import unittest

from harness import BUILD, FRONT, MPIS, RINGTRACE, Case, launcher, require

PROGRAM = """
#include <mpi.h>
int main(int argc, char **argv)
{
    int rank, word = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Send(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (argc > 1)
        MPI_Abort(MPI_COMM_WORLD, 4);
    return MPI_Finalize();
}
"""
TRAFFIC = {(0, 1): (1, 4)}

SSH = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
exec env -i PATH="$PATH" HOME="$HOME" FAR=yes sh -c "$*"
"""
SHOW = 'echo "$FAR|$MINE|$RINGTRACE_OUTPUT|${RINGTRACE_NONCE:+nonce}|$LD_PRELOAD"'


class OtherNodes(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "ssh").write_text(SSH)
        (self.dir / "ssh").chmod(0o755)
        (self.dir / "show").write_text(SHOW)

    def far_rank(self, launch):
        """Runs a launch line from a script; returns the rank's own variable and its preloads."""
        folder = "a b;$c,'d'"
        done = self.ringtrace("run", "-o", folder, "sh", "-c", f"{launch} -n 1 sh show")
        far, mine, output, nonce, preload = done.stdout.strip().split("|")
        self.assertEqual((far, output, nonce), ("yes", str(self.dir / folder), "nonce"))
        self.assertEqual(preload.split(":")[0], str(FRONT))
        return mine, preload.split(":")

    def test_open_mpi_beside_each_way_of_exporting(self):
        mpirun = "mpirun.openmpi --mca plm_rsh_agent $PWD/ssh -H 127.0.0.2"
        (self.dir / "tune").write_text("-x MINE=kept\n")
        (self.dir / "site.conf").write_text("mca_base_env_list = MINE=kept\n")
        for launch in (
            f"{mpirun} -x MINE=kept",
            f"{mpirun} --mca mca_base_env_list MINE=kept",
            f"OMPI_MCA_mca_base_env_list=MINE=kept {mpirun}",
            f"OMPI_MCA_mca_base_param_files=$PWD/site.conf {mpirun}",
            f"{mpirun} --tune $PWD/tune",
        ):
            with self.subTest(launch):
                self.assertEqual(self.far_rank(launch)[0], "kept")
        self.assertIn("libm.so.6", self.far_rank(f"{mpirun} -x LD_PRELOAD=libm.so.6")[1])

    def test_hydra(self):
        launch = "mpirun.mpich -launcher ssh -launcher-exec $PWD/ssh -localhost 127.0.0.1"
        self.far_rank(f"{launch} -hosts 127.0.0.2")


class ClosingLines(Case):
    def build(self, mpi):
        (self.dir / "send.c").write_text(PROGRAM)
        self.sh(f"mpicc.{mpi}", "send.c", "-o", "send")

    def test_outside_and_inside(self):
        for mpi in MPIS:
            with self.subTest(mpi):
                self.build(mpi)
                done = self.trace(mpi, 2, "./send", output=f"{mpi} out")
                recorded, following = done.stderr.splitlines()
                self.assertRegex(recorded, f"recorded 2 ranks on 1 node .* in {mpi} out")
                self.assertIn(f"ringtrace summary '{mpi} out'", following)
                self.assertEqual(self.matrix(trace=f"{mpi} out"), TRAFFIC)

                done = self.sh(*launcher(mpi, 2), RINGTRACE, "run", "-o", mpi, "./send")
                self.assertEqual(done.stderr.count("ringtrace summary"), 1)
                self.assertEqual(self.matrix(trace=mpi), TRAFFIC)

    def test_only_this_commands_runs_are_counted(self):
        self.build("mpich")
        self.trace("mpich", 2, "./send")
        self.assertIn("nothing was traced", self.ringtrace("run", "-o", "trace", "true").stderr)
        twice = "mpirun.mpich -n 2 ./send && mpirun.mpich -n 2 ./send"
        done = self.ringtrace("run", "-o", "trace", "sh", "-c", twice)
        self.assertRegex(done.stderr, "recorded 2 runs.*\n.*ringtrace runs trace")

    def test_aborted_run_is_called_incomplete(self):
        self.build("mpich")
        done = self.trace("mpich", 2, "./send", "abort", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("the trace is incomplete", done.stderr)

    def test_unwritable_folder_is_warned_of_once_inside(self):
        self.build("mpich")
        done = self.sh(*launcher("mpich", 2), RINGTRACE, "run", "-o", "send.c/trace", "./send")
        (line,) = done.stderr.splitlines()
        self.assertIn("running untraced", line)

    def test_tree_with_a_space_in_its_path_traces(self):
        self.build("mpich")
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, self.dir / "my tools" / part)
        command = ("my tools/bin/ringtrace", "run", "-o", "trace", *launcher("mpich", 2), "./send")
        self.sh(*command, env={"XDG_CACHE_HOME": str(self.dir / "cache")})
        self.assertEqual(self.matrix(), TRAFFIC)


if __name__ == "__main__":
    require(*(f"{tool}.{mpi}" for tool in ("mpirun", "mpicc") for mpi in MPIS))
    unittest.main()
