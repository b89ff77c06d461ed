"""seeds.py FOLDER: records and synthesises small runs, and writes FOLDER/<target>/<seed>."""

import fcntl
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import synth

import harness
from harness import FRONT, PROGRAMS, launcher

COMMANDS = Path(__file__).with_name("commands.def").read_text().count("RT_LINE(")
REGION_VISIT = 33
SUBJECT = PROGRAMS / "fuzz_subject.openmpi"
SENSORS = {
    "powercap/intel-rapl:0": {"name": "package-0", "energy_uj": 5, "max_energy_range_uj": 99},
    "net/eth0": {"operstate": "up", "type": 1, "device/vendor": 1},
    "net/eth0/statistics": {"tx_bytes": 1, "rx_bytes": 2},
}


class Seeds(harness.Case):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder.resolve()

    def setUp(self):
        super().setUp()
        for folder, files in SENSORS.items():
            for name, value in files.items():
                path = self.dir / "sys" / "class" / folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(f"{value}\n")
        self.env.update(
            RINGTRACE_SYSROOT=str(self.dir),
            RINGTRACE_SAMPLE_INTERVAL="50ms",
            OMPI_MCA_pml="ob1",
            OMPI_MCA_osc="^ucx",
            OMPI_MCA_odls_base_sigkill_timeout="0",
        )

    def add(self, target, name, files, *options):
        """One seed for each command; the fuzzer keeps those that reach something new."""
        self.assertTrue(files, name)
        recipe = subprocess.check_output([PROGRAMS / "write_recipe", *options, *files])
        (self.folder / target).mkdir(parents=True, exist_ok=True)
        for command in range(COMMANDS):
            (self.folder / target / f"{name}-{command}").write_bytes(bytes([command]) + recipe)

    def files(self, name):
        return sorted((self.dir / name).glob("*/*"))

    def add_run(self, name, merged=True, indexed=False):
        targets = {"trace": self.files(name)}
        if merged:
            self.ringtrace("merge", name, "-o", f"{name}.rt")
            targets["merged"] = [self.dir / f"{name}.rt"]
        for target, files in targets.items():
            self.add(target, name, files)
            if indexed:
                self.add(target, f"{name}-index", files, "--index")

    def synthetic(self):
        for level in ("trace", "profile", "counts"):
            with synth.Run(self.dir / level, ranks=3, level=level, per_node=2) as run:
                for process in run:
                    process.block_events = 4
                    process.name("phase", 0, "first")
                    process.send((process.rank + 1) % 3, 64)
                    process.recv((process.rank + 2) % 3, 64)
                    process.collective("MPI_Allreduce", 8, to=synth.TO_ALL)
                    process.thread(1, "progress", of_mpi=True)
                    process.sample("main;_ZN4Grid5rebinEi.cold;MPI_Wait", duration=500)
                    process.sample("[cut];a.py:f:3;/lib/libm.so!;[kernel]", duration=500, thread=1)
                    process.sample("__grid_MOD_rebin;[unknown]", synth.ASLEEP, duration=500)
                run[0].polls("MPI_Iprobe", 5, thread=1)
                for fate in ("tallied", "lost", "kept"):
                    run[1].fate(fate)
                    run[1].send(0, 1000, tag=3)
                run[2].ending = "killed"
            self.add_run(level)
        with synth.Run(self.dir / "skewed", ranks=3, per_node=1) as run:
            for step in range(4):
                for process in run:
                    start = 10_000 * step + 20_000 * (process.rank == 1) * (1 + step % 2)
                    process.send((process.rank + 1) % 3, 8, start=start + 30_000 * step)
                    process.recv((process.rank + 2) % 3, 8)
                    process.collective("MPI_Barrier", to=synth.TO_ALL)
        self.add_run("skewed", merged=False)

    def thinned(self):
        with synth.Run(self.dir / "thinned", ranks=2) as run:
            run.node_files = True
            for process in run:
                for part in range(4):
                    for _ in range(4):
                        process.collective("MPI_Allreduce", 8, to=synth.TO_ALL)
                    if part % 2:
                        process.slice(kept=part - 1)
                    process.fate("kept")
        self.add_run("thinned", indexed=True)

    def vast(self):
        """Sums overflow only if several values are large, which mutations seldom bring about."""
        with synth.Run(self.dir / "vast", ranks=3, per_node=2) as run:
            for process in run:
                process.name("scope", 1, "solve")
                for thread in range(3):
                    for start in (process.rank << 60, 1):
                        large = {"start": start, "end": 1 << 62, "thread": thread, "scope": 1}
                        process.send((process.rank + 1) % 3, 1 << 62, **large)
                        process.recv((process.rank + 2) % 3, 1 << 62, **large)
                        process.collective("MPI_Allreduce", 1 << 62, to=synth.TO_ALL, **large)
                        process.event(REGION_VISIT, 0, peer=thread, **large)
        self.add_run("vast", merged=False)

    def recorded(self):
        self.trace("openmpi", 2, SUBJECT, output="whole", run_options=["--internal"])
        self.add_run("whole", indexed=True)
        gpus = {"LD_LIBRARY_PATH": str(PROGRAMS / "nvml"), "STUB": str(self.dir)}
        options = ["--level", "profile"]
        self.trace("openmpi", 1, SUBJECT, output="gpus", run_options=options, env=gpus)
        self.add_run("gpus", merged=False)
        if (PROGRAMS / "ucx_alone").exists():
            options = ["--set", "samplers=off"]
            self.ringtrace("run", "-o", "ucx", *options, "--", PROGRAMS / "ucx_alone", "once")
            self.add_run("ucx", merged=False)

    def killed(self, name, ranks, **settings):
        variables = [f"RINGTRACE_{key.upper()}={value}" for key, value in settings.items()]
        program = ["env", f"LD_PRELOAD={FRONT}", f"RINGTRACE_OUTPUT={name}", *variables, SUBJECT]
        self.sh(*launcher("openmpi", ranks), *program, "kill", status=None)
        rings = sorted(self.rings.rglob("*.ring"))
        for ring in rings:
            with ring.open("rb") as file:
                fcntl.lockf(file, fcntl.LOCK_SH, 1)  # Waits until its process is gone.
        self.assertEqual(len(rings), ranks)
        self.add("ring", name, rings + self.files(name))
        if ranks > 1:
            self.add_run(name)
        elif settings["flush_interval"] != "1h":
            self.add("ring", f"{name}-outbox", rings + self.files(name), "--outbox")
        for ring in rings:
            ring.unlink()

    def prof(self):
        self.ringtrace("export", "whole", "--as", "prof", "-o", "exported.prof")
        self.add("prof", "exported", [self.dir / "exported.prof"])
        monitoring = {
            "OMPI_MCA_pml": "ob1,monitoring",
            "OMPI_MCA_pml_monitoring_enable": "2",
            "OMPI_MCA_pml_monitoring_enable_output": "3",
            "OMPI_MCA_pml_monitoring_filename": str(self.dir / "app"),
        }
        program = [PROGRAMS / "monitored.openmpi", "sends", "collectives"]
        self.sh(*launcher("openmpi", 3), *program, env=monitoring)
        self.add("prof", "ranks", sorted(self.dir.glob("app.*.prof")))

    def unwind(self):
        """Memory as unwind.c takes it: one function at offset 128, which has called itself."""
        shared = bytes([0, 0, 0, 0, 1, *b"zR\0", 1, 0x78, 16, 1, 0x1B, 0x0C, 7, 8, 0x90, 1, 0, 0])
        rules = bytes([0x41, 0x0E, 16, 0x86, 2, 0x0A, 0x43, 0x0F, 3, 0x76, 8, 6, 0x41, 0x0B])
        own = struct.pack("<IiIB", 28, 128 - 52, 64, 0) + rules + bytes([0x50, 0x07, 16])
        table = bytes([1, 0x1B, 3, 0x3B]) + struct.pack("<iIii", 16, 1, 128, 44)
        entries = b"".join(struct.pack("<I", len(entry)) + entry for entry in (shared, own))
        code = (b"\x90" * 27 + b"\xe8" + struct.pack("<i", -32)).ljust(64, b"\x90")
        stack = struct.pack("<4Q", 0, 0x10000 + 138, 0, 0x10000 + 160)
        (self.folder / "unwind").mkdir(parents=True)
        for number, pc in enumerate((130, 132, 200)):
            registers = struct.pack("<4H", pc, 192, 192, 32)
            memory = (table + entries).ljust(128, b"\0") + code + stack + registers
            (self.folder / "unwind" / f"recursion-{number}").write_bytes(memory)

    def write(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.setUp()
        try:
            self.synthetic()
            self.thinned()
            self.vast()
            self.recorded()
            self.killed("unwritten", 1, flush_interval="1h", samplers="off")
            self.killed("tallied", 1, flush_interval="20ms", samplers="off", level="profile")
            self.killed("written", 1, flush_interval="20ms", samplers="off")
            self.killed("pair", 2, flush_interval="150ms")
            self.prof()
            self.unwind()
        finally:
            self.doCleanups()


if __name__ == "__main__":
    Seeds(Path(sys.argv[1])).write()
