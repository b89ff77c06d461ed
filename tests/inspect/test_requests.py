"""The socket of a process that the test has started: who is answered, and careless watchers."""

import errno
import os
import socket
import struct
import sys
import unittest

import jobs
from jobs import ALONE

NOBODY = 65534


def request(ask, level=b""):
    return struct.pack("<I28s", ask, level)


class Requests(jobs.Case):
    def setUp(self):
        super().setUp()
        self.job, _ = self.launch(ALONE, "wait")
        (ring,) = self.rings.glob("*.ring")
        self.address = "\0ringtrace-" + ring.stem.split("-")[2]

    def connect(self):
        link = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.addCleanup(link.close)
        link.bind("")
        link.connect(self.address)
        link.settimeout(120)
        return link

    def log_level(self):
        return self.tree("rank/0/ucx/ucs/global_opts/log_level").popitem()[1]

    def test_only_the_owner_is_heard(self):
        link = self.connect()
        stranger = struct.pack("iII", os.getpid(), NOBODY, NOBODY)
        for message in (request(2, b"error"), request(1)):
            link.sendmsg([message], [(socket.SOL_SOCKET, socket.SCM_CREDENTIALS, stranger)])
        # Requests are taken in order, so the first answer shows that those two had none.
        link.send(request(99))
        self.assertEqual(link.recv(64), struct.pack("<i", errno.ENOTSUP))
        self.assertEqual(self.log_level(), "WARN")
        link.send(request(2, b"error"))
        self.assertEqual(link.recv(64), bytes(4))
        self.assertEqual(self.log_level(), "ERROR")
        self.finish(self.job)

    def test_a_watcher_that_babbles_and_never_reads(self):
        link = self.connect()
        for message in (b"", b"x", bytes(1000), request(2, b"x" * 28), *[request(1)] * 30):
            link.send(message)
        self.finish(self.job)
        self.assertEqual(self.tree("rank/0/ucx/about/source").popitem()[1], "final")


if __name__ == "__main__":
    if not ALONE.exists() or os.geteuid() != 0:
        print("skipped: needs UCX's headers, and root to stand for another user")
        sys.exit(77)
    unittest.main()
