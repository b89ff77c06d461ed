"""CPU time added to each call with threads, many pending requests, or tags that never repeat."""

from bench import Figure, added, ratio

# Each pattern's options for the loop, and its number of threads.
PATTERNS = {
    "plain": ((), 1),
    "10,000 pending": (("-p", 10_000), 1),
    "new tags and sizes": (("-u",), 1),
    "1 thread": (("-t", 1), 1),
    "2 threads": (("-t", 2), 2),
}
CHANGING = "new tags and sizes"
ABOUT_THE_SAME = 1.25


def measure(bench):
    def cost(case):
        options, threads = PATTERNS[case[0]]
        rounds = bench.scaled(1_500_000 / threads)
        return bench.loop_cost(case[1], rounds, *options, threads=threads, tries=3)[0]

    cases = [(p, tool) for p in PATTERNS for tool in ("bare", "trace")]
    results = bench.interleave([*cases, (CHANGING, "eztrace")], cost)
    costs = {p: added(results[p, "trace"], results[p, "bare"]) for p in PATTERNS}
    for pattern, samples in costs.items():
        yield Figure(f"Added: {pattern}", samples, "ns")
    for pattern, base in (
        ("10,000 pending", "plain"),
        (CHANGING, "plain"),
        ("2 threads", "1 thread"),
    ):
        yield ratio(f"{pattern} / {base}", costs[pattern], costs[base], ABOUT_THE_SAME)
    peer = added(results[CHANGING, "eztrace"], results[CHANGING, "bare"])
    yield ratio(f"{CHANGING} / EZTrace on the same", costs[CHANGING], peer)
