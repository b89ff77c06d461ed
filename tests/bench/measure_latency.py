"""The slowest calls of the loop, by the wall clock."""

from bench import Figure

NAMES = {"bare": "untraced", "trace": "ringtrace", "eztrace": "EZTrace"}


def measure(bench):
    rounds = bench.scaled(1_000_000)
    reports = bench.interleave(NAMES, lambda tool: bench.loop(tool, rounds, "-l").report)
    for tool, name in NAMES.items():
        yield Figure(f"99.9th percentile, {name}", [r["p999_ns"] for r in reports[tool]], "ns")
    for tool, name in NAMES.items():
        yield Figure(f"Maximum, {name}", [r["max_ns"] / 1000 for r in reports[tool]], "us")
