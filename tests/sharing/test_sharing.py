"""Ranks that share a node's two files and a run's budget, whatever befalls one of them."""

import os
import shutil
import signal
import subprocess
import uuid
from collections import defaultdict

import blocks
from live.jobs import JobCase

from harness import PROGRAMS, main_with_own_mounts

KIB = 1024
# Each has its own rings, host name and process ids; a node has its own kernel too.
CONTAINER = 'mount -t tmpfs rings "$RINGTRACE_RING_DIR" && hostname "box$1" && exec "$0" "$@"'
NODE = f'mount --bind "boot$1" /proc/sys/kernel/random/boot_id && {CONTAINER}'


class Ranks(JobCase):
    def begin(self, count, inside=None, folder=lambda rank: "trace", **settings):
        """Returns once all have written."""
        settings = {"run_id": "shared", "samplers": "off", "stacks": "off", **settings}
        settings["stall_timeout"] = "5min"
        self.ranks = []
        for rank in range(count):
            env = {f"RINGTRACE_{key.upper()}": str(value) for key, value in settings.items()}
            env["RINGTRACE_OUTPUT"] = folder(rank)
            command = [PROGRAMS / "sharer", rank, count]
            if inside == "own rings":
                env["RINGTRACE_RING_DIR"] = str(self.rings / str(rank))
                os.makedirs(env["RINGTRACE_RING_DIR"], exist_ok=True)
            elif inside:
                (self.dir / f"boot{rank}").write_text(f"{uuid.uuid4()}\n")
                unshare = ("unshare", "--mount", "--uts", "--pid", "--kill-child")
                command = [*unshare, "sh", "-c", inside, *command]
            self.ranks.append(self.start(*command, env=env, stdin=subprocess.PIPE))
        self.tell("send 10")

    def tell(self, line, ranks=None):
        """Returns how many sends each has made."""
        for rank in ranks or self.ranks:
            print(line, file=rank.stdin, flush=True)
        return [int(rank.stdout.readline() or -1) for rank in ranks or self.ranks]

    def finish(self, ranks=None):
        for rank in ranks or self.ranks:
            rank.stdin.close()
        for rank in ranks or self.ranks:
            self.assertEqual((rank.wait(), rank.stderr.read()), (0, ""))

    def kinds(self):
        return sorted(path.suffix for path in self.dir.glob("trace/*/*"))

    def events(self, trace="trace"):
        """How many sends each rank has as events, which must be its first, each once."""
        result = self.ringtrace("dump", trace, "--format", "csv")
        self.assertNotRegex(result.stderr, "damaged|lost")
        header, *rows = (line.split(",") for line in result.stdout.splitlines())
        rank, size = header.index("rank"), header.index("bytes")
        sizes = defaultdict(list)
        for row in rows:
            sizes[int(row[rank])].append(int(row[size]))
        for each in sizes.values():
            self.assertTrue(each == list(range(len(each))))
        return [len(sizes[rank]) for rank in range(len(self.ranks))]

    def totals(self, trace="trace"):
        return [row["count"] for row in self.json("calls", trace, "--by", "rank")]

    def assert_whole(self, sends):
        self.assertEqual((self.events(), self.totals()), (sends, sends))
        self.assertTrue(self.json("summary", "trace", "--strict")["complete"])


class Files(Ranks):
    def check_two_files(self, count, inside=None):
        self.begin(count, inside)
        self.assertEqual(self.kinds(), [".rt", ".state"])
        self.assertEqual(len(blocks.with_a_state(self.dir / "trace")), count)
        sends = self.tell("send 500")
        self.finish()
        self.assertEqual((self.kinds(), os.listdir(self.rings)), ([".rt"], []))
        self.assert_whole(sends)

    def test_sixteen_ranks_have_two_files_and_leave_one(self):
        self.check_two_files(16)

    def test_containers_share_them_too(self):
        self.check_two_files(4, CONTAINER)

    def test_other_kernels_do_not(self):
        self.begin(2, NODE)
        self.assertEqual(self.kinds(), [".rt", ".rt", ".state", ".state"])

    def test_the_state_file_does_not_grow_with_the_flushes(self):
        """An outbox that moved to a larger place would leave its old one empty."""
        self.begin(12, "own rings")
        for _ in range(100):
            self.tell("send 1")
        (file,) = self.dir.glob("trace/*/*.state")
        status = max(len(b.data) for b in blocks.blocks_of(file) if b.kind == blocks.STATUS)
        self.assertLess(file.stat().st_size, 12 * 8 * (status + blocks.HEADER_BYTES))

    def test_a_link_in_the_place_of_the_nodes_file_is_not_followed(self):
        self.begin(1)
        (file,) = self.dir.glob("trace/*/*.rt")
        self.finish()
        before = file.rename(self.dir / "precious").read_bytes()
        file.symlink_to(self.dir / "precious")
        self.begin(1)
        self.finish()
        file.unlink()
        self.assertEqual((self.dir / "precious").read_bytes(), before)
        self.assert_whole([10])

    def test_a_taken_outbox_costs_nothing_but_writes(self):
        self.begin(1)
        (outbox,) = self.rings.glob("*.outbox")
        (file,) = self.dir.glob("trace/*/*.rt")
        self.finish()
        file.unlink()
        outbox.symlink_to(self.dir / "absent")
        self.begin(2)
        self.finish()
        self.ringtrace("recover", "--discard")
        self.assertEqual((outbox.is_symlink(), outbox.exists()), (True, False))
        self.assert_whole([10, 10])


class Mishaps(Ranks):
    def strike(self, mishap, inside=None, **settings):
        """Returns the victim's number, and the others."""
        self.begin(4, inside, flush_interval="80ms", **settings)
        for rank in self.ranks:
            print(f"{mishap}\ntrickle", file=rank.stdin, flush=True)
        pid = int(self.until(lambda: [*map(os.readlink, self.dir.glob("victi*"))], "a victim")[0])
        victim = [rank.pid for rank in self.ranks].index(pid)
        others = [rank for rank in self.ranks if rank.pid != pid]
        if mishap.startswith("stop"):
            os.waitpid(pid, os.WUNTRACED)
            self.addCleanup(self.ranks[victim].send_signal, signal.SIGCONT)
        else:
            self.assertEqual(self.ranks[victim].wait(), -signal.SIGKILL)
        self.skip_answers(others)
        return victim, others

    @staticmethod
    def skip_answers(ranks):
        for rank in ranks:
            for _ in range(2):
                rank.stdout.readline()

    def check_killed_writer(self, mishap, inside=None):
        victim, others = self.strike(mishap, inside)
        sends = self.tell("send 100", others)
        self.finish(others)
        self.env["RINGTRACE_RING_DIR"] = str(self.rings / str(victim) if inside else self.rings)
        events = self.events()
        self.assertEqual([*events[:victim], *events[victim + 1 :]], sends)
        self.assertEqual(self.totals(), events)
        self.assertIn(
            f"rank {victim}: incomplete", self.ringtrace("merge", "trace", "-o", "all.rt").stderr
        )
        self.ringtrace("recover", "trace")
        self.assertEqual([path for path in self.rings.rglob("*") if path.is_file()], [])
        self.assertEqual((self.events(), self.events("all.rt")), (events, events))
        self.assertRegex(self.ringtrace("calls", "trace").stderr, f"rank {victim}: .* recovered")

    def test_a_writer_that_is_killed_loses_nobodys_events(self):
        self.check_killed_writer("kill")

    def test_nor_does_one_that_shares_no_memory(self):
        self.check_killed_writer("kill-alone", "own rings")

    def check_stopped_writer(self, mishap, inside=None):
        victim, others = self.strike(mishap, inside)
        sends = self.tell("send 100", others)
        self.finish(others)
        shutil.copytree(self.dir / "trace", self.dir / "elsewhere")
        rows = self.json("calls", "elsewhere", "--by", "rank")
        self.assertEqual([row["count"] for row in rows if row["rank"] != victim], sends)
        stopped = [self.ranks[victim]]
        stopped[0].send_signal(signal.SIGCONT)
        self.skip_answers(stopped)
        sends[victim:victim] = self.tell("send 100", stopped)
        self.finish(stopped)
        self.assert_whole(sends)
        self.assertEqual(self.kinds(), [".rt"])

    def test_a_writer_that_is_stopped_holds_nobody_up_and_doubles_nothing(self):
        self.check_stopped_writer("stop")

    def test_nor_does_one_that_shares_no_memory_when_it_is_stopped(self):
        self.check_stopped_writer("stop-alone", "own rings")

    def test_a_late_write_of_old_states_replaces_no_newer_one(self):
        victim, others = self.strike("stop-state", level="profile")
        sends = self.tell("send 100", others)
        for rank in others:
            rank.kill()
            rank.wait()
        self.ranks[victim].send_signal(signal.SIGCONT)
        self.skip_answers([self.ranks[victim]])
        sends[victim:victim] = self.tell("send 1", [self.ranks[victim]])
        self.finish([self.ranks[victim]])
        self.hide_rings()
        self.assertEqual(self.totals(), sends)

    def test_all_killed_at_once_are_recovered_from_rings_and_outbox(self):
        self.begin(3, flush_interval="1h", lane_size="16K")
        self.tell("trickle")
        (file,) = self.dir.glob("trace/*/*.rt")
        self.until(lambda: min(self.totals()) > 300, "several lanes of events")
        for rank in self.ranks:
            rank.kill()
            rank.wait()
        events = self.events()
        self.assertGreater(min(events), 300)
        self.ringtrace("merge", "trace", "-o", "first.rt")
        self.ringtrace("merge", "first.rt", file, "-o", "all.rt")
        self.assertIn("3 rings", self.ringtrace("recover", "trace").stderr)
        self.assertEqual(os.listdir(self.rings), [])
        self.assertEqual((self.events(), self.events("all.rt")), (events, events))

    def test_one_that_has_ended_is_not_taken_for_dead_by_its_old_state(self):
        self.begin(2, flush_interval="1h")
        self.finish(self.ranks[:1])
        states = [row["state"] for row in self.json("top", "trace", "--once")]
        self.assertEqual(states, ["finished", "running"])


class Budget(Ranks):
    LIMIT = 1200 * KIB

    def size(self):
        return sum(path.stat().st_size for path in self.dir.glob("trace*/*/*") if path.is_file())

    def check_busy_rank(self, inside=None):
        self.begin(4, inside, max_size=self.LIMIT)
        sends = [10] * 4
        while self.size() < self.LIMIT * 0.28:  # More than an even share.
            sends[:1] = self.tell("send 5000", self.ranks[:1])
        self.finish()
        self.assert_whole(sends)

    def test_a_busy_rank_gets_what_its_neighbours_leave(self):
        self.check_busy_rank()

    def test_and_what_other_nodes_leave(self):
        self.check_busy_rank(NODE)

    def check_limit(self, inside=None, **options):
        self.begin(4, inside, max_size=self.LIMIT, **options)
        self.tell("send 300000", self.ranks[:1])
        sends = self.tell("send 150000")
        self.assertLessEqual(self.size(), self.LIMIT)
        self.finish()
        self.assertTrue(self.LIMIT // 3 < self.size() <= self.LIMIT, self.size())
        self.ringtrace("merge", *self.dir.glob("trace*"), "-o", "all.rt")
        self.assertEqual(self.totals("all.rt"), sends)

    def test_lenders_that_get_busy_later_do_not_pass_the_limit(self):
        self.check_limit(NODE)

    def test_nor_do_nodes_that_write_to_their_own_disks(self):
        self.check_limit(folder=lambda rank: f"trace{rank // 2}")


if __name__ == "__main__":
    main_with_own_mounts()
