"""Timing whole processes."""

import compileall
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import evalsql

# pip compiled the rivals when it installed them. An editable install may never have been.
compileall.compile_dir(Path(evalsql.__file__).parent, quiet=1)

EVALSQL = [str(Path(sys.executable).with_name("evalsql"))]
# Runs stop after this long, so that slow rivals get fewer of them.
PATIENCE_SECONDS = 20
MOST_RUNS = 9
# A child's peak memory starts from its parent's, so each command gets a small parent of its own.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
CALLER = """
import sys, time, evalsql, pyarrow
db = evalsql.connect()
started = time.perf_counter()
exec(sys.argv[1])
print(time.perf_counter() - started, file=sys.stderr)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def rival(name, *arguments):
    return [sys.executable, Path(__file__).parent / "rivals" / f"{name}.py", *arguments]


def launched(command, folder):
    """The command's timing, and what it wrote to stderr."""
    command = [str(part) for part in command]
    launcher = [sys.executable, "-c", LAUNCHER, *command]
    run = subprocess.run(launcher, cwd=folder, capture_output=True, text=True, check=True)
    status, seconds, peak = map(float, run.stdout.split())
    # A check that fails, or lacks the evidence to decide, has still done all its work.
    if status not in (0, 1, 3) or "Traceback" in run.stderr:
        sys.exit(f"{' '.join(command)} exited with {status:.0f}:\n{run.stderr}")
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)), run.stderr


def once(command, folder=None):
    return launched(command, folder)[0]


def first_call(code, folder):
    """The time of Python code that uses `db`, in a new process that has done its imports, and that process's memory."""
    whole, said = launched([sys.executable, "-c", CALLER, code], folder)
    return Timing(float(said.split()[-1]), whole.megabytes)


def in_turn(*commands, before=lambda: None, most_runs=MOST_RUNS):
    """Each command's median time and largest peak memory. Taking turns spreads a noisy moment over all of them."""
    rounds = []
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not rounds or (len(rounds) < most_runs and time.monotonic() < deadline):
        before()
        rounds.append([once(command) for command in commands])
    return [
        Timing(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))
        for runs in zip(*rounds, strict=True)
    ]
