"""Kills counted.c at seeded moments, and compares the trace with the program's own counts."""

import random
import resource
import signal
import struct
from collections import Counter

from harness import FRONT, PROGRAMS, Case, require

require("mpirun.mpich")

FLUSH_MS = 5
ENDLESS = 10**9


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class KillCase(Case):
    """MPICH, since one process of it starts at once without a launcher."""

    def count(self, end, at, rounds, output="trace", slowly=False, **settings):
        """Runs the program; leaves its counts in self.counts and self.flushed_sends."""
        settings = {"output": output, "flush_interval": f"{FLUSH_MS}ms", **settings}
        env = {f"RINGTRACE_{key.upper()}": value for key, value in settings.items()}
        env.update(LD_PRELOAD=str(FRONT), UCX_TLS="self", UCX_ERROR_SIGNALS="")
        env.update({"SLOWLY": "1"} if slowly else {})
        command = (PROGRAMS / "counted.mpich", "counts", end, at, rounds)
        result = self.sh(*command, env=env, status=None, preexec_fn=no_core)
        data = (self.dir / "counts").read_bytes()
        sends, receives, polls, _, self.flushed_sends = struct.unpack("<5q", data)
        self.counts = {"MPI_Send": sends, "MPI_Irecv": receives, "MPI_Iprobe": polls}
        return result

    def calls(self, trace):
        return Counter({row["call"]: row["count"] for row in self.json("calls", trace)})

    def assert_every_call(self, trace):
        """One call may have been recorded and not yet counted."""
        calls = self.calls(trace)
        extra = [calls[call] - count for call, count in self.counts.items()]
        self.assertTrue(min(extra) >= 0 and sum(extra) <= 1, (calls, self.counts))
        return calls

    def sent_tags(self, trace):
        lines = self.ringtrace("dump", trace, "--format", "csv").stdout.splitlines()
        return [int(line.split(",")[6]) for line in lines if ",MPI_Send," in line]

    def assert_tags(self, trace, calls, settings):
        """Sends are numbered, so a lost one cannot make up for a repeated one."""
        if settings.get("level") == "profile":
            return
        tags = self.sent_tags(trace)
        start = calls["MPI_Send"] - len(tags) if "when_full" in settings else 0
        self.assertTrue(tags == list(range(start, calls["MPI_Send"])), (len(tags), calls))

    def check_with_ring(self, trace, settings):
        calls = self.assert_every_call(trace)
        self.assert_tags(trace, calls, settings)
        result = self.ringtrace("summary", trace, "--format", "csv")
        self.assertNotRegex(result.stderr, "damaged|lost|may be missing")
        self.ringtrace("recover", trace)
        self.assertEqual(list(self.rings.iterdir()), [])
        self.assertEqual(self.calls(trace), calls)
        self.assert_tags(trace, calls, settings)
        again = self.ringtrace("summary", trace, "--format", "csv")
        self.assertNotRegex(again.stderr, "damaged|lost|may be missing")
        self.assertEqual("unfinished" in again.stderr, "unfinished" in result.stderr)
        return "unfinished" in again.stderr

    def check_without_ring(self, trace, settings):
        """Each flush saves all that came before the one before it had ended."""
        for ring in self.rings.iterdir():
            ring.unlink()
        if "is usable" in self.ringtrace("calls", trace, status=None).stderr:
            self.assertEqual(self.flushed_sends, 0)
            return
        calls = self.calls(trace)
        self.assertTrue(all(calls[call] <= count + 1 for call, count in self.counts.items()))
        if "when_full" not in settings:
            self.assert_tags(trace, calls, settings)
            self.assertGreaterEqual(calls["MPI_Send"], self.flushed_sends)

    def kill_at_random(self, seed):
        """Returns what happened: (where, what was checked)."""
        chance = random.Random(seed)
        end = ("timer", "drain", "finalize")[seed % 3]
        at, rounds = {
            "timer": (chance.randrange(15_000), ENDLESS),
            "drain": (chance.randrange(1, 40), ENDLESS),
            "finalize": (int(4000 ** chance.random()), chance.randrange(3000)),
        }[end]
        settings = chance.choice([{}, {}, {}, {"level": "profile"}, {"when_full": "overwrite"}])
        settings = {"lane_size": chance.choice(["4K", "32K", "256K"]), **settings}
        trace = f"trace{seed}"
        status = self.count(end, at, rounds, output=trace, **settings).returncode
        self.assertIn(status, (-signal.SIGKILL, 0) if end == "finalize" else (-signal.SIGKILL,))
        if seed % 4 == 3 and (self.dir / trace).exists():
            self.check_without_ring(trace, settings)
            checked = "ring deleted"
        else:
            (self.dir / trace).mkdir(exist_ok=True)
            unfinished = self.check_with_ring(trace, settings)
            self.assertTrue(unfinished or end == "finalize")
            checked = "ring kept" if unfinished else "ring kept, MPI had ended"
        return (end, checked) if status else (end, "ended first")
