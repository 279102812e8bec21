"""What one call costs, against rivals that pay for no import of SciPy. Both sides must give the same answer.

`python -m benchmarks.calls WORD` runs only the rows whose name holds that word.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.data import PAIR, Shape, stored
from benchmarks.revisions import RELEASED, unpacked
from benchmarks.timing import EVALSQL, in_turn, rival

TURNS = 3
# Of an interval's width. The limits from 10,000 resamples have a standard error of 0.7% of it.
RESAMPLING_ERROR = 0.04


def printed(command, environment=None):
    command = [str(part) for part in command]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def check_agreement(ours, theirs):
    """Rows are matched by the rival's first column, and compared on all of its columns."""
    key = next(iter(theirs[0]))
    by_key = {row[key]: row for row in ours if not row.get("is_baseline")}
    if by_key.keys() != {row[key] for row in theirs}:
        sys.exit(f"evalsql and its rival give rows for different values of {key}.")
    for row in theirs:
        for column, value in row.items():
            found = by_key[row[key]][column]
            is_resampled = key == "arm" and column.startswith("ci_")
            slack = RESAMPLING_ERROR * (row["ci_high"] - row["ci_low"]) if is_resampled else 1e-300
            if found != value and not (
                isinstance(value, float) and math.isclose(found, value, rel_tol=1e-6, abs_tol=slack)
            ):
                sys.exit(f"The {column} of {row[key]} is {found} by evalsql and {value} by its rival.")


def in_process(ours, theirs, their_environment=None):
    """Each script times its own repeated calls, after its imports and a first call."""
    turns = [(printed(ours), printed(theirs, their_environment)) for _ in range(TURNS)]
    check_agreement(*(side["rows"] for side in turns[0]))
    return [median(turn["seconds"] for turn in side) for side in zip(*turns, strict=True)]


def run(database, query, **parameters):
    return rival("run_evalsql", database, query, json.dumps(parameters))


def discordance(database):
    return run(database, "discordance", baseline=PAIR[0], candidate=PAIR[1])


def against_released(folder, shape):
    released, database = os.environ | {"PYTHONPATH": str(unpacked(RELEASED))}, folder / "released.duckdb"
    ingest = [*EVALSQL, "ingest", shape.write(folder), "--db", database]
    subprocess.run(ingest, env=released, cwd=folder, capture_output=True, check=True)
    return in_process(discordance(stored(folder, shape)), discordance(database), released)


def against_polars(folder, shape):
    return in_process(discordance(stored(folder, shape)), rival("discordance_scipy", shape.write(folder), *PAIR))


def whole_process(folder, shape):
    ours = [*EVALSQL, "compare", *PAIR, "--db", stored(folder, shape)]
    theirs = rival("discordance_polars", shape.write(folder), *PAIR)
    check_agreement(printed([*ours, "--format", "json"])["discordance"], printed(theirs))
    return [timing.seconds for timing in in_turn(ours, theirs)]


def against_numpy(folder, shape):
    ours = run(stored(folder, shape), "sweep", baseline=PAIR[0], method="bootstrap")
    return in_process(ours, rival("sweep_numpy", shape.write(folder), PAIR[0]))


IMPORTED = "Polars + SciPy, already imported"
RACES = [
    ('`db.run("discordance")`, 500 cases', f"evalsql at {RELEASED}", against_released, Shape(500)),
    ('`db.run("discordance")`, 100,000 cases', IMPORTED, against_polars, Shape(100_000)),
    ('`db.run("discordance")`, 1M cases', IMPORTED, against_polars, Shape(1_000_000)),
    ("`compare`, 500 cases, whole process", "Polars without SciPy", whole_process, Shape(500)),
    (
        'bootstrap `db.run("sweep")`, 360 arms of 500 cases',
        "one NumPy matrix product of 10,000 resamples",
        *(against_numpy, Shape(500, arms=360, graded=True)),
    ),
]


def main(word=""):
    print("| Work | evalsql | Against | Rival | Rival's time / ours |\n|---|---:|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, against, race, shape in RACES:
            if word in name:
                ours, theirs = race(Path(folder), shape)
                cells = f"{1000 * ours:,.0f} ms | {against} | {1000 * theirs:,.0f} ms | {theirs / ours:.2f}"
                print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
