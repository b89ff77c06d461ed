"""Random runs that use every way in which one rank can depend on another."""

import random

import synth
from matches import finish, irecv, isend

TICK = 20_000  # Times lie on a grid, so that many are equal.
PARITY, ACROSS = 3, 4


class Tangle:
    """Odd seeds are `sloppy`: some calls end before what they need has begun, or lack a partner.
    With `samples` for each tick, the run is slower, so that those can name functions."""

    def __init__(self, trace, seed, operations=150, samples=0):
        self.tick = 1000 * TICK if samples else TICK
        self.chance = chance = random.Random(seed)
        self.sloppy = seed % 2
        self.size = size = chance.randrange(4, 10)
        self.run = synth.Run(trace, size, per_node=chance.choice((None, None, 2)))
        self.now = [self.tick] * size
        self.pending = [[] for _ in range(size)]
        self.halves = [list(range(0, size, 2)), list(range(1, size, 2))]
        self.skew = {process.host: chance.randrange(3) * 50 * self.tick for process in self.run}
        for process in self.run:
            own, other = self.halves[process.rank % 2], self.halves[1 - process.rank % 2]
            process.block_events = chance.choice((16, 1000))
            process.comm(PARITY, own, comm_id=50 + process.rank % 2)
            process.comm(ACROSS, own, other)
        ways = [self.message] * 6 + [self.collective] * 3 + [self.drain, self.race, self.neighbours]
        mishap = chance.choice((None, None, "lost", "missing", "killed"))
        for number in range(operations):
            chance.choice(ways)()
            if mishap == "lost":
                self.run[1].fate("lost" if number == operations // 2 else "kept")
        for rank in range(size - self.sloppy):
            self.drain(rank)
        if mishap in ("missing", "killed"):
            self.run[2].ending = mishap
        for process in self.run if samples else ():
            self.sample(process, self.tick // samples)
        self.run.write()

    def sample(self, process, every):
        """They fit the calls only by chance."""
        stacks = [f"main;own{process.rank % 3}"] * 5 + ["main;all", "main;all;MPI_Recv"]
        for start in range(self.tick, self.now[process.rank], 4 * self.tick):
            start += self.skew[process.host]
            stack = self.chance.choice(stacks)
            state = synth.STARVED if process.rank % 2 and "all" in stack else None
            process.sample(stack, state, start=start, end=start + 4 * self.tick, every=every)

    def begin(self, rank):
        self.now[rank] += self.chance.choice((0, 0, 1, 2, 9)) * self.tick
        return self.now[rank]

    def call(self, rank, *needs):
        """The times of a call that begins now, and the place from which it is made."""
        start, skew = self.now[rank], self.skew[self.run[rank].host]
        needs = () if self.sloppy and self.chance.random() < 0.1 else needs
        self.now[rank] = max((start, *needs)) + self.chance.choice((0, 1, 1)) * self.tick
        where = {"site": self.chance.randrange(2), "region": self.chance.randrange(2)}
        return {"start": start + skew, "end": self.now[rank] + skew, **where}

    def message(self):
        chance = self.chance
        src, dst = chance.randrange(self.size), chance.randrange(self.size)
        tag, size = chance.randrange(2), chance.choice((8, 100_000))
        sent, posted = self.begin(src), self.begin(dst)
        if chance.random() < 0.4:
            request = isend(self.run[src], dst, size, tag=tag, **self.call(src))
            self.pending[src].append((request, sent))
        else:
            call = chance.choice(("MPI_Send", "MPI_Ssend"))
            self.run[src].send(dst, size, call=call, tag=tag, **self.call(src, posted))
        way = chance.randrange(5 if self.sloppy and chance.random() < 0.1 else 4)
        if way == 0:
            fields = {"comm": synth.WORLD, "peer": src, "tag": tag}
            self.run[dst].call("MPI_Probe", **fields, **self.call(dst, sent))
        if way <= 1:
            self.run[dst].recv(src, size, tag=tag, **self.call(dst, sent))
        elif way <= 3:
            peer = synth.ANY if way == 3 else src
            request = irecv(self.run[dst], peer, tag, **self.call(dst))
            self.pending[dst].append(({**request, "peer": src, "size": size}, sent))

    def drain(self, rank=None):
        rank = self.chance.randrange(self.size) if rank is None else rank
        requests, self.pending[rank] = self.pending[rank], []
        start = self.begin(rank)
        times = self.call(rank, *(needs for _, needs in requests))
        polls = self.chance.random() < 0.3 and self.now[rank] > start + self.tick
        if polls:
            last = times["end"] - self.tick
            self.run[rank].polls("MPI_Testall", 10**4, each=1, **{**times, "end": last})
            times["start"] = last
        call = "MPI_Testall" if polls else "MPI_Waitall"
        finish(self.run[rank], *(request for request, _ in requests), call=call, **times)

    def race(self):
        """Two threads of one rank send at once, on a route of their own."""
        src, dst = self.chance.sample(range(self.size), 2)
        sent = self.begin(src)
        times = self.call(src, sent + self.tick)
        for thread in range(2):
            self.run[src].send(dst, 8, tag=7, thread=thread, **times)
            self.run[dst].recv(src, 8, tag=7, **self.call(dst, sent))

    def collective(self):
        chance = self.chance
        comm = chance.choice((synth.WORLD, PARITY, PARITY, ACROSS))
        ranks = chance.choice(self.halves) if comm == PARITY else range(self.size)
        names = ("Allreduce", "Iallreduce", "Bcast", "Reduce", "Scan", "Alltoallv")
        name = "Allreduce" if comm == ACROSS else chance.choice(names)
        root = chance.choice(ranks) if name in ("Bcast", "Reduce") else synth.NONE
        starts = {rank: self.begin(rank) for rank in ranks}
        for rank in ranks:
            to, needs = {
                "Bcast": (synth.TO_ALL * (rank == root), [starts.get(root)]),
                "Reduce": (synth.TO_ROOT, starts.values() if rank == root else ()),
                "Scan": (synth.TO_HIGHER, [starts[other] for other in ranks if other < rank]),
                "Alltoallv": (0, chance.sample(list(starts.values()), 2)),
            }.get(name, (synth.TO_ALL, starts.values()))
            fields = {"call": f"MPI_{name}", "comm": comm}
            if name == "Iallreduce":
                times = {"flags": synth.REQUEST, **self.call(rank)}
                value = self.run[rank].collective(size=8, to=to, **fields, **times)
                request = {"kind": synth.DONE, "value": value, **fields}
                self.pending[rank].append((request, max(needs)))
            else:
                times = self.call(rank, *needs)
                self.run[rank].collective(size=8, to=to, root=root, **fields, **times)

    def neighbours(self):
        call = "MPI_Neighbor_alltoall"
        starts = [self.begin(rank) for rank in range(self.size)]
        for rank, process in enumerate(self.run):
            process.collective(call, 8, **self.call(rank, starts[rank - 1]))
            peer = (rank + 1) % self.size
            process.event(synth.FLOW, call, flags=synth.PART, peer=peer, comm=synth.WORLD)
