"""A later call in one process runs plans that earlier calls prepared. It must give what a first call gives."""

import random
from pathlib import Path

import duckdb
import pyarrow
import pytest
from builders import binary, row, rows, rows_of, stored
from pytest import approx
from scipy import stats

from evalsql import EvalsqlError, connect
from evalsql.query.engines.kept_plans import MOST_STATEMENTS, PlanKeepingEngine
from evalsql.sources import stored as kept

PAIR = {"baseline": "a", "candidate": "b", "missing": "drop"}
QUERIES = ["discordance", "delta", "reading", "histogram", "overview", "pairing"]


def plans():
    (idle,) = kept._idle
    return idle.plans


def night(chance, graded):
    """Two arms with a new number of cases, slices and unscored rows."""
    cases, names = chance.randint(1, 150), [None, "it's $confidence", *"vwxyz"][: chance.randint(1, 7)]
    gaps = chance.choice([0, 0, 0.1])

    def score():
        return chance.randint(0, 10) / 10 if graded else chance.random() < 0.6

    arms = {arm: [score(), *(None if chance.random() < gaps else score() for _ in range(cases))] for arm in "ab"}
    return pyarrow.Table.from_pylist(rows_of(arms, slice=["v", *chance.choices(names, k=cases)]))


def answers(database):
    found = [record for query in QUERIES for record in database.run(query, **PAIR).to_pylist()]
    return [*found, *database.run("sweep", baseline="a", missing="drop").to_pylist()]


def closely(records):
    return [
        {
            name: approx(value, rel=1e-12, abs=1e-14) if isinstance(value, float) else value
            for name, value in record.items()
        }
        for record in records
    ]


@pytest.mark.parametrize("graded", [False, True])
def test_kept_plans_follow_the_data_as_it_changes(graded):
    chance, database = random.Random(graded), connect()
    for _ in range(6):
        results = night(chance, graded)
        database.ingest(results, replace=True)
        # Files in place get a new connection for each call.
        assert answers(database) == closely(answers(connect(source=results)))
    assert len(plans().names) >= len(QUERIES)


def test_a_kept_plan_is_not_used_for_other_values():
    database = stored({"a": [0.1, 0.5, 0.2, 0.9], "b": [0.3, 0.6, 0.6, 0.8]})
    test = stats.ttest_rel([0.3, 0.6, 0.6, 0.8], [0.1, 0.5, 0.2, 0.9])
    for confidence in [0.95, 0.95, 0.95, 0.6, 0.6, 0.6, 0.95]:
        found = row(database, "delta", confidence=confidence)
        assert found["ci_high"] == approx(test.confidence_interval(confidence).high)


def test_a_step_that_reads_the_store_sees_each_change():
    database = stored(binary(5, 3, 1, 1), slice="x")
    for cost in range(1, 6):
        database.ingest(pyarrow.table({"slice": ["x"], "cost": [cost]}), into="slice_costs", replace=True)
        assert {record["cost"] for record in rows(database, "cost_weighted") if record["slice"] == "x"} == {cost}


@pytest.mark.parametrize("schema", ["team", '"it\'s a.b, ""c"""'])
def test_a_query_that_reads_a_step_also_finds_the_analysts_own_schemas(schema):
    database = stored(binary(5, 3, 1, 1))
    with duckdb.connect(database.path) as client:
        client.execute(f"create schema {schema}; create table {schema}.owners as select 'ann' as owner")
    Path("own.sql").write_text(f"select owner, cases from {schema}.owners, {{{{ ref('delta') }}}}")
    for _ in range(3):
        assert rows(database, "own.sql") == [{"owner": "ann", "cases": 10}]


def test_a_refusal_comes_from_a_kept_plan_too():
    database = stored({"a": [1, 0, 1], "b": [1, 1, 0]})
    for _ in range(3):
        rows(database, "delta")
    database.ingest(pyarrow.Table.from_pylist(rows_of({"b": [1, None, 0]})), replace=True)
    with pytest.raises(EvalsqlError, match="1 case unscored in 'b'"):
        rows(database, "delta")


def test_ctrl_c_in_a_step_is_no_fault_of_the_query_that_reads_it(monkeypatch):
    def interrupted(*_):
        raise RuntimeError("Query interrupted")

    database = stored(binary(5, 3, 1, 1))
    Path("own.sql").write_text("from {{ ref('tallies') }}")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PlanKeepingEngine, "materialize", interrupted)
        rows(database, "own.sql")
    assert row(database, "delta")["cases"] == 10


def test_a_pivot_takes_its_columns_from_each_calls_data():
    database = connect()
    for datasets in ("x", "xy", "xyz"):
        results = rows_of({"a": [1, 0, 1], "b": [1, 1, 1]}, dataset=datasets[-1])
        database.ingest(pyarrow.Table.from_pylist(results))
        for _ in range(3):
            assert set(database.run("leaderboard").column_names) & set("xyz") == set(datasets)


def test_an_edited_function_replaces_the_plans_that_called_it():
    database = stored(binary(5, 3, 1, 1))
    Path("evalsql.toml").write_text('replace = ["sign_test"]')
    Path("queries/functions").mkdir(parents=True)
    for p_value in [0.25, 0.25, 0.25, 0.5]:
        Path("queries/functions/own.sql").write_text(f"create macro sign_test(improved, worsened) as {p_value}e0;")
        assert row(database, "delta")["p_value"] == p_value


def test_an_idle_connection_holds_no_rows_and_a_bounded_number_of_plans():
    database = stored(binary(5, 3, 1, 1))
    for _ in range(3):
        rows(database, "discordance")
    (idle,) = kept._idle
    held = "select table_name from duckdb_tables() union all select name from duckdb_variables()"
    assert idle.connection.execute(held).fetchall() == []
    idle.plans.seen.update(dict.fromkeys(map(str, range(MOST_STATEMENTS))))
    rows(database, "discordance")
    assert kept._idle == []
