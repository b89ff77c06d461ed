"""Where the frozen traces are. Their files never change: see record.sh."""

import shutil
from pathlib import Path

from harness import Case

HERE = Path(__file__).resolve().parent
V1 = HERE / "v1"
WHOLE = ("trace", "trace.rt", "profile", "counts", "overwritten", "capped")
STUCK = ("killed", "killed-counts", "recovered", "recovered.rt")
TRACES = (*WHOLE, *STUCK, "dropped", "serial")


class Frozen(Case):
    """Has copies of the files in its folder, with the present as their time of modification."""

    def setUp(self):
        super().setUp()
        shutil.copytree(V1, self.dir, copy_function=shutil.copyfile, dirs_exist_ok=True)
        self.env.pop("DEBUGINFOD_URLS", None)
