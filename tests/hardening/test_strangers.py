"""Another user's links and files in a sticky ring_dir, which is a folder of the test's own."""

import fcntl
import hashlib
import os
import shutil
import stat
import struct
import subprocess
import sys
import unittest

from sensors.stage import RAPL, Stage

from harness import BUILD, PROGRAMS, RINGTRACE, launcher, require, unsanitized

STRANGER = 54321
ACTOR = PROGRAMS / "sensors_actor"
SECRET = b"\0" * 8 + b"a file that the user cares about\n"
REFUSED = "another user may have put it there"
OUR_FILES = ("hard link", "last link to an open file")  # That a stranger gave a name.
KINDS = ("link", "dangling link", "fifo", "folder", "file", "locked file", *OUR_FILES)


def describe(path):
    """All that writing to a file, replacing it or removing it would change."""
    facts = path.lstat()
    content = hashlib.sha1(path.read_bytes()).digest() if stat.S_ISREG(facts.st_mode) else None
    return facts.st_ino, facts.st_mode, facts.st_uid, facts.st_mtime_ns, content


class Strangers(Stage):
    def setUp(self):
        super().setUp()
        self.rings.chmod(0o1777)
        self.watched = {}
        self.put(f"{RAPL}:0", name="package-0", energy_uj=0, max_energy_range_uj=10**12)

    def tearDown(self):
        for path, before in self.watched.items():
            self.assertEqual(describe(path), before, path)
        self.assertFalse((self.dir / "absent").exists())

    def watch(self, path):
        self.watched[path] = describe(path)

    def victim(self, mode=0o600, content=SECRET):
        path = self.dir / f"victim{len(self.watched)}"
        path.write_bytes(content)
        path.chmod(mode)
        self.watch(path)
        return path

    def lock(self, path):
        file = path.open("r+b")
        self.addCleanup(file.close)
        # A lock of the open file, since closing any other would release one of the process.
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))

    def plant(self, kind, path, content=SECRET):
        if kind == "link":
            path.symlink_to(self.victim(content=content))
        elif kind == "dangling link":
            path.symlink_to(self.dir / "absent")
        elif kind == "hard link":
            os.link(self.victim(content=content), path)
        elif kind == "last link to an open file":  # Ours, but the stranger wrote it.
            path.write_bytes(content)
            path.chmod(0o666)
        elif kind == "fifo":
            os.mkfifo(path, 0o666)
        elif kind == "folder":
            path.mkdir()
        else:
            path.write_bytes(content)
            path.chmod(0o600)
        if kind not in OUR_FILES:
            os.lchown(path, STRANGER, STRANGER)
        if kind == "locked file":
            self.lock(path)
        self.watch(path)

    def unplant(self, path):
        self.assertEqual(describe(path), self.watched.pop(path), path)
        (path.rmdir if stat.S_ISDIR(path.lstat().st_mode) else path.unlink)()

    def dead_ring(self):
        """Of a process that was killed in region 7, before it wrote that down."""
        actor = self.actor(RINGTRACE_FLUSH_INTERVAL="60s")
        self.tell(actor, "region 7", "region 0")
        actor.kill()
        actor.wait()
        (ring,) = (path for path in self.rings.glob("*.ring") if path not in self.watched)
        return ring

    def regions(self):
        return {row["region"] for row in self.json("regions", "trace")}


class NodeFile(Strangers):
    def name(self):
        actor = self.actor()
        (path,) = self.rings.glob("*.node")
        self.finish(actor)
        self.assertIn("total", self.energy())
        shutil.rmtree(self.dir / "trace")
        return path

    def check_says_why(self):
        done = self.sh(ACTOR, 0, 1, timeout=60)
        self.assertEqual((done.stdout, done.stderr), ("", ""))
        for command in ("energy", "links", "usage"):
            self.assertIn(REFUSED, self.ringtrace(command, "trace").stderr)
        self.assertEqual({row["joules"] for row in self.json("energy", "trace")} - {None}, set())
        self.assertTrue(self.json("summary", "trace")["complete"])
        self.ringtrace("recover", "--discard", timeout=60)
        shutil.rmtree(self.dir / "trace")

    def test_a_taken_name_costs_the_nodes_figures_and_says_so(self):
        path = self.name()
        for kind in KINDS:
            with self.subTest(kind):
                self.plant(kind, path)
                self.check_says_why()
                self.unplant(path)

    def test_a_file_of_ours_that_a_stranger_can_lock(self):
        path = self.name()
        path.touch()
        path.chmod(0o644)
        with path.open("rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH)
            self.check_says_why()


class Rings(Strangers):
    def plant_all(self, content):
        for number, kind in enumerate(KINDS):
            name = f"ringtrace-{os.geteuid()}-{len(self.watched):08x}{number:08x}.ring"
            self.plant(kind, self.rings / name, content)

    def test_forged_rings_are_neither_read_nor_removed(self):
        ring = self.dead_ring()
        self.assertIn("7", self.regions())
        content = ring.read_bytes()
        ring.unlink()
        self.plant_all(content)
        self.plant_all(SECRET)
        self.plant("locked file", ring, content)
        (file,) = self.dir.glob("trace/*/*.rt")
        self.watch(file)

        self.assertNotIn("7", self.regions())
        self.assertIn("none of your traced jobs", self.ringtrace("top", "--once", status=2).stderr)
        self.ringtrace("control", "trace", "pause", status=2, timeout=60)
        self.assertNotIn("killed processes", self.ringtrace("doctor", status=None).stdout)
        for arguments in (("trace",), ("--discard",)):
            self.ringtrace("recover", *arguments, timeout=60)
        self.ringtrace("merge", "trace", "-o", "merged", timeout=60)
        self.assertNotIn("7", {row["region"] for row in self.json("regions", "merged")})
        self.ringtrace("run", "-o", "next", "--", ACTOR, 0, 1, timeout=60)
        self.assertTrue(self.json("summary", "next")["complete"])

    def test_a_second_name_neither_hides_nor_doubles_a_ring(self):
        actor = self.actor()
        (ring,) = self.rings.glob("*.ring")
        os.link(ring, ring.with_name(f"ringtrace-{os.geteuid()}-0-{ring.name.split('-')[2]}"))
        self.assertEqual([row["pid"] for row in self.json("top", "--once")], [actor.pid])
        self.ringtrace("control", "trace", "pause")
        actor.kill()
        actor.wait()
        self.ringtrace("recover", "trace")
        self.assertFalse(ring.exists())

    def test_rings_are_closed_to_others_whatever_the_umask(self):
        self.start(ACTOR, 0, 1, stdin=subprocess.PIPE, preexec_fn=lambda: os.umask(0))
        self.actor(1, 2)
        self.assertEqual({path.stat().st_mode & 0o777 for path in self.rings.iterdir()}, {0o600})

    def test_recover_does_not_write_to_what_took_a_deleted_traces_place(self):
        ring = self.dead_ring()
        (file,) = self.dir.glob("trace/*/*.rt")
        file.unlink()
        for kind in ("link", "dangling link", "hard link", "fifo", "folder", "file"):
            with self.subTest(kind):
                self.plant(kind, file)
                self.ringtrace("recover", status=None, timeout=60)
                self.assertTrue(ring.exists())
                self.unplant(file)


class Folder(Strangers):
    def test_a_ring_dir_that_leads_through_a_strangers_entry(self):
        target = self.dir / "target"
        (target / "inner").mkdir(parents=True)
        (self.rings / "link").symlink_to(target)
        (self.rings / "folder").mkdir()
        (self.rings / "ours").symlink_to("link")
        for name in ("link", "folder"):
            os.lchown(self.rings / name, STRANGER, STRANGER)
        for path in (target, target / "inner", self.rings / "folder"):
            self.watch(path)
        for name in ("link", "link/inner", "link/../target", "folder", "ours"):
            with self.subTest(name):
                self.env["RINGTRACE_RING_DIR"] = f"rings/{name}"
                self.assertIn(REFUSED, self.sh(ACTOR, 0, 1).stderr)
                self.assertTrue(self.json("summary", "trace")["complete"])
                self.assertIn(REFUSED, self.ringtrace("energy", "trace").stderr)
                shutil.rmtree(self.dir / "trace")
        rows = self.ringtrace("doctor", "--format", "csv", status=1).stdout
        self.assertIn(REFUSED, rows)

    def test_our_own_links_are_followed(self):
        (self.rings / "real").mkdir()
        (self.rings / "relative").symlink_to("../rings/./real/")
        (self.rings / "absolute").symlink_to(self.rings / "relative")
        self.env["RINGTRACE_RING_DIR"] = "rings//absolute/../absolute/"
        actor = self.actor()
        self.assertEqual(len(list(self.rings.glob("real/*.ring"))), 1)
        self.finish(actor)

    def test_a_loop_of_links(self):
        (self.rings / "loop").symlink_to("loop")
        errors = self.sh(ACTOR, 0, 1, env={"RINGTRACE_RING_DIR": "rings/loop"}).stderr
        self.assertIn("symbolic links", errors)

    @unsanitized("the sanitizer's runtime is in LD_PRELOAD")
    def test_nothing_is_preloaded_through_a_strangers_cache(self):
        tree = self.dir / "a tree"
        for path in (RINGTRACE, *BUILD.glob("lib/*.so*")):
            copy = tree / path.relative_to(BUILD)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy, follow_symlinks=False)
        self.plant("folder", self.rings / "cache")
        env = {"XDG_CACHE_HOME": str(self.rings / "cache"), "LD_PRELOAD": ""}
        done = self.sh(tree / "bin/ringtrace", "run", "--", "printenv", "LD_PRELOAD", env=env)
        self.assertEqual(done.stdout, "\n")
        self.assertIn("running untraced", done.stderr)


class Monitoring(Strangers):
    def test_its_file_cannot_be_foreseen_from_the_rings_names(self):
        program = [*launcher("openmpi", 2), PROGRAMS / "waiter.openmpi"]
        job = self.start(RINGTRACE, "run", "--internal", "--", *program, stdin=subprocess.PIPE)
        self.assertEqual(job.stdout.readline(), "ready\n")
        for ring in list(self.rings.glob("*.ring")):
            for rank in range(2):
                self.plant("link", self.rings / f"monitoring-{ring.stem[-16:]}.{rank}.prof")
        job.communicate("q\n", timeout=120)
        self.assertEqual(job.returncode, 0)
        self.assertEqual(set(self.matrix("--class", "internal")), {(0, 1), (1, 0)})


if __name__ == "__main__":
    require("mpirun.openmpi")
    if os.geteuid() != 0:
        print("skipped: needs root, to make files of another user")
        sys.exit(77)
    unittest.main()
