"""The commands that read events, on one core and on eight ranks: CPU time of the busiest rank."""

import json
import os
import sys

from bench import Failure, Figure, ratio
from measure_parallel import METER, RANKS

import harness

MOST_OF_SERIAL = 1 / 4


def ask(bench, question, ranks):
    """The answer, and each rank's CPU seconds and peak bytes. With no ranks, it is serial."""
    words = [sys.executable, "-S", "-c", METER, harness.RINGTRACE, *question]
    if ranks:
        words = [*harness.launcher("openmpi", ranks), *words, "--parallel"]
    else:
        words = ["taskset", "-c", min(os.sched_getaffinity(0)), *words]
    answer = bench.run(words).stdout
    if "-o" in question:
        answer = (bench.folder / question[-1]).read_text()
    files = (bench.folder / f"used.{rank}" for rank in range(ranks or 1))
    return answer, [json.loads(file.read_text()) for file in files]


def compare(bench, command, processes, *operands):
    question = (*command.split(), *operands)
    results = bench.interleave((0, RANKS), lambda ranks: ask(bench, question, ranks))
    if len({answer for runs in results.values() for answer, _ in runs}) != 1:
        raise Failure(f"the parallel answer of {command} differs from the serial one")
    serial = [used[0][0] for _, used in results[0]]
    parallel = [used for _, used in results[RANKS]]
    busiest = [max(seconds for seconds, _ in used) for used in parallel]
    others = [max(seconds for seconds, _ in used[1:]) for used in parallel]
    yield Figure(f"{command}: serial", serial, "s")
    yield ratio(f"{command}: busiest of {RANKS} / serial", busiest, serial, MOST_OF_SERIAL)
    yield ratio(f"{command}: busiest but rank 0 / serial", others, serial)
    for name, runs in (("serial memory", results[0]), ("rank 0's memory", results[RANKS])):
        yield Figure(f"{command}: {name}", [u[0][1] / processes for _, u in runs], "B/process")


def generate(bench, trace, processes, *options):
    shape = ("--ranks", processes, "--per-node", 128, "--steps", 10)
    bench.run([harness.PROGRAMS / "bench_generate", trace, *shape, *options])


def measure(bench):
    processes = bench.scaled(50_000)
    generate(bench, "trace", processes)
    for command in ("waits", "check", "steps"):
        yield from compare(bench, command, processes, "trace")
    # These take longer. It is the fewest nodes that are dealt out as those above are.
    processes = bench.scaled(16_384)
    generate(bench, "sampled", processes, "--samples", 20, "--files", "node")
    yield from compare(bench, "report", processes, "sampled", "-o", "page.html")
    for kind in ("--causes", "--critical-path", "--by=function"):
        yield from compare(bench, f"waits {kind}", processes, "sampled")
