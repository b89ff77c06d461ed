"""A ring_dir that is really full: a small tmpfs, in a mount namespace of the test's own."""

import contextlib
import os

from sensors.stage import Stage

from harness import FRONT, MPIS, PROGRAMS, launcher, main_with_own_mounts, require


class Full(Stage):
    def mount(self, options):
        self.sh("mount", "-t", "tmpfs", "-o", options, "rings", self.rings)
        self.addCleanup(self.sh, "umount", "--lazy", self.rings)

    def fill(self):
        with (self.rings / "filler").open("wb", buffering=0) as file, contextlib.suppress(OSError):
            while file.write(bytes(1 << 16)):
                pass
        self.assertEqual(os.statvfs(self.rings).f_bavail, 0)

    def test_full_from_the_start(self):
        self.mount("size=1m")
        self.fill()
        for mpi in MPIS:
            with self.subTest(mpi):
                done = self.trace(mpi, 2, PROGRAMS / f"waiter.{mpi}", output=mpi)
                self.assertEqual(done.stdout, "ready\n")
                self.assertIn("No space left on device", done.stderr)
                self.assertEqual(self.matrix("--strict", trace=mpi), {(0, 1): (5, 304)})
                self.assertEqual(os.listdir(self.rings), ["filler"])

    def test_out_of_inodes(self):
        self.mount("size=64m,nr_inodes=1")
        self.assertIn("No space left", self.sh(PROGRAMS / "sensors_actor", 0, 1).stderr)
        self.assertTrue(self.json("summary", "trace")["complete"])
        self.assertIn("No space left", self.ringtrace("energy", "trace").stderr)

    def test_a_ring_takes_room_only_as_it_is_used(self):
        self.mount("size=64m")
        actor = self.actor()
        (ring,) = self.rings.glob("*.ring")
        self.assertLess(ring.stat().st_blocks * 512, 1 << 20)
        self.tell(actor, "flicker 100000")
        self.assertGreater(ring.stat().st_blocks * 512, 2 << 20)

    def test_an_outbox_takes_room_only_as_it_is_used(self):
        self.mount("size=64m")
        self.tell(self.actor(), "flush")
        (outbox,) = self.rings.glob("*.outbox")
        self.assertLess(outbox.stat().st_blocks * 512, 128 << 10)

    def test_filled_before_the_first_request(self):
        self.mount("size=32m")
        program = ["env", f"LD_PRELOAD={FRONT}", PROGRAMS / f"loops.{MPIS[0]}", 1, 25, "fill"]
        self.sh(*launcher(MPIS[0], 1), *program, status=None)
        shown = self.sh(PROGRAMS / "print_pending", *self.rings.glob("*.ring")).stdout
        self.assertEqual(shown, "pending MPI_Irecv 0 77\n")
        self.assertGreater(self.matrix()[0, 0][0], 1000)

    def test_filled_under_a_running_process_that_is_then_killed(self):
        self.mount("size=32m")
        actor = self.actor()
        self.assertEqual(len(list(self.rings.glob("*.ring"))), 1)
        self.fill()
        self.tell(actor, "flicker 100000")  # Several times round its lane.
        self.assertEqual([row["pid"] for row in self.json("top", "--once")], [actor.pid])
        actor.kill()
        actor.wait()
        self.ringtrace("recover", "trace")
        visits = {row["region"]: row["visits"] for row in self.json("regions", "trace")}
        self.assertEqual(visits["quick"], 100000)
        self.assertEqual(os.listdir(self.rings), ["filler"])


if __name__ == "__main__":
    require(*(f"mpirun.{mpi}" for mpi in MPIS))
    main_with_own_mounts()
