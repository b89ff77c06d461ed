"""Bytes on disk for each call, on two ranks, with every call's times kept."""

from bench import MELT, PINGPONG, Figure, ratio


def compare(bench, name, program, at_most):
    launches = bench.interleave(["trace", "eztrace"], lambda tool: bench.launch(tool, 2, *program))
    calls = [launch.calls for launch in launches["trace"]]
    ours, theirs = (
        [launch.file_bytes / count for launch, count in zip(launches[tool], calls)]
        for tool in ("trace", "eztrace")
    )
    yield Figure(f"{name}: calls", calls, "calls")
    yield Figure(f"{name}: ringtrace", ours, "bytes", at_most)
    yield Figure(f"{name}: EZTrace", theirs, "bytes")
    yield ratio(f"{name}: ringtrace / EZTrace", ours, theirs)


def measure(bench):
    yield from compare(bench, "LAMMPS", MELT, at_most=3.5)
    yield from compare(bench, "Ping-pong", [PINGPONG, bench.scaled(250_000)], at_most=2.5)
