"""summary, diff and hang with --parallel: CPU time of the busiest rank, and what rank 0 gets."""

import json
import shutil
import sys

from bench import Failure, Figure, ratio

import harness

RANKS = 8
MOST_SHARE = 0.25
# Stands around each rank, and leaves what that alone used in a file.
METER = """import json, os, sys
_, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
rank = os.environ.get("OMPI_COMM_WORLD_RANK", "0")
with open("used." + rank, "w") as file:
    json.dump([used.ru_utime + used.ru_stime, used.ru_maxrss * 1024], file)
sys.exit(status != int(os.environ.get("STATUS_OF_RANK_" + rank, 0)) << 8)"""
MONITORING = (
    *("--mca", "pml_monitoring_enable", "1"),
    *("--mca", "pml_monitoring_enable_output", "3"),
    *("--mca", "pml_monitoring_filename", "sent"),
)


def ask(bench, words, ranks, status=0):
    """The answer, and each rank's CPU seconds and peak bytes. With no ranks, it is serial. A rank
    that waits sleeps, so next to none of its time is polling."""
    meter = ["env", f"STATUS_OF_RANK_0={status}", sys.executable, "-S", "-c", METER]
    command = [*meter, harness.RINGTRACE, *words]
    if ranks:
        command = [*harness.launcher("openmpi", ranks), *MONITORING, *command, "--parallel"]
    answer = bench.run(command).stdout
    files = (bench.folder / f"used.{rank}" for rank in range(ranks or 1))
    return answer, [json.loads(file.read_text()) for file in files]


def bytes_to_rank_0(bench):
    """As Open MPI's monitoring counted them in the last parallel launch."""
    cells = json.loads(bench.run([harness.RINGTRACE, "matrix", "sent", "--format", "json"]).stdout)
    return sum(cell["bytes"] for cell in cells if cell["dst"] == 0)


def generate(bench, trace, processes, per_node, steps, *more):
    """Returns the size of its files."""
    options = ("--ranks", processes, "--per-node", per_node, "--steps", steps, "--files", "node")
    bench.run([harness.PROGRAMS / "bench_generate", trace, *options, "--block-events", 4096, *more])
    return sum(path.stat().st_size for path in bench.folder.glob(f"{trace}/*/*"))


def compare(bench, name, words, size, processes, status=0, target=MOST_SHARE):
    results = bench.interleave((0, RANKS), lambda ranks: ask(bench, words, ranks, status))
    if len({answer for runs in results.values() for answer, _ in runs}) != 1:
        raise Failure(f"the parallel answer of {words[0]} differs from the serial one")
    serial = [used[0] for _, used in results[0]]
    parallel = [used for _, used in results[RANKS]]
    serial_seconds = [seconds for seconds, _ in serial]
    busiest = [max(seconds for seconds, _ in used) for used in parallel]
    others = [max(seconds for seconds, _ in used[1:]) for used in parallel]
    sent = bytes_to_rank_0(bench)
    yield Figure(f"{name}: files", [size / 2**20], "MiB")
    yield Figure(f"{name}: serial", serial_seconds, "s")
    yield ratio(f"{name}: busiest of {RANKS} / serial", busiest, serial_seconds, target)
    yield ratio(f"{name}: busiest but rank 0 / serial", others, serial_seconds)
    yield Figure(f"{name}: sent to rank 0 / files", [sent / size], "ratio")
    yield Figure(f"{name}: sent, per process", [sent / processes * RANKS / (RANKS - 1)], "B")
    if target:
        yield Figure(f"{name}: serial memory", [b / processes for _, b in serial], "B/process")
        yield Figure(f"{name}: rank 0's", [u[0][1] / processes for u in parallel], "B/process")


def measure(bench):
    summary = ("summary", "trace", "--strict")
    generate(bench, "trace", 2, 2, 1)
    starts = bench.interleave([RANKS], lambda ranks: ask(bench, summary, ranks))[RANKS]
    yield Figure("Starting and ending MPI, on a rank", [used[0][0] for _, used in starts], "s")
    yield Figure("Its memory then", [used[0][1] / 2**20 for _, used in starts], "MiB")
    shutil.rmtree(bench.folder / "trace")

    size = generate(bench, "trace", 64, 64 // RANKS, bench.scaled(100_000))
    yield from compare(bench, "Long", summary, size, 64, target=None)
    shutil.rmtree(bench.folder / "trace")

    processes = bench.scaled(50_000)
    wide = (processes, 128, 10, "--samples", 20)
    size = generate(bench, "trace", *wide)
    yield from compare(bench, "Wide", summary, size, processes)
    yield from compare(bench, "diff", ("diff", "trace", "trace"), 2 * size, processes)
    shutil.rmtree(bench.folder / "trace")

    size = generate(bench, "trace", *wide, "--stuck")
    yield from compare(bench, "hang", ("hang", "trace"), size, processes, status=1)
    shutil.rmtree(bench.folder / "trace")
