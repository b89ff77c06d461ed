"""Recorded processes that act on command, on a machine whose sensors the test sets."""

import subprocess
import time

from harness import PROGRAMS, Case

RAPL = "sys/class/powercap/intel-rapl"
PORT = "sys/class/infiniband/mlx5_0/ports/1"


class Stage(Case):
    def setUp(self):
        super().setUp()
        self.root = self.dir / "root [1]"
        self.root.mkdir()
        # Unless a test asks for samples, sensors are read only where it puts a boundary.
        self.env.update(
            RINGTRACE_SYSROOT=str(self.root),
            RINGTRACE_OUTPUT="trace",
            RINGTRACE_RUN_ID="one",
            RINGTRACE_SAMPLE_INTERVAL="60s",
        )

    def put(self, folder, **files):
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name, value in files.items():
            (self.root / "new").write_text(f"{value}\n")
            (self.root / "new").rename(self.root / folder / name)

    def actor(self, rank=0, ranks=1, **env):
        """Starts a process, and waits until the node's sensors have had their first reading."""
        actor = self.start(PROGRAMS / "sensors_actor", rank, ranks, env=env, stdin=subprocess.PIPE)
        self.until(actor, lambda: any(r["device"] == "node" for r in self.json("usage", "trace")))
        return actor

    def tell(self, actor, *lines):
        for line in lines:
            actor.stdin.write(line + "\n")
            actor.stdin.flush()
            self.assertEqual(actor.stdout.readline(), "done\n")

    def until(self, actor, condition):
        deadline = time.monotonic() + 60
        self.tell(actor, "flush")
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            self.tell(actor, "sleep 20", "flush")

    def finish(self, *actors):
        for actor in actors:
            _, errors = actor.communicate(timeout=60)
            self.assertEqual((actor.returncode, errors), (0, ""))
        self.assertEqual(list(self.rings.glob("*.node")), [])

    def energy(self, region="all"):
        """The node's rows, by domain."""
        rows = self.json("energy", "trace")
        return {r["domain"]: r for r in rows if r["region"] == region and r["node"] != "all"}

    def joules(self, region="all"):
        rows = self.energy(region).items()
        return {domain: row["joules"] and round(row["joules"], 6) for domain, row in rows}

    def links(self, region="all"):
        rows = self.json("links", "trace")
        return {(r["link"], r["counter"]): r for r in rows if r["region"] == region}

    def usage(self, region="all"):
        rows = self.json("usage", "trace")
        return {(r["device"], r["metric"]): r for r in rows if r["region"] == region}
