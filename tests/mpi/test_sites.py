"""Call sites: named rightly, or not at all."""

import os
import shutil
import unittest

from harness import FRONT, MPIS, Case, launcher, require

PROGRAM = """#include <mpi.h>
#include <stdlib.h>
static inline void inner(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    inner();
    inner();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
"""
BARRIERS = {("app.c:4", "inner"): 2, ("app.c:10", "main"): 1}

# Calls each plugin that its arguments name. Before a name, + keeps it open; "kill" ends it all,
# once the trace folder has had a flush.
HOST = """#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "kill")) {
            system("for i in 1 2 3; do touch mark; "
                   "until find trace -name '*.state' -newer mark | grep -q .; do sleep .01; done; "
                   "sleep .02; done");
            raise(SIGKILL);
        }
        void *plugin = dlopen(argv[i] + (*argv[i] == '+'), RTLD_NOW);
        void (*work)(void) = (void (*)(void))dlsym(plugin, "work");
        printf("%p\\n", (void *)work);
        work();
        if (*argv[i] != '+')
            dlclose(plugin);
    }
    MPI_Finalize();
}
"""
PLUGIN = "#include <mpi.h>\nvoid work(void) { MPI_Barrier(MPI_COMM_WORLD); }\n"


class Sites(Case):
    def setUp(self):
        super().setUp()
        self.env.pop("DEBUGINFOD_URLS", None)

    def build(self, name, source, *options, mpi="mpich"):
        (self.dir / f"{name}.c").write_text(source)
        self.sh(f"mpicc.{mpi}", "-g", f"{name}.c", "-o", name, *options)

    def barriers(self, trace="trace", **options):
        """Also leaves the command's notes in `self.notes`."""
        arguments = ("calls", self.dir / trace, "--by", "site")
        self.notes = self.ringtrace(*arguments, **options).stderr
        rows = self.json(*arguments, **options)
        return {(r["site"], r["function"]): r["count"] for r in rows if r["call"] == "MPI_Barrier"}

    def assert_unnamed(self, reason):
        found = self.barriers()
        self.assertEqual(sum(found.values()), 3)
        for site, function in found:
            self.assertRegex(site, r"^app\+0x[0-9a-f]+$")
            self.assertIsNone(function)
        self.assertIn(reason, self.notes)

    def test_ranks_and_inlined_copies_of_a_line_are_one_site(self):
        for mpi, options, level in zip(MPIS, (("-O2",), ("-no-pie",)), ("trace", "counts")):
            with self.subTest(mpi):
                self.build("app", PROGRAM, *options, mpi=mpi)
                self.trace(mpi, 2, "./app", output=mpi, run_options=("--level", level))
                self.assertEqual(self.barriers(mpi), {k: 2 * n for k, n in BARRIERS.items()})
                self.assertEqual(self.notes, "")
                row = self.json("calls", mpi, "--by", "site")[0]
                folder = self.dir.resolve()
                self.assertEqual(row["module"], str(folder / "app"))
                self.assertEqual((row["file"], row["line"]), (str(folder / "app.c"), 4))

    def test_a_rebuilt_program_gives_no_line_and_the_old_one_does(self):
        for identity in ("sha1", "none"):
            with self.subTest(identity):
                old = self.dir / identity
                old.mkdir()
                self.build("app", PROGRAM, f"-Wl,--build-id={identity}")
                os.utime(self.dir / "app", (1, 1))
                self.trace("mpich", 1, "./app")
                self.assertEqual(self.barriers(), BARRIERS)
                shutil.move(self.dir / "app", old / "app")
                self.assert_unnamed("cannot be read here")
                self.build("app", "\n" + PROGRAM, f"-Wl,--build-id={identity}")
                self.assert_unnamed("has changed since the run")
                self.assertEqual(self.barriers(cwd=old), BARRIERS)

    def test_a_stripped_program_borrows_no_other_functions_name(self):
        self.build("app", PROGRAM, "-s")
        self.trace("mpich", 1, "./app")
        self.assert_unnamed("compile it with -g")

    def run_host(self, *arguments, **options):
        self.build("host", HOST)
        for name in ("a", "b"):
            self.build(name, PLUGIN, "-shared", "-fPIC")
        env = {"RINGTRACE_FLUSH_INTERVAL": "50ms"} if "kill" in arguments else {}
        return self.trace("mpich", 1, "./host", *arguments, env=env, **options).stdout.split()

    def test_plugins_that_stay_or_are_closed_at_once(self):
        self.run_host("+./a", "./b")
        self.assertEqual(self.barriers(), {("a.c:2", "work"): 1, ("b.c:2", "work"): 1})

    def test_plugins_at_one_address_are_not_taken_for_each_other(self):
        first, second = self.run_host("./a", "./b")
        found = self.barriers()
        if first == second:
            self.assertEqual([(site[:2], n) for (site, _), n in found.items()], [("0x", 2)])
            self.assertIn("was unloaded", self.notes)
        else:
            self.assertLessEqual({name for name, _ in found if ":" in name}, {"a.c:2", "b.c:2"})

    def test_a_plugin_after_a_kill(self):
        self.run_host("+./a", "kill", status=None)
        self.assertEqual(self.barriers(), {("a.c:2", "work"): 1})

    def test_a_kill_before_any_event_left_the_ring(self):
        wait = 'system("until test -s trace/*/*.state; do sleep .01; done; kill -KILL $PPID");'
        self.build("app", PROGRAM.replace("MPI_Finalize();", wait))
        env = {"RINGTRACE_FLUSH_INTERVAL": "1h", "RINGTRACE_OUTPUT": "trace"}
        self.sh(*launcher("mpich", 1), "env", f"LD_PRELOAD={FRONT}", "./app", env=env, status=None)
        self.assertEqual(self.barriers(), BARRIERS)


if __name__ == "__main__":
    require(*(f"mpicc.{mpi}" for mpi in MPIS))
    unittest.main()
