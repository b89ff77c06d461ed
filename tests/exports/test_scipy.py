"""SciPy reads the Matrix Market export, and the manual's Python examples run."""

import json
import re
import subprocess
import sys
import unittest

import scenes
import synth

from harness import SOURCE, Case

# Debian's packages are for this one, which may not be the first on PATH.
PYTHON = "/usr/bin/python3"
READ = "import scipy.io; print(scipy.io.mmread('out.mtx').toarray().tolist())"


class Scipy(Case):
    def export(self, *options):
        self.ringtrace("export", "trace", "--as", "mtx", "-o", "out.mtx", *options)
        return json.loads(self.sh(PYTHON, "-c", READ).stdout)

    def test_cells_equal_those_of_matrix(self):
        scenes.everything(self.dir / "trace").write()
        classes = ("--class", "p2p,collective")
        cells = self.matrix(*classes)
        values = {"bytes": lambda m, b: b, "messages": lambda m, b: m, "mean": lambda m, b: b / m}
        for name, value in values.items():
            expected = [
                [value(*cells[i, j]) if (i, j) in cells else 0 for j in range(4)] for i in range(4)
            ]
            self.assertEqual(self.export(*classes, "--value", name), expected, name)

    def test_names_of_nodes_stay_comments(self):
        with synth.Run(self.dir / "trace", 3, per_node=2) as run:
            run[2].host = "two\n1 1 7"
            run[1].send(2, 5)
        self.assertEqual(self.export("--by", "node"), [[0, 5], [0, 0]])

    def test_the_examples_in_the_manual(self):
        scenes.everything(self.dir / "melt").write()
        page = (SOURCE / "docs" / "exports.md").read_text()
        for words, name in re.findall(r"^ringtrace (.* --format csv) > (\S+)$", page, re.MULTILINE):
            (self.dir / name).write_text(self.ringtrace(*words.split()).stdout)
        self.ringtrace("export", "melt", "--as", "mtx", "-o", "melt.mtx")
        code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
        printed = self.sh(PYTHON, "-c", code).stdout
        self.assertEqual(printed.count(str(2**33 + 100)), 2)
        self.assertIn("MPI_Finalize", printed)


if __name__ == "__main__":
    if subprocess.run(f"{PYTHON} -c 'import scipy, pandas'", shell=True, check=False).returncode:
        print("skipped: python3-scipy and python3-pandas are not both installed")
        sys.exit(77)
    unittest.main()
