"""What a script may rely on, as surface.txt lists it, is still there."""

import re
import unittest

from frozen import HERE, V1, Frozen

from harness import SOURCE


def listed(kind):
    lines = map(str.split, (HERE / "surface.txt").read_text().splitlines())
    found = [words[1:] for words in lines if words[:1] == [kind]]
    assert found
    return found


class Surface(Frozen):
    def offered(self, *words):
        return set(self.ringtrace("--complete", *words, "").stdout.split()[1:])

    def test_commands_and_options(self):
        for command, *options in listed("command"):
            with self.subTest(command=command):
                # An option that has begun to want a value would swallow the --help after it.
                words = []
                for option in options:
                    name, equals, _ = option.partition("=")
                    words += [name, "x"] if equals else [name, "--help"]
                output = self.ringtrace(command, *words).stdout
                self.assertTrue(output.startswith(f"Usage: ringtrace {command}"), output)
                for option in options:
                    name, equals, choices = option.partition("=")
                    shown = re.search(rf"^  (-\w, )?{name}\b(?!-)( \S|,)?", output, re.M)
                    self.assertTrue(shown, option)
                    if name.startswith("--"):
                        self.assertEqual(bool(shown[2]), bool(equals), option)
                    if choices:
                        self.assertLessEqual(set(choices.split("|")), self.offered(command, name))

    def test_operands(self):
        for *words, choices in listed("operand"):
            self.assertLessEqual(set(choices.split("|")), self.offered(*words))

    def test_columns(self):
        for columns, *question in listed("columns"):
            header = self.ringtrace(*question, "--format", "csv", status=None).stdout.split("\n")[0]
            self.assertTrue(f"{header},".startswith(f"{columns},"), f"{question}: {header}")

    def test_settings(self):
        for name, *values in listed("setting"):
            for value in values:
                with self.subTest(setting=name, value=value):
                    rows = self.rows("config", env={f"RINGTRACE_{name.upper()}": value})
                    self.assertIn((name, value), [(row["setting"], row["value"]) for row in rows])

    def test_calls_keep_their_ids(self):
        table = (SOURCE / "formats/calls/calls.def").read_text()
        now = {" ".join(call) for call in re.findall(r"^RT_CALL\((\d+), (\w+)", table, re.M)}
        self.assertEqual(set((V1 / "calls.txt").read_text().splitlines()) - now, set())


if __name__ == "__main__":
    unittest.main()
