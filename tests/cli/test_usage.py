"""Help, mistakes on the command line, and `config`: all that needs no trace."""

import os
import re
import unittest

from harness import Case

ANSWERS = ("summary", "matrix", "histogram", "calls", "dump", "runs")


class Help(Case):
    def test_every_listed_command_has_help_with_an_example(self):
        names = re.findall(r"^  ([a-z]+)  +[A-Z]", self.ringtrace("--help").stdout, re.MULTILINE)
        self.assertLessEqual({*ANSWERS, "config"}, set(names))
        for name in names:
            with self.subTest(name):
                text = self.ringtrace(name, "--help").stdout
                self.assertTrue(text.startswith(f"Usage: ringtrace {name} "))
                self.assertIn(f"ringtrace {name}", text.partition("\nExample")[2])
                self.assertEqual(self.ringtrace("help", name).stdout, text)

    def test_no_arguments_is_help_on_stderr(self):
        result = self.ringtrace(status=2)
        self.assertEqual((result.stdout, result.stderr), ("", self.ringtrace("help").stdout))

    def test_version(self):
        self.assertRegex(self.ringtrace("--version").stdout, r"^ringtrace \d+\.\d+\.\d+\n$")


class Mistakes(Case):
    def refused(self, *arguments):
        result = self.ringtrace(*arguments, status=2)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_messages_name_the_cause_and_the_way_out(self):
        for line, expected in {
            "sumary t": "Did you mean 'summary'?",
            "hist t": "Did you mean 'histogram'?",
            "help martix": "Did you mean 'matrix'?",
            "xyzzy": "'ringtrace --help' lists them",
            "--format csv matrix t": "must come before --format",
            "matrix t --fromat=csv": "no option --fromat. Did you mean --format?",
            "matrix t -format csv": "no option -format. Did you mean --format?",
            "matrix t -x": "no option -x",
            "dump t --by rank": "dump has no option --by",
            "matrix t --format": "--format needs a value",
            "matrix t --strict=1": "--strict takes no value",
            "matrix t --format xml": "table|csv|json",
            "matrix t --by core": "rank|node",
            "matrix": "the trace folder is missing",
            "matrix t u": "'u' is one argument too many",
            "calls t --from soon": "--from cannot be 'soon'",
            "calls t --from nan": "--from cannot be 'nan'",
            "calls t --to -1": "--to cannot be '-1'",
            "calls t --from 2 --to 1500ms": "--from must be earlier than --to",
        }.items():
            with self.subTest(line):
                self.assertIn(expected, self.refused(*line.split()))

    def test_bad_rank_lists(self):
        for text in ("", "3-1", "1,", ",1", "1-", "-1", "a", "1 2", "1-2-3", "9" * 30):
            with self.subTest(text):
                self.assertIn("such as 0-3,8", self.refused("calls", "t", "--ranks", text))

    def test_bad_region_names(self):
        for text in ("", "setup", "1=", "1=2", "1=all", "1=a,1=b", "1=a,2=a", "-1=a", "1=a,"):
            with self.subTest(text):
                self.assertIn("1=setup", self.refused("calls", "t", "--region-names", text))

    def test_missing_empty_and_foreign_folders(self):
        (self.dir / "empty").mkdir()
        (self.dir / "foreign" / "inner").mkdir(parents=True)
        for name in ("foreign/notes.txt", "foreign/inner/0.rt", "plain"):
            (self.dir / name).write_text("not a trace\n" * 100)
        for command in ANSWERS:
            for path in ("missing", "empty", "foreign", "plain"):
                with self.subTest(command=command, path=path):
                    self.assertIn(path, self.refused(command, path, "--format", "csv"))

    def test_an_argument_cannot_steer_the_terminal(self):
        self.assertIn(r"'\x1b[2J\u009b'", self.refused("\x1b[2J\x9b"))


class Config(Case):
    def test_value_default_and_meaning(self):
        rows = self.rows("config", env={"RINGTRACE_LEVEL": "profile"})
        level = next(row for row in rows if row["setting"] == "level")
        self.assertEqual((level["value"], level["default"]), ("profile", "trace"))
        self.assertEqual(level["variable"], "RINGTRACE_LEVEL")
        table = self.ringtrace("config").stdout
        for row in rows:
            self.assertTrue(row["meaning"])
            self.assertRegex(table, rf"(?m)^{row['setting']} ")

    def test_a_bad_value_is_named(self):
        errors = self.ringtrace("config", env={"RINGTRACE_LEVEL": "loud"}, status=2).stderr
        for part in ("RINGTRACE_LEVEL", "'loud'", "trace|profile"):
            self.assertIn(part, errors)

    def test_a_misspelt_variable_is_pointed_out(self):
        errors = self.ringtrace("config", env={"RINGTRACE_LEVLE": "counts"}).stderr
        self.assertIn("mean RINGTRACE_LEVEL?", errors)
        self.assertEqual(self.ringtrace("config").stderr, "")


class Text(Case):
    """A setting's value is the shortest way to put any bytes into a cell."""

    def cell(self, read, value):
        rows = read("config", env={"RINGTRACE_OUTPUT": value, "LC_ALL": "C"})
        return next(row["value"] for row in rows if row["setting"] == "output")

    def test_csv_and_json_keep_text_intact(self):
        for value in ("a,b", 'say "hi"', "two\nlines", "größe 日本 🙂", "back\\slash", "\x1b[0m"):
            with self.subTest(value):
                self.assertEqual(self.cell(self.rows, value), value)
                self.assertEqual(self.cell(self.json, value), value)

    def test_csv_holds_no_formula(self):
        for value in ("=1+1", "+1", "-1", '@SUM("a",1)', "\t=1"):
            self.assertEqual(self.cell(self.rows, value), "'" + value)
            self.assertEqual(self.cell(self.json, value), value)

    def test_stray_bytes_become_valid(self):
        for raw in (b"a\xffb", b"a\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"end\xc3"):
            self.assertEqual(self.cell(self.json, os.fsdecode(raw)), raw.decode(errors="replace"))

    def test_tables_escape_controls_and_align_wide_characters(self):
        def first_lines(value):
            return self.ringtrace("config", env={"RINGTRACE_OUTPUT": value}).stdout.splitlines()

        self.assertIn(r"a\x1b[1m\x0ab\u202e", first_lines("a\x1b[1m\nb\u202e")[1])
        heading, row = first_lines("日本語")[:2]
        self.assertEqual(row.index("ringtrace-out") + 3, heading.index("default"))


class Stdout(Case):
    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.assertIn("cannot write", self.ringtrace("config", stdout=full, status=2).stderr)

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        result = self.ringtrace("config", stdout=writer, status=None, restore_signals=False)
        self.assertEqual(result.stderr, "")


if __name__ == "__main__":
    unittest.main()
