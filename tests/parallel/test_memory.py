"""What rank 0 holds for each further process, counted in the bytes that it gets from malloc."""

# unsanitized: the sanitizer has a malloc of its own

import os
import unittest

from compare import RANK, ParallelCase
from synth.solver import generate

from harness import PROGRAMS

RANKS = 6
NODES = 16 * RANKS  # With so many, rank 0 reads next to none itself.
SIZES = (16 * NODES, 32 * NODES)
COUNTER = PROGRAMS / "libparallel_heap.so"
COUNT = f'[ {RANK} != 0 ] || export LD_PRELOAD="$LD_PRELOAD $0"; exec "$@"'
# The reader alone; with times by region and the matching; with facts by rank; and with what the
# samples of S tell of each delay. These are a fifth above what it takes, part of which is the
# message of one of the five other ranks.
MOST_BYTES = {"calls T": 500, "waits T": 1500, "diff T T": 2900, "waits S --causes": 2800}


class Memory(ParallelCase):
    def heap(self, question, processes):
        words = [f"{word}{processes}" if word in ("S", "T") else word for word in question.split()]
        # On one core, it has no further threads with their own buffers.
        inside = ("taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c", COUNT, COUNTER)
        self.parallel(*words, ranks=RANKS, inside=inside)
        return int((self.dir / "heap").read_text())

    def test_rank_0_holds_little_for_each_process(self):
        for processes in SIZES:
            options = {"ranks": processes, "per_node": processes // NODES, "files": "node"}
            generate(self.dir / f"T{processes}", steps=2, **options)
            generate(self.dir / f"S{processes}", steps=2, samples=4, **options)
        for question, most in MOST_BYTES.items():
            with self.subTest(question):
                few, many = (self.heap(question, processes) for processes in SIZES)
                each = (many - few) / (SIZES[1] - SIZES[0])
                print(f"{question}: {each:.0f} bytes")
                self.assertGreater(each, 0, "nothing was counted")
                self.assertLess(each, most)


if __name__ == "__main__":
    unittest.main()
