"""The gnuplot scripts, run by hand on CSV files."""

import re
import unittest

from pictures import svg_texts

from harness import BUILD, Case, require

SCRIPTS = BUILD / "share/ringtrace/gnuplot"
HEADER = "src,dst,messages,bytes\n"
MATRIX = HEADER + "0,1,100,3145728\n1,0,4,2048\n2,3,5,0\n"


class Scripts(Case):
    def gnuplot(self, table, *arguments, kind="matrix", name="in.csv", status=0):
        (self.dir / name).write_bytes(table.encode())
        script = SCRIPTS / f"{kind}.gp"
        return self.sh("gnuplot", "-c", script, name, "out.svg", *arguments, status=status)

    def texts(self, table, *arguments, **options):
        self.assertEqual(self.gnuplot(table, *arguments, **options).stderr, "")
        return svg_texts(self.dir / "out.svg")

    def test_cells_are_labelled_with_each_value(self):
        for value, labels in (
            ("bytes", {"3 MiB", "2 KiB", "0 B", "0 B messages", "no messages"}),
            ("messages", {"100", "4", "5"}),
            ("mean", {"30.7 KiB", "512 B", "0 B"}),
        ):
            texts = self.texts(MATRIX, value)
            self.assertLessEqual(labels | {"4 ranks; 109 messages, 3 MiB"}, set(texts))

    def test_one_cell_equal_cells_and_none(self):
        self.assertIn("1 rank; 1 message, 8 B", self.texts(HEADER + "0,0,1,8\n"))
        self.assertEqual(self.texts(HEADER + "0,1,1,3000\n1,0,1,3000\n").count("2.93 KiB"), 2)
        self.assertNotIn("log scale", self.texts(HEADER + "0,1,7,0\n"))
        self.assertIn("No traffic", self.texts(HEADER))

    def test_many_ranks_are_binned_and_nothing_is_lost(self):
        rows = "".join(f"{rank},{rank + 99},1,1099511627776\n" for rank in range(0, 100000, 100))
        note = "100,000 ranks, binned: each cell is 512 by 512; 1,000 messages, 1000 TiB"
        self.assertIn(note, self.texts(HEADER + rows))
        self.assertLess((self.dir / "out.svg").stat().st_size, 200000)

    def test_nodes_by_name(self):
        texts = self.texts(HEADER + "n_1,`touch ran`,1,8\n`touch ran`,n_1,1,8\n")
        self.assertEqual((texts.count("n_1"), texts.count("`touch ran`")), (2, 2))
        self.assertIn("2 nodes; 2 messages, 16 B", texts)
        self.assertFalse((self.dir / "ran").exists())

    def test_files_that_a_spreadsheet_saved(self):
        expected = self.texts(MATRIX)
        for table in (
            "\ufeff" + MATRIX.replace("\n", "\r\n"),
            "sep=;\n" + MATRIX.replace(",", ";"),
            MATRIX.replace(",", "\t"),
            re.sub(r"\w+", r'"\g<0>"', MATRIX),
            "Run of Monday\n\n" + MATRIX + ",,,\n",
            MATRIX.replace("3145728", "3.145728E+06").replace("2048", "2048.00"),
            "Bytes,note,Messages,Src,Dst\n3145728,a,100,0,1\n2048,,4,1,0\n0,b,5,2,3",
        ):
            with self.subTest(table):
                self.assertEqual(self.texts(table), expected)

    def test_what_could_be_misread_is_refused(self):
        for table, cause in (
            (MATRIX.replace("2048", '"2,048"'), "under bytes has a comma"),
            ("Title\n\n" + MATRIX.replace("2048", '"2,048"'), "has a comma"),
            (MATRIX.replace("2048", "2.048"), "row 2 after the header: bytes is 2.048"),
            (MATRIX.replace("2048", "2.000"), "bytes is 2.000"),
            (MATRIX.replace("2048", "2 KiB"), "bytes is 2 KiB"),
            (MATRIX.replace("2048", ""), "bytes is no number"),
            (MATRIX.replace("1,0,4", "-1,0,4"), "src is -1"),
            (MATRIX.replace("messages", "count"), "no header row"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.gnuplot(table, status=2).stderr)
                self.assertFalse((self.dir / "out.svg").exists())

    def test_a_name_that_looks_like_a_command_is_a_file(self):
        self.assertIn("3 MiB", self.texts(MATRIX, name="<touch ran"))
        self.assertFalse((self.dir / "ran").exists())

    def test_histogram(self):
        header = "min_bytes,max_bytes,messages,bytes\n"
        table = header + "0,0,1,0\n4,7,1,4\n1024,2047,2,3072\n"
        labels = {"0 B", "4 to 7 B", "1 KiB to < 2 KiB", "2  (50.0%)", "1  (25.0%)"}
        self.assertLessEqual(labels, set(self.texts(table, kind="histogram")))
        self.assertIn("1.5 KiB", self.texts(table, "mean", kind="histogram"))
        self.assertIn("0 B", self.texts(header + "0,0,3,0\n", "bytes", kind="histogram"))
        self.assertIn("No traffic", self.texts(header, kind="histogram"))


if __name__ == "__main__":
    require("gnuplot")
    unittest.main()
