"""The quick wrappers record what the general ones do."""

import shutil
import unittest

import traced

from harness import MPIS, PROGRAMS


class Quick(traced.TracedCase):
    def record(self, mpi, *settings, arguments=()):
        self.launch(mpi, 2, *settings, PROGRAMS / f"usual.{mpi}", *arguments)
        events = self.events(mpi)
        self.assertEqual(self.problems, "")
        shutil.rmtree(self.dir / mpi)
        # An id also tells the lane, which depends on which thread came first.
        position = (1 << 48) - 1
        return [
            event._replace(id=event.id & position, value=event.value & position)
            for event in events
            if not event.call.startswith("MPI_Init")
        ]

    def test_every_variant_gives_the_general_events(self):
        for mpi in MPIS:
            # That clock has no quick wrappers.
            general = self.record(mpi, "RINGTRACE_CLOCK=monotonic")
            self.assertEqual(traced.calls(general)["MPI_Wait"], 4 * 60)
            for settings in ([], ["RINGTRACE_LANE_SIZE=4K"], ["RINGTRACE_SITES=unwind"]):
                with self.subTest(mpi=mpi, settings=settings):
                    self.assertEqual(self.record(mpi, *settings), general)
            with self.subTest(mpi=mpi, threads="multiple"):
                self.assertEqual(self.record(mpi, arguments=["multiple"]), general)


class Habits(traced.TracedCase):
    """A call that repeats an earlier one is written as a reference to it."""

    def record(self, mpi, *settings, ending="finalize", **options):
        self.launch(mpi, 2, *settings, PROGRAMS / f"habits.{mpi}", ending, **options)
        rows = [row for row in self.rows("dump", mpi) if row["rank"] == "0" and row["call"]]
        comms = [event.comm for event in self.events(mpi) if event.rank == 0]
        shutil.rmtree(self.dir / mpi)
        calls = [row for row in rows if row["event"].startswith("MPI_")]
        for row, following in zip(calls, calls[1:]):
            end = float(row["start_seconds"]) + float(row["duration_seconds"])
            self.assertLessEqual(end, float(following["start_seconds"]) + 2e-9, row)
        columns = "event peer tag comm bytes call count region failed site".split()
        events = [[row[column] for column in columns] for row in rows]
        last = max(at for at, row in enumerate(rows) if row["event"] == "MPI_Barrier")
        return events[:last], comms[:last]

    def test_a_repeat_follows_what_its_arguments_now_mean(self):
        for mpi in MPIS:
            general = self.record(mpi, "RINGTRACE_CLOCK=monotonic")
            sizes = {event[4] for event in general[0] if event[0] == "MPI_Send"}
            self.assertLessEqual({"4", "8", "12"}, sizes)
            for settings in ([], ["RINGTRACE_LANE_SIZE=32K"], ["RINGTRACE_SITES=unwind"]):
                with self.subTest(mpi=mpi, settings=settings):
                    self.assertEqual(self.record(mpi, *settings), general)
            with self.subTest(mpi=mpi, read="from the ring"):
                settings = ["RINGTRACE_LANE_SIZE=256K", "RINGTRACE_FLUSH_INTERVAL=1h"]
                self.assertEqual(self.record(mpi, *settings, ending="die", status=None), general)

    def test_repeats_are_counted_where_only_totals_are_kept(self):
        def totals(*settings):
            self.launch(MPIS[0], 2, *settings, PROGRAMS / f"habits.{MPIS[0]}")
            found = [self.rows(*question, MPIS[0]) for question in (["matrix"], ["histogram"])]
            shutil.rmtree(self.dir / MPIS[0])
            return found

        general = totals("RINGTRACE_CLOCK=monotonic")
        self.assertTrue(all(general))
        for level in ("profile", "counts"):
            self.assertEqual(totals(f"RINGTRACE_LEVEL={level}", "RINGTRACE_LANE_SIZE=64K"), general)


class Loops(traced.TracedCase):
    def record(self, mpi, setting, how):
        self.launch(mpi, 1, setting, PROGRAMS / f"loops.{mpi}", 1, 25, how)
        columns = "event peer tag comm bytes call region failed site".split()
        rows = [[row[name] for name in columns] for row in self.rows("dump", mpi) if row["call"]]
        events = self.events(mpi)
        shutil.rmtree(self.dir / mpi)
        order = {event.id: at for at, event in enumerate(events)}
        return rows, [e._replace(id=0, value=order.get(e.value, e.value)) for e in events]

    def test_random_loops_give_the_general_events(self):
        self.env["RINGTRACE_STACKS"] = "off"
        for mpi, how, size in zip(MPIS, ("", "multiple"), ("2M", "16K")):
            with self.subTest(mpi):
                general = self.record(mpi, "RINGTRACE_CLOCK=monotonic", how)
                self.assertGreater(len(general[0]), 10000)
                quick = self.record(mpi, f"RINGTRACE_LANE_SIZE={size}", how)
                for found, expected in zip(quick, general):
                    self.assertEqual(len(found), len(expected))
                    self.assertEqual([p for p in zip(found, expected) if p[0] != p[1]][:3], [])


if __name__ == "__main__":
    unittest.main()
