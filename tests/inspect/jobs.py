"""Jobs that stand still until a test lets them go on."""

import time

import harness

ALONE = harness.PROGRAMS / "ucx_alone"


class Case(harness.Case):
    def launch(self, *command, env=None, options=()):
        """Starts a traced job, and returns it and the first line that it prints."""
        run = (harness.RINGTRACE, "run", "-o", "trace", *options, "--")
        job = self.start(*run, *command, env=env, stdin=-1)
        line = job.stdout.readline().strip()
        self.assertTrue(line, "the job ended early")
        return job, line

    def waiter(self, mpi, *launcher_options, **options):
        program = harness.PROGRAMS / f"waiter.{mpi}"
        job, _ = self.launch(*harness.launcher(mpi, 2), *launcher_options, program, **options)
        self.until(lambda: self.tree("rank/1/threads", status=None), "5", "/tag")
        return job

    def step(self, job):
        job.stdin.write("\n")
        job.stdin.flush()
        self.assertEqual(job.stdout.readline(), "ready\n")

    def finish(self, job):
        _, err = job.communicate("q\n", timeout=120)
        self.assertEqual(job.returncode, 0, err)
        self.assertEqual(list(self.rings.iterdir()), [])

    def tree(self, *arguments, **options):
        return {r["path"]: r["value"] for r in self.rows("inspect", "trace", *arguments, **options)}

    def until(self, read, value, ending):
        """Reads a tree until a path with that ending has the value, and returns that path."""
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            for path, found in read().items():
                if path.endswith(ending) and found == value:
                    return path
            time.sleep(0.05)
        self.fail(f"no {ending} became {value}")
