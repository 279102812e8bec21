"""Many small writes take about the room of one large one."""

import random
from pathlib import Path

import pyarrow
import pytest

import evalsql
from evalsql import store

NIGHTS = 30


def night(number, cases=4_000, characters=100):
    chance = random.Random(number)
    outputs = [chance.randbytes(characters // 2).hex() for _ in range(cases)]
    return pyarrow.table({"arm": [f"n{number}"] * cases, "id": range(cases), "score": [1] * cases, "output": outputs})


# Which freed blocks DuckDB uses again varies from run to run: with every night replaced, the ratio is 1.8 to 2.2.
@pytest.mark.parametrize(("times", "most"), [(1, 2), (2, 2.6)])
def test_nightly_ingests_stay_within_about_twice_the_size_of_one(times, most):
    nights = [night(number) for number in range(NIGHTS)]
    for table in nights * times:
        evalsql.connect("nightly.duckdb").ingest(table, replace=times > 1)
    evalsql.connect("once.duckdb").ingest(pyarrow.concat_tables(nights))
    assert Path("nightly.duckdb").stat().st_size < most * Path("once.duckdb").stat().st_size


def test_long_texts_are_not_gathered_into_one_row_group():
    for number in range(6):
        evalsql.connect().ingest(night(number, cases=1_000, characters=5_000))
    with store.reading(Path("results.duckdb")) as connection:
        sizes = "select sum(count) from pragma_storage_info('_results') where column_path = '[0]' group by row_group_id"
        assert max(connection.execute(sizes).fetchall()) <= (2_048,)
