"""Starts jobs that do not end by themselves, and kills them."""

import contextlib
import csv
import fcntl
import io
import os
import signal
import struct
import time

from harness import FRONT, PROGRAMS, RINGTRACE, Case, launcher, require

require("mpirun.openmpi")

PATIENCE_SECONDS = 120
# Spares the search for networks, and the seconds that mpirun gives ranks to end.
QUICK = ("--mca", "pml", "ob1", "--mca", "odls_base_sigkill_timeout", "0")
RING_PID_OFFSET = 32  # In struct rt_ring.


def has_rank(row):
    """In MPI_Init, `hang` shows the launcher's number, which no other command knows."""
    return row["rank"] and row["call"] != "MPI_Init"


class JobCase(Case):
    def launch(self, scene, *options, output="trace", ranks=4, **settings):
        """Runs a scene of stuck.c, with no `run` around it to tidy up."""
        settings = {"output": output, "flush_interval": "50ms", **settings}
        variables = [f"RINGTRACE_{key.upper()}={value}" for key, value in settings.items()]
        program = ["env", f"LD_PRELOAD={FRONT}", *variables, PROGRAMS / "stuck.openmpi", scene]
        job = self.start(*launcher("openmpi", ranks), *QUICK, *options, *program)
        self.until(lambda: self.ranks_in(output) == ranks, "the job to start")
        return job

    def ranks_in(self, trace):
        out = self.ringtrace("hang", trace, "--format", "csv", status=None).stdout
        return len({row["rank"] for row in csv.DictReader(io.StringIO(out)) if has_rank(row)})

    def until(self, condition, what, pause=0.05):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, f"gave up waiting for {what}")
            time.sleep(pause)
        return result

    def pids(self):
        """Of the processes that have a ring in this test's own folder."""
        pids = []
        for ring in self.rings.glob("*.ring"):
            with ring.open("rb") as file:
                pids += struct.unpack_from("<i", file.read(64), RING_PID_OFFSET)
        return pids

    def kill(self, job, number=signal.SIGKILL):
        """Ends every rank at once, as a scheduler does."""
        pids = self.pids()
        os.kill(job.pid, signal.SIGSTOP)
        for pid in pids:
            os.kill(pid, number)
        os.kill(job.pid, signal.SIGCONT)
        job.communicate(timeout=PATIENCE_SECONDS)
        self.await_rings_unlocked()

    def await_rings_unlocked(self):
        for ring in self.rings.glob("*.ring"):
            with contextlib.suppress(FileNotFoundError), ring.open("rb") as file:
                fcntl.lockf(file, fcntl.LOCK_SH, 1)  # Waits until its process is gone.

    def assert_same_in_parallel(self, trace="trace"):
        """For a job that has ended."""
        self.await_rings_unlocked()
        for options in ((), ("--format", "csv")):
            words = (RINGTRACE, "hang", trace, *options)
            serial = self.sh(*words, status=None)
            self.assertIn(serial.returncode, (0, 1), serial.stderr)
            launch = (*launcher("openmpi", 3), *QUICK, "--quiet")
            parallel = self.sh(*launch, *words, "--parallel", status=serial.returncode)
            self.assertEqual((parallel.stdout, parallel.stderr), (serial.stdout, serial.stderr))

    def hide_rings(self):
        """Leaves readers with the trace folder alone, as on a login node."""
        self.rings = self.rings.rename(self.dir / "hidden")
