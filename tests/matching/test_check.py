"""Matching, and what `check` makes of it, on traces whose answers are known."""

import random
import unittest

import synth
from matches import AMBIGUOUS, IN_GAP, MATCHED, MatchingCase, finish, irecv, isend


class Order(MatchingCase):
    def test_random_programs_pair_each_send_with_its_own_receive(self):
        """Each message has a size of its own. Requests end in any order, and across blocks."""
        for seed in range(6):
            rng = random.Random(seed)
            with self.run_of(3, f"t{seed}") as run:
                pending = {process: [] for process in run}
                for process in run:
                    process.comm(3, [2, 1, 0])
                    process.block_events = rng.choice([5, 64, 0])
                for size in range(1, 401):
                    sender, receiver = rng.choice(run.processes), rng.choice(run.processes)
                    self.add_message(rng, sender, receiver, size, pending)
                    requests = pending[receiver]
                    if requests and rng.random() < 0.6:
                        finish(receiver, requests.pop(rng.randrange(len(requests))))
                for process, requests in pending.items():
                    finish(process, *requests, call="MPI_Waitall")
            found = sorted((m.bytes, m.got, m.match) for m in self.matches(trace=f"t{seed}"))
            self.assertEqual(found, [(size, size, MATCHED) for size in range(1, 401)])
            # Some ranks send to themselves before they receive.
            names = {name for name, _ in self.findings(0, f"t{seed}")}
            self.assertLessEqual(names, {"unsafe-send"})

    def add_message(self, rng, sender, receiver, size, pending):
        where = {"tag": rng.randrange(2), "comm": rng.choice([synth.WORLD, 3])}
        if rng.random() < 0.1:
            sender.call("MPI_Cancel")
            request = isend(sender, receiver.rank, 9999, **where)
            pending[sender].append({**request, "kind": synth.SEND_CANCELLED})
        if rng.random() < 0.1:
            request = irecv(receiver, rng.choice([sender.rank, synth.ANY]), **where)
            receiver.call("MPI_Cancel")
            pending[receiver].append({**request, "kind": synth.ABANDONED})
        if rng.random() < 0.5:
            sender.send(receiver.rank, size, **where)
        else:
            pending[sender].append(isend(sender, receiver.rank, size, **where))
        if rng.random() < 0.3:
            receiver.recv(sender.rank, size, **where)
            return
        source, tag = rng.choice([sender.rank, synth.ANY]), rng.choice([where["tag"], synth.ANY])
        request = irecv(receiver, source, tag, comm=where["comm"])
        pending[receiver].append({**request, **where, "peer": sender.rank, "size": size})

    def test_a_freed_receive_keeps_its_place(self):
        with self.run_of(2) as run:
            run[0].send(1, 10)
            run[0].send(1, 20)
            finish(run[1], {**irecv(run[1], 0), "kind": synth.RELEASED}, call="MPI_Request_free")
            run[1].recv(0, 20)
        self.assertEqual(self.findings(0), [])

    def test_a_freed_wildcard_makes_what_follows_ambiguous(self):
        with self.run_of(2) as run:
            for size in (5, 10, 20):
                run[0].send(1, size)
            run[1].recv(0, 5)
            request = irecv(run[1], synth.ANY)
            finish(run[1], {**request, "kind": synth.RELEASED}, call="MPI_Request_free")
            run[1].recv(0, 20)
        self.assertEqual([m.bytes for m in self.matches() if m.match == MATCHED], [5])
        self.assertEqual(self.findings(0), [("ambiguous", 1)])

    def test_a_freed_send_is_ambiguous_only_where_it_may_have_been_cancelled(self):
        for cancels in (False, True):
            with self.run_of(2, str(cancels)) as run:
                request = isend(run[0], 1, 10)
                if cancels:
                    run[0].call("MPI_Cancel")
                finish(run[0], {**request, "kind": synth.RELEASED}, call="MPI_Request_free")
                run[1].recv(0, 10)
            self.assertEqual(self.findings(0, str(cancels)), [("ambiguous", 1)] * cancels)
            self.assertEqual("MPI_Cancel" in self.ringtrace("check", str(cancels)).stderr, cancels)

    def test_a_receive_that_failed_for_an_unknown_reason_shifts_nothing(self):
        with self.run_of(2) as run:
            run[0].send(1, 10)
            run[0].send(1, 20)
            run[1].call("MPI_Recv", flags=synth.FAILED, comm=synth.WORLD, peer=0, tag=0)
            run[1].recv(0, 20)
        self.assertEqual({m.match for m in self.matches()}, {AMBIGUOUS})
        self.assertEqual(self.findings(0), [("ambiguous", 1)])

    def test_a_failed_wait_casts_doubt_wherever_its_block_ends(self):
        for block_events in (2, 3, 100):
            with self.run_of(2, str(block_events)) as run:
                run[1].block_events = block_events
                run[0].send(1, 10)
                run[0].send(1, 20)
                request = irecv(run[1], 0)
                run[1].call("MPI_Cancel")
                finish(run[1], {**request, "kind": synth.ABANDONED}, flags=synth.FAILED)
                run[1].recv(0, 20)
            found = {message.match for message in self.matches(trace=str(block_events))}
            self.assertEqual(found, {AMBIGUOUS}, block_events)

    def race(self, name, second_start, sizes):
        with self.run_of(2, name) as run:
            run[0].send(1, 10, start=100, thread=0)
            run[0].send(1, 20, start=second_start, thread=1)
            for size in sizes:
                run[1].recv(0, size)

    def test_threads_that_post_at_once_are_compared_by_totals(self):
        self.race("swapped", 600, (20, 10))
        self.assertEqual(self.findings(0, "swapped"), [("ambiguous", 1)])
        self.race("wrong", 600, (20, 11))
        self.assertEqual(self.findings(1, "wrong"), [("totals-mismatch", 1)])
        self.race("in turn", 1100, (10, 20))
        self.assertEqual(self.findings(0, "in turn"), [])

    def test_partitioned_sends_are_ambiguous_only_beside_others(self):
        for mixed in (False, True):
            with self.run_of(2, str(mixed)) as run:
                run[0].call("MPI_Psend_init", comm=synth.WORLD, peer=1, tag=0)
                finish(run[0], isend(run[0], 1, 10, call="MPI_Start"))
                if mixed:
                    run[0].send(1, 20)
                    run[1].recv(0, 20)
                finish(run[1], {**irecv(run[1], 0, call="MPI_Start"), "size": 10}, end=9000)
            self.assertEqual(self.findings(0, str(mixed)), [("ambiguous", 1)] * mixed)


class Findings(MatchingCase):
    def test_leftovers(self):
        with self.run_of(3) as run:
            run[0].send(1, 2048, tag=7)
            run[0].send(1, 1, tag=8)
            irecv(run[2], 0)
            isend(run[1], 2, 4)
            run[2].recv(1, 4)
            run[1].send(0, 4)
            run[0].recv(1, 3)
        expected = ["unreceived-send", "unsent-receive", "size-mismatch", "unfinished-request"]
        self.assertEqual(self.findings(), [*zip(expected, [0, 2, 0, 1]), ("unsafe-send", 0)])
        self.assertIn("2 MPI_Send to rank 1 on world: never received (first: tag 7", self.details)

    def test_collectives(self):
        with self.run_of(3) as run:
            for process in run:
                process.collective("MPI_Bcast_c" if process.rank else "MPI_Bcast", root=0)
                process.collective("MPI_Reduce", root=1 if process.rank == 2 else 0)
                process.collective("MPI_Scan" if process.rank == 1 else "MPI_Barrier")
            run[1].collective("MPI_Barrier")
            run[2].collective("MPI_Barrier")
        expected = [("missing-member", 0), ("collective-mismatch", 1), ("collective-mismatch", 2)]
        self.assertEqual(self.findings(), expected)
        self.assertIn("with root 1, where rank 0 called MPI_Reduce with root 0", self.details)

    def test_persistent_collectives_start_in_any_order(self):
        with self.run_of(2) as run:
            for process, numbers in zip(run, ([1, 2, 1], [2, 1, 1])):
                for number in numbers:
                    process.collective("MPI_Start", value=number, tag=92 + number)
        self.assertIn("0 messages and 3 collectives", self.ringtrace("check", "trace").stdout)

    def test_a_gap_never_shifts_a_match(self):
        cases = {"lost": [1, 2], "tallied": [1, 2], "dropped": [], "pause": [1, 2]}
        for fate, sound in cases.items():
            with self.subTest(fate), self.run_of(3, fate) as run:
                for size in range(1, 6):
                    if fate != "pause":
                        run[0].fate(fate if size == 3 else "kept")
                    if fate != "pause" or size != 3:
                        run[0].send(1, size)
                    run[1].recv(0, size)
                if fate == "pause":
                    run[0].set("paused.ticks", 2000)
                run[1].send(2, 77)
                run[2].recv(1, 77)
            messages = self.matches(trace=fate)
            pairs = sorted((m.bytes, m.got) for m in messages if m.match != IN_GAP)
            self.assertEqual(pairs, [(size, size) for size in [*sound, 77]])
            self.assertIn(("gap", 0), self.findings(1, fate))

    def test_a_missing_rank_is_not_blamed_on_the_others(self):
        with self.run_of(3) as run:
            run[2].ending = "missing"
            run[0].send(2, 8)
            for process in run:
                process.collective("MPI_Barrier")
        self.assertEqual(self.findings(), [("missing-ranks", 2), *[("unchecked", 0)] * 2])

    def test_totals_alone_are_refused(self):
        self.run_of(2, level="profile").write()
        self.assertIn("--level trace", self.ringtrace("check", "trace", status=2).stderr)

    def test_skew_does_not_pile_up_messages(self):
        """By the clocks, all messages to rank 2 arrive before the first to rank 1. Each is
        delivered once matched, so the lead of those to rank 2 is how many to rank 1 are held."""
        with self.run_of(3, per_node=1) as run:
            run[1].start = 5 * 10**9
            for _ in range(5000):
                run[0].send(1, 1)
                run[1].recv(0, 1)
                run[0].send(2, 1)
                run[2].recv(0, 1, duration=2000)
        lead = most = 0
        for message in self.matches():
            lead += 1 if message.dst == 2 else -1
            most = max(most, lead)
        self.assertEqual(lead, 0)
        self.assertLess(most, 2000)


if __name__ == "__main__":
    unittest.main()
