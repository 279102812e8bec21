"""What each aggregate costs on 1M stored cases, and a paired F1 interval against scikit-learn's resamples.

`python -m benchmarks.aggregates WORD` runs only the rows whose name holds that word.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy
from sklearn.metrics import f1_score

import evalsql
from benchmarks.populations import POPULATIONS, results
from benchmarks.timing import EVALSQL, in_turn

CASES = 1_000_000
# Counting text is slow, so its cases are drawn from this many.
TEXTS = 50_000
RESAMPLES = 1000


def stored(folder, name, cases):
    random, size = numpy.random.default_rng(0), TEXTS if name in ("WER", "BLEU", "chrF") else cases
    population = POPULATIONS[name](random, size)
    chosen = numpy.arange(cases) % size
    tables = results(population, chosen, case_id=numpy.arange(cases))
    if size < cases:
        # Real texts do not recur, and recurring counts would be computed once.
        shuffled = random.permutation(chosen)
        tables[1] = results(population, shuffled, case_id=numpy.arange(cases))[1]
    database = evalsql.connect(Path(folder, f"{name}-{cases}.duckdb"))
    database.ingest(tables, contract=population.definition, map=population.unmapped)
    return database, population


def delta(database):
    (command,) = in_turn([*EVALSQL, "run", "delta", "baseline", "candidate", "--db", database.path], most_runs=3)
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        (row,) = database.run("delta", baseline="baseline", candidate="candidate").to_pylist()
        seconds.append(time.perf_counter() - started)
    return command, numpy.median(seconds), row


def against_resamples(folder):
    database, population = stored(folder, "F1", 100_000)
    command, seconds, row = delta(database)
    gold, (before, after) = (
        population.arms[0]["_tp"] + population.arms[0]["_fn"],
        (arm["text"] for arm in population.arms),
    )
    random, started = numpy.random.default_rng(0), time.perf_counter()
    draws = (random.integers(0, gold.size, gold.size) for _ in range(RESAMPLES))
    deltas = [f1_score(gold[each], after[each]) - f1_score(gold[each], before[each]) for each in draws]
    theirs, (low, high) = time.perf_counter() - started, numpy.percentile(deltas, [2.5, 97.5])
    if max(abs(row["ci_low"] - low), abs(row["ci_high"] - high)) > 0.1 * (high - low):
        sys.exit(f"evalsql gives {row['ci_low']} to {row['ci_high']}, and the resamples {low} to {high}.")
    print(f"\nF1 on 100,000 cases: {command}, or {seconds:.2f} s as a call. {RESAMPLES:,} resamples: {theirs:.1f} s.")


def main(word=""):
    print("| `run delta`, 1M cases per arm | CLI | API |\n|---|---:|---:|")
    for name in (name for name in POPULATIONS if word in name):
        with tempfile.TemporaryDirectory() as folder:
            command, seconds, _ = delta(stored(folder, name, CASES)[0])
        print(f"| {name} | {command} | {seconds:.2f} s |", flush=True)
    if word in "F1":
        with tempfile.TemporaryDirectory() as folder:
            against_resamples(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
