"""CPU time that the samplers add to a process, the drain's work on their samples included."""

import os

from bench import LOOP, Figure, added

ASLEEP = LOOP.with_name("bench_asleep")
TARGET_PERCENT = 0.2


def measure(bench):
    # A rank keeps its core busy. Waking an idle one costs more, and is charged to the sampler.
    core = min(os.sched_getaffinity(0))
    milliseconds = bench.scaled(3000)
    programs = {
        "busy": ("taskset", "-c", core, ASLEEP, milliseconds, "busy"),
        "asleep": (ASLEEP, milliseconds),
    }

    def percent(case):
        state, bench.env["RINGTRACE_SAMPLERS"] = case
        try:
            return bench.launch("trace", 1, *programs[state]).report["percent"]
        finally:
            del bench.env["RINGTRACE_SAMPLERS"]

    cases = [(state, samplers) for state in programs for samplers in ("off", "process", "all")]
    results = bench.interleave(cases, percent)
    for state in programs:
        for name, samplers in (("any process", "process"), ("the one that reads the node", "all")):
            samples = added(results[state, samplers], results[state, "off"])
            yield Figure(f"{name}, {state}", samples, "% of a core", TARGET_PERCENT)
