"""Large traces, from tests/bench/generate.c."""

import json
import subprocess

from harness import PROGRAMS

EVENTS_PER_STEP = 31.7  # On each rank; a little more in fact.


def generate(trace, **options):
    """Writes a trace, with options such as ranks=8 or stuck=True, and returns its totals."""
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    words = [word.replace("=True", "") for word in words]
    command = [str(PROGRAMS / "bench_generate"), str(trace), *words]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
