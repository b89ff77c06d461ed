"""Takes the files that a node's processes share apart, into their blocks.

As a command, `blocks.py TRACE COUNT` waits until so many processes have saved a state."""

import struct
import sys
import time
from collections import namedtuple
from pathlib import Path

MAGIC = b"\x89TBK"
DEFINITIONS, EVENTS, TALLY, STATUS = range(1, 5)
LISTING, CLOSING = 9, 10
HEADER_BYTES = 96

Block = namedtuple("Block", "offset kind process data")


def blocks_of(path):
    """Those of an undamaged file. Of a state file, some may be stale or torn."""
    data, at = path.read_bytes(), 0
    while 0 <= (at := data.find(MAGIC, at)) <= len(data) - HEADER_BYTES:
        kind, process, *sizes = struct.unpack_from("<4xB3xQ48xI8xI", data, at)
        size = HEADER_BYTES + sum(sizes)
        yield Block(at, kind, process, data[at : at + size])
        at += HEADER_BYTES if path.suffix == ".state" else size


def with_a_state(trace):
    """The processes that have one in the state files."""
    files = Path(trace).glob("*/*.state")
    return {block.process for file in files for block in blocks_of(file) if block.kind == STATUS}


def remove_rank(trace, rank):
    """Leaves the files as if it had written elsewhere."""
    from frozen import spec_reader

    (process,) = (p.blocks[0].process for p in spec_reader.read(Path(trace)) if p.rank == rank)
    for file in Path(trace).glob("*/*"):
        header = file.read_bytes()[:16] if file.suffix == ".rt" else b""
        file.write_bytes(header + b"".join(b.data for b in blocks_of(file) if b.process != process))


if __name__ == "__main__":
    while len(with_a_state(sys.argv[1])) < int(sys.argv[2]):
        time.sleep(0.02)
