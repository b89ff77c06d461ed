"""Builds programs against the build tree, as users do against an installed one."""

import harness

SOURCES = harness.SOURCE / "tests" / "api" / "programs"
INCLUDE = harness.SOURCE / "libtrace" / "api" / "include"
HEADERS = [f"-I{INCLUDE}", f"-I{harness.SOURCE / 'libtrace' / 'monitoring' / 'include'}"]
LIBRARY = harness.BUILD / "lib"
LINK = ["-Wl,--as-needed", f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lringtrace"]
LEVELS = ("trace", "profile", "counts")


def line_of(name, mark):
    lines = (SOURCES / name).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if mark in line)


class Case(harness.Case):
    def serial(self, *arguments, level="trace", env=None, **options):
        """Runs programs/serial.c, which records into a folder named after the level."""
        env = {"RINGTRACE_LEVEL": level, "RINGTRACE_OUTPUT": level, **(env or {})}
        return self.sh(harness.PROGRAMS / "api_serial", *arguments, env=env, **options)

    def keyed(self, command, *arguments):
        """A command's JSON rows by their first column, which must differ."""
        rows = self.json(command, *arguments)
        keyed = {next(iter(row.values())): row for row in rows}
        self.assertEqual(len(keyed), len(rows))
        return keyed

    def column(self, name, command, *arguments):
        return {key: row[name] for key, row in self.keyed(command, *arguments).items()}
