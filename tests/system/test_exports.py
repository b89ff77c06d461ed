"""The public libraries export what their headers declare, and nothing that could clash."""

import re
import unittest

import harness

# Other libraries' functions that the tracer passes on.
STAND_INS = {
    "dlclose",
    "ucp_worker_destroy",
    "ucs_vfs_obj_remove",
    "uct_iface_close",
    "uct_md_open",
}


def declared(folder):
    """The functions in the public headers under a folder; inline ones and macros need no symbol."""
    headers = (harness.SOURCE / folder).glob("**/include/**/*.h")
    text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
    inline = set(re.findall(r"static inline [^(]*?(\w+)\(", text))
    macros = set(re.findall(r"#define (\w+)\(", text))
    return set(re.findall(r"\b(ringtrace_\w+)\(", text)) - inline - macros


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
        mpi = {name for name in exported if re.match(r"P?MPIX?_|mpi_init_", name)}
        self.assertLessEqual({"MPI_Init", "MPI_Send", "PMPI_Send"}, mpi)
        self.assertEqual(exported - mpi, declared("libtrace") | STAND_INS)

    def test_tracer_brings_no_library_into_the_program(self):
        dynamic = self.sh("readelf", "--dynamic", harness.FRONT).stdout
        needed = set(re.findall(r"\(NEEDED\).*\[([a-z]+)", dynamic))
        self.assertIn("libc", needed)
        self.assertLessEqual(needed, {"ld", "libc", "libdl", "libpthread"})


if __name__ == "__main__":
    harness.require("nm", "readelf")
    unittest.main()
