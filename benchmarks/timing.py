"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

EVALSQL = [str(Path(sys.executable).with_name("evalsql"))]
# Runs stop after this long, so that slow rivals get fewer of them.
PATIENCE_SECONDS = 20
MOST_RUNS = 9


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def once(command):
    started = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    complaint = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    # A check that lacks the evidence to decide has still done all its work.
    if process.returncode not in (0, 3):
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{complaint}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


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
