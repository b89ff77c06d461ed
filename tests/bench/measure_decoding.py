"""Reading every event through the public reader, beside libotf2 on EZTrace's trace."""

from bench import LOOP, PINGPONG, Failure, Figure, ratio

import harness

MOST_OF_LIBOTF2 = 1 / 5


def compare(bench, name, ranks, *program):
    ours, theirs = bench.folder / f"{ranks}-ringtrace", bench.folder / f"{ranks}-eztrace"
    calls = bench.launch("trace", ranks, *program, keep=ours).calls
    bench.launch("eztrace", ranks, *program, keep=theirs)
    inputs = {"ringtrace": ours / "trace", "otf2": next(theirs.glob("*/*.otf2"))}
    for order in ("process", "time"):
        commands = [(harness.PROGRAMS / f"read_{t}", order, path) for t, path in inputs.items()]
        results = bench.interleave(commands, bench.run)
        ns = {}
        for tool, runs in zip(inputs, results.values()):
            if int(runs[0].stdout.split()[0]) < calls:
                raise Failure(f"read_{tool} read fewer events than the program made calls")
            ns[tool] = [run.cpu_seconds * 1e9 / calls for run in runs]
            rates = [1000 / each for each in ns[tool]]
            yield Figure(f"{name}, by {order}: {tool}", rates, "million calls/s")
        label = f"{name}, by {order}: time of ringtrace / otf2"
        yield ratio(label, ns["ringtrace"], ns["otf2"], MOST_OF_LIBOTF2)


def measure(bench):
    yield from compare(bench, "Ping-pong", 2, PINGPONG, bench.scaled(2_500_000))
    yield from compare(bench, "Irecv, Send, Wait", 1, LOOP, "-n", bench.scaled(3_400_000))
