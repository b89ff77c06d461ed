"""Copies of the built tree that lack some of its modules."""

import shutil

import harness


def copy_without(folder, *modules):
    """Returns the copy's command."""
    (folder / "bin").mkdir(parents=True)
    shutil.copy(harness.RINGTRACE, folder / "bin")
    ignore = shutil.ignore_patterns(*modules)
    shutil.copytree(harness.BUILD / "lib", folder / "lib", symlinks=True, ignore=ignore)
    return folder / "bin" / "ringtrace"
