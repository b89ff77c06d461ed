"""The sections that come from the samplers, on a machine whose sensors the test sets."""

import unittest

from browser import Browser
from sensors.stage import PORT, RAPL, Stage


class Sensors(Stage, Browser):
    def test_energy_links_usage_and_binding(self):
        def read(joules, words):
            self.put(f"{RAPL}:0", name="package-0", energy_uj=joules * 10**6)
            self.put(f"{PORT}/counters", port_xmit_data=words, port_rcv_data="N/A (no PMA)")

        self.put(PORT, rate="50 Gb/sec (2X EDR)", state="4: ACTIVE")
        read(100, 0)
        actor = self.actor()
        self.tell(actor, "region 3")
        read(400, 1024)
        self.tell(actor, "region 0")
        read(450, 1024)
        self.finish(actor)
        seen = self.ask(
            self.report(),
            facts="texts('.facts div')",
            energy="Object.fromEntries(rows('#energy'))",
            links="rows('#links')[0].slice(1, 3)",
            notes="texts('#links .note')",
            memory="hover(all('#usage .bars > div').at(-1))[1]",
            binding="rows('#binding')[0]",
        )
        self.assertIn("350 Jenergy: package", seen["facts"])
        self.assertEqual(seen["energy"], {"whole run": "350 J", "3": "300 J", "0": "50.0 J"})
        self.assertEqual(seen["links"], ["4 KiB", "unknown"])
        self.assertTrue(any("rx_bytes is unavailable" in note for note in seen["notes"]))

        number, unit = seen["memory"].split()[-2:]
        peak = self.usage()["process", "peak_rss"]["max"]
        self.assertAlmostEqual(float(number) * 1024 ** " KMG".index(unit[0]) / peak, 1, delta=0.01)
        main = self.json("binding", "trace")[0]
        self.assertEqual(seen["binding"][:4:3], [main["node"], main["cpus"]])


if __name__ == "__main__":
    unittest.main()
