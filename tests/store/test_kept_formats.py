"""Databases written by earlier versions open whole. fixtures/store/make.py says what is in them."""

import gzip
from pathlib import Path

import pytest

import evalsql
from evalsql import store
from evalsql.store import schema

KEPT = sorted(Path(__file__).parents[2].glob("fixtures/store/*.duckdb.gz"))
CONTENTS = {
    "select arm, case_id, repeat, slice, score, output, error, meta ->> 'level' from results where arm like 'v_'": [
        ("v1", "007", 0, "refunds", 1, "yes", None, "easy"),
        ("v1", "7", 0, "invoices", 0, "email", None, "hard"),
        ("v2", "007", 0, "refunds", 1, "yes", None, "easy"),
        ("v2", "007", 1, "refunds", 0.5, "maybe", None, "easy"),
        ("v2", "7", 0, "invoices", None, None, "timeout", "hard"),
    ],
    "select arm, cost_per_1k, config ->> 'chunk' from arms where sweep = 'retrieval'": [
        ("v1", 2, "512"),
        ("v2", 1, "256"),
    ],
    "select arm, value from contracts where field = 'unit' and arm like 'v_'": [("v1", "fraction"), ("v2", "fraction")],
    "from slice_costs": [("invoices", 2.5), ("refunds", 40)],
    "select change, kept from variants": [("Shorter prompt", True)],
    "select dev_score, holdout_score from checkpoints": [(0.5, 0.45)],
    "select (select count(*) from results) = (select sum(row_count) from sources where arm is not null)": [(True,)],
}
COLUMNS = "select table_name, column_name, data_type from information_schema.columns order by all"


def test_the_current_format_is_kept():
    assert KEPT[-1].name == f"{schema.migrations()[-1].stem}.duckdb.gz"


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.name)
def test_a_kept_database_opens_whole_and_takes_more(kept):
    database = Path("results.duckdb")
    database.write_bytes(gzip.decompress(kept.read_bytes()))
    with store.reading(database) as connection, store.empty() as current:
        assert connection.execute(COLUMNS).fetchall() == current.execute(COLUMNS).fetchall()
        assert {query: connection.execute(f"{query} order by all").fetchall() for query in CONTENTS} == CONTENTS
    Path("v3.csv").write_text("id,score,slice\n007,0,refunds\n7,0,billing\n")
    evalsql.connect(database).ingest("v3.csv")
    [row] = evalsql.connect(database).run("delta", baseline="v1", candidate="v3").to_pylist()
    assert (row["cases"], row["delta"]) == (2, -0.5)
