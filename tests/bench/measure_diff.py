"""How often `diff` cries wolf, and what it catches, with five real runs a side."""

import json
import os
import random
import statistics
import subprocess

from bench import MELT, Failure, Figure

import harness

PACED = harness.PROGRAMS / "bench_paced"
SIDE = 5
DRAWS = 100
STRETCHES = (6, 10, 15, 20, 30, 50, 75, 100, 150, 200, 400)


def diff(base, new):
    """Whether it failed, and its rows of time by scope."""
    command = [harness.RINGTRACE, "diff", "--base", *base, "--new", *new, "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode > 1:
        raise Failure(result.stderr)
    rows = json.loads(result.stdout)
    return result.returncode == 1, {r["scope"]: r for r in rows if r["metric"] == "time"}


def record(bench, name, *program):
    bench.launch("trace", 2, *program, keep=bench.folder / name)
    return bench.folder / name / "trace"


def splits(pool, chance, count):
    draws = (chance.sample(pool, 2 * SIDE) for _ in range(count))
    return [(draw[:SIDE], draw[SIDE:]) for draw in draws]


def percent(truths):
    return [100 * statistics.mean(map(int, truths))]


def false_alarms(name, pool, chance):
    """Batches in a row, as CI makes them, also suffer the machine's drift."""
    in_a_row = [
        (pool[i : i + SIDE], pool[i + SIDE : i + 2 * SIDE]) for i in range(len(pool) - 2 * SIDE + 1)
    ]
    times = [diff([run], [run])[1]["all"]["base"] for run in pool]
    noise = 100 * statistics.stdev(times) / statistics.mean(times)
    yield Figure(f"{name}: noise in the time of {len(pool)} runs", [noise], "%")
    for how, pairs in (("drawn", splits(pool, chance, DRAWS)), ("in a row", in_a_row)):
        alarms = percent(diff(*pair)[0] for pair in pairs)
        yield Figure(f"{name}: false alarms, {len(pairs)} pairs {how}", alarms, "%", at_most=2)


def smallest_told(bench, pool, chance):
    """The least slowdown that is caught 9 times in 10. Real runs' times are multiplied in a
    baseline file, since LAMMPS cannot be slowed by a known share with its traffic unchanged."""
    cases = []
    for base, new in splits(pool, chance, 30):
        text = bench.run([harness.RINGTRACE, "baseline", *new, "-o", "-"]).stdout
        cases.append((base, text))
    path = bench.folder / "slower.json"

    def caught(base, text, stretch):
        slower = json.loads(text)
        for fact in slower["facts"]:
            if fact["metric"] == "time":
                fact["values"] = [value * (100 + stretch) // 100 for value in fact["values"]]
        path.write_text(json.dumps(slower))
        return diff(base, [path])[1]["all"]["verdict"] == "worse"

    rates = {s: percent(caught(*case, s) for case in cases)[0] for s in STRETCHES}
    yield Figure("LAMMPS: 20% slowdowns caught", [rates[20]], "%")
    told = [stretch for stretch, rate in rates.items() if rate >= 90]
    yield Figure("LAMMPS: least slowdown caught 9 times in 10", told[:1], "%")


def measure(bench):
    chance = random.Random(1)
    runs = max(2 * SIDE, bench.scaled(20))
    steady, slowed = [], []
    for i in range(runs):
        steady.append(record(bench, f"paced{i}", PACED, 1))
        if i % 2:
            slowed.append(record(bench, f"slowed{i}", PACED, 1.2))
    yield from false_alarms("Paced", steady, chance)
    pairs = [(chance.sample(steady, SIDE), chance.sample(slowed, SIDE)) for _ in range(DRAWS)]
    missed = percent(diff(*pair)[1]["region 2"]["verdict"] != "worse" for pair in pairs)
    yield Figure("Paced: 20% slowdowns of a region missed", missed, "%", at_most=10)

    short = bench.folder / "in.short"
    short.write_text(MELT[-1].read_text().replace("5000", "1500"))
    melts = [record(bench, f"melt{i}", *MELT[:-1], short) for i in range(runs)]
    yield from false_alarms("LAMMPS", melts, chance)
    yield from smallest_told(bench, melts, chance)
    yield Figure("Load at the end", [os.getloadavg()[0]], "")
