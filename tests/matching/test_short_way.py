"""The short ways for usual calls change no answer. A second thread that sends turns off the
matcher's, and a window those of the replay. Only the efficiency has it work out ideal times.

RT_SEEDS, as in 100-199, picks other runs."""

import itertools
import os
import unittest

import synth
from matches import MatchingCase, finish, irecv, isend
from tangles import TICK, Tangle

import harness

FIRST, LAST = map(int, os.environ.get("RT_SEEDS", "0-99" if harness.LONG else "0-11").split("-"))


class Usual(Tangle):
    """Mostly calls that take the short way, with all that interrupts it between them. Only some
    runs have wildcards."""

    def __init__(self, trace, seed, first_thread=0):
        self.first_thread = first_thread
        self.has_begun = False
        self.has_wildcards = seed % 3 == 0
        self.has_threads = seed % 4 == 3
        super().__init__(trace, seed, 400)

    def begin(self, rank):
        """Each process first sends to nobody, on `first_thread`."""
        for process in () if self.has_begun else self.run:
            start = TICK + self.skew[process.host]
            process.send(synth.NONE, 0, start=start, end=start, thread=self.first_thread)
        self.has_begun = True
        return super().begin(rank)

    def message(self):
        chance = self.chance
        if self.has_wildcards and chance.random() < 0.2:
            super().message()
            return
        src, dst = chance.randrange(self.size), chance.randrange(self.size)
        if chance.random() < 0.1:
            self.oddity(src, dst)
            return
        size, sent, posted = chance.choice((8, 8, 100_000)), self.begin(src), self.begin(dst)
        if chance.random() < 0.3:
            self.pending[src].append((isend(self.run[src], dst, size, **self.call(src)), sent))
        else:
            call = chance.choice(("MPI_Send", "MPI_Send", "MPI_Ssend"))
            self.run[src].send(dst, size, call=call, **self.call(src, chance.choice((0, posted))))
        self.receive(src, dst, sent)

    def oddity(self, src, dst):
        """A message that takes the short way at one end at most."""
        sender, way = self.run[src], self.chance.randrange(6 if self.has_wildcards else 4)
        sent = self.begin(src)
        self.begin(dst)
        if way == 0:
            sender.send(dst, 8, flags=synth.NESTED, **self.call(src))
        elif way == 1:
            sender.send(dst, 8, flags=synth.FAILED, **self.call(src))
        elif way == 2:
            sender.call("MPI_Startall", **self.call(src))
            fields = {"call": "MPI_Start", "flags": synth.PART | synth.REQUEST}
            done = {"kind": synth.DONE, "call": "MPI_Start", "comm": synth.WORLD, "peer": dst}
            self.pending[src].append(({**done, "value": sender.send(dst, 8, **fields)}, sent))
        elif way == 3:
            request = isend(sender, dst, 8, **self.call(src))
            freed = {**request, "kind": synth.RELEASED}
            finish(sender, freed, call="MPI_Request_free", **self.call(src))
        else:
            request = isend(sender, dst, 8, **self.call(src))
            sender.call("MPI_Cancel", **self.call(src))
            flags = synth.FAILED * (way == 5)
            finish(sender, {**request, "kind": synth.SEND_CANCELLED}, flags=flags, **self.call(src))
            return
        self.receive(src, dst, sent)

    def receive(self, src, dst, sent):
        process, way = self.run[dst], self.chance.randrange(10)
        if way == 0:
            process.call("MPI_Probe", comm=synth.WORLD, peer=src, tag=0, **self.call(dst, sent))
        if way < 4:
            process.recv(src, 8, **self.call(dst, sent))
        elif way == 4:
            request = irecv(process, src, call="MPI_Mprobe", **self.call(dst, sent))
            self.begin(dst)
            process.event(**{**request, "call": "MPI_Mrecv"}, **self.call(dst))
        elif way < 7:
            self.pending[dst].append((irecv(process, src, **self.call(dst)), sent))
        else:
            request = irecv(process, src, **self.call(dst))
            self.begin(dst)
            if way == 9:
                process.polls("MPI_Test", 10**4, each=1, **self.call(dst, sent + TICK))
            call = "MPI_Test" if way == 9 else "MPI_Wait"
            finish(process, request, call=call, **self.call(dst, sent))

    def race(self):
        """Two ranks swap messages in one call, and something else happens meanwhile."""
        pair = self.chance.sample(range(self.size), 2)
        starts = [self.begin(rank) for rank in pair]
        for rank, other in (pair, pair[::-1]):
            process, times = self.run[rank], self.call(rank, *starts)
            within = {**times, "start": (times["start"] + times["end"]) // 2}
            way = self.chance.randrange(4)
            if way == 0:
                process.call("MPI_Comm_free", flags=synth.NESTED, **within)
            elif way == 1 and self.has_threads:
                process.call("MPI_Comm_free", thread=1, **within)
            process.send(other, 8, call="MPI_Sendrecv", tag=7, **times)
            part = {"flags": synth.PART, "region": times["region"]}
            process.recv(other, 8, call="MPI_Sendrecv", tag=7, **part)
            if way == 2:
                process.sample("main;MPI_Sendrecv", start=within["start"], duration=TICK)


class ShortWay(MatchingCase):
    def efficiencies(self, trace, *words):
        """Rounded, since a drifting clock rounds each block's totals."""
        rows = self.json("waits", trace, "--efficiency", *words)
        return [row["transfer"] and round(row["transfer"], 5) for row in rows]

    def people(self, trace, *words):
        """The lines before the efficiency, which shares their replay."""
        text = self.ringtrace("waits", trace, *words).stdout
        return text[: text.rindex("\n\n")]

    def test_the_short_way_changes_no_answer(self):
        for seed in range(FIRST, LAST + 1):
            with self.subTest(seed=seed):
                short, careful = f"short{seed}", f"careful{seed}"
                Usual(self.dir / short, seed)
                Usual(self.dir / careful, seed, first_thread=1)
                rows = self.json("waits", short, "--by", "region")
                self.assertIn("late-sender", {row["kind"] for row in rows})
                self.assertEqual(rows, self.json("waits", careful, "--by", "region", "--from", 0))
                self.assertEqual(self.people(short), self.people(careful, "--from", 0))
                self.assertEqual(self.efficiencies(short), self.efficiencies(careful, "--from", 0))

    def test_ties_go_by_rank_where_epochs_have_the_run_read_in_order(self):
        """Rank 0 leaves each scan just as the next three enter it, and rank 4 waits for those."""
        with self.run_of(5) as run:
            run[0].call("MPI_Win_post", start=TICK)
            orders = list(itertools.permutations(range(4)))
            for number, order in enumerate(orders, 1):
                late = 100 * number * TICK
                scan = {"call": "MPI_Scan", "size": 8, "to": synth.TO_HIGHER}
                for place, rank in enumerate(order):
                    times = {"start": late - (9 - place) * TICK, "duration": 0}
                    if rank:
                        run[rank].call("MPI_Comm_free", **times)
                        run[rank].collective(start=late, duration=TICK, **scan)
                    else:
                        run[0].collective(start=times["start"], end=late, **scan)
                        run[0].call("MPI_Comm_free", start=late, duration=0)
                run[4].collective(start=late - 20 * TICK, end=late + TICK, **scan)
        rows = [(row["rank"], row["culprit"], row["count"]) for row in self.json("waits", "trace")]
        self.assertEqual(rows, [(4, 3, len(orders))])


if __name__ == "__main__":
    unittest.main()
