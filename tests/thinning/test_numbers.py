"""The steps of made-up thinned runs keep the numbers that they really had."""

import unittest

from steps.programs import MS, US, Job

import harness

STEP = MS + 10 * US


class Numbers(harness.Case):
    def record(self, trace, finalizing):
        """300 steps. The last slice begins after step 160, and its last 20 steps are kept."""

        def steps(count):
            for _ in range(count):
                with job.region("advance"):
                    job.compute(MS)
                    job.collective("norm")

        with Job(self.dir / trace, 2) as job:
            for kept, summed in ((60, 80), (20, 140)):
                steps(kept)
                for process in job.run:
                    process.fate("kept")
                steps(summed)
                if summed == 140:
                    # A visit that ends after MPI_Finalize makes the slice last until then.
                    with job.region("finish", 2):
                        job.call("finish", "MPI_Finalize", time=finalizing)
                for process in job.run:
                    process.slice(kept=3 * 20 + 3 if summed == 140 else 0)

    def test_a_slow_finalize_shifts_no_step(self):
        for finalizing in (US, 1000 * MS):
            self.record(f"trace{finalizing}", finalizing)
            for options in ((), ("--region", "advance")):
                with self.subTest(finalizing=finalizing, options=options):
                    rows = self.json("steps", f"trace{finalizing}", *options)
                    numbers = [row["step"] for row in rows]
                    true = [round(row["start_seconds"] * 1e9 / STEP) + 1 for row in rows]
                    self.assertEqual(numbers, true)
                    self.assertLessEqual({30, 150, 290}, set(numbers))
                    self.assertFalse({100, 200} & set(numbers))


if __name__ == "__main__":
    unittest.main()
