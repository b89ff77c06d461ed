"""The Spack recipe keeps step with the build. Spack is not run: a stand-in gives its directives."""

# unsanitized: it runs none of the build.

import re
import runpy
import sys
import unittest
from types import SimpleNamespace
from unittest import mock

import harness

RECIPE = harness.SOURCE / "scripts/spack_repo/ringtrace/packages/ringtrace/package.py"


class Spec(dict):
    def satisfies(self, variant):
        return variant[1:] in self


class CMakePackage:
    def define(self, name, value):
        return f"-D{name}={value}"

    def define_from_variant(self, name, variant):
        return self.define(name, "ON" if variant in self.spec else "OFF")


class Recipe(harness.Case):
    def setUp(self):
        super().setUp()
        self.directives = mock.Mock()
        modules = {
            "spack.package": self.directives,
            "spack_repo.builtin.build_systems.cmake": SimpleNamespace(CMakePackage=CMakePackage),
        }
        with mock.patch.dict(sys.modules, modules):
            self.package = runpy.run_path(RECIPE)["Ringtrace"]()

    def test_its_source_is_this_checkout(self):
        self.assertEqual(self.package.git, harness.SOURCE.as_uri())

    def test_it_decides_every_switch(self):
        variants = {call.args[0] for call in self.directives.variant.call_args_list}
        self.package.spec = Spec(mpi=SimpleNamespace(mpicc="mpicc.mpich"), otf2=None)
        said = self.sh("cmake", "-S", harness.SOURCE, "-B", ".", *self.package.cmake_args())
        self.assertEqual(said.stderr, "")  # CMake warns of options that it does not use.
        self.assertEqual(re.findall(r"Wrappers for (\S+):", said.stdout), ["mpicc.mpich"])
        cache = (self.dir / "CMakeCache.txt").read_text()
        switches = re.findall(r"^RINGTRACE_WITH_(\w+):\w+=(.*)", cache, re.M)
        expected = {v: "ON" if v in self.package.spec else "OFF" for v in variants - {"gnuplot"}}
        self.assertEqual({name.lower(): value for name, value in switches}, expected)


if __name__ == "__main__":
    harness.require("cmake", "mpicc.mpich")
    unittest.main()
