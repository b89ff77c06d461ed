"""A seeded sample of what test_read_every_byte.c tries, as the user meets it."""

import random
import unittest

import harness
import synth


class Damage(harness.Case):
    def setUp(self):
        super().setUp()
        with synth.Run(self.dir / "trace", ranks=2) as run:
            for process in run:
                process.block_events = 2
                for size in range(6):
                    process.send(1 - process.rank, 10**size)
        self.file = run.path(0)

    def answer(self, trace, *options):
        return self.ringtrace("matrix", trace, "--format", "csv", *options, status=None)

    def try_sample(self, trace, file):
        right = self.answer(trace).stdout
        self.assertIn("0,1,6,111111", right)
        whole = file.read_bytes()
        draw = random.Random(1)
        altered = 0
        for attempt in range(30):
            at = draw.randrange(len(whole))
            changed = bytes([whole[at] ^ draw.randrange(1, 256)]) + whole[at + 1 :]
            file.write_bytes(whole[:at] + (changed if attempt % 2 else b""))
            with self.subTest(at=at, cut=not attempt % 2):
                result = self.answer(trace)
                strict = self.answer(trace, "--strict")
                altered += result.stdout != right
                if not result.stderr:
                    self.assertEqual((result.returncode, result.stdout), (0, right))
                    self.assertEqual((strict.returncode, strict.stdout), (0, right))
                    continue
                label = {0: "ringtrace: warning: ", 2: "ringtrace: error: "}[result.returncode]
                self.assertIn(label, result.stderr)
                self.assertEqual((strict.returncode, strict.stdout), (2, ""))
        self.assertGreater(altered, 5)

    def test_a_trace_file(self):
        self.try_sample("trace", self.file)

    def test_a_merged_file(self):
        self.ringtrace("merge", "trace", "-o", "merged.rt")
        self.try_sample("merged.rt", self.dir / "merged.rt")


if __name__ == "__main__":
    unittest.main()
