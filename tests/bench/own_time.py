"""The tracer's own share of a launch, from perf's samples of that launch alone."""

import re
import subprocess

import harness

RECORD = "perf record -q --no-buildid -e cpu-clock -c 250000 -g -o".split()
OWN_THREADS = ("ringtrace", "signal-witness")
OWN_LIBRARIES = f"{harness.BUILD / 'lib'}/"


def read_samples(path):
    """Yields each sample's thread name, and the (function, file) of its frames, innermost first."""
    script = ["perf", "script", "--no-inline", "-F", "comm,ip,sym,dso", "-i", path]
    text = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    for sample in filter(str.strip, text.split("\n\n")):
        thread, *frames = sample.strip().splitlines()
        yield thread.strip(), [re.match(r"\s*\S+ (.*) \((.*)\)$", f).groups() for f in frames]


def in_kernel(frame):
    return frame[1].startswith("[kernel")


def is_own(thread, frames):
    """Without frame pointers only the innermost frame outside the kernel can be trusted, so what
    the tracer has the C library do on a program's thread is missed, but for reserving the ring."""
    function, file = next((frame for frame in frames if not in_kernel(frame)), ("", ""))
    return (
        thread.startswith(OWN_THREADS)
        or file.startswith(OWN_LIBRARIES)
        or function.startswith("posix_fallocate")
    )


def own_percent(bench, ranks, *program):
    """The tracer's samples over all others. None if perf cannot run, or may not see the kernel."""
    data = bench.folder / "perf.data"
    try:
        subprocess.run([*RECORD, data, "true"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    bench.launch("trace", ranks, *program, under=[*RECORD, data, "--"])
    samples = list(read_samples(data))
    if not any(frames and in_kernel(frames[0]) for _, frames in samples):
        return None
    own = sum(is_own(*sample) for sample in samples)
    return 100 * own / (len(samples) - own)
