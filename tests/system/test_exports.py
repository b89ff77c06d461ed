"""The public libraries export exactly the symbols of exports/, which their headers declare.

Programs are linked against those names and versions: a release may add to a list, and drops from
one only with an upgrade step in docs/changelog.md."""

# unsanitized: the sanitizers add symbols and libraries.

import re
import unittest

import harness

LISTS = harness.SOURCE / "tests" / "system" / "exports"
READER = harness.BUILD / "lib" / "libringtrace-reader.so"


def declared(folder):
    """The functions in the public headers under a folder; inline ones and macros need no symbol."""
    headers = (harness.SOURCE / folder).glob("**/include/**/*.h")
    text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
    inline = set(re.findall(r"static inline [^(]*?(\w+)\(", text))
    macros = set(re.findall(r"#define (\w+)\(", text))
    types = set(re.findall(r"typedef [^(;{]*?(\w+)\(", text))
    return set(re.findall(r"\b(ringtrace_\w+)\(", text)) - inline - macros - types


class Exports(harness.Case):
    def dynamic(self, library, tag):
        return re.findall(rf"\({tag}\).*\[(.*)\]", self.sh("readelf", "--dynamic", library).stdout)

    def exported(self, library):
        table = self.sh("readelf", "--wide", "--dyn-syms", library).stdout
        return set(re.findall(r" (?:GLOBAL|WEAK|UNIQUE) .* \d+ (\S+)$", table, re.M))

    def check(self, library, folder):
        (soname,) = self.dynamic(library, "SONAME")
        path = LISTS / f"{soname}.txt"
        listed, exported = set(path.read_text().split()), self.exported(library)
        self.assertEqual(sorted(listed - exported), [], "programs may need these: put them back")
        self.assertEqual(sorted(exported - listed), [], f"hide these, or add them to {path}")
        own = {name.split("@")[0] for name in exported if name.startswith("ringtrace_")}
        self.assertEqual(own, declared(folder))

    def test_reader(self):
        self.check(READER, "reader")

    def test_analysis(self):
        self.check(harness.BUILD / "lib" / "libringtrace-analysis.so", "analyzers")

    def test_tracer(self):
        self.check(harness.FRONT, "libtrace")

    def test_tracer_brings_no_library_into_the_program(self):
        modules = harness.BUILD / "lib" / "ringtrace"
        system = {"ld", "libc", "libdl", "libpthread"}
        for library in (harness.FRONT, modules / "core.so", *modules.glob("mpi-*.so")):
            needed = {re.match(r"[a-z_0-9]+", name)[0] for name in self.dynamic(library, "NEEDED")}
            self.assertIn("libc", needed)
            later = set() if library == harness.FRONT else {"core", "rt", "librt", "libgcc_s"}
            self.assertLessEqual(needed, system | later, library)


if __name__ == "__main__":
    harness.require("readelf")
    unittest.main()
