"""Tables of the analyst's own, and ad hoc SQL with values and frames."""

import gzip
from datetime import date, datetime
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pytest
from builders import stored

import evalsql
from evalsql import EvalsqlError, store
from evalsql.store.own_tables import RESERVED_PREFIXES

OWNERS = """Case ID,team,tier,weight,live,since,seen
007,red,1,0.5,true,2026-01-05,2026-01-05T10:00:00+02:00
7,blue,2,NA,false,,
"""
# Analysts may have taken any other name, so this list never grows.
UNPREFIXED = {
    "results",
    "arms",
    "contracts",
    "slice_costs",
    "sources",
    "variants",
    "checkpoints",
    "reads",
    "case_notes",
}
BY_TEAM = "select team, avg(score) as score from results join owners using (case_id) group by team order by team"


@pytest.fixture
def db():
    database = stored({"a": {"007": 1, "7": 0}})
    Path("owners.csv").write_text(OWNERS)
    database.ingest("owners.csv", into="owners")
    return database


def put(db, text, **options):
    Path("t.csv").write_text(text)
    return db.ingest("t.csv", into="t", **options)


def values(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_no_later_table_of_ours_takes_a_name_that_an_analyst_may_have():
    with store.empty() as connection:
        ours = {name for (name,) in connection.execute("show tables").fetchall()}
    assert {name for name in ours if not name.startswith(RESERVED_PREFIXES)} == UNPREFIXED


def test_a_table_keeps_its_types_and_joins_on_ids_as_text(db):
    assert values(db.sql("from owners")) == [
        ("007", "red", 1, 0.5, True, date(2026, 1, 5), datetime(2026, 1, 5, 8)),
        ("7", "blue", 2, None, False, None, None),
    ]
    assert values(db.sql(BY_TEAM)) == [("blue", 0), ("red", 1)]


def test_files_in_place_join_the_tables_of_a_named_database(db):
    Path("b.csv").write_text("id,score\n007,0\n7,1\n")
    assert values(evalsql.connect("results.duckdb", source="b.csv").sql(BY_TEAM)) == [("blue", 1), ("red", 0)]


def test_new_rows_are_added_and_a_changed_one_needs_replace(db):
    assert put(db, "team,cost\nred,1\nred,1\n").added == 2
    assert put(db, "team,cost\nred,1\nred,1\n").added == 0
    assert put(db, "cost,team\n2.5,blue\n").added == 1
    with pytest.raises(EvalsqlError, match=r"the cost of team 'red' is stored as '1.0', but is '3.0' here.*--replace"):
        put(db, "team,cost\nred,3\ngreen,1\n")
    with pytest.raises(EvalsqlError, match="has the columns 'team', 'cost', but here"):
        put(db, "team,price\nred,3\n")
    with pytest.raises(EvalsqlError, match="cost is double, but here it is varchar"):
        put(db, "team,cost\ngreen,dear\n")
    assert values(db.sql("from t")) == [("red", 1), ("red", 1), ("blue", 2.5)]
    assert put(db, "ticket,price\n1,3\n", replace=True, map={"case_id": "ticket"}).dropped == 3
    assert db.sql("from t").to_pylist() == [{"case_id": "1", "price": 3}]


@pytest.mark.parametrize(
    "name", ["results", "Contracts", "_series", "evalsql_x", "ref_pairs", "a-b", "a;b", "order", ""]
)
def test_a_name_that_could_collide_or_needs_quotes_is_refused(name):
    with pytest.raises(EvalsqlError, match="Call your table something else"):
        evalsql.connect().ingest(pyarrow.table({"a": [1]}), into=name)
    assert not Path("results.duckdb").exists()


def test_a_near_miss_of_a_built_in_target_is_pointed_out(db, caplog):
    db.ingest("owners.csv", into="slice_cost")
    assert "If you meant --into slice_costs" in caplog.text


def test_removing_a_table_leaves_none_of_its_text(db, cli):
    put(db, "team\nzebra-crossing\n")
    assert "add --table" in cli("rm", "t", "--yes", status=2).stderr
    assert "evalsql's own" in cli("rm", "--table", "arms", "--yes", status=2).stderr
    assert cli("rm", "--table", "t", stdin="y\n").stdout.endswith("Removed 't': 1 row.\n")
    assert b"zebra-crossing" not in db.path.read_bytes()
    assert values(db.sql(BY_TEAM)) == [("blue", 0), ("red", 1)]


def test_check_knows_the_tables_of_the_database_or_of_a_test(db, cli):
    Path("queries").mkdir()
    Path("queries/teams.sql").write_text(BY_TEAM)
    cli("check")
    Path("queries/slip.sql").write_text("select teem from owners")
    assert "teem" in cli("check", "slip", status=1).stdout
    db.path.unlink()
    assert "be given to a test" in cli("check", "teams", status=1).stdout
    Path("queries/teams.test.toml").write_text(
        '[[test]]\ngiven.results = "arm,case_id,score\\na,q,1"\ngiven.owners = "case_id,team\\nq,red"\n'
        'expect = "team,score\\nred,1"'
    )
    assert "1 test: no faults" in cli("check", "teams").stdout


def test_sql_binds_values(db):
    hostile = "a' or true --"
    assert values(db.sql("select count(*) from results where arm = $arm", arm=hostile)) == [(0,)]
    assert values(db.sql("select case_id from results where arm = ? and score > ?", ["a", 0.5])) == [("007",)]
    assert values(db.sql("select team from owners where since < $day", {"day": date(2026, 2, 1)})) == [("red",)]
    for ids in (["7"], {"7"}, pandas.Series(["7"]), polars.Series(["7"]), pyarrow.chunked_array([["7"]])):
        assert values(db.sql("select score from results where case_id in $ids", ids=ids)) == [(0,)]
    with pytest.raises(EvalsqlError, match=r"no value for \$arm"):
        db.sql("select $arm")
    with pytest.raises(EvalsqlError, match=r"does not use \$arm"):
        db.sql("select '$arm'", arm="a")


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame, polars.LazyFrame, pyarrow.table])
def test_sql_joins_frames_for_one_call(db, frame):
    sql = "with mine as (from picked) select case_id, w * $k from results join mine using (case_id)"
    assert values(db.sql(sql, picked=frame({"case_id": [7], "w": [2]}), k=3)) == [("7", 6)]
    with pytest.raises(EvalsqlError, match="picked does not exist"):
        db.sql("from picked")


def test_an_upgrade_moves_aside_a_table_whose_name_we_took(fixtures, caplog):
    Path("results.duckdb").write_bytes(gzip.decompress((fixtures / "store/0003_repairs.duckdb.gz").read_bytes()))
    with duckdb.connect("results.duckdb") as connection:
        connection.execute("create table case_notes as select 'mine' as text")
    assert values(evalsql.connect().sql("from my_case_notes")) == [("mine",)]
    assert "now called my_case_notes" in caplog.text
