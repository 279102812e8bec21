"""The sweep queries on 360 arms of 100,000 cases, which should finish in under 2 GB."""

import tempfile
from pathlib import Path

from benchmarks.data import Shape, stored
from benchmarks.timing import EVALSQL, once

COMMANDS = ("run sweep", "run sweep --method bootstrap", "run surface", "run cheapest", "report sweep")

if __name__ == "__main__":
    print("| 360 arms of 100,000 graded cases | Time, peak memory |\n|---|---:|")
    with tempfile.TemporaryDirectory() as folder:
        database = stored(Path(folder), Shape(100_000, arms=360, graded=True))
        for command in COMMANDS:
            timing = once([*EVALSQL, *command.split(), "--baseline", "arm0", "--db", database])
            print(f"| `{command}` | {timing} |", flush=True)
