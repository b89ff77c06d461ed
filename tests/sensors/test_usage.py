"""CPU and memory against known amounts, binding, link counters, and what is made of them."""

import os
import unittest

from stage import PORT, RAPL, Stage

from harness import PROGRAMS, require

MIB = 1 << 20


class Usage(Stage):
    def test_cpu_and_memory(self):
        actor = self.actor()
        self.tell(actor, "sleep 40", "region 1", "sleep 200", "region 2", "burn 300", "region 3")
        self.tell(actor, "allocate 100", "sleep 40", "region 4", "release", "sleep 40", "region 5")
        self.tell(actor, "allocate 150", "release", "sleep 40", "region 0")
        self.finish(actor)
        seconds = {r["region"]: r["rank_max_seconds"] for r in self.json("regions", "trace")}
        cpu = {r: self.usage(r)["process", "cpu"]["mean"] / 100 * seconds[r] for r in "12"}
        self.assertAlmostEqual(cpu["1"], 0, delta=0.02)
        self.assertAlmostEqual(cpu["2"], 0.3, delta=0.04)
        rss = {r: self.usage(r)["process", "rss"]["max"] / MIB for r in "234"}
        self.assertAlmostEqual(rss["3"] - rss["2"], 100, delta=2)
        self.assertAlmostEqual(rss["4"], rss["2"], delta=2)
        peak = self.json("summary", "trace")["peak_rss_bytes"] / MIB
        self.assertAlmostEqual(peak - rss["2"], 150, delta=2)

    def test_bytes_read_and_written_leave_out_the_tracers_own(self):
        self.put(f"{RAPL}:0", name="package-0", energy_uj=1)
        actor = self.actor(RINGTRACE_SAMPLE_INTERVAL="1ms")
        self.tell(actor, "write 3", "flicker 200000", "sleep 50", "read 2", "flush")
        self.finish(actor)
        self.assertGreater(sum(path.stat().st_size for path in self.dir.glob("trace/*/*")), 20000)
        usage = self.usage()
        # The commands and their answers are a few bytes each.
        self.assertAlmostEqual(usage["process", "read_bytes"]["max"], 2 * MIB + 1000, delta=1000)
        self.assertAlmostEqual(usage["process", "written_bytes"]["max"], 3 * MIB + 500, delta=500)
        self.assertIsNone(usage["process", "read_bytes"]["mean"])

    def test_statistics(self):
        folder = "sys/class/drm/card0/device"
        self.put(folder, vendor="0x1002", gpu_busy_percent=20)
        actor = self.actor(RINGTRACE_SAMPLE_INTERVAL="10ms")
        self.until(actor, lambda: self.usage().get(("gpu0", "busy"), {}).get("max") == 20)
        self.put(folder, gpu_busy_percent=70)
        self.until(actor, lambda: self.usage()["gpu0", "busy"]["max"] == 70)
        self.finish(actor)
        row = self.usage()["gpu0", "busy"]
        variance = (row["mean"] - 20) * (70 - row["mean"]) * row["samples"] / (row["samples"] - 1)
        self.assertEqual(row["min"], 20)
        self.assertAlmostEqual(row["std"], variance**0.5, places=3)
        self.assertRegex(self.ringtrace("usage", "trace").stdout, r"busy .* 20\.0% +70\.0%\n")

    def test_output_is_bounded_without_events(self):
        sizes = []
        self.env["RINGTRACE_STACKS"] = "off"  # One more stack, by chance, brings its names along.
        for milliseconds in (100, 900):
            actor = self.actor(RINGTRACE_LEVEL="profile", RINGTRACE_SAMPLE_INTERVAL="1ms")
            self.tell(actor, f"sleep {milliseconds}")
            self.finish(actor)
            sizes.append(sum(path.stat().st_size for path in self.dir.glob("trace/*/*")))
            (self.dir / "trace").rename(self.dir / str(milliseconds))
        self.assertAlmostEqual(sizes[0], sizes[1], delta=1000)

    def test_samplers_off(self):
        self.sh(PROGRAMS / "sensors_actor", 0, 1, env={"RINGTRACE_SAMPLERS": "off"})
        self.assertEqual(self.rows("usage", "trace"), [])
        self.assertIn("samplers was off", self.ringtrace("energy", "trace").stderr)

    def test_a_link_in_place_of_the_lock_file_is_not_followed(self):
        killed = self.actor()
        killed.kill()
        killed.wait()
        (lock,) = self.rings.glob("*.node")
        lock.unlink()
        lock.symlink_to(self.dir / "victim")
        (self.dir / "trace").rename(self.dir / "first")
        self.sh(PROGRAMS / "sensors_actor", 0, 1)
        self.assertFalse((self.dir / "victim").exists())
        self.assertIn("lock file", self.ringtrace("energy", "trace").stderr)


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two CPUs")
class Binding(Stage):
    def warnings(self, *pins):
        """Each CPU is a core and a NUMA node, and the only GPU is near the first."""
        cpus = sorted(os.sched_getaffinity(0))
        for number, cpu in enumerate(cpus):
            self.put(f"sys/devices/system/cpu/cpu{cpu}/topology", thread_siblings_list=cpu)
            self.put(f"sys/devices/system/node/node{number}", cpulist=cpu)
        self.put("sys/class/drm/card0/device", vendor="0x1002", numa_node=0)
        actors = [self.actor(rank, len(pins)) for rank in range(len(pins))]
        for actor, pin in zip(actors, pins):
            if pin is not None:
                self.tell(actor, f"pin {cpus[pin]}")
        self.finish(*actors)
        for row, pin in zip(self.rows("binding", "trace"), pins):
            if pin is not None:
                self.assertEqual((row["cpus"], row["numa"]), (str(cpus[pin]), str(pin)))
        return [
            line.split(": ")[-2] for line in self.ringtrace("binding", "trace").stderr.splitlines()
        ]

    def test_well_bound(self):
        self.assertEqual(self.warnings(0), [])

    def test_unbound(self):
        self.assertEqual(self.warnings(None), ["rank 0 is unbound", "rank 0 spans NUMA nodes"])

    def test_shared_and_far(self):
        expected = ["ranks 0,2 share cores", "rank 1 is far from its GPU"]
        self.assertEqual(self.warnings(0, 1, 0), expected)


class Links(Stage):
    def test_omni_path_s_traffic_is_not_halved(self):
        card = "sys/class/infiniband/opap24s0"
        self.put(f"{card}/device", uevent="DRIVER=hfi1\nPCI_CLASS=20800")
        self.put(f"{card}/ports/1/counters", port_xmit_wait=0, symbol_error=0)

        def count(sent, received, waited):
            self.put(f"{card}/ports/1/counters", port_xmit_data=sent, port_rcv_data=received)
            self.put(f"{card}/ports/1/hw_counters", TxWait=waited)

        count(0, 0, 0)
        actor = self.actor()
        count(1000, 2**32 - 1, 7)
        self.finish(actor)
        values = {key[1]: row["value"] for key, row in self.links().items() if key[0] != "mpi"}
        self.assertEqual(values, {"tx_bytes": 8000, "rx_bytes": 8 * (2**32 - 1), "tx_wait": 7})

    def test_fabrics(self):
        efa, cxi = (
            "sys/class/infiniband/efa0/ports/1/hw_counters",
            "sys/class/cxi/cxi0/device/telemetry",
        )
        self.put(PORT, rate="50 Gb/sec (2X EDR)", state="4: ACTIVE")
        self.put(f"{PORT}/counters", port_xmit_data=5, port_rcv_data="N/A (no PMA)")
        self.put(f"{PORT}/counters", port_xmit_wait=10, port_xmit_packets=1, port_rcv_packets=90)
        self.put(efa, tx_bytes=1, rx_bytes=1)
        self.put(cxi, hni_sts_tx_ok_octets="10@1.5", hni_sts_rx_ok_octets="0@1.5")
        actor = self.actor(SLURM_TOPOLOGY_ADDR="top.leaf.n1")
        self.tell(actor, "region 3")
        self.put(f"{PORT}/counters", port_xmit_data=1005, port_xmit_wait=2**32 - 1)
        self.put(f"{PORT}/counters", port_xmit_packets=8, port_rcv_packets=2)
        self.put(efa, tx_bytes=101)
        self.put(cxi, hni_sts_tx_ok_octets="30@2.5")
        self.tell(actor, "region 0")
        self.finish(actor)
        for region in ("all", "3"):
            rows = self.links(region)
            sent = [rows[link, "tx_bytes"]["value"] for link in ("mlx5_0:1", "efa0:1", "cxi0")]
            self.assertEqual(sent, [4000, 100, 20])
            for counter, why in (
                ("rx_bytes", "no PMA"),
                ("tx_wait", "saturated"),
                ("rx_packets", "reset"),
            ):
                self.assertIsNone(rows["mlx5_0:1", counter]["value"])
                self.assertIn(why, rows["mlx5_0:1", counter]["problem"])
        self.assertEqual(rows["cxi0", "tx_bytes"]["location"], "top.leaf.n1")
        self.ringtrace("export", "trace", "--as", "bgq", "-o", "lines")
        counters = "20 nan nan 0 nan nan 100 nan nan 0 nan nan 4000 7 nan nan nan nan"
        self.assertEqual((self.dir / "lines").read_text(), f"3 0 0 0 0 0 0 0 ** {counters} \n")


class Plots(Stage):
    def test_regions_are_marked_by_name(self):
        name = '`a`, "é"_'
        self.put(f"{RAPL}:0", name="package-0", energy_uj=0)
        self.put("sys/class/net/eth0/statistics", tx_bytes=0, rx_bytes=0)
        actor = self.actor(RINGTRACE_SAMPLE_INTERVAL="10ms")
        self.tell(actor, f"begin {name}", "sleep 1500", "end")
        self.finish(actor)
        for kind, curve in (("usage", "rank 0"), ("energy", "package"), ("links", "eth0")):
            self.ringtrace("plot", kind, "trace", "-o", "picture.svg")
            picture = (self.dir / "picture.svg").read_text(encoding="utf-8")
            self.assertIn(name, picture)
            self.assertIn(curve, picture)
        self.assertEqual(self.json("summary", "trace")["calls"], 0)
        self.assertEqual({row["region"] for row in self.rows("dump", "trace")}, {name})


if __name__ == "__main__":
    require("gnuplot")
    unittest.main()
