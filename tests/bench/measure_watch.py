"""What being watched by `top` ten times a second costs a process that calls MPI flat out."""

import subprocess

from bench import Failure, Figure

import harness

ROUNDS = 10_000_000
TOP = ("top", "--interval", "0.1", "--format", "csv")


def watched_loop(bench, rounds):
    """The launch, and how many refreshes saw it. The watcher is reaped afterwards, so that its own
    CPU time is not in the launch's."""
    script = 'until "$@"; do sleep 0.1; done'
    trace = bench.folder / "launch" / "trace"
    output = bench.folder / "top.csv"
    with output.open("w") as file:
        watcher = subprocess.Popen(
            ["sh", "-c", script, "sh", str(harness.RINGTRACE), *TOP, str(trace)],
            env=bench.env,
            stdout=file,
            stderr=subprocess.DEVNULL,
        )
    try:
        launch = bench.loop("trace", rounds)
    finally:
        watcher.terminate()
        watcher.wait()
    refreshes = output.read_text().count(",running,")
    output.unlink()
    return launch, refreshes


def measure(bench):
    rounds = bench.scaled(ROUNDS)

    def run(case):
        return (
            watched_loop(bench, rounds) if case == "watched" else (bench.loop("trace", rounds), 0)
        )

    results = bench.interleave(("alone", "watched", "alone again"), run)
    if not any(refreshes for _, refreshes in results["watched"]) and bench.scale >= 1:
        raise Failure("top never saw the process")
    for case, name, target in (
        ("watched", "added CPU, watched at 10 Hz", 1),
        ("alone again", "added CPU, not watched (the noise)", None),
    ):
        samples = [
            100 * (launch.cpu_seconds - alone.cpu_seconds) / launch.wall_seconds
            for (launch, _), (alone, _) in zip(results[case], results["alone"])
        ]
        yield Figure(name, samples, "% of a core", target)
