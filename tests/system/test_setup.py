"""How the scripts install packages, with stand-ins for the package tools."""

import shutil
import unittest

import harness

LIST = "# A comment.\n\npresent\nabsent\nreplaced  sort\nunreplaced no-such-command"


class Setup(harness.Case):
    def setUp(self):
        super().setUp()
        self.scripts = self.dir / "a checkout" / "scripts"
        (self.scripts / "packages").mkdir(parents=True)
        shutil.copy(harness.SOURCE / "scripts" / "setup.sh", self.scripts)
        self.tools = self.dir / "tools"
        self.tools.mkdir()
        for name in ("dirname", "env", "sort", "true"):
            (self.tools / name).symlink_to(shutil.which(name))
        self.tool("dpkg-query", 'case $3 in present) echo "<installed>";; *) exit 1;; esac')
        self.tool("sudo", '"$@"')
        self.tool("apt-get", 'echo "$*" >>apt.log')
        self.log = self.dir / "apt.log"

    def tool(self, name, script):
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def install(self, text, status=0, no_install=""):
        (self.scripts / "packages" / "some.txt").write_text(text)
        script = 'set -euo pipefail; source "$0"; install_packages some'
        env = {"PATH": str(self.tools), "NO_INSTALL": no_install}
        command = [shutil.which("bash"), "-c", script, self.scripts / "setup.sh"]
        return self.sh(*command, env=env, status=status).stderr

    def test_installs_and_names_only_what_is_missing(self):
        self.assertIn("minutes: absent unreplaced\n", self.install(LIST))
        self.assertRegex(self.log.read_text(), r"update\n.* --no-remove absent unreplaced\n$")

    def test_leaves_apt_alone_when_nothing_is_missing(self):
        self.assertEqual(self.install("present\n"), "")
        self.assertFalse(self.log.exists())

    def test_leaves_apt_alone_when_told_to(self):
        self.install(LIST, no_install="1")
        self.assertFalse(self.log.exists())

    def test_failed_installation_names_the_way_out(self):
        self.tool("apt-get", "exit 100")
        self.assertIn("NO_INSTALL=1", self.install(LIST, status=2))

    def test_without_apt_names_the_packages_and_the_way_out(self):
        (self.tools / "apt-get").unlink()
        self.assertRegex(self.install(LIST, status=2), "absent unreplaced.*NO_INSTALL=1")


if __name__ == "__main__":
    unittest.main()
