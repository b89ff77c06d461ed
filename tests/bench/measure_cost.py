"""CPU time added to each call of an Irecv, Send, Wait loop."""

from statistics import median

from bench import LEVELS, Figure, added, ratio

NAMES = {
    **{level: f"ringtrace, level {level}" for level in LEVELS},
    "eztrace": "EZTrace",
    "monitoring": "Open MPI's monitoring",
}
TOOLS = ("bare", *NAMES)
TURNS = 8


def one_repeat(bench, rounds):
    """{tool: [short launches, long launches]}. The tools take turns, since a neighbour on the core
    comes and goes within seconds, and should meet them all alike."""
    launches = {tool: ([], []) for tool in TOOLS}
    for _ in range(TURNS):
        for tool in TOOLS:
            for taken, length in zip(launches[tool], (rounds // 30, rounds)):
                taken.append(bench.loop(tool, length))
    return launches


def measure(bench):
    rounds = bench.scaled(1_500_000)
    calls = 3 * (rounds - rounds // 30)
    (repeats,) = bench.interleave(["all"], lambda _: one_repeat(bench, rounds)).values()

    def per_call(tool, choose=min, nanoseconds=lambda launch: launch.cpu_seconds * 1e9):
        """The difference between two lengths takes start-up out."""
        lengths = ([choose(map(nanoseconds, each)) for each in one[tool]] for one in repeats)
        return [(long - short) / calls for short, long in lengths]

    def added_by(tool, *how):
        return added(per_call(tool, *how), per_call("bare", *how))

    whole = {tool: added_by(tool) for tool in NAMES}
    usual = {tool: added_by(tool, median) for tool in NAMES}
    thread = added_by("trace", min, lambda launch: launch.report["thread_cpu_ns"])
    clock = [min(each.report["two_clock_reads_ns"] for each in one["bare"][1]) for one in repeats]

    yield Figure("An untraced call", per_call("bare"), "ns")
    for tool, name in NAMES.items():
        yield Figure(f"Added by {name}", whole[tool], "ns")
    yield Figure("Added by trace, calling thread alone", thread, "ns")
    yield Figure("Two clock reads", clock, "ns")
    yield ratio("trace / EZTrace", whole["trace"], whole["eztrace"], at_most=1 / 6)
    yield ratio("Calling thread / two clock reads", thread, clock, at_most=2)
    yield ratio("profile / trace", whole["profile"], whole["trace"], at_most=1)
    yield ratio("counts / monitoring", whole["counts"], whole["monitoring"], at_most=2)
    yield Figure("Median launch: an untraced call", per_call("bare", median), "ns")
    for tool in ("trace", "eztrace"):
        yield Figure(f"Median launch: added by {NAMES[tool]}", usual[tool], "ns")
    yield ratio("Median launch: trace / EZTrace", usual["trace"], usual["eztrace"])
    yield ratio("Median launch: counts / monitoring", usual["counts"], usual["monitoring"])
