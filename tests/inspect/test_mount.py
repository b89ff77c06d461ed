"""`mount`: the tree as files."""

import os
import signal
import sys
import unittest

import jobs

import harness


class Mount(jobs.Case):
    def mount(self, *arguments):
        self.at = self.dir / "mounted here"
        self.at.mkdir()
        server = self.start(harness.RINGTRACE, "mount", self.at, *arguments)
        lines = []
        while not lines or "serving" not in lines[-1]:
            lines.append(server.stderr.readline())
            self.assertTrue(lines[-1], lines)
        return server

    def check_unmounted(self, server):
        self.assertEqual(server.wait(timeout=120), 0)
        self.assertFalse(self.at.is_mount())
        self.assertEqual(list(self.at.iterdir()), [])

    def test_a_trace_has_the_leaves_of_inspect(self):
        self.finish(self.waiter("mpich"))
        server = self.mount("trace")
        found = {}
        for folder, folders, files in os.walk(self.at):
            for path in (self.at / folder / name for name in folders + files):
                if path.is_symlink():
                    self.assertTrue((path / "local_cpus").exists())
                    found[str(path.relative_to(self.at))] = os.readlink(path)
                elif path.is_file() and path.name != "control":
                    found[str(path.relative_to(self.at))] = path.read_text()[:-1]
        self.assertEqual(found, self.tree())
        self.assertEqual(found["rank/0/peers/1/sent_bytes"], "304")
        self.assertRaises(PermissionError, (self.at / "rank/0/ring/paused").write_text, "true")
        self.assertRaises(FileNotFoundError, (self.at / "rank/2/ring/paused").read_text)
        server.send_signal(signal.SIGTERM)
        self.check_unmounted(server)

    def test_jobs_come_are_steered_and_go(self):
        server = self.mount()
        self.assertEqual(list(self.at.iterdir()), [])
        job = self.waiter("openmpi")
        (run,) = self.at.iterdir()
        self.assertEqual(run.name, self.json("runs", "trace")[0]["run"])

        def paused():
            return [(run / f"rank/{rank}/ring/paused").read_text() for rank in (0, 1)]

        self.assertEqual((run / "rank/1/requests/0/tag").read_text(), "77\n")
        self.sh("sh", "-c", "echo pause > rank/1/control", cwd=run)
        self.assertEqual(paused(), ["false\n", "true\n"])
        self.assertRaises(OSError, (run / "control").write_text, "stop\n")
        (run / "control").write_text("resume\r\n")
        self.assertEqual(paused(), ["false\n", "false\n"])
        self.finish(job)
        self.assertEqual(list(self.at.iterdir()), [])
        self.sh("fusermount3", "-u", self.at)
        self.check_unmounted(server)

    def test_refusals(self):
        self.assertIn("would hide", self.ringtrace("mount", self.dir, status=2).stderr)
        self.assertIn("empty folder", self.ringtrace("mount", "absent", status=2).stderr)
        self.ringtrace("mount", self.rings, "absent", status=2)
        self.assertFalse(self.rings.is_mount())


if __name__ == "__main__":
    harness.require("mpirun.mpich", "mpirun.openmpi", "fusermount3")
    module = harness.BUILD / "lib/ringtrace/filesystem.so"
    if not module.exists() or not os.access("/dev/fuse", os.R_OK | os.W_OK):
        print("skipped: built without libfuse3, or /dev/fuse is closed to this user")
        sys.exit(77)
    unittest.main()
