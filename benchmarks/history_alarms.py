"""How often simulated histories raise an alarm. The argument is the number of histories for each row."""

import logging
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy
import pyarrow
from scipy.stats import false_discovery_control

import evalsql

RUNS, CASES, SHIFT_AT = 30, 500, 17
# A call takes this many histories as datasets, at a level as many times wider, to undo the adjustment for them.
AT_ONCE, ALPHA = 10, 0.05
# The standard deviation of the noise that a night's flaky cases share, and the share of cases that break.
SCENARIOS = {
    "Unchanged": (0, 0),
    "Unchanged, with 1.5 points of nightly noise": (0.05, 0),
    "5 points lost at run 17": (0, 0.05),
}


def simulated(chance, noise, broken):
    """Scores by run and case. 13% flip each night, 2% are absent, and the 30% that join late are harder."""
    first = numpy.where(chance.random(CASES) < 0.3, chance.integers(5, 25, CASES), 0)
    is_flaky = chance.random(CASES) < 0.3
    steady = chance.random(CASES) < numpy.where(first > 0, 0.4, 0.85)
    rates = numpy.where(is_flaky, chance.uniform(0.2, 0.8, CASES) + chance.normal(0, noise, (RUNS, 1)), steady)
    scores = (chance.random((RUNS, CASES)) < rates).astype(float)
    passing = numpy.flatnonzero(steady & ~is_flaky & (first < SHIFT_AT - 1))
    scores[SHIFT_AT - 1 :, chance.choice(passing, round(broken * (first < SHIFT_AT - 1).sum()), replace=False)] = 0
    scores[(numpy.arange(RUNS)[:, None] < first) | (chance.random((RUNS, CASES)) < 0.02)] = numpy.nan
    return scores


def outcomes(histories):
    """For each history: the runs of its shifts, whether any case broke, and whether its last run differs."""
    dataset, run, case = numpy.nonzero(~numpy.isnan(histories))
    arms = pyarrow.array([f"rag@{number + 1}" for number in range(RUNS)]).take(run)
    rows = pyarrow.table({"arm": arms, "dataset": dataset, "case_id": case, "score": histories[dataset, run, case]})
    with tempfile.TemporaryDirectory() as folder:
        database = evalsql.connect(Path(folder, "results.duckdb"))
        database.ingest(rows)
        shifts = database.run("shifts", confidence=1 - ALPHA * AT_ONCE).to_pylist()
        streaks = defaultdict(list)
        for row in database.run("broken").select(["dataset", "p_value"]).to_pylist():
            streaks[row["dataset"]].append(min(1, 2 * row["p_value"]))
        for row in database.run("overview", baseline="rag@last7", candidate="rag@latest").to_pylist():
            runs = [int(each["arm"][4:]) for each in shifts if each["dataset"] == row["dataset"]]
            yield runs, false_discovery_control(streaks[row["dataset"]]).min() < ALPHA, row["p_value"] < ALPHA


def main(count=200):
    logging.disable(logging.WARNING)
    print("| History | any shift | one at or next to 17 | any case broke or fixed | either | `@last7` differs |")
    print("|---|---:|---:|---:|---:|---:|")
    for seed, (name, scenario) in enumerate(SCENARIOS.items()):
        chance, found = numpy.random.default_rng(seed), []
        for _ in range(count // AT_ONCE):
            found += outcomes(numpy.array([simulated(chance, *scenario) for _ in range(AT_ONCE)]))
        flags = [
            (bool(runs), any(abs(run - SHIFT_AT) <= 1 for run in runs), broke, bool(runs) or broke, differs)
            for runs, broke, differs in found
        ]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in numpy.mean(flags, axis=0))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
