"""The public libraries export what their headers declare, and nothing that could clash."""

import re
import unittest

import harness


def declared(folder):
    """The functions in the public headers under a folder; inline ones have a body instead."""
    headers = (harness.SOURCE / folder).glob("**/include/**/*.h")
    text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
    inline = set(re.findall(r"static inline [^(]*?(\w+)\(", text))
    return set(re.findall(r"\b(ringtrace_\w+)\(", text)) - inline


class Exports(harness.Case):
    def exported(self, library):
        listing = self.sh("nm", "--dynamic", "--defined-only", "--portability", library).stdout
        symbols = [line.split() for line in listing.splitlines()]
        return {name.split("@")[0] for name, kind, *_ in symbols if kind != "A"}  # A: a version.

    def test_reader(self):
        exported = self.exported(harness.BUILD / "lib" / "libringtrace-reader.so")
        self.assertIn("ringtrace_run_open", exported)
        self.assertEqual(exported, declared("reader"))

    def test_tracer(self):
        exported = self.exported(harness.FRONT)
        mpi = {name for name in exported if re.match(r"P?MPIX?_", name)}
        self.assertLessEqual({"MPI_Init", "MPI_Send", "PMPI_Send"}, mpi)
        self.assertEqual(exported - mpi, declared("libtrace") | {"dlclose"})

    def test_tracer_brings_no_library_into_the_program(self):
        dynamic = self.sh("readelf", "--dynamic", harness.FRONT).stdout
        needed = set(re.findall(r"\(NEEDED\).*\[([a-z]+)", dynamic))
        self.assertIn("libc", needed)
        self.assertLessEqual(needed, {"ld", "libc", "libdl", "libpthread"})


if __name__ == "__main__":
    harness.require("nm", "readelf")
    unittest.main()
