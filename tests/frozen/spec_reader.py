"""A reader of trace, state and merged files, written from docs/format.md and not from the C.

It shows that the specification is enough. Change it only to follow that page.
"""

import ctypes
import struct
from collections import Counter, defaultdict, namedtuple

FILE_MAGIC = bytes.fromhex("89 52 54 52 41 43 45 0a")
BLOCK_MAGIC = bytes.fromhex("89 54 42 4b")
DEFINITIONS, EVENTS, TALLY, STATUS, SNAPSHOT, MERGED, NOTE, INDEX = range(1, 9)
LISTING, CLOSING = 9, 10
POLLS = 2
OF_SLICES = (56, 57)
PART, VALUED, UNTIMED = 1, 64, 128
WRAP = 2**64

Block = namedtuple(
    "Block", "offset kind shift lane process first count rows start end ticks ns sections"
)
Signature = namedtuple("Signature", "kind flags call region site scope phase comm peer tag bytes")
Total = namedtuple("Total", "signature count bytes ticks shortest longest")
Event = namedtuple("Event", "signature start end value")
Status = namedtuple(
    "Status",
    "wall_ns definitions calls mpi_ticks messages bytes ended gaps error region paused "
    "lanes folds requests",
)
Lane = namedtuple("Lane", "head dropped stalls stall_ticks use folds tid current")
Note = namedtuple(
    "Note", "offset length process size skipped first_skipped tail error rank flags path"
)

lz4 = ctypes.CDLL("liblz4.so.1")


def _crc_of_byte(crc):
    for _ in range(8):
        crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc


CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def checksum(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ CRC_TABLE[(crc ^ byte) & 255]
    return crc ^ 0xFFFFFFFF


def i32(number):
    return (number + 2**31) % 2**32 - 2**31


def unzigzag(number):
    return number >> 1 ^ -(number & 1)


class Stream:
    """Bytes that are read in order. It is true while some are left."""

    def __init__(self, data):
        self.data, self.at = data, 0

    def __bool__(self):
        return self.at < len(self.data)

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data), "a field runs past its section"
        return self.data[self.at - size : self.at]

    def fields(self, layout):
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def text(self):
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode()

    def varint(self):
        number = shift = 0
        while True:
            (byte,) = self.take(1)
            number |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return number

    def signed(self):
        return unzigzag(self.varint())

    def record(self):
        signature = Signature(*self.fields("BBHiQHHIiiQ"))
        return Event(signature, *self.fields("3Q"))


def _block_at(data, offset):
    """The block and the offset after it, or None."""
    header = data[offset : offset + 96]
    if len(header) < 96 or checksum(header[:92]) != int.from_bytes(header[92:], "little"):
        return None
    at, sections = offset + 96, []
    for stored_size, size, crc in struct.iter_unpack("<3I", header[64:88]):
        stored = data[at : at + stored_size]
        at += stored_size
        if size and checksum(stored) != crc:
            return None
        section = ctypes.create_string_buffer(size)
        assert not size or lz4.LZ4_decompress_safe(stored, section, len(stored), size) == size
        sections.append(section.raw)
    return Block(offset, *struct.unpack("<BBHQQII4Q", header[4:64]), sections), at


def blocks_of(path):
    data = path.read_bytes()
    if path.suffix != ".state":
        magic, version, crc = struct.unpack("<8sII", data[:16])
        assert (magic, crc) == (FILE_MAGIC, checksum(data[:12])) and version in (1, 2)
    offset = 0
    while (offset := data.find(BLOCK_MAGIC, offset)) >= 0:
        found = _block_at(data, offset)
        if found:
            yield found[0]
        offset = found[1] if found else offset + 1


def totals_of(block):
    sums = Stream(block.sections[0])
    signatures = Stream(sums.take(*sums.fields("I")))
    totals = []
    for _ in range(block.rows):
        back = signatures.varint()
        like = totals[-back].signature if back else (*signatures.fields("BBHiQHHI"), 0, 0, 0)
        peer, tag, size = (earlier + signatures.signed() for earlier in like[8:])
        signature = Signature(*like[:8], i32(peer), i32(tag), size % WRAP)
        count, explicit = divmod(sums.varint(), 2)
        implied = 0 if signature.kind == POLLS else count * signature.bytes % WRAP
        moved = sums.varint() if explicit else implied
        times = [0, 0, 0]
        if not signature.flags & PART:
            total = sums.varint()
            times = [total] * 3 if count == 1 else [total, sums.varint(), sums.varint()]
        totals.append(Total(signature, count, moved, *(time << block.shift for time in times)))
    assert not sums and not signatures
    return totals


def _codes(length, widths, patches, planes, used):
    codes, stride = [], 1
    while len(codes) < length:
        (byte,) = widths.fields("B")
        if byte > 64:
            stride = byte - 64
            used["strides"] += 1
            continue
        patched, width = divmod(byte, 32)
        group = planes.fields(f"{width}I")
        (marks,) = planes.fields("I") if patched else (0,)
        used["patches"] += patched
        for i in range(32):
            code = sum((plane >> i & 1) << bit for bit, plane in enumerate(group))
            codes.append(code | patches.take(1)[0] << width if marks >> i & 1 else code)
    tile = 32 * stride
    for first in range(0, length - length % tile, tile):
        dealt = codes[first : first + tile]
        codes[first : first + tile] = [dealt[at % stride * 32 + at // stride] for at in range(tile)]
    return iter(codes[:length])


def events_of(block, used):
    """The events of an events block. Counts in `used` the parts of the encoding that it meets."""
    rows = [total.signature for total in totals_of(block)]
    section = Stream(block.sections[1])
    end, timed, varied, *sizes = section.fields("Q10I")
    low, high, is_varied, values, overflows, *packed = (Stream(section.take(n)) for n in sizes)
    lengths = {"gap": timed, "duration": timed, "tag": varied, "size": varied}
    series = {name: _codes(length, *packed, used) for name, length in lengths.items()}

    def number(name):
        overflowed, code = divmod(next(series[name]), 2**15)
        used[name] += 1
        used[f"{name} overflow"] += overflowed
        return code | overflows.varint() << 15 if overflowed else code

    start, last_varied, row_value, kind_value = end, {}, {}, {}
    used["high bytes"] += block.rows > 256
    for _ in range(block.count):
        row = low.take(1)[0] | (high.take(1)[0] << 8 if block.rows > 256 else 0)
        signature, value = rows[row], 0
        if varied and is_varied.data[row]:
            tag, size = last_varied.get(row, (0, 0))
            tag = i32(tag + unzigzag(number("tag")))
            size = (size + unzigzag(number("size"))) % WRAP
            last_varied[row] = tag, size
            signature = signature._replace(tag=tag, bytes=size)
        if signature.flags & VALUED:
            last = row_value.get(row, kind_value.get(signature.kind, 0))
            value = row_value[row] = kind_value[signature.kind] = (last + values.signed()) % WRAP
        if not signature.flags & UNTIMED:
            start = (end + number("gap")) % WRAP
            end = (start + number("duration")) % WRAP
        yield Event(signature, start << block.shift, end << block.shift, value)
    assert not any([section, low, high, values, overflows, *packed])


def status_of(block):
    stream = Stream(block.sections[0])
    *once, lanes, folds, requests = stream.fields("6QIIiiI3I")
    status = Status(
        *once,
        lanes=[Lane(*stream.fields("4QIIi4x"), stream.record()) for _ in range(lanes)],
        folds=[(stream.record(), *stream.fields("5Q")) for _ in range(folds)],
        requests=[stream.record() for _ in range(requests)],
    )
    assert not stream
    return status


def notes_of(block):
    stream = Stream(block.sections[0])
    while stream:
        *fields, size = stream.fields("7QiiII")
        yield Note(*fields, stream.take(size).decode())


def entries_of(section):
    """(offset, kind, shift, lane, first, count, earliest start, latest end, size) of each."""
    stream, end, ticks = Stream(section), 0, 0
    while stream:
        offset = end + stream.signed()
        kind, *fields = (stream.varint() for _ in range(5))
        start = (stream.signed() + (ticks if kind == EVENTS else 0)) % WRAP
        latest = (start + stream.varint()) % WRAP
        end = offset + 96 + stream.varint() + stream.varint()
        ticks = latest if kind == EVENTS else ticks
        yield (offset, kind, *fields, start, latest, end - offset)


def event_of_fold(first, count, ticks, shortest, longest, last_end):
    if count == 1:
        return first
    signature = first.signature._replace(
        kind=POLLS,
        flags=first.signature.flags | VALUED,
        comm=min(shortest, 2**32 - 1),
        peer=i32(longest),
        tag=i32(longest >> 32),
        bytes=ticks,
    )
    return Event(signature, first.start, last_end, count)


def total_of(event):
    signature = event.signature
    if signature.kind == POLLS:
        longest = signature.peer % 2**32 | signature.tag % 2**32 << 32
        return Total(signature, event.value, 0, signature.bytes, signature.comm, longest)
    ticks = 0 if signature.flags & PART else event.end - event.start
    return Total(signature, 1, signature.bytes, ticks, ticks, ticks)


def event_id(lane, position):
    return (lane + 1 << 48) + position


class Process:
    def __init__(self, blocks):
        self.blocks = blocks
        self.used = Counter()
        self.properties, self.definitions = {}, defaultdict(dict)
        self._read_definitions()
        self.rank = int(self.properties.get("rank", -1))
        self.status = status_of(max(self.of_kind(STATUS), key=lambda block: block.first))
        newest_last = sorted(self.of_kind(SNAPSHOT), key=lambda block: block.first)
        self.snapshots = {block.lane: block.sections[0] for block in newest_last}
        self.events, self.totals = {}, []
        self.counted = set()  # The ids of the events that the totals hold.
        self._read_tallies()
        self._read_events()
        self._read_folds()

    def of_kind(self, kind):
        return [block for block in self.blocks if block.kind == kind]

    def name(self, space, number):
        return self.definitions[2].get((space << 32) + number, b"").decode()

    def _read_definitions(self):
        data = bytearray()
        for block in sorted(self.of_kind(DEFINITIONS), key=lambda block: block.first):
            assert block.first <= len(data)
            data[block.first : block.first + block.count] = block.sections[0]
        stream = Stream(bytes(data))
        while stream:
            kind, size, number = stream.fields("IIQ")
            payload = self.definitions[kind][number] = stream.take(size)
            if kind == 1:
                key, value = payload.decode().split("\0", 1)
                self.properties[key] = value

    def _read_tallies(self):
        newest = {}
        for block in self.of_kind(TALLY):
            stream = Stream(block.sections[1])
            epoch, generation, lanes, _ = stream.fields("QQII")
            spans = [range(*stream.fields("QQ")) for _ in range(lanes)]
            if generation >= newest.get(epoch, (0,))[0]:
                newest[epoch] = generation, block, spans
        for _, block, spans in newest.values():
            self.totals += [t for t in totals_of(block) if t.signature.kind not in OF_SLICES]
            for lane, span in enumerate(spans):
                self.counted.update(event_id(lane, position) for position in span)

    def _read_events(self):
        for block in self.of_kind(EVENTS):
            first = event_id(block.lane, block.first)
            events = dict(enumerate(events_of(block, self.used), first))
            new = events.keys() - self.counted
            whole = len(new) == block.count
            self.totals += totals_of(block) if whole else [total_of(events[id]) for id in new]
            self.events.update(events)
            self.counted |= new

    def _read_folds(self):
        folds = iter(self.status.folds)
        for number, lane in enumerate(self.status.lanes):
            events = [event_of_fold(*next(folds)) for _ in range(lane.folds)]
            head = event_id(number, lane.head)
            if head not in self.counted and (lane.head == 0 or head - 1 in self.counted):
                self.events.update(enumerate(events, head))
                self.totals += map(total_of, events)

    def nanoseconds_per_tick(self):
        if self.properties["clock"] == "1":
            return 1
        last = max(self.blocks, key=lambda block: block.ns)
        ticks, ns = (int(self.properties[f"start.{key}"]) for key in ("ticks", "monotonic_ns"))
        return (last.ns - ns) / (last.ticks - ticks)


def read(path):
    """The processes of a folder with one run, or of a merged file, in order of rank."""
    files = [path] if path.is_file() else sorted([*path.glob("*/*.rt"), *path.glob("*/*.state")])
    blocks = defaultdict(list)
    for file in files:
        for block in blocks_of(file):
            if block.kind < MERGED:
                blocks[block.process].append(block)
    return sorted(map(Process, blocks.values()), key=lambda process: process.rank)
