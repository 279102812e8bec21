"""How often each 95% interval holds the truth, and how often `reading` finds something between identical systems.

Every trial is one dataset of one database, so the product's own queries judge them all in one pass.
"""

import sys
import tempfile
from pathlib import Path

import numpy
import pyarrow

import evalsql

SIZES = (30, 100, 500)
TRIALS = 4000
SLICE_COSTS = numpy.array([1, 1, 2, 5, 10])
CASES_PER_CLUSTER = 3
FINDINGS = {"trade", "improvement", "regression", "localized", "churn"}
KINDS = {
    "binary": lambda quality: (quality > 0).astype(float),
    "graded, 1 to 5": lambda quality: numpy.clip(numpy.round(3 + quality), 1, 5),
    "graded, 0 to 1": lambda quality: 1 / (1 + numpy.exp(-quality)),
    "graded, 80% ties": lambda quality: 1 / (1 + numpy.exp(-quality)),
}


def scores(random, kind, shape, lifts):
    """One array of scores per lift. Arms share each case's difficulty, and each run has its own luck."""
    ease = random.normal(0.5, 1, shape)
    # As in retrieval, where a change leaves most rankings alone.
    touched = random.random(shape) < (0.2 if "ties" in kind else 1)
    return [KINDS[kind](ease + touched * (lift + random.normal(0, 0.45, shape))) for lift in lifts]


def store(path, arms):
    trials, cases = next(iter(arms.values())).shape
    number = numpy.tile(numpy.arange(cases), trials)
    keys = {
        "dataset": numpy.repeat(numpy.arange(trials), cases),
        "case_id": number,
        "slice": number % len(SLICE_COSTS),
        "passage": number // CASES_PER_CLUSTER,
    }
    # These queries read private steps, so they come from the same revision as evalsql.
    database = evalsql.connect(path, queries=Path(evalsql.__file__).parents[1] / "benchmarks" / "queries")
    database.ingest([pyarrow.table({"arm": [arm] * number.size, **keys, "score": arms[arm].ravel()}) for arm in arms])
    database.ingest(pyarrow.table({"slice": range(len(SLICE_COSTS)), "cost": SLICE_COSTS}), into="slice_costs")
    return database


def covered(table, truth):
    """An interval that could not be given counts as a miss."""
    return numpy.mean(
        [row["ci_low"] is not None and row["ci_low"] <= truth <= row["ci_high"] for row in table.to_pylist()]
    )


def simulate(kind, cases, trials, folder):
    random = numpy.random.default_rng([cases, list(KINDS).index(kind)])
    lifts = {"baseline": 0, "better": 0.2, "same": 0, "rerun": 0}
    score, better_score = (each.mean() for each in scores(random, kind, 4_000_000, [0, lifts["better"]]))
    delta = better_score - score
    database = store(
        folder / "trials.duckdb", dict(zip(lifts, scores(random, kind, (trials, cases), lifts.values()), strict=True))
    )
    pair = {"baseline": "baseline", "candidate": "better"}
    verdicts = database.run("verdicts", baseline="baseline", candidate="same", null_arm="rerun")["verdict"].to_pylist()
    return {
        "summary": covered(database.run("summary", arm="baseline"), score),
        "delta": covered(database.run("overview", **pair), delta),
        "`--method t`": covered(database.run("overview", method="t", **pair), delta),
        "`--cluster`": covered(database.run("overview", cluster="passage", **pair), delta),
        "`--method bootstrap`": covered(database.run("overview", method="bootstrap", **pair), delta),
        "cost total": covered(database.run("cost_totals", **pair), delta * SLICE_COSTS.mean()),
        "false findings": numpy.mean([verdict in FINDINGS for verdict in verdicts]),
    }


def main(trials=TRIALS):
    for number, (kind, cases) in enumerate((kind, cases) for kind in KINDS for cases in SIZES):
        with tempfile.TemporaryDirectory() as folder:
            rates = simulate(kind, cases, trials, Path(folder))
        if number == 0:
            print(f"| scores | cases | {' | '.join(rates)} |\n|---|{'---:|' * (len(rates) + 1)}")
        print(f"| {kind} | {cases} | {' | '.join(f'{rate:.1%}' for rate in rates.values())} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
