"""`devices`, against UCX's own ucx_info and a made-up machine."""

import re
import sys
import unittest
from collections import defaultdict
from pathlib import Path

import installs

import harness

MACHINE = {"HWLOC_XMLFILE": str(Path(__file__).with_name("machine.xml"))}
SCALES = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}
SIZES = {
    "allocate": "max_alloc",
    "register": "max_reg",
    "remote key": "remote_key",
    "am header": "am_max_hdr",
    "device priority": "priority",
    "device num paths": "paths",
    "max eps": "max_endpoints",
    "device address": "device_address",
    "iface address": "iface_address",
    "ep address": "ep_address",
    "max_conn_priv": "max_conn_priv",
}


def parse_ucx_info(text):
    """{(kind, name): {label: text}}"""
    things = {}
    for label, value in re.findall(r"^# +([\w ]+): (.+)$", text, re.M):
        if label == "Transport":
            transport = value
        elif label == "Device":
            facts = things["transport", f"{transport}/{value}"] = {}
        elif label in ("Memory domain", "Connection manager"):
            facts = things[label.lower().replace(" ", "-"), value] = {}
        else:
            facts[label] = value
    return things


def size(text):
    number = re.match(r"(?:<= )?(\d+)([KMG]?)", text)
    return int(number[1]) * SCALES[number[2]] if number else "unlimited"


class Devices(harness.Case):
    def devices(self, *arguments, **options):
        things = defaultdict(dict)
        for row in self.rows("devices", *arguments, **options):
            value = int(row["value"]) if row["value"].isdigit() else row["value"]
            things[row["kind"], row["name"]].update({row["property"]: value, "of": row["parent"]})
        return things

    def check_atomic(self, name, text, ours):
        fetching = name in ("swap", "cswap") or name[0] == "f"
        suffix = "_fetching" if fetching else ""
        widths = [w for w in ("32", "64") if name.lstrip("f") in ours[f"atomic{w}{suffix}"].split()]
        self.assertEqual(widths, re.findall(r"\d+", text))

    def check_fact(self, label, text, ours):
        """Every line that ucx_info prints must be known here."""
        numbers = [float(number) for number in re.findall(r"[\d.]+", text)]
        if label == "allocate" and ours["of"] == "posix":
            # What is free in /dev/shm, which any process may change between the two commands.
            self.assertAlmostEqual(ours[SIZES[label]] / size(text), 1, delta=0.25)
        elif label in SIZES or label.endswith(("_align", "_mtu")):
            self.assertEqual(ours[SIZES.get(label, label)], size(text))
            if "cost" in text:
                cost = float(re.search(r"cost: ([\d.]+)", text)[1])
                self.assertAlmostEqual(float(ours["reg_cost"]) * 1e9, cost, delta=0.5)
        elif label.endswith(("_short", "_bcopy", "_zcopy")):
            operation, protocol = label.rsplit("_", 1)
            self.assertEqual(ours[f"{operation}_max_{protocol}"], size(text.split("..")[-1]))
            if "iov" in text:
                self.assertEqual(ours[f"{operation}_max_iov"], numbers[-1])
        elif label == "bandwidth":
            for name, number in zip(("bandwidth_shared", "bandwidth_dedicated"), numbers):
                self.assertAlmostEqual(float(ours[name]) / 2**20, number, delta=0.006)
        elif label in ("latency", "overhead"):
            self.assertAlmostEqual(float(ours[label]) * 1e9, numbers[0], delta=0.5)
        elif label.startswith("atomic_"):
            self.check_atomic(label[len("atomic_") :], text, ours)
        elif label in ("connection", "error handling"):
            words = text.replace("to ", "").replace("peer f", "peer_f").replace(",", "")
            self.assertEqual(ours.get(label.replace(" ", "_"), ours["connects_to"]), words)
        elif label == "memory types":
            for kind, uses in re.findall(r"([\w-]+) \(([\w,]+)\)", text):
                for use in ("access", "alloc", "reg", "detect"):
                    self.assertEqual(kind in ours[f"{use}_memory"].split(), use in uses.split(","))
        elif label == "System device":
            self.assertEqual(ours["system_device"] == "", text == "<unknown>")
        else:
            name = {"Component": "of", "Type": "type", "domain": "atomic_domain"}[label]
            self.assertEqual(ours[name], text)

    def test_all_that_ucx_info_says(self):
        theirs = parse_ucx_info(self.sh("ucx_info", "-d").stdout)
        ours = self.devices()
        self.assertIn(("transport", "posix/memory"), theirs)
        ours = {
            key: facts
            for key, facts in ours.items()
            if key[0] not in ("network-card", "gpu") and "unavailable" not in facts
        }
        self.assertEqual(set(ours), set(theirs))
        for key, facts in theirs.items():
            for label, text in facts.items():
                with self.subTest(thing=key, label=label):
                    self.check_fact(label, text, ours[key])

    def test_filters(self):
        both = self.devices("--transport", "tcp", "--device", "lo")
        self.assertEqual(set(both), {("memory-domain", "tcp"), ("transport", "tcp/lo")})
        refused = self.ringtrace("devices", "--device", "l", status=2)
        self.assertEqual(refused.stdout, "")
        self.assertIn("nothing here fits", refused.stderr)

    def test_opens_only_what_is_asked_for(self):
        def log(transport):
            command = ("devices", "--transport", transport, "--format", "csv")
            result = self.ringtrace(*command, env={"UCX_LOG_LEVEL": "debug"})
            self.assertNotIn("DEBUG", result.stdout)
            return result.stderr

        self.assertIn("listening for connections", log("tcp"))
        self.assertNotIn("listening for connections", log("posix"))

    def test_cards_and_gpus(self):
        things = self.devices(env=MACHINE)
        card, gpu = things["network-card", "mlx5_7"], things["gpu", "0000:17:00.0"]
        self.assertEqual(card, {"of": "0000:b1:00.0", "numa": 1, "cpus": 1, "pci_id": "15b3:101b"})
        self.assertEqual((gpu["numa"], float(gpu["pci_bandwidth"])), (0, 31.5e9))
        port = self.devices("--device", "mlx5_7:1", env=MACHINE)
        self.assertEqual(set(port), {("network-card", "mlx5_7")})

    def test_without_the_optional_libraries(self):
        needed = self.sh("ldd", harness.RINGTRACE).stdout
        self.assertNotRegex(needed, "libuc|libfuse")
        command = installs.copy_without(self.dir / "copy", "transports.so", "filesystem.so")
        result = self.sh(command, "devices", env=MACHINE)
        self.assertIn("mlx5_7", result.stdout)
        self.assertIn("built without UCX's libuct", result.stderr)
        self.assertIn("without libfuse3", self.sh(command, "mount", "rings", status=2).stderr)


if __name__ == "__main__":
    harness.require("ucx_info")
    if not (harness.BUILD / "lib/ringtrace/transports.so").exists():
        print("skipped: built without libuct")
        sys.exit(77)
    unittest.main()
