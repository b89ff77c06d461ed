"""`matrix`, `histogram` and `summary`, beside `otf2-print --silent` on EZTrace's trace."""

from bench import LOOP, PINGPONG, Failure, Figure, ratio

import harness

CALLS = 10_000_000
LEAST_SPEED_UP = 20
PEER = "otf2-print"


def compare(bench, name, ranks, *program):
    ours, theirs = bench.folder / f"{ranks}-ringtrace", bench.folder / f"{ranks}-eztrace"
    calls = bench.launch("trace", ranks, *program, keep=ours).calls
    if calls < bench.scaled(CALLS) - 4:
        raise Failure(f"the trace has only {calls} calls")
    bench.launch("eztrace", ranks, *program, keep=theirs)
    commands = {
        command: [harness.RINGTRACE, command, ours / "trace", "--strict"]
        for command in ("matrix", "histogram", "summary")
    }
    commands[PEER] = [PEER, "--silent", next(theirs.glob("*/*.otf2"))]
    results = bench.interleave(commands, lambda tool: bench.run(commands[tool]))
    for clock in ("wall", "CPU"):
        times = {
            tool: [getattr(run, f"{clock.lower()}_seconds") * 1000 for run in runs]
            for tool, runs in results.items()
        }
        peer = times.pop(PEER)
        yield Figure(f"{name}: {PEER}, {clock} time", peer, "ms")
        for tool, samples in times.items():
            yield Figure(f"{name}: {tool}, {clock} time", samples, "ms")
            yield ratio(f"{name}: {tool} / {PEER}, {clock} time", samples, peer, 1 / LEAST_SPEED_UP)


def measure(bench):
    calls = bench.scaled(CALLS)
    yield from compare(bench, "Ping-pong", 2, PINGPONG, calls // 4)
    yield from compare(bench, "Irecv, Send, Wait", 1, LOOP, "-n", calls // 3)
