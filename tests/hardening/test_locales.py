"""Locales with a decimal comma and with a dotless i, made for the test; C; and a missing one."""

import subprocess
import tempfile
import unittest

from sensors.stage import RAPL, Stage

from harness import MPIS, PROGRAMS, require

GERMAN, TURKISH = "de_DE.UTF-8", "tr_TR.ISO-8859-9"
LOCALES = (GERMAN, TURKISH, "xx_YY.nonsense")
ANSWERS = (
    "summary",
    "calls",
    "histogram",
    "timers",
    "counters",
    "usage",
    "energy",
    "waits",
    "dump",
)
FILES = {
    "timeline.svg": ("plot", "timeline"),
    "histogram.png": ("plot", "histogram"),
    "matrix.svg": ("plot", "matrix"),
    "usage.svg": ("plot", "usage"),
    "page.html": ("report",),
    "base.json": ("baseline",),
    "perfetto.json": ("export", "--as", "perfetto"),
    "mean.mtx": ("export", "--as", "mtx", "--value", "mean"),
}


class Locales(Stage):
    @classmethod
    def setUpClass(cls):
        cls.locales = tempfile.TemporaryDirectory(prefix="rt-test-")
        cls.addClassCleanup(cls.locales.cleanup)
        for name in (GERMAN, TURKISH):
            source, encoding = name.split(".")
            command = ["localedef", "-i", source, "-f", encoding, f"{cls.locales.name}/{name}"]
            subprocess.run(command, check=True)

    def setUp(self):
        super().setUp()
        del self.env["RINGTRACE_RUN_ID"]
        self.env.update(LOCPATH=self.locales.name, LC_ALL="C")
        self.put(f"{RAPL}:0", name="package-0", energy_uj=0, max_energy_range_uj=10**12)

    def test_a_program_that_sets_its_locale(self):
        settings = {"RINGTRACE_FLUSH_INTERVAL": "0.5MIN", "RINGTRACE_PCONTROL": "SWITCH"}
        settings.update(RINGTRACE_LANE_SIZE="0.5MIB", RINGTRACE_SAMPLE_INTERVAL="0.001")
        # MPICH does not start in Turkish, traced or not: UCX fails to parse its own defaults.
        for mpi, locale in zip(MPIS * 2, (GERMAN, GERMAN, TURKISH, LOCALES[-1])):
            with self.subTest(mpi=mpi, locale=locale):
                env = {**settings, "LC_ALL": locale}
                options = ("--internal",) * (mpi == "openmpi")
                done = self.trace(
                    mpi, 2, PROGRAMS / f"localized.{mpi}", env=env, run_options=options
                )
                self.assertEqual(done.stdout, ("1.5\n" if locale == LOCALES[-1] else "1,5\n") * 2)
                self.assertNotRegex(done.stderr, "cannot|not recorded")
                self.assertEqual(self.matrix("--strict"), {(0, 1): (1, 8)})
                self.assertEqual(
                    [row["value"] for row in self.json("counters", "trace")], [1.5] * 2
                )
                notes = [row["text"] for row in self.json("notes", "trace")]
                self.assertEqual(len(notes), 2)
                for text in notes:
                    self.assertRegex(text, r"\d\.\d")
                    self.assertNotRegex(text, r"\d,\d")
                self.assertGreater(self.usage()["process", "rss"]["max"], 1 << 20)
                self.assertEqual(self.joules()["total"], 0)

    def results(self, locale):
        self.env["LC_ALL"] = locale
        results = {}
        for command in ANSWERS:
            for form in ("table", "csv", "json"):
                results[command, form] = self.ringtrace(command, "trace", "--format", form).stdout
        results["window"] = self.ringtrace("calls", "trace", "--from", "0.001").stdout
        for name, command in FILES.items():
            self.ringtrace(*command, "trace", "-o", name)
            results[name] = (self.dir / name).read_bytes()
        rules = ("--threshold", "time=2.5%")
        results["diff"] = self.ringtrace("diff", "base.json", "trace", *rules).stdout
        return results

    def test_answers_and_files_are_the_same_in_each(self):
        (self.dir / "größe İı").symlink_to(PROGRAMS / "localized.openmpi")
        self.trace("openmpi", 2, "./größe İı", env={"RINGTRACE_SAMPLE_INTERVAL": "5ms"})
        expected = self.results("C")
        self.assertIn("größe İı".encode(), expected["matrix.svg"])
        for locale in LOCALES:
            different = [
                key for key, value in self.results(locale).items() if value != expected[key]
            ]
            self.assertEqual(different, [], locale)


if __name__ == "__main__":
    require("localedef", "gnuplot", *(f"mpirun.{mpi}" for mpi in MPIS))
    unittest.main()
