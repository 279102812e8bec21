"""No row is lost, and no two cases are confused, however alike their texts."""

import gzip
import hashlib
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest
from builders import rows

import evalsql
from evalsql import EvalsqlError, store
from evalsql.ingest import provenance

# DuckDB's hash() gives both the same value.
ONE, OTHER = "conv_000_turn_00", "conv_009_turn_05"


def query(sql):
    with store.reading(Path("results.duckdb")) as connection:
        return connection.execute(sql).fetchall()


def arms(a, b):
    return pyarrow.Table.from_pylist([{"arm": "a", "id": "q", "score": 1} | a, {"arm": "b", "id": "q", "score": 0} | b])


@pytest.fixture(params=["stored", "in place"])
def opened(request):
    def run(table):
        if request.param == "stored":
            evalsql.connect().ingest(table)
        return evalsql.connect(source=None if request.param == "stored" else table)

    return run


@pytest.mark.parametrize(
    ("column", "refusal"),
    [("id", "missing from"), ("expected", "expected answer"), ("input_digest", "input"), ("slice", "slice")],
)
def test_look_alike_texts_are_different_cases(opened, column, refusal):
    with pytest.raises(EvalsqlError, match=f"Cannot compare.*{refusal}"):
        rows(opened(arms({column: ONE}, {column: OTHER})), "delta")


def test_a_look_alike_output_is_a_changed_one(opened):
    [row] = rows(opened(arms({"output": ONE}, {"output": OTHER})), "transitions")
    assert row["outputs_changed"] == 1


def test_what_is_known_of_each_series(opened):
    columns = {
        "arm": ["alike", "alike", "repeats", "repeats", "unscored"],
        "id": [ONE, OTHER, ONE, ONE, ONE],
        "repeat": [0, 0, 0, 1, 0],
        "score": [1, None, 0, 0.5, None],
        "expected": [None, "x", None, None, None],
    }
    known = opened(pyarrow.table(columns)).sql("select repeated, has_expected, is_binary from _series order by arm")
    assert [tuple(row.values()) for row in known.to_pylist()] == [
        (False, True, True),
        (True, False, False),
        (False, False, True),
    ]


def test_a_fingerprint_is_the_sum_of_its_rows_digests():
    evalsql.connect().ingest(pyarrow.table({"id": ["é", "7"], "score": [1, 0], "slice": [None, "1:x"]}))
    digests = [hashlib.md5(text.encode()).digest() for text in ("2:é:::", "1:7::3:1:x")]
    assert query("select fingerprint from _series") == [(str(sum(int.from_bytes(each, "little") for each in digests)),)]


def test_an_ingest_that_finds_other_rows_than_it_counted_stores_nothing(database, monkeypatch):
    def write(ids):
        pyarrow.parquet.write_table(pyarrow.table({"id": ids, "score": [1] * len(ids)}), "new.parquet")

    write(["a", "b", "c"])
    # The file is rewritten after its rows were counted.
    monkeypatch.setattr(provenance, "digest", lambda _: write(["a", "b"]))
    with pytest.raises(EvalsqlError, match="Counted 3 new rows but found 2"):
        evalsql.connect().ingest("new.parquet")
    assert query("select distinct arm from results") == [("old",)]


def test_an_upgrade_names_the_sources_that_lost_rows_and_ingesting_them_restores_those(fixtures, caplog):
    shutil.copytree(fixtures / "store/lost", ".", dirs_exist_ok=True)
    Path("results.duckdb").write_bytes(gzip.decompress(Path("results.duckdb.gz").read_bytes()))
    counts = "select arm, row_count, (select count(*) from results where arm = _series.arm) from _series"
    sizes = {"whole": 2, "short": 1, "extended": 2, "kept": 1, "gone": 0, "replaced": 1}
    assert set(query(counts)) == {(arm, size, size) for arm, size in sizes.items()}
    _, extended, gone, short = caplog.messages
    assert "'extended' holds 2 of the 3 rows" in extended and "extended.csv" in extended
    assert "lost 1 of the 1 rows of arm 'gone'" in gone and gone.endswith("gone.csv")
    assert "lost 1 of the 2 rows of arm 'short'" in short and short.endswith("short.csv")
    with pytest.raises(EvalsqlError, match=f"missing from 'short' .id {ONE}"):
        evalsql.connect().compare("whole", "short")

    assert evalsql.connect().ingest(["short.csv", "extended.csv", "gone.csv"]).added == 3
    sizes |= {"short": 2, "extended": 3, "gone": 1}
    assert set(query(counts)) == {(arm, size, size) for arm, size in sizes.items()}
    assert query("select case_id, score from results where arm = 'short' order by all") == [(OTHER, 1), ("first", 0)]
    assert query("select value from contracts where arm = 'gone'") == [("lower",)]


def test_an_upgrade_derives_what_an_ingest_does(fixtures, caplog):
    Path("results.duckdb").write_bytes(gzip.decompress((fixtures / "store/0002_ledger.duckdb.gz").read_bytes()))
    upgraded = query("select * exclude (series_key) from _series order by all")
    assert len(caplog.messages) == 1
    stored = "select * exclude (series_key, case_key, task, output_key, text_bytes) from _results"
    names = "select series_key, arm, dataset, metric from _series"
    table = evalsql.connect().sql(f"{stored} join ({names}) using (series_key)")
    Path("results.duckdb").unlink()
    evalsql.connect().ingest(table)
    assert query("select * exclude (series_key) from _series order by all") == upgraded
