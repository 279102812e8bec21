"""What must hold for any results, tried on seeded random ones."""

import random
from pathlib import Path

import pyarrow
import pytest
from builders import pick, row, rows, save, structured
from pytest import approx

from evalsql import connect

SEEDS = range(6)
LENIENT = {"missing": "drop"}


def results(seed):
    """Two arms with awkward ids, unlabelled cases and, by seed, graded scores, repeats, errors and gaps."""
    chance = random.Random(seed)
    graded, repeats, gaps = seed % 2, 1 + 2 * (seed % 3 == 2), 0.1 * (seed >= 3)
    ids = ["007", "7", "1e3", "1000", "é", "a,b", *structured(chance, "conv_{:03}_turn_{:02}", chance.randint(10, 60))]
    outputs = ["yes", 'two\nlines, "quoted"', *structured(chance, "step_{:03}_tool_{:02}", 1)]
    slices = {case_id: chance.choice(["x", "y/z", None]) for case_id in ids}
    return [
        {
            "arm": arm,
            "case_id": case_id,
            "repeat": repeat,
            "slice": slices[case_id],
            "score": None if chance.random() < gaps else chance.randint(0, 10) / 10 if graded else chance.randint(0, 1),
            "output": chance.choice(outputs),
        }
        for arm in "ab"
        for case_id in ids
        if chance.random() >= gaps
        for repeat in range(repeats)
    ]


def reading(database):
    report = database.compare("a", "b", default_cost=3, **LENIENT)
    return [*(record for section in report.values() for record in section), *rows(database, "pairs", **LENIENT)]


@pytest.mark.parametrize("seed", SEEDS)
def test_order_sharding_format_and_storing_change_no_result(seed):
    records = results(seed)
    expected = [
        {
            name: approx(value, rel=1e-12, abs=1e-14) if isinstance(value, float) else value
            for name, value in record.items()
        }
        for record in reading(connect(source=save(Path("all.csv"), records)))
    ]
    random.Random(seed).shuffle(records)
    shards = [save(Path(f"part.{kind}"), records[start::3]) for start, kind in enumerate(["csv", "jsonl", "parquet"])]
    assert reading(connect(source=shards)) == expected
    for shard in shards:
        connect().ingest(shard)
    assert reading(connect()) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_swapping_arms_mirrors_the_result(seed):
    database = connect(source=pyarrow.Table.from_pylist(results(seed)))
    for query in ("delta", "discordance"):
        swapped = rows(database, query, baseline="b", candidate="a", **LENIENT)
        for there, back in zip(rows(database, query, **LENIENT), swapped, strict=True):
            assert pick(there, "delta ci_low ci_high") == approx(
                [-value for value in pick(back, "delta ci_high ci_low")]
            )
            assert pick(there, "improved worsened p_value") == approx(pick(back, "worsened improved p_value"))


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_reconcile(seed):
    records = results(seed)
    database = connect(source=pyarrow.Table.from_pylist(records))
    settings = LENIENT | {"threshold": 0.3}
    total = row(database, "delta", **settings)
    movements = [pair["movement"] for pair in rows(database, "pairs", **settings)]
    kinds = [case["kind"] for case in rows(database, "review_queue", **settings)]
    slices = rows(database, "discordance", **settings)

    assert total["cases"] + total["dropped"] == len({record["case_id"] for record in records})
    assert pick(total, "improved worsened tied") == tuple(map(movements.count, ["improved", "worsened", "tied"]))
    assert pick(total, "improved worsened") == (kinds.count("improvement"), kinds.count("regression"))
    for count in ("cases", "improved", "worsened"):
        assert sum(each[count] for each in slices) == total[count]
    assert sum(each["cases"] for each in rows(database, "histogram", **LENIENT)) == total["cases"]


@pytest.mark.parametrize("seed", [0, 6, 12])
def test_changed_outputs_are_those_whose_text_differs(seed):
    records = [record | {"score": 1} for record in results(seed)]
    before, after = ({each["case_id"]: each["output"] for each in records if each["arm"] == arm} for arm in "ab")
    changed = sum(before[case_id] != after[case_id] for case_id in before.keys() & after.keys())
    connect().ingest(table := pyarrow.Table.from_pylist(records))
    for database in (connect(), connect(source=table)):
        assert row(database, "transitions", **LENIENT)["outputs_changed"] == changed
