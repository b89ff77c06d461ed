"""Generated runs of a small solver, whose times and traffic the tests choose."""

import json

import synth

from harness import Case

ENTER, VISIT = 32, 33
MS = 1_000_000
REGIONS = ("setup", "solve", "halo", "output")


def write(path, ranks=4, regions=REGIONS, stretch=None, extra=None, ending="finished", **options):
    """In each region every rank works for 100 ms, times stretch(region, rank); sends 1,000 bytes
    to the next; does extra(process, region, fields); and waits for all in an MPI_Allreduce."""
    with synth.Run(path, ranks, **options) as run:
        start = 0
        for scope, region in enumerate(regions, 1):
            work = [int(100 * MS * (stretch(region, r) if stretch else 1)) for r in range(ranks)]
            end = start + max(work) + MS
            for p in run:
                p.name("scope", scope, region)
                p.event(ENTER, 0, start=start, end=start, peer=0, scope=scope)
                p.send((p.rank + 1) % ranks, 1000, start=start + work[p.rank], scope=scope)
                if extra:
                    extra(p, region, {"scope": scope})
                p.collective("MPI_Allreduce", 8, to=synth.TO_ALL, end=end, scope=scope)
                p.event(VISIT, 0, start=start, end=end, peer=0, scope=scope)
            start = end
        run[-1].ending = ending
    return path


def noisy(chance, slowed=None, by=1.2):
    """A stretch with 3% noise in each region."""
    noise = {}

    def stretch(region, rank):
        factor = noise.setdefault(region, chance.gauss(1, 0.03))
        return factor * (by if region == slowed else 1)

    return stretch


class DiffCase(Case):
    def write(self, name, **options):
        write(self.dir / name, **{"run": name, **options})
        return name

    def five(self, name, stretch=lambda region, rank: 1, **options):
        """Five runs, which are 0.1% apart."""
        return [
            self.write(
                f"{name}{i}", stretch=lambda *at, i=i: stretch(*at) * (1 + i / 1000), **options
            )
            for i in range(5)
        ]

    def diff(self, *arguments, status=0):
        """{(metric, scope): row}"""
        rows = self.json("diff", *arguments, status=status)
        found = {(row["metric"], row["scope"]): row for row in rows}
        self.assertEqual(len(found), len(rows))
        return found

    def refused(self, *arguments):
        result = self.ringtrace(*arguments, status=2)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def baseline(self, *runs):
        return json.loads(self.ringtrace("baseline", *runs, "-o", "-").stdout)


def having(verdict, rows):
    """{(metric, scope): change}"""
    return {key: row["change"] for key, row in rows.items() if row["verdict"] == verdict}
