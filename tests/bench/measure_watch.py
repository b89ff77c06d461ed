"""What being watched by `top` ten times a second costs a process that calls MPI flat out."""

import subprocess

from bench import Failure, Figure

import harness

ROUNDS = 10_000_000
# The cost of ten refreshes a second is lost in the noise, so use many watchers, and divide.
WATCHERS = 20
TOP = ("top", "--interval", "0.05", "--format", "csv")


def watched_loop(bench, rounds):
    """The launch, and how many refreshes saw it. Watchers are reaped afterwards, so that their
    own CPU time is not in the launch's."""
    script = 'until "$@"; do sleep 0.1; done'
    trace = bench.folder / "launch" / "trace"
    output = bench.folder / "top.csv"
    command = ["sh", "-c", script, "sh", str(harness.RINGTRACE), *TOP, str(trace)]
    with output.open("a") as file:
        watchers = [
            subprocess.Popen(command, env=bench.env, stdout=file, stderr=subprocess.DEVNULL)
            for _ in range(WATCHERS)
        ]
    try:
        launch = bench.loop("trace", rounds)
    finally:
        for watcher in watchers:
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
    counts = [refreshes for _, refreshes in results["watched"]]
    if not all(counts):
        raise Failure("top never saw the process")
    yield Figure("Refreshes during a launch", counts, "refreshes")
    for case, name, target in (
        ("watched", "Added by ten refreshes a second", 1),
        ("alone again", "The same sum without a watcher (the noise)", None),
    ):
        samples = [
            100 * 10 * (launch.cpu_seconds - alone.cpu_seconds) / count
            for (launch, _), (alone, _), count in zip(results[case], results["alone"], counts)
        ]
        yield Figure(name, samples, "% of a core", target)
