"""How often the 95% interval of each aggregate's delta holds the truth. Every trial is one dataset of one database."""

import sys
import tempfile
from pathlib import Path

import numpy
import pyarrow

import evalsql
from benchmarks.populations import POPULATIONS, results

SIZES = (30, 100, 500)
TRIALS = 2000
POPULATION = 20_000
REPEATS = 5


def coverage(tables, truth, unmapped=None, **definition):
    """Of the intervals given, and how many trials gave none."""
    with tempfile.TemporaryDirectory() as folder:
        database = evalsql.connect(Path(folder, "trials.duckdb"))
        database.ingest(tables, map=unmapped or {})
        rows = database.run("overview", baseline="baseline", candidate="candidate", **definition).to_pylist()
    held = [row["ci_low"] <= truth <= row["ci_high"] for row in rows if row["ci_low"] is not None]
    without = 1 - len(held) / len(rows)
    return f"{numpy.mean(held):.1%}" + (f" ({without:.0%} none)" if without >= 0.005 else "") if held else "none"


def keys(trials, cases):
    return {"dataset": numpy.repeat(numpy.arange(trials), cases), "case_id": numpy.tile(numpy.arange(cases), trials)}


def of_aggregate(name, trials):
    random = numpy.random.default_rng(list(POPULATIONS).index(name))
    population = POPULATIONS[name](random, POPULATION)
    before, after = map(population.score, population.arms)
    for cases in SIZES:
        chosen = random.integers(0, POPULATION, (trials, cases))
        if "expected" in population.shared:
            # A sample with under 5 of a label is refused, and would stop all the others.
            positives = population.shared["expected"][chosen].sum(axis=1)
            chosen = chosen[(positives >= 5) & (positives <= cases - 5)]
        tables = results(population, chosen.ravel(), **keys(*chosen.shape))
        yield coverage(tables, after - before, population.unmapped, **population.definition)


def of_reducer(name, trials):
    random = numpy.random.default_rng(len(POPULATIONS))

    def chances(cases):
        ease = random.normal(0, 1.5, cases)
        return [1 / (1 + numpy.exp(-ease - lift)) for lift in (0, 0.3)]

    before, after = ((each**2 if "^" in name else 1 - (1 - each) ** 2).mean() for each in chances(4_000_000))
    for cases in SIZES:
        place = {key: numpy.repeat(values, REPEATS) for key, values in keys(trials, cases).items()}
        place["repeat"] = numpy.tile(numpy.arange(REPEATS), trials * cases)
        tables = [
            pyarrow.table(
                {"arm": [arm] * place["repeat"].size, **place, "score": random.binomial(1, numpy.repeat(each, REPEATS))}
            )
            for arm, each in zip(("baseline", "candidate"), chances(trials * cases), strict=True)
        ]
        yield coverage(tables, after - before, reduce=name)


def main(trials=TRIALS):
    print(f"| aggregate | {' | '.join(f'{cases} cases' for cases in SIZES)} |\n|---|{'---:|' * len(SIZES)}")
    for simulate, names in ((of_aggregate, POPULATIONS), (of_reducer, ("pass@2", "pass^2"))):
        for name in names:
            print(f"| {name} | {' | '.join(simulate(name, trials))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
