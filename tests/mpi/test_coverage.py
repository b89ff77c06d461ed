"""The wrappers against each MPI's own symbols and header. RT_MPICC names further compilers."""

import os
import re
import sys
import unittest
from fnmatch import fnmatchcase

from harness import MPIS, SOURCE, Case, require

sys.path.insert(0, str(SOURCE / "scripts" / "wrappers"))
import generate

COMPILERS = [f"mpicc.{mpi}" for mpi in MPIS] + os.environ.get("RT_MPICC", "").split()
WRAPPED = {call.name: call for call in generate.read_calls()}
UNWRAPPED = " ".join(generate.table_lines("unwrapped.txt")).split()
PROGRAM = """#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
int main(void) { return MPI_Init(0, 0); }
"""


def passed_as(parameter):
    """The type of a parameter, as far as the calling convention cares."""
    if re.search(r"[*\[]", parameter):
        return "pointer"
    word = parameter.replace("const ", "").split()[0]
    return {"rt_session": "MPI_Session", "MPIX_Stream": "int"}.get(word, word)


class Coverage(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "a.c").write_text(PROGRAM)

    def exported(self, mpicc):
        self.sh(mpicc, "a.c", f"-Wl,-rpath,{os.path.dirname(mpicc)}/../lib")
        library = re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", self.sh("ldd", "a.out").stdout)[1]
        symbols = self.sh("nm", "-D", "--defined-only", library).stdout
        # Names in capitals are predefined callbacks.
        return set(re.findall(r" [TW] (MPIX?_\w*[a-z]\w*)", symbols))

    def test_each_function_is_wrapped_or_has_a_reason(self):
        for mpicc in COMPILERS:
            with self.subTest(mpicc):
                exported = self.exported(mpicc)
                self.assertGreater(len(exported & WRAPPED.keys()), 200)
                stems = {re.sub(r"^MPIX?_|_c$", "", name) for name in exported - WRAPPED.keys()}
                left = {s for s in stems if not any(fnmatchcase(s, p) for p in UNWRAPPED)}
                self.assertEqual(left, set())

    def test_no_pattern_is_so_wide_that_it_hides_a_wrapped_call(self):
        stems = {re.sub(r"^MPIX?_", "", name) for name in WRAPPED}
        hidden = {s for s in stems if any(fnmatchcase(s, p) for p in UNWRAPPED)}
        self.assertEqual(hidden, {"Type_free", "Grequest_start"})

    def test_parameters_are_those_of_the_header(self):
        types = generate.read_types()
        for mpicc in COMPILERS:
            header = self.sh(mpicc, "-E", "-P", "a.c").stdout
            declared = dict(re.findall(r"\bint\s+(MPIX?_\w+)\s*\(([^()]*)\)", header))
            self.assertGreater(len(declared.keys() & WRAPPED.keys()), 200)
            for name in declared.keys() & WRAPPED.keys() - {"MPI_Pcontrol", "MPI_Finalize"}:
                ours = [types[each][name.endswith("_c")] for each in WRAPPED[name].parameters]
                theirs = [each for each in declared[name].split(",") if each.strip() != "void"]
                with self.subTest(mpicc, call=name):
                    self.assertEqual([*map(passed_as, ours)], [*map(passed_as, theirs)])


if __name__ == "__main__":
    require(*COMPILERS, "nm")
    unittest.main()
