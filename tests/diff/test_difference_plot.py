"""`plot matrix` of two runs."""

import unittest

from cli.pictures import svg_texts
from solver import DiffCase

from harness import require


def sends(src, dst, size):
    return lambda p, region, fields: p.rank == src and p.send(dst, size, **fields)


class Difference(DiffCase):
    def texts(self, *arguments):
        self.ringtrace("plot", "matrix", *arguments, "-o", "out.svg", "--keep")
        return svg_texts(self.dir / "out.svg")

    def test_cells_are_new_minus_base(self):
        name = "`touch x` @b_c"
        self.write("a", extra=sends(0, 2, 25))
        self.write(name, run="b", extra=sends(3, 1, 768))
        texts = self.texts("a", name)
        data = (self.dir / "out.svg.csv").read_text()
        self.assertEqual(data, "src,dst,change\n0,2,-100\n3,1,3072\n")
        self.assertLessEqual({"-100 B", "+3 KiB", f"Change in bytes: {name} minus a"}, set(texts))
        self.assertIn("4 ranks; 2 cells differ; p2p", texts)
        self.assertIn("-4", self.texts("a", name, "--value", "messages"))
        self.assertIn("+768 B", self.texts("a", name, "--value", "mean"))
        self.assertIn("No difference", self.texts("a", "a"))

    def test_refusals_leave_no_picture(self):
        sides = self.write("a"), self.write("b", ranks=5)
        self.assertIn("do not correspond", self.refused("plot", "matrix", *sides, "-o", "x.svg"))
        self.assertIn(
            "only `plot matrix`", self.refused("plot", "histogram", *sides, "-o", "x.svg")
        )
        self.assertEqual(list(self.dir.glob("*.svg*")), [])


if __name__ == "__main__":
    require("gnuplot")
    unittest.main()
