"""How often `explain` names a group when none is special, and how often it finds one that is.

Every trial is one dataset of a database, so the product's own search judges many in one pass.
`python -m benchmarks.explain TRIALS` runs fewer.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy
import pyarrow

import evalsql

TRIALS = 400
CASES_AT_ONCE = 100_000
PLANTED = "has_table=yes"


class Scene(NamedTuple):
    name: str
    cases: int
    graded: bool = False
    # The share of all cases that the candidate loses, and the further share of those with a table.
    drop: float = 0
    planted_drop: float = 0
    # Each run redraws this share of the cases; or, as a group that is noisier than the rest would, only of one topic.
    luck: float = 0.2
    noisy_topic: bool = False


SCENES = (
    Scene("nothing changed", 200),
    Scene("nothing changed", 1000),
    Scene("nothing changed, graded", 1000, graded=True),
    Scene("every case is 10 points worse", 1000, drop=0.1),
    Scene("3% of cases fail, at random, and no other moves", 1000, drop=0.03, luck=0),
    Scene("nothing changed, and only one topic is noisy", 1000, luck=0.8, noisy_topic=True),
    Scene("a tenth of the cases is 10 points worse", 2000, planted_drop=0.1),
    Scene("a tenth of the cases is 20 points worse", 2000, planted_drop=0.2),
    Scene("a tenth of the cases is 40 points worse", 500, planted_drop=0.4),
)


def trials(random, scene, count):
    size = count * scene.cases
    cases = {
        "dataset": numpy.repeat(numpy.arange(count), scene.cases),
        "case_id": numpy.tile(numpy.arange(scene.cases), count),
        "has_table": numpy.where(random.random(size) < 0.1, "yes", "no"),
        "lang": random.choice(["en", "de", "es", "ja"], size, p=[0.55, 0.25, 0.15, 0.05]),
        "topic": random.choice(list("abcdefgh"), size),
        "tier": random.choice(["free", "pro", "team"], size),
        "tokens": random.integers(50, 5000, size),
    }

    def draw():
        return random.beta(4, 1, size) if scene.graded else (random.random(size) < 0.8).astype(float)

    usual, luck = draw(), scene.luck * (cases["topic"] == "a" if scene.noisy_topic else 1)
    before, after = (numpy.where(random.random(size) < luck, draw(), usual) for _ in range(2))
    # Only the 80% that pass can fail.
    after *= random.random(size) >= (scene.drop + scene.planted_drop * (cases["has_table"] == "yes")) / 0.8
    return [
        pyarrow.table(cases | {"arm": [arm] * size, "score": scores}) for arm, scores in (("a", before), ("b", after))
    ]


def simulate(scene, count):
    """The first find of each trial, or None."""
    random, finds = numpy.random.default_rng(SCENES.index(scene)), []
    while len(finds) < count:
        at_once = min(count - len(finds), CASES_AT_ONCE // scene.cases)
        database = evalsql.connect(
            source=trials(random, scene, at_once), score="score", queries=Path(__file__).parent / "queries"
        )
        found = database.run("searches", baseline="a", candidate="b").to_pylist()
        assert len(found) == at_once
        finds += [row["condition"] if row["is_found"] else None for row in found]
    return finds


def main(count=TRIALS):
    print("| the truth | cases | names a group | names the right one |\n|---|---:|---:|---:|")
    for scene in SCENES:
        finds = simulate(scene, count)
        right = f"{sum(PLANTED in (each or '') for each in finds) / count:.1%}" if scene.planted_drop else ""
        print(f"| {scene.name} | {scene.cases:,} | {sum(map(bool, finds)) / count:.1%} | {right} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
