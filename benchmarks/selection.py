"""Picks the best of several identical variants, and asks the product what that gained and what transferred.

Every trial is one campaign of one database, so `selection_gain` and `transfer` judge them all in one pass.
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import evalsql
from evalsql.demo import store_campaigns
from evalsql.demo.campaigns import START, Variant

TRIALS = 400


class Search(NamedTuple):
    variants: int
    cases: int
    borderline: int


SEARCHES = (Search(25, 40, 12), Search(5, 40, 12), Search(25, 160, 48))


def scores(chance, search):
    """Half the cases are always right, the borderline ones are coin flips, and the rest are always wrong."""
    flips = [chance.randrange(2) for _ in range(search.borderline)]
    return (flips + [1] * (search.cases // 2) + [0] * search.cases)[: search.cases]


def campaign(chance, search, name):
    """The holdout is read twice: for the first variant, and for the best."""
    dev = [scores(chance, search) for _ in range(search.variants)]
    best = max(range(search.variants), key=lambda number: sum(dev[number]))
    for number, scored in enumerate(dev):
        fields = {
            "campaign": name,
            "variant_id": f"v{number}",
            "arm": f"{name}-v{number}",
            "logged": str(START),
            "kept": number == best,
        }
        yield Variant(fields, {"dev": scored} | ({"holdout": scores(chance, search)} if number in (0, best) else {}))


def simulate(search, trials, folder):
    """Each figure's value in every trial, or the one value that the formula gives."""
    chance = random.Random(str(search))
    database = evalsql.connect(folder / "results.duckdb")
    store_campaigns(
        database, folder, [each for trial in range(trials) for each in campaign(chance, search, f"t{trial}")]
    )
    gains = database.run("selection_gain").to_pydict()
    transfers = database.run("transfer").to_pydict()
    # Where the first variant won there is no second checkpoint, and nothing moved.
    unmoved = [0] * (trials - len(transfers["campaign"]))
    return {
        "predicted by formula": database.run("selection_gain", **search._asdict())["expected_gain"].to_pylist(),
        "predicted from the arms": gains["expected_gain"],
        "dev gain": gains["observed_gain"],
        "holdout gain": transfers["holdout_delta"] + unmoved,
        "read as healthy": [band == "healthy" for band in transfers["band"]] + unmoved,
    }


def standard_error(values):
    return stdev(values) / len(values) ** 0.5


def cell(name, values):
    if name == "read as healthy":
        return f"{fmean(values):.1%}"
    return f"{100 * fmean(values):+.2f}" + (f" ± {100 * standard_error(values):.2f}" if len(values) > 1 else "")


def main(trials=TRIALS):
    for number, search in enumerate(SEARCHES):
        with tempfile.TemporaryDirectory() as folder:
            figures = simulate(search, trials, Path(folder))
        if number == 0:
            header = [*Search._fields, *figures]
            print(f"| {' | '.join(header)} |\n|{'---:|' * len(header)}")
        print(f"| {' | '.join([*map(str, search), *map(cell, figures, figures.values())])} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
