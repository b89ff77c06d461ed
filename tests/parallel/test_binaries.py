"""Ranks that do not see the program as rank 0 does change no answer."""

import shutil
import unittest

from compare import RANK, ParallelCase

from harness import PROGRAMS, require

# A program that is not where it ran is looked for in the current folder.
ELSEWHERE = ("sh", "-c", f'[ {RANK} = 0 ] || cd "$0"; exec "$@"')


class Binaries(ParallelCase):
    def test_a_rank_without_the_program_or_its_lines_changes_no_answer(self):
        for folder in ("ran", "empty", "stripped"):
            (self.dir / folder).mkdir()
        program = shutil.copy(PROGRAMS / "planted.mpich", self.dir / "ran")
        self.trace("mpich", 2, program, "allreduce", "sleep", 2)
        self.sh("strip", "--strip-debug", "-o", "stripped/planted.mpich", program)
        shutil.move(program, self.dir)
        trace = self.dir / "trace"
        self.assertIn("planted.c", self.ringtrace("functions", trace, "--by", "line").stdout)
        for folder, question in (
            ("empty", f"waits {trace} --by function --format csv"),
            ("stripped", f"waits {trace} --causes --format csv"),
            ("stripped", f"functions {trace} --by line --format csv"),
            ("stripped", f"report {trace} -o out.html"),
            ("empty", f"report {trace} --from 0.001 -o out.html"),
        ):
            self.same(question, ranks=2, inside=(*ELSEWHERE, folder))


if __name__ == "__main__":
    require("strip")
    unittest.main()
