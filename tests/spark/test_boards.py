"""Preferences and judges, which need votes and labels, on both engines."""

import random
from pathlib import Path

import pytest
from builders import rows_of, save

import evalsql
from benchmarks.agreement import differences

PAIR = {"baseline": "a", "candidate": "b"}
QUERIES = {
    "preference": PAIR | {"by": "slice"},
    "agreement": {"judge": "score"},
    "corrected": PAIR | {"judge": "score"},
    "label_sample": PAIR | {"judge": "score", "size": 10},
}


def results():
    draw = random.Random(0)
    rows = []
    for metric, cases, opponent in (("score", 90, None), ("human", 40, None), ("preference", 50, "a")):
        arms = {arm: [draw.randrange(2) for _ in range(cases)] for arm in ("b" if opponent else "ab")}
        shown = [draw.choice(["first", "second"]) for _ in range(cases)]
        rows += rows_of(arms, metric=metric, opponent=opponent, shown=shown, slice="s", output="text")
    return save(Path("results.parquet"), rows)


@pytest.mark.spark
@pytest.mark.parametrize("name", QUERIES)
def test_a_query_gives_the_same_rows(spark, name):
    found = [evalsql.connect(source=results(), spark=each).run(name, **QUERIES[name]) for each in (spark, None)]
    assert found[1].num_rows
    assert differences(*(each.to_pylist() for each in found)) == []
