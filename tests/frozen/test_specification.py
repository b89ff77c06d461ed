"""A reader written from docs/format.md agrees with the library, on traces that use all of it."""

import re
import struct
import unittest
from collections import Counter, defaultdict

import spec_reader as spec
import synth
from frozen import TRACES, TRACES_OF_V2, V1, V2, Frozen

from harness import PROGRAMS

RUNS = {trace: spec.read(V1 / trace) for trace in TRACES}
PROCESSES = [process for run in RUNS.values() for process in run]
LAST_MPI_KIND, COLLECTIVE, FLOW = 31, 10, 11
UNKNOWN = -(2**63)
FOLDERS = rb"(?<![a-z])/(?:opt|home|root|tmp|work|var|mnt|usr|srv)/\w+"

# What the format has, and these traces cannot.
ABSENT_EVENT_KINDS = {7: "neither Open MPI nor MPICH ever succeeds in cancelling a send"}


def subject(process, signature):
    """As print_trace gives it."""
    site = signature.site & ~(0x7FFF << 48)  # Without its detail.
    kind, flags, *place, comm, peer, tag, _ = signature._replace(site=site)
    if kind == spec.POLLS:
        comm, peer, tag = 0, -1, -1
    elif kind <= LAST_MPI_KIND and comm:
        (comm,) = struct.unpack_from("<Q", process.definitions[3][comm])
    return int(process.properties["pid"]), kind, flags % spec.VALUED, *place, comm, peer, tag


def summed(rows):
    """Joins totals, given as (subject, size bin, count, bytes, time, shortest, longest)."""
    groups = defaultdict(list)
    for (*rest, tag), size_bin, *sums in rows:
        groups[(*rest, tag if rest[1] in (COLLECTIVE, FLOW) else 0, size_bin)].append(sums)
    joins = (sum, sum, sum, min, max)
    return {key: [f(c) for f, c in zip(joins, zip(*group))] for key, group in groups.items()}


class EventsAndTotals:
    def printed(self, what, trace):
        lines = self.sh(PROGRAMS / "print_trace", what, trace).stdout.splitlines()
        return [(tuple(row[:11]), *row[11:]) for row in (list(map(int, x.split())) for x in lines)]

    def assert_times(self, own, printed, rounding):
        """The library takes a node's rate from one of its processes, and rounds each row."""
        for a, b in zip(own, printed):
            self.assertAlmostEqual(a, b, delta=rounding + abs(a) * 1e-5)

    def test_events(self):
        for trace in set(self.traces) - {"profile", "counts", "killed-counts"}:
            own = {}
            for process in self.runs[trace]:
                rate, origin = (
                    process.nanoseconds_per_tick(),
                    int(process.properties["start.ticks"]),
                )
                for id, (signature, start, end, value) in process.events.items():
                    size = 0 if signature.kind == spec.POLLS else signature.bytes
                    times = (start - origin) * rate, (end - start) * rate
                    own[subject(process, signature), id, size, value] = times
            printed = self.printed("events", trace)
            with self.subTest(trace=trace):
                self.assertGreater(len(own), 10)
                self.assertCountEqual(own, [row[:4] for row in printed])
                for row in printed:
                    # An open fold's times are rounded to the unit of a block.
                    self.assert_times(own[row[:4]], row[4:], rounding=11)

    def test_totals(self):
        for trace, run in self.runs.items():
            rows = []
            for process in run:
                rate = process.nanoseconds_per_tick()
                for signature, count, size, *ticks in process.totals:
                    size_bin = 0 if signature.kind == spec.POLLS else signature.bytes.bit_length()
                    times = [time * rate for time in ticks]
                    rows.append((subject(process, signature), size_bin, count, size, *times))
            own, printed = summed(rows), summed(self.printed("totals", trace))
            with self.subTest(trace=trace):
                self.assertEqual(*({k: v[:2] for k, v in sums.items()} for sums in (own, printed)))
                for key, (count, _, *times) in own.items():
                    if printed[key][-1] != UNKNOWN:
                        self.assert_times(times, printed[key][2:], rounding=10 + count)
                    else:
                        self.assertIn("counts", trace)


class Version2(EventsAndTotals, Frozen):
    frozen, traces = V2, TRACES_OF_V2
    runs = {trace: spec.read(V2 / trace) for trace in TRACES_OF_V2}

    def test_listings_have_every_block_and_account_for_every_byte(self):
        files = [*V2.glob("trace/*/*.rt"), *V2.glob("capped/*/*.rt")]
        self.assertEqual(len(files), 4)
        for file in files:
            blocks = list(spec.blocks_of(file))
            ends = [block.offset for block in blocks[1:]] + [file.stat().st_size]
            found = {
                (*b[:4], b.first, b.count, b.start, b.end, e - b.offset): b
                for b, e in zip(blocks, ends)
            }
            accounted = 16
            for entry, closing in found.items():
                if closing.kind != spec.CLOSING:
                    continue
                own = [key for key, block in found.items() if block.process == closing.process]
                listed = [key for key in own if key[0] < closing.offset - closing.count]
                self.assertEqual(list(spec.entries_of(closing.sections[0])), listed)
                self.assertEqual(sum(key[-1] for key in own[:-1]), closing.first)
                accounted += closing.first + closing.end + entry[-1]
            self.assertEqual(accounted, file.stat().st_size)

    def test_the_times_of_a_cycle_are_dealt_out_by_a_stride(self):
        durations = [(1000, 30_000, 2000)[turn % 3] + 8 * (turn % 11) for turn in range(1000)]
        with synth.Run(self.dir / "cycle", 1) as run:
            for duration in durations:
                run[0].call("MPI_Wait", duration=duration)
        used = Counter()
        (process,) = spec.read(self.dir / "cycle")
        blocks = process.of_kind(spec.EVENTS)
        events = [event for block in blocks for event in spec.events_of(block, used)]
        self.assertGreater(used["strides"], 0)
        self.assertEqual([event.end - event.start for event in events], durations)

    def test_they_have_slices_and_name_no_real_machine(self):
        processes = [process for run in self.runs.values() for process in run]
        tallies = [block for p in processes for block in p.of_kind(spec.TALLY)]
        self.assertIn(57, {t.signature.kind for block in tallies for t in spec.totals_of(block)})
        self.assertEqual({p.properties["host"] for p in processes}, {"node0", "node1"})
        data = b"\0".join(s for p in processes for block in p.blocks for s in block.sections)
        self.assertEqual(set(re.findall(FOLDERS, data)) - {b"/opt/ringtrace"}, {b"/opt/story"})


class Agreement(EventsAndTotals, Frozen):
    runs = RUNS

    def test_timers_counters_and_notes(self):
        counters, timers, notes = [], [], []
        for process in RUNS["profile"]:
            for kind, item, _, scope, _, count, total, _, _, _ in struct.iter_unpack(
                "<IIiHHQ4d", process.snapshots[3]
            ):
                if kind == 35:
                    counters.append((process.name(4, item), process.name(2, scope), total))
                else:
                    timers.append((process.name(5, item), count, round(total / 1e9, 9)))
            notes += [tuple(n[16:].decode().split("\0")) for n in process.definitions[15].values()]
        for own, question, columns in (
            (counters, ["counters"], ("counter", "region", "value")),
            (timers, ["timers", "--by", "rank"], ("site", "count", "seconds")),
            (notes, ["notes"], ("site", "text")),
        ):
            rows = self.json(*question, "profile")
            self.assertCountEqual(own, [tuple(row[c] for c in columns) for row in rows])

    def test_samplers(self):
        process = RUNS["trace"][2]
        figures = {}
        for label, series, _, _, _, total, *_ in struct.iter_unpack(
            "<iIIIQ5d", process.snapshots[5]
        ):
            definition = spec.Stream(process.definitions[20][series][4:])
            figures[label, definition.text(), definition.text()] = total
        self.assertEqual(figures[-1, "eth0", "tx_bytes"], 4000)
        self.assertEqual(figures[-1, "gpu0", "busy"], 30)
        vendor, _, bus_id = struct.unpack("<Ii16s488x", process.definitions[21][0])
        self.assertEqual((vendor, bus_id.rstrip(b"\0")), (2, b"0000:c0:00.0"))

        stream, threads = spec.Stream(process.snapshots[6]), []
        while stream:
            threads.append((stream.fields("4iQ")[0], stream.text(), stream.text()))
        rows = self.json("binding", "trace", "--ranks", "2")
        self.assertCountEqual(threads, [(row["tid"], row["name"], row["cpus"]) for row in rows])

    def test_internal_traffic(self):
        cells = {
            (process.rank, peer): (messages, size)
            for process in RUNS["trace"]
            for kind, peer, messages, size in struct.iter_unpack("<B3xiQQ", process.snapshots[2])
            if kind == 2
        }
        self.assertEqual(len(cells), 6)
        self.assertEqual(cells, self.matrix("--class", "internal"))

    def test_sites(self):
        process = RUNS["trace"][2]
        stream, sites = spec.Stream(process.snapshots[1]), set()
        calls = {t.signature.site for t in process.totals if t.signature.kind <= LAST_MPI_KIND}
        while stream:
            bias, start, end, path_size, identity_size, _ = stream.fields("3QIHH")
            name = stream.take(identity_size + path_size).rsplit(b"/", 1)[1].decode()
            sites |= {f"{name}+{site - bias:#x}" for site in calls if start <= site - bias < end}
        rows = self.json("calls", "trace", "--by", "site", "--ranks", "2")
        self.assertEqual(sites, {row["site"] for row in rows})

    def test_ucx(self):
        stream = spec.Stream(RUNS["profile"][0].snapshots[7])
        self.assertEqual(stream.fields("QII")[1:], (3, 0))
        path, files = [], {}
        while stream:
            kind, depth = stream.fields("BB")
            path[depth:], value = [stream.text()], stream.text()
            if kind == 2:
                files["/".join(["rank/0/ucx", *path])] = value
        rows = self.json("inspect", "profile", "rank/0/ucx/ucp/context/*/worker/*/counters")
        self.assertGreater(len(rows), 1)
        for row in rows:
            self.assertEqual(files[row["path"]].strip(), str(row["value"]))

    def test_status(self):
        for trace in ("killed", "killed-counts", "recovered"):
            first, second, third = (process.status for process in RUNS[trace])
            (request,) = first.requests
            self.assertEqual((request.signature.peer, request.signature.tag), (1, 7))
            self.assertEqual(request.end, 1 + (first.lanes[0].current.signature.call << 16))
            self.assertEqual(second.lanes[0].current.signature[-3:-1], (0, 8))
            self.assertEqual([fold[1] for fold in third.folds], [7])
        process = RUNS["killed-counts"][1]
        mark, _ = struct.unpack("<QQ", process.snapshots[8])
        self.assertEqual(mark, 2 * process.status.lanes[0].head + 1)

    def test_the_index_of_a_merged_file(self):
        blocks = list(spec.blocks_of(V1 / "recovered.rt"))
        notes, index = (
            [note for block in blocks if block.kind == kind for note in spec.notes_of(block)]
            for kind in (spec.NOTE, spec.INDEX)
        )
        self.assertEqual(notes, index)
        self.assertEqual(Counter(note.flags & 3 for note in notes), {0: 3, 1: 3, 2: 3})
        start = next(block.offset for block in blocks if block.kind == spec.INDEX)
        self.assertEqual((blocks[-1].first, blocks[-1].count), (start, len(notes)))
        for block in blocks:
            owners = [n.process for n in notes if 0 <= block.offset - n.offset < n.length]
            self.assertEqual(owners, [block.process] if block.kind < spec.MERGED else [])


class Contents(unittest.TestCase):
    files = [*V1.rglob("*.rt"), *V1.rglob("*.state")]

    def test_every_kind_is_there(self):
        blocks = {block.kind for file in self.files for block in spec.blocks_of(file)}
        self.assertEqual(blocks, set(range(1, 9)))
        self.assertEqual({n for p in PROCESSES for n in p.snapshots}, {1, 2, 3, 5, 6, 7, 8})
        self.assertEqual({k for p in PROCESSES for k in p.definitions}, {1, 2, 3, 15, 20, 21})
        self.assertEqual({id >> 32 for p in PROCESSES for id in p.definitions[2]}, set(range(1, 8)))
        signatures = {event.signature for p in PROCESSES for event in p.events.values()}
        kinds = {*range(1, 15), *range(32, 36), 48} - set(ABSENT_EVENT_KINDS)
        self.assertEqual({signature.kind for signature in signatures}, kinds)
        for flag in (1, 2, 4, 8, 64, 128):
            self.assertTrue(any(signature.flags & flag for signature in signatures), flag)
        self.assertEqual({signature.flags & 48 for signature in signatures}, {0, 16, 32, 48})
        self.assertEqual({p.properties["clock"] for p in PROCESSES}, {"1", "2"})

    def test_every_part_of_the_encoding_is_there(self):
        used = sum((process.used for process in PROCESSES), Counter())
        overflows = {f"{series} overflow" for series in ("gap", "duration", "tag", "size")}
        self.assertLessEqual({"high bytes", "patches", *overflows}, set(used))

    def test_they_are_small_and_name_no_real_machine(self):
        self.assertLess(sum(file.stat().st_size for file in self.files), 400_000)
        self.assertEqual({p.properties["host"] for p in PROCESSES}, {"node0", "node1"})
        sections = [s for file in self.files for b in spec.blocks_of(file) for s in b.sections]
        texts = [file.read_bytes() for file in (*V1.glob("*.json"), *V1.glob("answers/*"))]
        found = {path for data in sections + texts for path in re.findall(FOLDERS, data)}
        self.assertEqual(found - {b"/opt/ringtrace"}, {b"/opt/story"})


if __name__ == "__main__":
    unittest.main()
