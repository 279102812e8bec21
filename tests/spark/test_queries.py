"""Each built-in query and report, on Spark and on DuckDB, over the same awkward results."""

import json
from pathlib import Path

import pytest
from builders import rows_of, save
from spark import test_boards
from spark.lake import BASE, GAPPY, HISTORY_QUERIES, KEY, NEW, required_values

import evalsql
from benchmarks.agreement import differences
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import resolve
from evalsql.reports.definition import find_report, report_files
from evalsql.spark.cluster import Cluster
from evalsql.spark.translate import scans, untranslatable


def outcome(session, name, given):
    """A query's columns, their types and its rows, or its refusal."""
    catalog = Catalog()
    step = catalog.root(name)
    session.values = resolve(catalog.parameters(step), given)
    try:
        answer = session.answer(step)
        # Spark spells the numbers in JSON its own way.
        rows = [row | {"meta": json.loads(row["meta"])} if row.get("meta") else row for row in answer.records()]
        return {"columns": answer.columns, "rows": rows}
    except evalsql.EvalsqlError as refusal:
        return {"refusal": str(refusal)}


PAIR = {"baseline": BASE, "candidate": NEW}
EXACT, GRADED = PAIR | {"metric": "exact"}, PAIR | {"metric": "graded"}
HOLEY = {"candidate": "holey", "match": "id"}
SWEEP = {"baseline": BASE, "sweep": "k", "metric": "graded"}
ANSWERED = [
    *((name, EXACT) for name in ["delta", "discordance", "cost_weighted", "histogram", "pairs", "reading"]),
    *((name, EXACT) for name in ["transitions", "review_queue", "not_checked", "tallies"]),
    *((name, GRADED) for name in ["delta", "histogram", "pairs", "cost_weighted"]),
    *((name, GRADED | {"null_arm": "rerun"}) for name in ["churn_floor", "reading", "discordance", "review_queue"]),
    ("gate", EXACT | {"min_cases": 10, "max_regressions": 0, "no_slice_regression": True}),
    ("power", EXACT | {"effect": 0.05}),
    ("power", GRADED | {"effect": 0.05, "repeats": 5}),
    *((name, GRADED) for name in ["churn_floor", "reading"]),
    ("discordance", GRADED | {"cluster": "repeat"}),
    ("classification", {"arm": NEW, "metric": "chance"}),
    ("contract", EXACT),
    ("churn_floor", EXACT | {"null_arm": "rerun"}),
    ("delta", GRADED | {"method": "bootstrap"}),
    ("delta", GRADED | {"reduce": "median", "slice": "naïve 'q' 100%"}),
    ("delta", GRADED | {"reduce": "max", "cluster": KEY}),
    ("delta", PAIR | {"metric": "tokens_out"}),
    ("discordance", EXACT | {"by": "rate"}),
    ("delta", EXACT | HOLEY | {"missing": "drop"}),
    ("pairs", GRADED | HOLEY | {"missing": "zero"}),
    ("overview", PAIR),
    ("usage", PAIR),
    ("pairing", PAIR | {"candidate": "holey"}),
    ("summary", {}),
    ("flaky", {"arm": NEW}),
    ("explain_scope", EXACT),
    ("review_queue", EXACT | {"where": "rate>0"}),
    *((name, SWEEP) for name in ["sweep", "surface", "cheapest", "knobs"]),
    *(("sweep", {"baseline": BASE, "arms": GAPPY, "metric": "exact", "missing": each}) for each in ("drop", "zero")),
]
REPORTS = {
    "compare": EXACT | {"null_arm": "rerun"},
    "sweep": SWEEP | {"metric": "exact", "null_arm": "rerun"},
    "burn": {},
    "leaderboard": {"sweep": "k", "metric": "graded"},
}
REFUSED = [
    ("delta", EXACT | {"candidate": "holey"}, "input changed"),
    ("discordance", EXACT | {"by": "rates"}, "Did you mean 'rate'"),
    ("delta", PAIR, "more than one"),
    ("explain", EXACT | {"cluster": KEY}, "independent"),
]


def named(case):
    return (
        case if isinstance(case, str) else ",".join(f"{key}={value}" for key, value in case.items() if key not in PAIR)
    )


@pytest.mark.spark
@pytest.mark.parametrize(("name", "given"), ANSWERED, ids=named)
def test_a_query_gives_the_same_rows(sessions, name, given):
    on_spark, on_duckdb = (outcome(session, name, given) for session in sessions)
    assert on_duckdb.get("rows"), on_duckdb
    assert differences(on_spark, on_duckdb) == []


@pytest.mark.spark
def test_a_table_has_no_harness_totals(sessions):
    on_spark, on_duckdb = (outcome(session, "harness_totals", PAIR) for session in sessions)
    assert on_spark == on_duckdb and on_spark["rows"] == []


@pytest.mark.spark
def test_a_threshold_is_derived_without_bringing_the_cases_over(lake, spark, monkeypatch):
    fetched, fetch = [], Cluster.fetch
    # Opening the files samples them, to choose columns.
    with evalsql.connect(**lake, spark=spark).session() as session:
        monkeypatch.setattr(Cluster, "fetch", lambda *arguments: fetched.append(rows := fetch(*arguments)) or rows)
        (floor,) = outcome(session, "churn_floor", GRADED | {"null_arm": "rerun"})["rows"]
    assert floor["threshold"] > 0
    assert max(rows.num_rows for rows in fetched) < floor["cases"]


@pytest.mark.spark
@pytest.mark.parametrize(("name", "given", "cause"), REFUSED, ids=named)
def test_a_query_gives_the_same_refusal(sessions, name, given, cause):
    on_spark, on_duckdb = (outcome(session, name, given) for session in sessions)
    assert cause in on_duckdb["refusal"]
    assert on_spark == on_duckdb


@pytest.mark.spark
@pytest.mark.parametrize(("name", "given"), REPORTS.items(), ids=named)
def test_a_report_gives_the_same_rows_and_text(lake, spark, name, given):
    on_spark, on_duckdb = (evalsql.connect(**lake, spark=each).report(name, **given) for each in (spark, None))
    assert differences(*({**each.sections, **each.page_sections} for each in (on_spark, on_duckdb))) == []
    assert on_spark.render("markdown").replace(" --spark URL", "") == on_duckdb.render("markdown")
    assert "</html>" in on_spark.render("html")


@pytest.mark.spark
def test_the_gate_decides_alike(lake, spark):
    policy = {"max_regressions": 0, "missing": "drop", "texts": True, "graded": {"min_case_score": 0.5}}
    on_spark, on_duckdb = (evalsql.connect(**lake, spark=each).gate(NEW, BASE, policy=policy) for each in (spark, None))
    assert on_duckdb["worst_cases"]
    assert differences(on_spark.sections, on_duckdb.sections) == []


@pytest.mark.spark
def test_a_history_is_refused_by_name(spark):
    save(Path("runs.parquet"), rows_of({"rag@2027-01-01": [1, 0], "rag@2027-01-02": [1, 1]}))
    with pytest.raises(evalsql.EvalsqlError, match="does not run on Spark"):
        evalsql.connect(source="runs.parquet", spark=spark).report("history", name="rag")


@pytest.mark.spark
@pytest.mark.parametrize("arms", [("rag@1", "rag@3"), ("old", "rag@3")])
def test_new_cases_over_a_history_are_refused_by_name(spark, arms):
    save(Path("runs.parquet"), rows_of({arm: [1, 0] for arm in ("old", "rag@1", "rag@2", "rag@3")}))
    with pytest.raises(evalsql.EvalsqlError, match=r"--new .* does not run on Spark"):
        database = evalsql.connect(source="runs.parquet", spark=spark)
        database.run("review_queue", baseline=arms[0], candidate=arms[1], new=True)


def test_the_branches_that_this_data_chooses_translate(lake):
    """This needs no Spark. `check --spark` sees only the branches that are taken with no data."""
    catalog = Catalog()
    with evalsql.connect(**lake).session() as session:
        compiler = Compiler(catalog, session.engine)
        steps = [(catalog.root(name), given) for name, given in ANSWERED]
        relations = [compiler.relation(step, resolve(catalog.parameters(step), given)) for step, given in steps]
    assert [problem for relation in relations for problem in untranslatable(relation)] == []


def test_every_query_that_scans_and_every_report_is_compared():
    catalog = Catalog()
    assert set(report_files(catalog)) == {*REPORTS, "history"}
    compared = {name for name, *_ in (*ANSWERED, *REFUSED)} | {
        query for name in REPORTS for query in find_report(catalog, name).steps
    }
    compared |= {*test_boards.QUERIES, *HISTORY_QUERIES}
    for name in set(catalog.names()) - compared:
        step = catalog.root(name)
        pipeline = Compiler(catalog).relation(step, required_values(catalog, step)).pipeline()
        assert not any(scans(each.sql) for each in pipeline), f"Add {name} to ANSWERED."
