"""The sanitized tests can fail: a report counts wherever it comes from."""

import shutil
import unittest

import harness
from harness import PROGRAMS, SANITIZER, SOURCE

WATCH = SOURCE / "tests" / "sanitizers" / "watch.sh"
OVERRUN = """
#include <mpi.h>
#include <ringtrace.h>
#include <stdlib.h>
#include <string.h>
int main(void)
{
    MPI_Init(NULL, NULL);
    ringtrace_region_begin(memcpy(malloc(4), "open", 4));
    return MPI_Finalize();
}
"""


class Reports(harness.Case):
    def tolerated(self, fault, status):
        script = ["sh", "-c", '"$0" "$1"; true', PROGRAMS / "faulty", fault]
        return self.sh("env", "-u", "LD_PRELOAD", WATCH, *script, status=status).stderr

    def test_a_report_fails_a_test_that_ignores_the_status(self):
        self.assertEqual(self.tolerated("none", 0), "")
        self.assertIn("heap-buffer-overflow", self.tolerated("heap", 1))
        self.assertIn("signed integer overflow", self.tolerated("overflow", 1))
        self.assertIn("detected memory leaks", self.tolerated("leak", 1))

    def test_only_a_launcher_may_crash_by_itself(self):
        for name, status in (("mpirun.sh", 0), ("program", 1)):
            shutil.copy("/bin/sh", self.dir / name)
            script = f'LD_PRELOAD="$0" ./{name} -c \'kill -SEGV $$\'; true'
            self.sh("env", "-u", "LD_PRELOAD", WATCH, "sh", "-c", script, SANITIZER, status=status)

    def test_the_tracer_is_checked_inside_a_plain_mpi_program(self):
        (self.dir / "main.c").write_text(OVERRUN)
        headers = [f"-I{SOURCE}/libtrace/{name}/include" for name in ("api", "monitoring")]
        link = [harness.FRONT, f"-Wl,-rpath,{harness.FRONT.parent}"]
        self.sh("mpicc.openmpi", "main.c", *headers, *link)
        own_log = {"ASAN_OPTIONS": "detect_leaks=0:log_path=stderr"}
        result = self.trace("openmpi", 1, "./a.out", env=own_log, status=None)
        self.assertIn("heap-buffer-overflow", result.stderr)


if __name__ == "__main__":
    assert SANITIZER, "this test is for a build with RINGTRACE_SANITIZE"
    unittest.main()
