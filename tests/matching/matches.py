"""What the tests of matching share."""

from collections import namedtuple

import synth

from harness import PROGRAMS, Case

MATCHED, AMBIGUOUS, UNMATCHED, IN_GAP = range(1, 5)
UNKNOWN = -(2**63)

Message = namedtuple("Message", "match src dst tag sent send_done bytes posted received got")
Clocks = namedtuple("Clocks", "error moved pushed violations remaining")


def isend(process, peer, size, call="MPI_Isend", **fields):
    """Returns the request, for finish()."""
    request = process.send(peer, size, call=call, flags=synth.REQUEST, **fields)
    return {"kind": synth.DONE, "call": call, "comm": synth.WORLD, "peer": peer, "value": request}


def irecv(process, peer, tag=0, call="MPI_Irecv", comm=synth.WORLD, **fields):
    common = {"call": call, "comm": comm, "peer": peer, "tag": tag}
    request = process.event(synth.POST, flags=synth.REQUEST, **common, **fields)
    return {"kind": synth.RECV, "value": request, **common}


def finish(process, *requests, call="MPI_Wait", **fields):
    process.call(call, **fields)
    for request in requests:
        process.event(flags=synth.PART, thread=fields.get("thread", 0), **request)


class MatchingCase(Case):
    def run_of(self, ranks, name="trace", **options):
        return synth.Run(self.dir / name, ranks, **options)

    def matches(self, *align, trace="trace"):
        """Also leaves the alignment in `self.clocks`."""
        lines = self.sh(PROGRAMS / "print_matches", trace, *align).stdout.splitlines()
        self.clocks = Clocks(*map(int, lines.pop().split()))
        return [Message(*map(int, line.split())) for line in lines]

    def findings(self, status=1, trace="trace"):
        rows = self.json("check", trace, status=status)
        self.details = "\n".join(row["detail"] for row in rows)
        return [(row["finding"], row["rank"]) for row in rows]
