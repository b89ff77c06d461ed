"""The slowest calls of the loop and its harder patterns, by the wall clock."""

from bench import Figure
from measure_patterns import PATTERNS

NAMES = {"bare": "untraced", "trace": "ringtrace", "eztrace": "EZTrace"}


def measure(bench):
    rounds = bench.scaled(1_000_000)
    cases = [(pattern, tool) for pattern in PATTERNS for tool in ("bare", "trace")]
    cases.insert(2, ("plain", "eztrace"))
    reports = bench.interleave(
        cases, lambda case: bench.loop(case[1], rounds, "-l", *PATTERNS[case[0]][0]).report
    )
    for title, key, unit, scale in (("99.9%", "p999_ns", "ns", 1), ("Most", "max_ns", "us", 1000)):
        for (pattern, tool), each in reports.items():
            yield Figure(f"{title}: {pattern}, {NAMES[tool]}", [r[key] / scale for r in each], unit)
