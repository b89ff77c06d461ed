"""The shared library exports what its headers declare, and nothing else."""

import re
import unittest

from harness import BUILD, SOURCE, Case, require


class Exports(Case):
    def test_exports_match_the_headers(self):
        headers = "".join(path.read_text() for path in SOURCE.glob("reader/include/ringtrace/*.h"))
        declared = set(re.findall(r"^(?!static)(?=\w).*?\b(ringtrace_\w+)\(", headers, re.M))
        table = self.sh("nm", "-D", "--defined-only", BUILD / "lib" / "libringtrace-reader.so")
        exported = set(re.findall(r" [^A\s] (\w+)", table.stdout))
        self.assertIn("ringtrace_run_open", exported)
        self.assertEqual(exported, declared)


if __name__ == "__main__":
    require("nm")
    unittest.main()
