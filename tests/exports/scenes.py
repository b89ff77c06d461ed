"""Runs whose exports are known."""

import struct

import synth
from synth import DONE, FLOW, NESTED, PART, POST, RECV, REQUEST, SEND_CANCELLED, WORLD

REGION_ENTER, REGION_VISIT, TIMER_READ, COUNTER_ADD = range(32, 36)
NAME_ITEM, NAME_TIMER_DEVICE = 4, 7
ODD_NAME = 'a "b", \\ <c> `d` @e\t\x1b[31m é'
BACKWARDS = 3


def visit(process, start, end, **region):
    """Call it where the visit ends."""
    process.event(REGION_VISIT, 0, start=start, end=end, peer=0, **region)


def enter(process, start, **region):
    process.event(REGION_ENTER, 0, start=start, end=start, peer=0, **region)


def define(process, item, name, device):
    """Names a timer or counter."""
    process._add("name", NAME_ITEM, item, name)
    process._add("name", NAME_TIMER_DEVICE, item, device)


def meter(process, kind, time, item, value):
    (bits,) = struct.unpack("<Q", struct.pack("<d", value))
    process.event(
        kind, 0, start=time, end=time, comm=item, value=value if kind == TIMER_READ else bits
    )


def everything(folder, ranks=4):
    """Each rank sends 3 messages to the next, and cancels a fourth."""
    run = synth.Run(folder, ranks)
    for p in run:
        after, before = (p.rank + 1) % ranks, (p.rank - 1) % ranks
        p.comm(BACKWARDS, range(ranks - 1, -1, -1))
        p.name("comm", BACKWARDS, ODD_NAME)
        p.send(after, 2**33, tag=1, start=1000)
        p.recv(before, 2**33, tag=1)

        fields = {"comm": BACKWARDS, "tag": 2}
        post = p.event(POST, "MPI_Irecv", flags=REQUEST, peer=synth.ANY, **fields)
        send = p.send(after, 100 + p.rank, "MPI_Isend", flags=REQUEST, **fields)
        p.polls("MPI_Test", 10, each=20, start=5000, end=6000)
        p.polls("MPI_Iprobe", 10, each=30, start=5010, end=6010)
        p.call("MPI_Waitall", start=7000)
        p.event(RECV, "MPI_Irecv", flags=PART, peer=before, size=100 + before, value=post, **fields)
        p.event(DONE, "MPI_Isend", flags=PART, peer=after, value=send, **fields)

        p.send(after, 0, "MPI_Sendrecv", tag=3)
        p.recv(before, 0, "MPI_Sendrecv", tag=3, flags=PART)

        fields = {"comm": WORLD, "tag": 4, "peer": after, "size": 9}
        send = p.event(synth.SEND, "MPI_Isend", flags=REQUEST, **fields)
        p.call("MPI_Wait")
        p.event(SEND_CANCELLED, "MPI_Isend", flags=PART, value=send, **fields)

        to = synth.TO_ALL if p.rank == 0 else 0
        p.collective("MPI_Bcast", 64, to=to, root=0, comm=BACKWARDS)
        request = p.collective("MPI_Iallreduce", 8, to=synth.TO_ALL, flags=REQUEST)
        p.call("MPI_Wait")
        p.event(DONE, "MPI_Iallreduce", flags=PART, comm=WORLD, value=request)
        p.collective("MPI_Alltoallv")
        p.event(FLOW, "MPI_Alltoallv", flags=PART, comm=WORLD, peer=after, size=40, tag=0)

        p.collective("MPI_Barrier", to=synth.TO_ALL, flags=NESTED, start=21000)
        p.call("MPI_Finalize", start=20000, end=25000)
        p.call("MPI_Iprobe", thread=1, start=100)
    return run
