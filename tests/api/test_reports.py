"""On-the-spot reports, and the samplers that a program starts."""

import math
import os
import re
import statistics
import unittest

from building import Case

PREFIX = r"\[0\] \w+ serial\.c:\d+ \(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\): "
MIB = 1 << 20


class Reports(Case):
    def bodies(self, lines):
        for line in lines:
            self.assertRegex(line, f"^{PREFIX}")
        return "\n".join(re.sub(PREFIX, "", line) for line in lines)

    def test_with_and_without_a_recording(self):
        cpu = max(os.sched_getaffinity(0))
        for level in ("off", "counts"):
            done = self.serial(
                "reports", level=level, preexec_fn=lambda: os.sched_setaffinity(0, {cpu})
            )
            text = self.bodies(done.stdout.splitlines())
            self.assertIn("MPI: not in use\nOpenMP: not in use\n", text)
            self.assertEqual(text.count(f": allowed CPUs {cpu}, on CPU {cpu}\n"), 2)
            self.assertRegex(text, r"timer all: \d+\.\d{9} s on host since reports serial.c:\d+")
            self.assertTrue(text.endswith('100%s, "two"\nlines'))
            grown, shrunk = re.findall(r"resident [^)]*change (\S+) MiB", text)
            self.assertAlmostEqual(float(grown), 64, delta=4)
            self.assertAlmostEqual(float(shrunk), -64, delta=4)
            total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
            number, unit = re.search(r"system memory: total (\S+) (.)iB", text).groups()
            self.assertAlmostEqual(float(number) * 1024 ** " KMGT".index(unit) / total, 1, 2)
        notes = self.rows("notes", "counts")
        self.assertEqual(len(notes), 5)
        self.assertEqual("\n".join(note["text"] for note in notes), text)

    def sample(self, *command, **options):
        done = self.serial("sample", *command, **options)
        self.assertIn("its period must be", done.stderr)
        lines = done.stdout.splitlines()
        names = ("samples", "mean", "std", "min", "max", "last")
        metrics = [dict(zip(names, map(float, line.split()))) for line in lines[:8]]
        return metrics, self.bodies(lines[8:])

    def test_sampler_sees_cpu_and_memory(self):
        hidden = {"CUDA_VISIBLE_DEVICES": "", "RINGTRACE_SYSROOT": str(self.dir)}
        (cpu, resident, _, *gpu), text = self.sample("true", env=hidden)
        self.assertGreaterEqual(cpu["samples"], 6)
        self.assertTrue(0 < cpu["mean"] < 200 and cpu["min"] <= cpu["mean"] <= cpu["max"], cpu)
        self.assertAlmostEqual(resident["max"] - resident["min"], 64 * MIB, delta=4 * MIB)
        self.assertTrue(MIB < resident["std"] < 40 * MIB)
        self.assertTrue(all(not each["samples"] and math.isnan(each["mean"]) for each in gpu))
        self.assertRegex(text, r"CPU, sampled: mean \S+%, std \S+%, min \S+%, max \S+%, samples")
        self.assertIn("GPU: unavailable: none is visible", text)
        self.assertEqual(self.json("counters", "trace"), [])  # The forked child records nothing.

    def test_sampler_follows_a_gpu(self):
        card = self.dir / "sys/class/drm/card0/device"
        (card / "hwmon/hwmon0").mkdir(parents=True)
        files = {"vendor": "0x1002", "uevent": "PCI_SLOT_NAME=0000:c1:00.0", "product_name": "MI"}
        files.update(gpu_busy_percent=20, mem_info_vram_used=256 * MIB)
        files.update({"mem_info_vram_total": 1024 * MIB, "hwmon/hwmon0/power1_average": 10**8})
        for name, value in {**files, "later": 80}.items():
            (card / name).write_text(f"{value}\n")
        env = {"RINGTRACE_SYSROOT": str(self.dir)}
        metrics, text = self.sample("mv", card / "later", card / "gpu_busy_percent", env=env)
        busy, memory, share, watts, joules = metrics[3:]

        high = round(busy["samples"] * (busy["mean"] - 20) / 60)
        values = [80] * high + [20] * (int(busy["samples"]) - high)
        self.assertEqual((busy["min"], busy["max"]), (20, 80))
        self.assertAlmostEqual(busy["std"], statistics.stdev(values), 5)
        self.assertEqual((memory["mean"], share["mean"], watts["mean"]), (256 * MIB, 25, 100))
        seconds = float(re.search(r"time: (\S+) s", text).group(1))
        energy = float(re.search(r"GPU 0 energy: (\S+) J", text).group(1))
        self.assertTrue(100 * 0.06 <= joules["last"] <= 100 * seconds <= energy + 0.001, text)
        self.assertIn("GPU 0: MI, bus id 0000:c1:00.0, compute units unknown, memory 1.000 G", text)


if __name__ == "__main__":
    unittest.main()
