"""How often the default gate passes an unchanged suite and fails a broken one, and its time against compare's.

`python -m benchmarks.gate times` gives only the times, and a number sets how many nights are simulated.
"""

import logging
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy
import pyarrow

import evalsql
from benchmarks.timing import EVALSQL, in_turn

SIZES = {"rag": 300, "chat": 400, "code": 250, "math": 250, "safety": 100}
METRICS = ("accuracy", "faithfulness", "f1", "recall")
ERRORED, LOSS = 0.015, 0.1
POLICY = """
[gate]
no_regression = true
[gate.f1]
min_lower = "-10pt"
[gate.recall]
min_score = 0.5
"""


def suite(random, flaky, scale=1):
    """Each case's chance of passing: 1, 0 or, if it is flaky, a half."""
    odds = [0.75 - flaky / 2, 0.25 - flaky / 2, flaky]
    return {name: random.choice([1, 0, 0.5], (len(METRICS), size * scale), p=odds) for name, size in SIZES.items()}


def broken(random, chances):
    rag = chances["rag"].copy()
    rag[0, random.choice(numpy.flatnonzero(rag[0] == 1), round(LOSS * rag.shape[1]), replace=False)] = 0
    return chances | {"rag": rag}


def night(random, arm, chances):
    tables = []
    for dataset, own in chances.items():
        cases = numpy.arange(own.shape[1])
        errored = random.random(cases.size) < ERRORED
        for metric, chance in zip(METRICS, own, strict=True):
            score = pyarrow.array((random.random(cases.size) < chance).astype(float), mask=errored)
            names = {"arm": arm, "dataset": dataset, "metric": metric}
            columns = {name: pyarrow.repeat(value, cases.size) for name, value in names.items()}
            tables.append(pyarrow.table(columns | {"case_id": cases, "slice": cases % 4, "score": score}))
    return pyarrow.concat_tables(tables)


def rates(folder, nights):
    print("| Flaky cases | The candidate | Pass | Fail | Unknown |\n|---|---|---:|---:|---:|")
    for flaky in (0.08, 0.16):
        random, tables = numpy.random.default_rng(0), []
        for number in range(nights):
            chances = suite(random, flaky)
            runs = {"before": chances, "same": chances, "broken": broken(random, chances)}
            tables += [night(random, f"{name}-{number}", own) for name, own in runs.items()]
        database = evalsql.connect(folder / f"{flaky}.duckdb")
        database.ingest(pyarrow.concat_tables(tables))
        for name, label in [("same", "Unchanged"), ("broken", "Loses 10 points on one metric of 300 cases")]:
            seen = Counter(database.gate(f"before-{n}", f"{name}-{n}", missing="drop").status for n in range(nights))
            shares = " | ".join(f"{seen[status] / nights:.1%}" for status in ("pass", "fail", "unknown"))
            print(f"| {flaky:.0%} | {label} | {shares} |", flush=True)


def seconds(call):
    times = []
    for _ in range(5):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return numpy.median(times)


def times(folder):
    (folder / "policy.toml").write_text(POLICY)
    print("| Cases | `gate` | With a policy | `compare`, all 20 | `compare`, one | `db.gate` | `db.compare` |")
    print("|---:|---:|---:|---:|---:|---:|---:|")
    for scale in (1, 10, 200):
        random = numpy.random.default_rng(1)
        chances, database = suite(random, 0.08, scale), evalsql.connect(folder / f"{scale}.duckdb")
        database.ingest([night(random, arm, chances) for arm in "ab"])
        shared = ["a", "b", "--missing", "drop", "--db", database.path]
        commands = [["gate"], ["gate", "--policy", folder / "policy.toml"], ["compare"]]
        commands += [["compare", "--dataset", "rag", "--metric", "accuracy"]]
        found = [each.seconds for each in in_turn(*([*EVALSQL, *words, *shared] for words in commands))]
        found += [
            seconds(lambda call=call: call("a", "b", missing="drop")) for call in (database.gate, database.compare)
        ]
        print(f"| {sum(SIZES.values()) * scale:,} | {' | '.join(f'{each:.2f} s' for each in found)} |", flush=True)


if __name__ == "__main__":
    logging.getLogger("evalsql").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as name:
        asked = "".join(sys.argv[1:])
        if asked != "times":
            rates(Path(name), int(asked or 200))
            print()
        if not asked.isdigit():
            times(Path(name))
