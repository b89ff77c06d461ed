"""Builds real traces with known answers.

    with synth.Run(self.dir / "trace", ranks=2) as run:
        run[0].send(1, 4096, tag=7, start=1000, end=3000)
        run[1].recv(0, 4096, tag=7)
        for process in run:
            process.collective("MPI_Allreduce", 8, to=synth.TO_ALL)
            process.sample("main;solve;libm.so.6!exp", duration=10**9)

Times are nanoseconds since the run's start, and read back exactly. Unless told otherwise, an event
starts when the process's last one ended and takes 1,000 ns. <ringtrace/events.h> gives the
meanings of kinds, flags and fields.
"""

import subprocess
from pathlib import Path
from urllib.parse import quote

from harness import PROGRAMS

CALL, POLLS, SEND, POST, RECV, DONE, SEND_CANCELLED, ABANDONED, RELEASED = range(1, 10)
COLLECTIVE, FLOW, RMA_OUT, RMA_IN, IO = range(10, 15)
PART, REQUEST, NESTED, FAILED = 1, 2, 4, 8
TO_ROOT, TO_ALL, TO_HIGHER = 16, 32, 48
NONE, ANY, OUTSIDE = -1, -2, -3
RUNNING, IN_MPI, IN_IO, STARVED, ASLEEP, THREAD_WAIT = range(49, 55)
SAMPLE_PERIOD = 20_000_000
WORLD, SELF = 1, 2
STARTED_UNIX_NS = 1_700_000_000 * 10**9

_NAME_SPACES = {"comm": 1, "scope": 2, "phase": 3}
_FATES = ("kept", "tallied", "lost", "dropped", "open")
_ENDINGS = ("finished", "unfinalized", "killed", "running", "vanished")


class Process:
    """One rank. Until the run is written, these may be set:

    host, pid, start, end (it ends then or with its last event), level, block_events;
    ending: finished, unfinalized, killed, running, vanished (no status), or missing (no file).
    """

    def __init__(self, rank, host, level):
        self.rank = rank
        self.host = host
        self.level = level
        self.pid = 1000 + rank
        self.start = self.end = self.block_events = 0
        self.ending = "finished"
        self._lines = []
        self._last = (0, 0)
        self._fate = "kept"
        self._heads = {}
        self._collectives = {}

    def _add(self, *fields):
        self._lines.append(_line(*fields))

    def set(self, key, value):
        """A property: command, nonce, ready.ticks, finalizing.ticks, caveat.NAME, ..."""
        self._add("property", key, value)

    def name(self, space, number, text):
        """Names a "comm", "scope" or "phase"."""
        self._add("name", _NAME_SPACES[space], number, text)

    def comm(self, number, members, remote=(), comm_id=None):
        """Defines a communicator by its world ranks. Members agree if number or comm_id does."""
        local, other = _ranges(members), _ranges(remote)
        comm_id = 100 + number if comm_id is None else comm_id
        fields = (field for triple in local + other for field in triple)
        self._add(
            "comm", number, comm_id, members.index(self.rank), len(local), len(other), *fields
        )

    def energy(self, figures):
        """Its node's energy, as {label: (ns, millijoules)}. A label is an MPI_Pcontrol region, -1
        for the whole run, or -1 less the number of a named region."""
        fields = (field for label, figure in figures.items() for field in (label, *figure))
        self._add("energy", len(figures), *fields)

    def fate(self, fate):
        """The events that follow are kept, tallied (totals only), lost or dropped."""
        self._fate = fate
        self._add("fate", _FATES.index(fate))

    def slice(self, kept=0):
        """Thread 0's events since the last fate or slice become a slice of a thinned run. The last
        `kept` of them stay events too."""
        self._add("slice", kept)

    def event(
        self,
        kind,
        call,
        *,
        start=None,
        end=None,
        duration=1000,
        thread=0,
        flags=0,
        region=0,
        site=0,
        scope=0,
        phase=0,
        comm=0,
        peer=NONE,
        tag=NONE,
        size=0,
        value=0,
    ):
        """Returns the event's id. A PART has the times of the event before it."""
        if not flags & PART:
            start = max(self._last[1], self.start) if start is None else start
            self._last = (start, start + duration if end is None else end)
        subject = (kind, flags, call, region, site, scope, phase, comm, peer, tag)
        self._add("event", thread, *subject, size, *self._last, value)
        if self._fate == "dropped":
            return 0
        position = self._heads.get(thread, 0)
        self._heads[thread] = position + 1
        return (thread + 1) << 48 | position

    def call(self, call, **fields):
        return self.event(CALL, call, **fields)

    def stuck(self, call, **fields):
        """The process is killed in this call, at its `end`."""
        self.fate("open")
        self.call(call, duration=0, **fields)
        self.ending = "killed"

    def send(self, peer, size, call="MPI_Send", comm=WORLD, tag=0, **fields):
        return self.event(SEND, call, peer=peer, size=size, comm=comm, tag=tag, **fields)

    def recv(self, peer, size, call="MPI_Recv", comm=WORLD, tag=0, **fields):
        return self.event(RECV, call, peer=peer, size=size, comm=comm, tag=tag, **fields)

    def collective(self, call, size=0, to=0, root=NONE, comm=WORLD, flags=0, **fields):
        """Numbers the collectives of each communicator by itself."""
        number = self._collectives[comm] = self._collectives.get(comm, 0) + 1
        fields = {"tag": 0, "value": number, "peer": root, **fields}
        return self.event(COLLECTIVE, call, size=size, comm=comm, flags=flags | to, **fields)

    def polls(self, call, count, each=10, **fields):
        """`count` folded polls of `each` ns."""
        fields = {"duration": 2 * count * each, **fields}
        times = {"comm": each, "peer": each, "tag": 0, "size": count * each}
        return self.event(POLLS, call, value=count, **times, **fields)

    def sample(
        self,
        stack,
        state=None,
        *,
        start=None,
        end=None,
        duration=SAMPLE_PERIOD,
        every=SAMPLE_PERIOD,
        thread=0,
        flags=0,
        region=0,
        scope=0,
        phase=0,
    ):
        """Stack samples of `every` ns each, the last shorter, that fill a stretch of a thread's
        time. synth.h tells how to spell a stack, such as "main;solve;MPI_Wait". The state is IN_MPI
        if it ends in a call, and else RUNNING. Without `start`, the stretch follows the last event,
        and the next event follows it.
        """
        follows = start is None
        start = max(self._last[1], self.start) if follows else start
        end = start + duration if end is None else end
        if follows:
            self._last = (start, end)
        leaf = stack.rpartition(";")[2]
        call = leaf if leaf.startswith("MPI_") else 0
        state = state or (IN_MPI if call else RUNNING)
        subject = (state, flags, call, region, 0, scope, phase, 0, thread, 0, 0)
        for at in range(start, end, every):
            line = _line(*subject, at, min(at + every, end), 0)
            self._lines.append(f"sample {quote(stack)} {{lane}} {line}")

    def last_seen(self, stack, state=RUNNING):
        """The main thread's newest sample outside MPI, in a process that does not finish."""
        before = self._fate
        self.fate("open")
        line = _line(0, 0, 0, 0, 0, 0, 0, 0, 0, state, 0, 0, 0, 0)
        self._lines.append(f"sample {quote(stack)} {{lane}} {line}")
        self.fate(before)

    def thread(self, number, name, of_mpi=False):
        """Names the `thread` of samples."""
        self._add("thread", number, name, int(of_mpi))


class Run:
    """A run in the trace folder `trace`, written on leaving a `with` block or by write().

    Ranks fill the hosts node0, node1, ... `per_node` at a time. With ranks=0 it is one serial
    process, run[0]. Each has files of its own, unless `node_files` is set.
    """

    def __init__(self, trace, ranks, run="synth", level="trace", per_node=None, started=None):
        self.trace = Path(trace)
        self.id = run
        self.ranks = ranks
        self.node_files = False
        self.started = STARTED_UNIX_NS if started is None else started
        self.processes = [
            Process(rank, f"node{rank // per_node if per_node else 0}", level)
            for rank in range(ranks or 1)
        ]

    def __getitem__(self, rank):
        return self.processes[rank]

    def __enter__(self):
        return self

    def __exit__(self, kind, value, traceback):
        if kind is None:
            self.write()

    def path(self, rank):
        """A rank's trace file."""
        process = self[rank]
        pid = "" if self.node_files else f".{process.pid}"
        return self.trace / self.id / f"{process.host.split('/')[0]}{pid}.rt"

    def write(self):
        lines = []
        host = None
        for p in self.processes:
            if self.node_files and p.host != host:
                lines.append(_line("node"))
                host = p.host
            if p.ending != "missing":
                identity = (self.id, p.host, p.level, p.rank, self.ranks, p.pid)
                lines.append(_line("process", *identity, p.start, self.started, p.block_events))
                lane = str(max(p._heads, default=0) + 1)  # That of the stack samples.
                lines += [line.replace("{lane}", lane) for line in p._lines]
                lines.append(_line("end", _ENDINGS.index(p.ending), p.end))
        command = [str(PROGRAMS / "synth"), str(self.trace)]
        subprocess.run(command, input="".join(lines).encode(), check=True)
        return self.trace


def _line(*fields):
    return " ".join(str(f) if isinstance(f, int) else quote(f) for f in fields) + "\n"


def _ranges(members):
    if isinstance(members, range):
        return [(members.start, members.step, len(members))] if members else []
    return [(rank, 0, 1) for rank in members]
