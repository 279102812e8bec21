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


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def rival(name, *arguments):
    return [sys.executable, Path(__file__).parent / "rivals" / f"{name}.py", *arguments]


def once(command):
    command = [str(part) for part in command]
    run = subprocess.run([sys.executable, "-c", LAUNCHER, *command], capture_output=True, text=True, check=True)
    status, seconds, peak = map(float, run.stdout.split())
    # A check that lacks the evidence to decide has still done all its work.
    if status not in (0, 3):
        sys.exit(f"{' '.join(command)} exited with {status:.0f}:\n{run.stderr}")
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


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
