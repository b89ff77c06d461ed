"""What tracing costs LAMMPS on two ranks, start-up included."""

import json
import os
from operator import attrgetter
from statistics import median

from bench import LOOP, MELT, Figure
from own_time import own_percent

RANKS = 2
TOOLS = ("bare", "trace")
EMPTY = [*MELT[:-1], os.devnull]
ASLEEP = LOOP.with_name("bench_asleep")
wall_seconds = attrgetter("wall_seconds")


def pairs(count, once):
    """Untraced and traced results, taken back to back in alternating order: the machine's speed
    drifts by more than the tracer costs."""
    results = []
    for turn in range(count):
        taken = {tool: once(tool) for tool in (reversed(TOOLS) if turn % 2 else TOOLS)}
        results.append((taken["bare"], taken["trace"]))
    return results


def typical(results, figure):
    return median(figure(traced) - figure(bare) for bare, traced in results)


def other_threads_share(launch):
    """Of a core, summed over the ranks."""
    return sum(json.loads(line)["percent"] for line in launch.stdout.splitlines()) / 100


def one_repeat(bench):
    """Yields each figure's name, unit and value."""
    melts = pairs(2, lambda tool: bench.launch(tool, RANKS, *MELT))
    cpu = median(bare.cpu_seconds for bare, _ in melts)
    wall = median(bare.wall_seconds for bare, _ in melts)
    calls = melts[0][1].calls

    # One pair's difference scatters by half of what is being measured.
    empties = pairs(bench.scaled(32), lambda tool: bench.launch(tool, RANKS, *EMPTY))
    fixed = typical(empties, lambda launch: launch.cpu_seconds)

    costs = pairs(2, lambda tool: bench.loop_cost(tool, bench.scaled(1_000_000)))
    whole_ns, thread_ns = typical(costs, lambda c: c[0]), typical(costs, lambda c: c[1])
    # That is the cost in a ring whose pages have all been touched, which a rank does first.
    rounds = calls // RANKS // 3
    laps = pairs(bench.scaled(4), lambda tool: bench.loop(tool, rounds))
    first_ns = typical(laps, lambda launch: launch.report["thread_cpu_ns"]) / (3 * rounds)
    calling = calls * 1e-9 * (whole_ns + max(0, first_ns - thread_ns))

    idles = pairs(1, lambda tool: bench.launch(tool, RANKS, ASLEEP, bench.scaled(2000), "busy"))
    running_seconds = wall - median(bare.wall_seconds for bare, _ in empties)
    periodic = typical(idles, other_threads_share) * running_seconds

    yield "CPU time, untraced", "s", cpu
    yield "Added to start and end", "ms", fixed * 1000
    yield "Added by the calls", "ms", calling * 1000
    yield "Added by samplers and flushes", "ms", periodic * 1000
    yield "Added CPU time, derived from these", "%", 100 * (fixed + calling + periodic) / cpu
    yield "The same without start and end", "%", 100 * (calling + periodic) / cpu
    yield "The tracer's own samples in a traced run", "%", own_percent(bench, RANKS, *MELT)
    yield "Wall time added to start and end", "ms", 1000 * typical(empties, wall_seconds)
    yield "Added wall time, measured directly", "%", 100 * typical(melts, wall_seconds) / wall
    first, second = (bare.wall_seconds for bare, _ in melts)
    yield "The same, between two untraced runs", "%", 100 * (second - first) / wall


def measure(bench):
    (repeats,) = bench.interleave(["all"], lambda _: list(one_repeat(bench))).values()
    for figures in zip(*repeats):
        name, unit, _ = figures[0]
        samples = [value for _, _, value in figures if value is not None]
        yield Figure(name, samples, unit, at_most=1 if "derived" in name else None)
