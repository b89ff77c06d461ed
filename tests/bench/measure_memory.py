"""Memory added to a process: its resident peak, and all that its ring has reserved."""

from bench import Figure, added

MIB = 1 << 20
CAP_MIB = 56  # For any number of threads, besides this for each: see docs/architecture.md.
THREAD_MIB = 38 / 1024
# Rounds for each thread, the loop's options, and the target in MiB.
RUNS = {
    "short run": (10_000, (), 8),
    "long run": (3_000_000, (), 8),
    "long run, new tags and sizes": (3_000_000, ("-u",), 8),
    "16 threads": (30_000, ("-t", 16), CAP_MIB + 16 * THREAD_MIB),
    "256 threads": (2_000, ("-t", 256), CAP_MIB + 256 * THREAD_MIB),
    "1,024 threads": (500, ("-t", 1024), CAP_MIB + 1024 * THREAD_MIB),
}


def measure(bench):
    def memory(case):
        rounds, options, _ = RUNS[case[0]]
        return (
            bench.loop(case[1], bench.scaled(rounds), "-m", *options).report["memory_bytes"] / MIB
        )

    cases = [(run, tool) for run in RUNS for tool in ("bare", "trace")]
    results = bench.interleave([*cases, ("long run", "eztrace")], memory)
    for run, (_, _, target) in RUNS.items():
        samples = added(results[run, "trace"], results[run, "bare"])
        yield Figure(f"ringtrace, {run}", samples, "MiB", target)
    samples = added(results["long run", "eztrace"], results["long run", "bare"])
    yield Figure("EZTrace, long run", samples, "MiB")
