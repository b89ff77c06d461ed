"""The datatypes, operations and errors that events carry."""

import unittest
from collections import Counter

import traced
from traced import ABANDONED, COLLECTIVE, EXPECTED, FAILED, RECV, SEND


def details(events, kind):
    return [event.detail for event in events if event.kind == kind]


class Details(traced.TracedCase):
    def test_scenarios(self):
        self.check_scenarios(2, "details")

    def check_types(self, events):
        expected = [
            "type=MPI_INT:4",
            "type=MPI_FLOAT:4*16,MPI_CHAR:1",
            "type=MPI_FLOAT:4",
            "type=MPI_SHORT:2",
            "type=MPI_INT:4*2,MPI_DOUBLE:8",
            "",
        ]
        self.assertEqual(details(events, SEND), expected)
        self.assertEqual(details(events, RECV), expected)

    def check_nothing(self, events):
        """A count of 0 has no type, whatever the tracer has in its caches."""
        moves = [e for e in events if e.kind in (SEND, RECV)]
        self.assertEqual(
            Counter((e.bytes, e.detail) for e in moves), {(4, "type=MPI_INT:4"): 24, (0, ""): 12}
        )
        self.assertEqual(details(events, COLLECTIVE), 4 * ["type=MPI_INT:4", "", "type=MPI_INT:4"])

    def check_requests(self, events):
        for kind in (SEND, RECV):
            self.assertEqual(details(events, kind), ["type=MPI_FLOAT:4", "type=MPI_LONG:8"])

    def check_operations(self, events):
        expected = [
            "type=MPI_INT:4 op=MPI_SUM",
            "type=MPI_FLOAT:4 op=MPI_MAX",
            "type=MPI_INT:4 op=user",
        ]
        self.assertEqual(details(events, COLLECTIVE), 2 * expected)

    def check_expectations(self, events):
        self.assertEqual(
            [(e.rank, e.call, e.bytes) for e in events if e.kind == EXPECTED],
            [(0, "MPI_Gatherv", 12), (0, "MPI_Allgatherv", 12), (1, "MPI_Allgatherv", 8)],
        )

    def check_failures(self, events):
        failed = [e for e in events if e.rank == 1 and (e.flags & FAILED or e.kind == ABANDONED)]
        truncated = "error=MPI_ERR_TRUNCATE"
        self.assertEqual(
            [(e.call, e.peer, e.tag, e.detail) for e in failed],
            [
                ("MPI_Send", -1, 0, "error=MPI_ERR_RANK"),
                ("MPI_Send", 0, 0, "error=MPI_ERR_TYPE"),
                ("MPI_Recv", 0, 5, truncated),
                ("MPI_Wait", -1, -1, truncated),
                ("MPI_Irecv", 0, 6, truncated),
                ("MPI_Sendrecv", 0, 7, truncated),
            ],
        )
        self.assertEqual(traced.cells(events, SEND), {(0, 1): (3, 48), (1, 0): (1, 16)})

    def check_failed_collectives(self, events):
        calls = [[], []]
        for event in events:
            if event.kind == COLLECTIVE:
                calls[event.rank].append((event.call, event.value))
        self.assertEqual([call for call, _ in calls[0]], ["MPI_Bcast", "MPI_Barrier"])
        self.assertEqual(calls[1], calls[0])


if __name__ == "__main__":
    unittest.main()
