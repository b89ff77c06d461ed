"""On random runs with pauses, gaps, kills, calls that never returned, threads, nested regions and
several nodes, every command and format that shows a fact agrees with the generator, and so with the
others.

RT_SEEDS, as in 100-199, picks other runs."""

import csv
import json
import os
import re
import unittest
from collections import Counter

import synth
from random_runs import SETUP, Run
from report import contents

import harness

LONG_SEEDS = "0-23" if harness.SANITIZER else "0-95"  # More would take over ten minutes.
FIRST, LAST = map(int, os.environ.get("RT_SEEDS", LONG_SEEDS if harness.LONG else "0-8").split("-"))
COUNTED = ("kept", "tallied")  # The fates of the calls that totals hold.
GAPS = {"paused", "lost", "dropped"}  # The mishaps that take calls out of a rank's span.
CLASSES = ("p2p", "collective", "rma")


def each_run(test):
    def run(self):
        top = self.dir
        for seed in range(FIRST, LAST + 1):
            self.dir = top / str(seed)
            self.dir.mkdir()
            self.truth = Run(seed)
            self.truth.write(self.dir / "trace")
            with self.subTest(seed=seed, mishaps=sorted(self.truth.mishaps)):
                test(self)

    return run


def ns(seconds):
    return None if seconds in (None, "") else round(float(seconds) * 1e9)


def sums(items):
    """{key: (sum, sum)} from (key, number, number)."""
    found = {}
    for key, first, second in items:
        before = found.get(key, (0, 0))
        found[key] = (before[0] + first, before[1] + second)
    return found


def total(cells):
    return tuple(sum(cell[i] for cell in cells.values()) for i in (0, 1))


def mpi_ns(rank, region=None):
    """MPI_Init and MPI_Finalize lie outside the span and its numbered regions."""
    calls = [call for call in rank.calls if call.fate in (*COUNTED, "open") and not call.nested]
    if region is None or region.isdigit():
        calls = [call for call in calls if call.name not in SETUP]
    return sum(call.ns for call in calls if region is None or call.within(region))


class Case(harness.Case):
    def messages(self, calls, kind="p2p"):
        """(src, dst, bytes)"""
        if kind == "collective":
            ranks = range(len(self.truth.ranks))
            calls = [call for call in calls if call.kind == synth.COLLECTIVE]
            return [(c.rank, dst, c.size) for c in calls for dst in ranks if dst != c.rank]
        wanted = synth.SEND if kind == "p2p" else synth.RMA_OUT
        return [(call.rank, call.peer, call.size) for call in calls if call.kind == wanted]

    def cells(self, calls, kind="p2p"):
        return sums(((src, dst), 1, size) for src, dst, size in self.messages(calls, kind))

    def regions(self):
        """Those in which a counted call was made."""
        calls = [call for call in self.truth.calls(*COUNTED) if call.name not in SETUP]
        return sorted({str(call.region) for call in calls} | {call.scope for call in calls} - {""})

    def joules(self):
        return sum(rank.millijoules(rank.ended) for rank in self.truth.meters()) / 1000

    def open_calls(self, options=()):
        """(rank, call, start, length) of those that a filter selects, cut to its window."""
        asked = dict(zip(options[::2], options[1::2]))
        found = Counter()
        for call in self.truth.calls("open"):
            start = max(call.start, ns(asked.get("--from", 0)))
            end = min(call.end, ns(asked.get("--to", 1000)))
            ranks = asked.get("--ranks", str(call.rank)).split(",")
            if str(call.rank) in ranks and call.within(asked.get("--region", str(call.region))):
                found[call.rank, call.name, start, end - start] += start < end
        return +found

    def selections(self, *fates):
        """The options of some filters, each with the calls that it selects."""
        calls, chance = self.truth.calls(*fates), self.truth.chance
        yield (), calls
        ranks = chance.sample(sorted({call.rank for call in calls}), 2)
        yield ("--ranks", ",".join(map(str, ranks))), [c for c in calls if c.rank in ranks]
        for region in chance.sample(self.regions(), 2):
            yield ("--region", region), [call for call in calls if call.within(region)]
        if "tallied" not in self.truth.mishaps:
            start, end = sorted(chance.sample(sorted({call.start for call in calls}), 2))
            window = ("--from", f"{start / 1e9:.9f}", "--to", f"{end / 1e9:.9f}")
            yield window, [call for call in calls if start <= call.start < end]


class Counts(Case):
    @each_run
    def test_traffic(self):
        for options, calls in self.selections(*COUNTED):
            summary = self.json("summary", "trace", *options)
            for kind in CLASSES:
                cells, asked = self.cells(calls, kind), ("--class", kind, *options)
                self.assertEqual(self.matrix(*asked), cells, asked)
                shown = (summary[f"{kind}_messages"], summary[f"{kind}_bytes"])
                self.assertEqual(shown, total(cells), asked)
                sizes = [size for _, _, size in self.messages(calls, kind)]
                rows = self.json("histogram", "trace", *asked)
                self.assertEqual(
                    {row["min_bytes"]: (row["messages"], row["bytes"]) for row in rows},
                    sums(((1 << size.bit_length()) // 2, 1, size) for size in sizes),
                    asked,
                )

    @each_run
    def test_traffic_by_node_in_the_plot_and_the_exported_matrix(self):
        cells = self.cells(self.truth.calls(*COUNTED))
        nodes = [f"node{rank.node}" for rank in self.truth.ranks]
        for rank in self.truth.ranks:
            nodes[rank.number] = None if rank.mishap == "missing" else nodes[rank.number]
        rows = self.json("matrix", "trace", "--by", "node")
        self.assertEqual(
            {(row["src"], row["dst"]): (row["messages"], row["bytes"]) for row in rows},
            sums(((nodes[src], nodes[dst]), *cell) for (src, dst), cell in cells.items()),
        )
        self.ringtrace("plot", "matrix", "trace", "--keep", "-o", "plot.svg")
        rows = csv.DictReader((self.dir / "plot.svg.csv").read_text().splitlines())
        plotted = {
            (int(row["src"]), int(row["dst"])): (int(row["messages"]), int(row["bytes"]))
            for row in rows
        }
        self.assertEqual(plotted, cells)
        self.ringtrace("export", "trace", "--as", "mtx", "--value", "messages", "-o", "out.mtx")
        lines = (self.dir / "out.mtx").read_text().splitlines()
        _, *entries = (map(int, line.split()) for line in lines if line[0] != "%")
        self.assertEqual(
            {(src - 1, dst - 1): count for src, dst, count in entries},
            {pair: count for pair, (count, _) in cells.items()},
        )

    @each_run
    def test_calls(self):
        for options, calls in self.selections(*COUNTED):
            rows = self.json("calls", "trace", "--by", "rank", *options)
            self.assertEqual(
                {(row["rank"], row["call"]): (row["count"], ns(row["seconds"])) for row in rows},
                sums(((call.rank, call.name), call.count, call.ns) for call in calls),
                options,
            )
            summary = self.json("summary", "trace", *options)
            self.assertEqual(summary["calls"], sum(call.count for call in calls), options)
            by_call = sums((call.name, call.count, call.ns) for call in calls)
            for row in summary["costliest_calls"]:
                self.assertEqual((row["count"], ns(row["seconds"])), by_call[row["call"]], options)

    @each_run
    def test_events_in_dump_and_perfetto(self):
        for options, calls in self.selections("kept"):
            events = Counter((c.rank, c.name, c.start, c.ns) for c in calls)
            rows = self.json("dump", "trace", *options)
            dumped = Counter(
                (row["rank"], row["event"], ns(row["start_seconds"]), ns(row["duration_seconds"]))
                for row in rows
                if row["event"].startswith("MPI_")
            )
            self.assertEqual(dumped, events, options)
            self.ringtrace("export", "trace", "--as", "perfetto", "-o", "out.json", *options)
            exported = Counter(
                (e["pid"] - 1_000_000, e["name"], round(e["ts"] * 1000), round(e["dur"] * 1000))
                for e in json.loads((self.dir / "out.json").read_text())["traceEvents"]
                if e["ph"] == "X" and e["name"].startswith("MPI_")
            )
            self.assertEqual(exported, events + self.open_calls(options), options)
            marked = (self.dir / "out.json").read_text().count('"returned":false')
            self.assertEqual(marked, len(self.open_calls(options)), options)

    @each_run
    def test_summary_and_the_timeline_count_calls_that_never_returned_apart(self):
        said = " ".join(self.ringtrace("summary", "trace").stdout.split())
        counts = re.search(r"([\d,]+) MPI calls(?:, and (\d+) that had not returned)?", said)
        returned, stuck = (int(count.replace(",", "")) for count in counts.groups("0"))
        self.assertEqual(returned, sum(call.count for call in self.truth.calls(*COUNTED)))
        self.assertEqual(stuck, len(self.truth.calls("open")))
        printed = self.sh(harness.PROGRAMS / "print_tables", "trace", "{}", "timeline").stdout
        (shown,) = json.loads(printed)["timeline"]["parts"]["total"]["rows"]
        kept = sum(call.count for call in self.truth.calls("kept"))
        self.assertEqual((shown["returned_calls"], shown["open_calls"]), (kept, stuck))

    @each_run
    def test_calls_and_sends_in_otf2(self):
        self.ringtrace("export", "trace", "--as", "otf2", "-o", "out")
        printed = self.sh("otf2-print", "out/traces.otf2").stdout
        calls = self.truth.calls("kept")
        entered = re.findall(r'^ENTER +(\d+) +(\d+) +Region: "(MPI_\w+)"', printed, re.M)
        self.assertEqual(
            Counter((int(where) & 0xFFFFFFFF, name, int(time)) for where, time, name in entered),
            Counter((c.rank, c.name, c.start) for c in calls + self.truth.calls("open")),
        )
        sent = re.findall(r"^MPI_SEND +(\d+) +\d+ +Receiver: (\d+).*Length: (\d+)", printed, re.M)
        self.assertEqual(Counter(tuple(map(int, s)) for s in sent), Counter(self.messages(calls)))

    @each_run
    def test_what_is_missing_is_said(self):
        mishaps = self.truth.mishaps
        summary, (run,) = self.json("summary", "trace"), self.json("runs", "trace")
        self.assertEqual(summary["ranks"], len(self.truth.ranks))
        present = {rank.node for rank in self.truth.ranks if rank.mishap != "missing"}
        self.assertEqual(summary["nodes"], len(present))
        self.assertAlmostEqual(summary["joules"] or 0, self.joules(), 9)
        for key in ("ranks", "complete", "seconds"):
            self.assertEqual(summary[key], run[key], key)
        if mishaps - {"paused", "tallied"} or not mishaps:
            self.assertEqual(summary["complete"], not mishaps)
        self.assertEqual(summary["lost_events"] > 0, bool(mishaps & {"lost", "dropped"}))
        for command in ("summary", "matrix", "histogram", "calls", "regions", "waits", "dump"):
            status = 0 if summary["complete"] else 2
            said = self.ringtrace(command, "trace", "--strict", status=status).stderr
            self.assertEqual("warning" in said, bool(mishaps), (command, said))


class Times(Case):
    def measured(self, region=None):
        """(time, time in MPI) of the ranks that were there, and of which all calls are known."""
        return [
            (
                rank.time_in(region)[1] if region else rank.last_heard - rank.ready,
                mpi_ns(rank, region),
            )
            for rank in self.truth.ranks
            if rank.mishap not in {*GAPS, "missing"} and (not region or rank.time_in(region)[0])
        ]

    @each_run
    def test_time_and_energy_in_regions(self):
        rows = self.json("regions", "trace", "--by", "rank")
        rows = {(row["rank"], row["region"]): row for row in rows}
        for rank in self.truth.ranks:
            if rank.mishap in ("lost", "dropped", "missing"):
                continue
            names = {visit.name for visit in rank.visits if rank.time_in(visit.name)[0]}
            self.assertEqual({name for number, name in rows if number == rank.number}, names)
            for name in names:
                row = rows[rank.number, name]
                shown = (row["visits"], ns(row["rank_mean_seconds"]))
                self.assertEqual(shown, rank.time_in(name), row)
                in_mpi = None if rank.mishap == "paused" else mpi_ns(rank, name)
                self.assertEqual(ns(row["rank_mean_mpi_seconds"]), in_mpi, row)

        energy = self.json("energy", "trace")
        energy = {(row["node"], row["region"]): row for row in energy if row["domain"] == "total"}
        meters = self.truth.meters()
        for rank in meters:
            if rank.mishap in ("lost", "dropped"):
                continue
            # Region 0 is left out where it is the only one.
            names = {name for number, name in rows if number == rank.number}
            for name in names if names != {"0"} else ():
                row, region = energy[f"node{rank.node}", name], rows[rank.number, name]
                self.assertEqual(row["seconds"], region["rank_mean_seconds"], row)
                joules = rank.millijoules(ns(row["seconds"])) / 1000
                self.assertAlmostEqual(row["joules"], joules, 9, row)
        self.assertAlmostEqual(energy["all", "all"]["joules"] or 0, self.joules(), 9)

    @each_run
    def test_shares_and_efficiencies(self):
        efficiencies = {row["region"]: row for row in self.json("waits", "trace", "--efficiency")}
        for region in (None, *self.regions()):
            ranks = self.measured(region)
            summary = self.json("summary", "trace", *(("--region", region) if region else ()))
            if not ranks:
                self.assertIsNone(summary["mpi_share"], region)
                continue
            time, in_mpi = map(sum, zip(*ranks))
            shares = [in_mpi / time for time, in_mpi in ranks]
            wanted = {"mpi_share": in_mpi / time}
            wanted.update(mpi_share_min=min(shares), mpi_share_max=max(shares))
            for key, share in wanted.items():
                self.assertAlmostEqual(summary[key], share, 5, (region, key))

            row, useful = efficiencies[region or "all"], [time - in_mpi for time, in_mpi in ranks]
            longest = max(time for time, _ in ranks)
            self.assertEqual((row["ranks"], ns(row["seconds"])), (len(ranks), longest), row)
            if min(useful) >= 0:
                mean = sum(useful) / len(ranks)
                self.assertAlmostEqual(row["load_balance"], mean / max(useful), 5, row)
                self.assertAlmostEqual(row["communication"], max(useful) / longest, 5, row)
                self.assertAlmostEqual(row["parallel"], mean / longest, 5, row)

    @each_run
    def test_a_window_holds_the_part_of_each_call_that_is_inside_it(self):
        whole = [rank for rank in self.truth.ranks if not rank.mishap]
        for rank in whole if "tallied" not in self.truth.mishaps else ():
            calls = [call for call in rank.calls if not call.nested and call.name not in SETUP]
            middles = sorted({(call.start + call.end) // 2 for call in calls})
            start, end = sorted(self.truth.chance.sample(middles, 2))
            inside = sum(
                call.ns * (start <= call.start < end)
                if call.kind == synth.POLLS
                else max(min(call.end, end) - max(call.start, start), 0)
                for call in calls
            )
            window = ("--from", f"{start / 1e9:.9f}", "--to", f"{end / 1e9:.9f}")
            summary = self.json("summary", "trace", "--ranks", rank.number, *window)
            self.assertEqual(ns(summary["mpi_seconds"]), inside, window)

    @each_run
    def test_waits_are_exact_or_with_gaps_never_more(self):
        waited = Counter()
        for call in self.truth.calls("kept"):
            waited[call.rank, call.name] += call.waited
        shown = Counter()
        for row in self.json("waits", "trace"):
            shown[row["rank"], row["call"]] += ns(row["seconds"])
        self.assertEqual(shown - waited, Counter())
        if not self.truth.mishaps:
            # Between nodes, waits within the clocks' error are left out.
            if not self.truth.ranks[-1].node:
                self.assertEqual(shown, +waited)
            self.assertEqual(self.json("check", "trace"), [])


class Page(Case):
    def blocks(self, section, kind):
        (found,) = (each for each in self.page["sections"] if each["id"] == section)
        return [block for block in found["blocks"] if block["type"] == kind]

    @each_run
    def test_the_data_of_the_report(self):
        self.ringtrace("report", "trace", "-o", "page.html")
        self.page = contents.document((self.dir / "page.html").read_text(encoding="utf-8"))
        self.assertEqual(bool(self.page["alerts"]), bool(self.truth.mishaps))

        regions = [row["region"] for row in contents.rows(self.page, "regions")]
        for prefix, fates in (("total_", COUNTED), ("", ("kept",))):
            rows = {name: contents.rows(self.page, prefix + name) for name in ("calls", "traffic")}
            for bit, region in [(0, None), *enumerate(regions)]:
                calls = [c for c in self.truth.calls(*fates) if not region or c.within(region)]
                own = {
                    name: [row for row in each if not region or row["regions"] >> bit & 1]
                    for name, each in rows.items()
                }
                for kind in CLASSES:
                    shown = sums(
                        ((row["row"], row["first_column"] + i), row["messages"], row["bytes"])
                        for row in own["traffic"]
                        for i in range(row["columns"] * (row["class"] == kind))
                    )
                    self.assertEqual(shown, self.cells(calls, kind), (prefix, region, kind))
                self.assertEqual(
                    sums((r["call"], r["count"], r["seconds"]) for r in own["calls"] if r["count"]),
                    sums((call.name, call.count, call.ns) for call in calls),
                    (prefix, region),
                )

        for table in self.blocks("energy", "table")[:1]:
            self.assertEqual(table["rows"][0][0], "whole run")
            self.assertAlmostEqual(table["rows"][0][1][1], self.joules(), 5)
        self.assertEqual(bool(self.blocks("energy", "table")), bool(self.truth.meters()))

        for bar in self.blocks("time", "ranks")[0]["bars"]:
            rank = self.truth.ranks[bar["rank"]]
            if rank.mishap not in {*GAPS, "missing"}:
                outside, *inside = (ns(value) or 0 for value in bar["values"])
                self.assertEqual(sum(inside), mpi_ns(rank), bar)
                self.assertEqual(outside, max(0, rank.last_heard - rank.ready - sum(inside)), bar)


class Baseline(Case):
    @each_run
    def test_what_diff_compares(self):
        if self.truth.mishaps:
            return
        self.ringtrace("baseline", "trace", "-o", "baseline.json")
        rows = self.json("diff", "baseline.json", "trace")
        rows = {(row["metric"], row["scope"]): row for row in rows}
        for region in (None, *self.regions()):
            calls = [call for call in self.truth.calls("kept") if not region or call.within(region)]
            ranks = self.truth.ranks
            times = (r.time_in(region)[1] if region else r.finalizing - r.ready for r in ranks)
            wanted = {"time": max(times) / 1e9}
            wanted["calls"] = sum(
                call.kind != synth.POLLS for call in calls
            )  # Polls vary by chance.
            for kind in CLASSES:
                keys = (f"{kind}_messages", f"{kind}_bytes")
                wanted.update(zip(keys, total(self.cells(calls, kind))))
            for metric, value in wanted.items():
                key = (metric, f"region {region}" if region else "all")
                row = rows.get(key, {"base": 0, "new": 0})
                self.assertEqual((row["base"], row["new"]), (value, value), key)


class Forms(Case):
    QUESTIONS = (
        "matrix --class p2p,collective,rma",
        "histogram",
        "calls --by rank",
        "regions",
        "waits --efficiency",
        "comms",
    )

    @each_run
    def test_csv_json_and_the_merged_file(self):
        self.ringtrace("merge", "trace", "-o", "merged.rt")
        for question in (*self.QUESTIONS, "waits", "dump"):
            objects = self.json(*question.split(), "trace")
            self.assertEqual(self.json(*question.split(), "merged.rt"), objects, question)
            rows = self.rows(*question.split(), "trace")
            self.assertEqual(len(rows), len(objects), question)
            for row, values in zip(rows, objects):
                for key, text in row.items():
                    same = text if isinstance(values[key], str) else json.loads(text or "null")
                    self.assertEqual(same, values[key], (question, key))

    @each_run
    def test_three_readers(self):
        questions = [question for question in self.QUESTIONS if "waits" not in question]
        for question in ("summary", self.truth.chance.choice(questions)):
            words = (*question.split(), "trace", "--format", "json")
            launch = (*harness.launcher("mpich", 3), harness.RINGTRACE)
            serial, parallel = self.ringtrace(*words), self.sh(*launch, *words, "--parallel")
            self.assertEqual((parallel.stdout, parallel.stderr), (serial.stdout, serial.stderr))

    @each_run
    def test_totals_without_events(self):
        self.truth.write(self.dir / "profile", "profile")
        for question in self.QUESTIONS:
            answers = [self.json(*question.split(), trace) for trace in ("trace", "profile")]
            for row in answers[0] if "--efficiency" in question else ():
                row.update(serialization=None, transfer=None)  # These need the events.
            self.assertEqual(*answers, question)


if __name__ == "__main__":
    harness.require("gnuplot", "mpirun.mpich", "otf2-print")
    unittest.main()
