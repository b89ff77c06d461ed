"""Real C and Fortran programs give the same results traced, and every message has its match."""

import re
import unittest
from pathlib import Path

from harness import Case, launcher, require

PSEUDOPOTENTIALS = Path("/usr/share/espresso/pseudo")
ALUMINIUM = f"""&control pseudo_dir='{PSEUDOPOTENTIALS}', outdir='.', disk_io='none' /
&system ibrav=2, celldm(1)=7.6, nat=1, ntyp=1, ecutwfc=10, occupations='smearing', degauss=0.04 /
&electrons /
ATOMIC_SPECIES
Al 26.98 Al.pz-vbc.UPF
ATOMIC_POSITIONS alat
Al 0 0 0
K_POINTS automatic
2 2 2 1 1 1
"""
# hpcc reads the first word of each line: a matrix of order 120 in blocks of 20, on a 1 by 2 grid.
HPCC = "- - - 8 1 120 1 20 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 - 0 0 0 0"


class Applications(Case):
    def setUp(self):
        super().setUp()
        self.env.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    def assert_whole(self):
        self.ringtrace("check", "trace")
        self.assertTrue(self.matrix("--class", "collective", "--strict"))

    def test_quantum_espresso(self):
        def results(output):
            return re.findall(r"(?m)^.*(?:total energy|Fermi energy|scf accuracy) .*$", output)

        (self.dir / "al.in").write_text(ALUMINIUM)
        plain = results(self.sh(*launcher("openmpi", 2), "pw.x", "-i", "al.in").stdout)
        self.assertTrue(any(line.startswith("!") for line in plain), "it did not converge")
        self.assertEqual(results(self.trace("openmpi", 2, "pw.x", "-i", "al.in").stdout), plain)
        self.assert_whole()

    def test_hpcc(self):
        def results():
            output = self.dir / "hpccoutf.txt"
            names = r"Success|HPL_[RAXB]norm\w|\w*RandomAccess\w*_Errors|\w+_maxErr|PTRANS_residual"
            found = re.findall(rf"(?m)^(?:{names})=.*$", output.read_text())
            output.unlink()
            return found

        (self.dir / "hpccinf.txt").write_text("\n".join(HPCC.split()) + "\n")
        self.sh(*launcher("openmpi", 2), "hpcc")
        plain = results()
        self.assertIn("Success=1", plain)
        self.assertGreater(len(plain), 5)
        self.trace("openmpi", 2, "hpcc")
        self.assertEqual(results(), plain)
        self.assertTrue(self.matrix())
        self.assert_whole()


if __name__ == "__main__":
    require("mpirun.openmpi", "hpcc", "pw.x")
    unittest.main()
