"""What tracing costs LAMMPS on two ranks, start-up included."""

from bench import MELT, PINGPONG, Figure, added

TOOLS = ("bare", "trace")


def measure(bench):
    def once(tool):
        # Start-up is brief and noisy; the least of several is the steadiest figure for it.
        empty = min(bench.launch(tool, 2, PINGPONG, 0).cpu_seconds for _ in range(5))
        per_call = bench.loop_cost(tool, bench.scaled(1_000_000))[0]
        return empty, per_call, bench.launch(tool, 2, *MELT)

    results = bench.interleave(TOOLS, once)
    empty, per_call, melts = zip(*results["trace"])
    bare_empty, bare_per_call, bare_melts = zip(*results["bare"])
    fixed, per_call = added(empty, bare_empty), added(per_call, bare_per_call)
    derived = [
        100 * (seconds + ns * 1e-9 * melt.calls) / bare.cpu_seconds
        for seconds, ns, melt, bare in zip(fixed, per_call, melts, bare_melts)
    ]
    direct = [100 * (m.wall_seconds / b.wall_seconds - 1) for m, b in zip(melts, bare_melts)]

    yield Figure("CPU time, untraced", [melt.cpu_seconds for melt in bare_melts], "s")
    yield Figure("Added to start and end", [seconds * 1000 for seconds in fixed], "ms")
    yield Figure("Added to each call", per_call, "ns")
    yield Figure("Added CPU time, derived from these", derived, "%", at_most=1)
    yield Figure("Added wall time, measured directly", direct, "%")
