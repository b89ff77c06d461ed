"""A plain build and installation by an unprivileged user, used after the tree was moved."""

import os
import pwd
import re
import shutil
import unittest

import harness

# docs/examples/halo.c on two ranks: a face of 24 x 24 doubles each way, for 100 steps.
HALO_CELLS = {(0, 1): (100, 100 * 24 * 24 * 8), (1, 0): (100, 100 * 24 * 24 * 8)}
SOURCES = ("analyzers", "docs", "formats", "libtrace", "reader", "scripts")


class Install(harness.Case):
    def become_unprivileged(self):
        """Makes every later command run as `nobody`, if this is root."""
        self.env["HOME"] = str(self.dir / "home")
        self.env["PATH"] = os.pathsep.join(
            folder for folder in os.get_exec_path() if "/." not in folder
        )
        if os.geteuid() != 0:
            return
        user = pwd.getpwnam("nobody")
        for folder in (self.dir, self.rings):
            os.chown(folder, user.pw_uid, user.pw_gid)
        drop = ["setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]
        start = self.start
        self.start = lambda *command, **options: start(*drop, *command, **options)

    def install(self):
        """Leaves nothing but the installed tree, in another place, and returns that."""
        source, build = self.dir / "my source", self.dir / "my build"
        for name in SOURCES:
            shutil.copytree(harness.SOURCE / name, source / name)
        for name in ("CMakeLists.txt", "LICENSE"):
            shutil.copy(harness.SOURCE / name, source)
        for path in (source, *source.rglob("*")):
            path.chmod(0o755)

        prefix = self.dir / "home" / ".local"
        options = ["-DCMAKE_BUILD_TYPE=None"]  # No optimisation: it builds several times faster.
        if self.sh("test", "-w", "/usr/local", status=None).returncode == 0:
            options.append(f"-DCMAKE_INSTALL_PREFIX={prefix}")
        self.sh("cmake", "-S", source, "-B", build, *options)
        self.sh("cmake", "--build", build, "--parallel", os.cpu_count(), timeout=500)
        self.sh("cmake", "--install", build)
        shutil.rmtree(source)
        shutil.rmtree(build)
        return prefix.rename(self.dir / "moved tree")

    def check_names(self, tree):
        """A shared prefix must not clash with other packages, such as Debian's libtrace."""
        paths = [path for folder in ("bin", "include", "lib") for path in (tree / folder).iterdir()]
        shared_folders = ("cmake", "pkgconfig")
        foreign = [p for p in paths if "ringtrace" not in p.name and p.name not in shared_folders]
        self.assertEqual(foreign, [])
        self.assertEqual(list(tree.rglob("libtrace.*")), [])

    def check_headers(self, tree):
        headers = list((tree / "include").rglob("*.h"))
        self.assertIn(tree / "include" / "ringtrace" / "reader.h", headers)
        for header in headers:
            self.sh("cc", "-std=c99", "-Werror", "-fsyntax-only", "-I", tree / "include", header)

    def check_tracing(self, tree, mpi):
        ringtrace = tree / "bin" / "ringtrace"
        example = tree / "share" / "doc" / "ringtrace" / "examples" / "halo.c"
        self.sh(f"mpicc.{mpi}", "-O1", "-o", "halo", example)
        self.sh(ringtrace, "run", "-o", mpi, "--", *harness.launcher(mpi, 2), "./halo")
        lines = self.sh(ringtrace, "matrix", mpi, "--strict", "--format", "csv").stdout.split()
        rows = [tuple(map(int, line.split(",")[:4])) for line in lines[1:]]
        self.assertEqual({row[:2]: row[2:] for row in rows}, HALO_CELLS)
        self.sh(ringtrace, "plot", "matrix", mpi, "-o", f"{mpi}.svg")
        self.assertRegex((self.dir / f"{mpi}.svg").read_text(), re.compile("<svg.*</svg>", re.S))

    def test_moved_tree(self):
        self.become_unprivileged()
        self.assertNotEqual(self.sh("id", "-u").stdout.strip(), "0")
        tree = self.install()
        with self.subTest("names"):
            self.check_names(tree)
        with self.subTest("headers"):
            self.check_headers(tree)
        for mpi in harness.MPIS:
            with self.subTest(mpi):
                self.check_tracing(tree, mpi)


if __name__ == "__main__":
    harness.require("cmake", "make", "setpriv", "gnuplot", *(f"mpicc.{m}" for m in harness.MPIS))
    unittest.main()
