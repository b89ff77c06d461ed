"""CPU time that the samplers add to a process, the drain's work on their samples included."""

from bench import LOOP, Figure, added

ASLEEP = LOOP.with_name("bench_asleep")
TARGET_PERCENT = 0.2


def measure(bench):
    def percent(samplers):
        bench.env["RINGTRACE_SAMPLERS"] = samplers
        try:
            return bench.launch("trace", 1, ASLEEP, bench.scaled(4000)).report["percent"]
        finally:
            del bench.env["RINGTRACE_SAMPLERS"]

    results = bench.interleave(["off", "process", "all"], percent)
    for name, samplers in (("any process", "process"), ("the one that reads the node", "all")):
        yield Figure(name, added(results[samplers], results["off"]), "% of a core", TARGET_PERCENT)
