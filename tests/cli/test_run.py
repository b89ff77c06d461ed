"""`ringtrace run` around commands that use no MPI: settings, environment, signals and status."""

import fcntl
import os
import pty
import shutil
import signal
import sys
import termios
import unittest

from harness import BUILD, FRONT, RINGTRACE, Case, require, unsanitized

IN_OPEN_MPI = {"OMPI_COMM_WORLD_RANK": "0"}


class RunCase(Case):
    def seen(self, *options, env=None):
        """The environment that the command gets."""
        out = self.ringtrace("run", *options, "--", "env", "-0", env=env).stdout
        return dict(entry.split("=", 1) for entry in out.split("\0") if entry)


class Settings(RunCase):
    def test_options_become_variables(self):
        seen = self.seen(
            *("-o", "a b/c", "--level", "profile", "--max-size", "2G"),
            *("--set", "flush-interval=5s", "--set", "lanes=4", "--set", "lanes=8"),
            env={"RINGTRACE_LEVEL": "overridden", "RINGTRACE_CLOCK": "monotonic"},
        )
        self.assertEqual(seen["RINGTRACE_OUTPUT"], str(self.dir / "a b/c"))
        self.assertEqual(seen["RINGTRACE_LEVEL"], "profile")
        self.assertEqual(seen["RINGTRACE_MAX_SIZE"], "2G")
        self.assertEqual(seen["RINGTRACE_FLUSH_INTERVAL"], "5s")
        self.assertEqual(seen["RINGTRACE_LANES"], "8")
        self.assertEqual(seen["RINGTRACE_CLOCK"], "monotonic")

    def test_folder_comes_from_the_variable_or_the_default(self):
        self.assertEqual(self.seen()["RINGTRACE_OUTPUT"], str(self.dir / "ringtrace-out"))
        seen = self.seen(env={"RINGTRACE_OUTPUT": "mine"})
        self.assertEqual(seen["RINGTRACE_OUTPUT"], str(self.dir / "mine"))

    def test_bad_settings_stop_it_before_the_command(self):
        for options, env, cause in (
            (["--level", "all"], {}, "trace|profile|counts"),
            (["--max-size", "lots"], {}, "512K"),
            (["--set", "lanes"], {}, "KEY=VALUE"),
            (["--set", "flush_intervl=1s"], {}, "did you mean flush_interval"),
            (["--set", "colour=red"], {}, "ringtrace config"),
            (["-o", ""], {}, "empty"),
            ([], {"RINGTRACE_LANES": "1"}, "RINGTRACE_LANES"),
        ):
            with self.subTest(cause):
                done = self.ringtrace("run", *options, "--", "touch", "ran", env=env, status=2)
                self.assertIn(cause, done.stderr)
                self.assertFalse((self.dir / "ran").exists())

    def test_only_likely_typos_are_warned_of(self):
        env = {"RINGTRACE_LEVLE": "counts", "RINGTRACE_ROOT": "/opt", "RINGTRACE_NONCE": "x"}
        lines = self.ringtrace("run", "true", env=env).stderr.splitlines()
        (warning,) = [line for line in lines if "RINGTRACE_" in line]
        self.assertRegex(warning, "RINGTRACE_LEVLE.*did you mean RINGTRACE_LEVEL")

    def test_level_off_preloads_nothing(self):
        self.assertNotIn(str(FRONT), self.seen("--level", "off").get("LD_PRELOAD", ""))


class Preload(RunCase):
    @unsanitized("the sanitizer's runtime is in LD_PRELOAD too")
    def test_it_goes_first_and_keeps_the_rest(self):
        libraries = self.seen(env={"LD_PRELOAD": "libm.so.6"})["LD_PRELOAD"].split(":")
        self.assertEqual(libraries[:2], [str(FRONT), "libm.so.6"])

    def test_tree_with_a_space_and_a_colon_in_its_path(self):
        tree = self.dir / "my tools:2"
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, tree / part)
        env = {"XDG_CACHE_HOME": str(self.dir / "cache")}
        for _ in range(2):
            done = self.sh(tree / "bin/ringtrace", "run", "cat", "/proc/self/maps", env=env)
            self.assertIn(f"{tree}/lib/libringtrace.so", done.stdout)
            self.assertNotIn("ld.so", done.stderr)

    @unsanitized("a process cannot have two sanitizer runtimes")
    def test_address_sanitizer_program_starts(self):
        (self.dir / "main.c").write_text("int main(void) { return 3; }")
        self.sh("cc", "-fsanitize=address", "main.c", "-o", "main")
        self.ringtrace("run", "./main", env={"ASAN_OPTIONS": "detect_leaks=0"}, status=3)


class Position(RunCase):
    def test_each_outer_run_has_its_own_nonce(self):
        stale = {"RINGTRACE_NONCE": "old", "RINGTRACE_ANNOUNCE": "1"}
        first, second = self.seen(env=stale), self.seen(env=stale)
        self.assertEqual(len({"old", first["RINGTRACE_NONCE"], second["RINGTRACE_NONCE"]}), 3)
        self.assertNotIn("RINGTRACE_ANNOUNCE", first)

    def test_inside_a_launcher_it_execs(self):
        script = 'echo $$ "$RINGTRACE_NONCE" $RINGTRACE_ANNOUNCE'
        for env in (
            IN_OPEN_MPI,
            {"PMI_RANK": "3"},
            {"PMIX_RANK": "1"},
            {"PALS_RANKID": "0"},
            {"SLURM_PROCID": "2", "SLURM_STEP_ID": "0"},
            {"SLURM_PROCID": "0", "SLURM_STEP_ID": "1", "SLURM_PTY_PORT": "1"},
        ):
            with self.subTest(env):
                process = self.start(RINGTRACE, "run", "sh", "-c", script, env=env)
                self.assertEqual(process.communicate(), (f"{process.pid}  1\n", ""))

    def test_an_outer_run_keeps_the_closing_lines(self):
        seen = self.seen(env={**IN_OPEN_MPI, "RINGTRACE_NONCE": "outer"})
        self.assertEqual(seen["RINGTRACE_NONCE"], "outer")
        self.assertNotIn("RINGTRACE_ANNOUNCE", seen)

    def test_batch_script_and_allocation_are_outside(self):
        for step in ({}, {"SLURM_STEP_ID": "4294967290"}):
            seen = self.seen(env={"SLURM_JOB_ID": "7", "SLURM_PROCID": "0", **step})
            self.assertIn("RINGTRACE_NONCE", seen)

    def test_a_launcher_is_always_started_from_outside(self):
        (self.dir / "mpirun").write_text('#!/bin/sh\ntest -n "$RINGTRACE_NONCE"\n')
        (self.dir / "mpirun").chmod(0o755)
        self.ringtrace("run", "./mpirun", env={"SLURM_PROCID": "0", "SLURM_STEP_ID": "0"})


class Transparency(RunCase):
    def test_status_and_output_are_the_commands(self):
        done = self.ringtrace("run", "sh", "-c", "echo out; exit 127", status=127)
        self.assertEqual(done.stdout, "out\n")
        self.assertRegex(done.stderr, "nothing was traced\n.*status 127")

    @unsanitized("the sanitizer reports SIGSEGV")
    def test_death_by_signal(self):
        for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV):
            self.ringtrace("run", "sh", "-c", f"ulimit -c 0; kill -{number:d} $$", status=-number)

    def test_command_that_cannot_start(self):
        (self.dir / "data").write_text("")
        for env in ({}, IN_OPEN_MPI):
            for command, status in (("no-such-program", 127), ("./data", 126)):
                (line,) = self.ringtrace("run", command, env=env, status=status).stderr.splitlines()
                self.assertIn(command, line)

    def test_input_and_descriptors_reach_it_and_no_others(self):
        (self.dir / "in").write_text("text\n")
        script = '"$@" sh -c "cat; cat <&7; ls /proc/self/fd" <in 7<in'
        plain = self.sh("sh", "-c", script, "sh", "env").stdout
        self.assertIn("text\ntext\n", plain)
        self.assertEqual(self.sh("sh", "-c", script, "sh", RINGTRACE, "run").stdout, plain)

    def test_ignored_and_blocked_signals_are_inherited(self):
        def arrange():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        command = ("grep", "^Sig[BI]", "/proc/self/status")
        plain = self.sh(*command, preexec_fn=arrange).stdout
        self.assertEqual(self.ringtrace("run", *command, preexec_fn=arrange).stdout, plain)

    def test_unwritable_folder_means_one_warning_and_no_tracing(self):
        (self.dir / "file").write_text("")
        script = 'echo "$LD_PRELOAD"; exit 5'
        for folder in ("file", "file/below", "/proc/none/below"):
            done = self.ringtrace("run", "-o", folder, "sh", "-c", script, status=5)
            self.assertNotIn("ringtrace", done.stdout)
            (line,) = done.stderr.splitlines()
            self.assertRegex(line, f"untraced.*{folder}")
        done = self.ringtrace("run", "-o", "file", "true", env={"PMI_RANK": "1"})
        self.assertEqual(done.stderr, "")

    def test_no_mpi_leaves_no_folder(self):
        self.assertIn("no process called MPI", self.ringtrace("run", "true").stderr)
        self.assertFalse((self.dir / "ringtrace-out").exists())

    def test_static_program_is_named(self):
        (self.dir / "main.c").write_text("int main(void) { return 0; }")
        self.sh("cc", "-static", "main.c", "-o", "main")
        self.assertIn("./main is linked statically", self.ringtrace("run", "env", "./main").stderr)


# Says which signals it gets, and whether a process or the terminal sent them.
LISTENER = """
import signal
wanted = [signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGTERM]
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while True:
    info = signal.sigwaitinfo(wanted)
    print(signal.Signals(info.si_signo).name, "process" if info.si_pid else "terminal", flush=True)
    if info.si_signo == signal.SIGTERM:
        raise SystemExit(9)
"""


class Signals(RunCase):
    def listen(self, **options):
        process = self.start(RINGTRACE, "run", sys.executable, "-c", LISTENER, **options)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def terminal(self):
        """The keyboard's end of a new terminal, and the options that start a command on it."""
        keyboard, device = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, device)
        return keyboard, {
            "stdin": device,
            "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        }

    def test_signals_are_passed_on(self):
        process = self.listen()
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGTERM):
            process.send_signal(number)
            self.assertEqual(process.stdout.readline(), f"{number.name} process\n")
        self.assertEqual(process.wait(), 9)

    def check_arrives_once(self, process, send, line):
        # Held still, `run` cannot pass on a copy soon enough for the two to merge.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        send()
        self.assertEqual(process.stdout.readline(), line)
        process.send_signal(signal.SIGCONT)
        process.terminate()
        self.assertEqual(process.stdout.read(), "SIGTERM process\n")

    def test_ctrl_c_arrives_once(self):
        keyboard, options = self.terminal()
        process = self.listen(**options)
        self.check_arrives_once(process, lambda: os.write(keyboard, b"\x03"), "SIGINT terminal\n")

    def test_signal_to_the_group_arrives_once(self):
        process = self.listen()
        self.check_arrives_once(
            process, lambda: os.killpg(process.pid, signal.SIGUSR1), "SIGUSR1 process\n"
        )

    def test_killing_run_ends_the_command(self):
        process = self.listen()
        process.kill()
        self.assertEqual(process.stdout.read(), "SIGTERM process\n")

    def test_interactive_slurm_shell_is_outside(self):
        env = {"SLURM_PROCID": "0", "SLURM_STEP_ID": "0", "SLURM_PTY_PORT": "1", "PMIX_RANK": "0"}
        self.ringtrace("run", "printenv", "RINGTRACE_NONCE", env=env, **self.terminal()[1])


if __name__ == "__main__":
    require("cc")
    unittest.main()
