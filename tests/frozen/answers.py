"""Writes, and reads back, what each command said of the frozen traces when they were recorded."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import RINGTRACE

# T stands for the trace. An answer is CSV, unless it has another format or goes to a FILE.
OF_ALL = """\
summary T
summary T --format json
runs T
matrix T --class p2p,collective,rma
histogram T
calls T
regions T
hang T
"""
OF_ANNOTATIONS = """\
timers T --by rank
counters T
notes T
"""
OF_SAMPLERS = """\
usage T --region all
energy T
links T --region all
binding T
"""
OF_WHOLE_RUNS = """\
matrix T --class collective --by node
matrix T --region solve --class rma
matrix T --phase messages
histogram T --class collective
comms T
"""
OF_STUCK_RUNS = """\
calls T --by rank
inspect T rank/*/threads
inspect T rank/*/requests
"""
QUESTIONS = {
    "trace": OF_ALL
    + OF_ANNOTATIONS
    + OF_SAMPLERS
    + OF_WHOLE_RUNS
    + """\
matrix T --class internal
histogram T --class internal
matrix T --from 0.1 --to 60 --ranks 0,2
calls T --by site --ranks 2
comms T --by rank
regions T --by rank --region-names 1=exchange
usage T --region 2 --ranks 0
links T --region 2 --ranks 2
check T
waits T
waits T --by region
waits T --efficiency
dump T --region 1
dump T --region 2 --ranks 1
inspect T rank/2
export T --as mtx -o FILE
export T --as mat --class collective --value messages -o FILE
export T --as prof --ranks 2 -o FILE
export T --as bgq -o FILE
diff baseline.json T
diff T profile --ignore time,energy,peak_memory
""",
    "profile": OF_ALL
    + OF_ANNOTATIONS
    + OF_SAMPLERS
    + OF_WHOLE_RUNS
    + "waits T --efficiency\ninspect T rank/0/ucx/about\ninspect T rank/0/ucx/ucp/context\n",
    "counts": OF_ALL + OF_ANNOTATIONS + OF_WHOLE_RUNS,
    "overwritten": OF_ALL + OF_WHOLE_RUNS + "check T\ndump T --ranks 0\n",
    "capped": OF_ALL + "check T\ndump T --ranks 2 --region 1\n",
    "dropped": OF_ALL + "check T\ninspect T rank/*/ring\n",
    "serial": OF_ALL + OF_ANNOTATIONS + "usage T --region all\ndump T\n",
    "killed": OF_ALL + OF_STUCK_RUNS + "check T\ndump T --ranks 0,2\ntop T --once\n",
    "killed-counts": OF_ALL + OF_STUCK_RUNS,
    "recovered": OF_ALL + OF_STUCK_RUNS + "check T\ndump T --ranks 0,2\n",
}


def ask(question, trace, run):
    """The exit status and the answer. `run` takes a command, and returns its CompletedProcess."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "answer")
        words = [{"T": trace, "FILE": file}.get(word, word) for word in question.split()]
        form = [] if file in words or "--format" in words else ["--format", "csv"]
        done = run([RINGTRACE, *words, *form])
        assert done.returncode in (0, 1), f"{question}: {done.stderr}"
        return done.returncode, file.read_text("utf-8") if file in words else done.stdout


def read(file):
    """Yields each question, its exit status and its output."""
    parts = re.split(r"^\$ ringtrace (.*) # exit (\d)\n", file.read_text("utf-8"), flags=re.M)
    yield from zip(parts[1::3], map(int, parts[2::3]), parts[3::3])


def write(folder):
    def run(command):
        env = {"PATH": os.environ["PATH"]}
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")

    (folder / "answers").mkdir()
    for trace, questions in QUESTIONS.items():
        with open(folder / "answers" / f"{trace}.txt", "w", encoding="utf-8") as file:
            for question in questions.splitlines():
                status, answer = ask(question, trace, run)
                file.write(f"$ ringtrace {question} # exit {status}\n{answer}")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
