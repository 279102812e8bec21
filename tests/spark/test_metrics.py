"""Each way to define a metric, on Spark and on DuckDB."""

import random
from contextlib import ExitStack, chdir

import pyarrow
import pytest
from pyarrow import parquet
from spark.test_queries import named, outcome

import evalsql
from benchmarks.agreement import differences
from evalsql.query.files.parameters import resolve, with_metric_options
from evalsql.session import open_session

PROJECT = """
[metrics]
grade = { range = [1, 5], unscored = [-1], controls = ["judge"] }
kept = { errors = "scored", aggregate = "macro", weigh = "topic", direction = "lower" }
chance = { aggregate = "auroc" }
latency_ms = { aggregate = "p50" }
derived = { formula = "(sum(cost) + count_if(topic = 'a')) / sum(exact)", direction = "lower" }
unfit = { formula = "sum(lgamma(cost))" }
narrow = { range = [0, 0.5] }
rejudged = { controls = ["model"] }
"""
# What is stored with the rows. The members of `meta` that it adds up are a number, a number as text, and a boolean.
CONTRACT = {"rate.formula": 'sum(_slips + "Is/late") / sum(words)', "rate.direction": "lower"}


def results():
    draw = random.Random(4)
    for number in range(60):
        case = {"case_id": f"q{number}", "slice": ["x", "y", None][number % 3], "expected": str(number % 2)}
        case |= {"topic": "abcd"[number % 7 % 4], "words": str(5 + number % 9), "judge": "j"}
        for arm, edge in {"old": 0, "new": 0.2}.items():
            row = case | {"arm": arm, "model": arm, "repeat": 0, "error": None, "cost": draw.random()}
            row |= {"latency_ms": float(draw.randrange(90)), "Is/late": draw.random() < 0.3}
            row["_slips"] = None if number == 7 else draw.randrange(4)
            failed = {"error": "timeout" if number % 29 == 5 and edge else None}
            yield row | failed | {"metric": "grade", "score": -1 if number == 9 else draw.randint(1, 5)}
            yield row | failed | {"metric": "kept", "score": draw.random()}
            yield row | {"metric": "chance", "score": round(draw.random() + edge * (number % 2), 1)}
            for metric in ("exact", "rate", "narrow", "rejudged"):
                yield row | {"metric": metric, "score": int(draw.random() < 0.5 + edge)}
            for repeat in range(4 if number % 3 == 1 else 5):
                yield row | {"metric": "tries", "repeat": repeat, "score": int(draw.random() < 0.5 + edge)}
                vote = None if number % 6 == repeat else draw.randrange(4)
                yield row | {"metric": "votes", "repeat": 4 - repeat, "score": vote}


@pytest.fixture(scope="module")
def defined(spark, tmp_path_factory):
    """The results, open on both engines, with definitions from a flag, the project file and the reading."""
    folder = tmp_path_factory.mktemp("defined")
    parquet.write_table(pyarrow.Table.from_pylist(list(results())), folder / "results.parquet")
    (folder / "evalsql.toml").write_text(PROJECT)

    def opened(engine):
        database = evalsql.connect(source=folder / "results.parquet", contract=CONTRACT, spark=engine)
        catalog = database.catalog()
        parameters = with_metric_options(catalog.parameters(catalog.root("summary")))
        values = resolve(parameters, {"direction": {"grade": "lower", "tries": "higher"}})
        return open_session(database.location, catalog, parameters, values)

    with ExitStack() as stack:
        with chdir(folder):
            sessions = [stack.enter_context(opened(engine)) for engine in (spark.newSession(), None)]
        yield sessions


PAIR = {"baseline": "old", "candidate": "new"}
ANSWERED = [
    ("discordance", {"metric": "grade", "missing": "drop"}),
    ("gate", {"metric": "tries", "min_case_score": 0.5, "min_lower": "-10%"}),
    ("delta", {"metric": "kept"}),
    ("discordance", {"metric": "chance"}),
    ("quantiles", {"metric": "cost"}),
    ("discordance", {"metric": "rate", "missing": "drop"}),
    ("delta", {"metric": "derived", "cluster": "words"}),
    ("delta", {"metric": "tries", "cluster": "repeat"}),
    ("churn_floor", {"metric": "tries"}),
    *(("pairs", {"metric": "tries", "reduce": each, "missing": "drop"}) for each in ("pass@5", "pass^2")),
    ("pairs", {"metric": "tries", "reduce": "at_least_3", "slice": "x"}),
    ("pairs", {"metric": "votes", "reduce": "mode", "missing": "drop", "threshold": "50%"}),
]
ALONE = [
    {"metric": "kept", "by": "judge"},
    {"metric": "derived", "by": "topic"},
    {"metric": "latency_ms", "by": "slice"},
]
REFUSED = [
    ({"metric": "grade"}, "unscored"),
    ({"metric": "narrow"}, "range"),
    ({"metric": "rejudged"}, "model"),
    ({"metric": "votes", "reduce": "pass@2"}, "counts passes"),
]


@pytest.mark.spark
@pytest.mark.parametrize(("name", "given"), [*ANSWERED, *(("summary", each) for each in ALONE)], ids=named)
def test_a_definition_gives_the_same_rows(defined, name, given):
    on_spark, on_duckdb = (outcome(each, name, given if name == "summary" else PAIR | given) for each in defined)
    assert on_duckdb.get("rows"), on_duckdb
    assert differences(on_spark, on_duckdb) == []


@pytest.mark.spark
@pytest.mark.parametrize(("given", "cause"), REFUSED, ids=named)
def test_a_definition_gives_the_same_refusal(defined, given, cause):
    on_spark, on_duckdb = (outcome(session, "delta", PAIR | given) for session in defined)
    assert cause in on_duckdb["refusal"]
    assert on_spark == on_duckdb


@pytest.mark.spark
def test_a_formula_that_spark_cannot_work_out_is_refused_by_name(defined):
    refusal = outcome(defined[0], "delta", PAIR | {"metric": "unfit"})["refusal"]
    assert "`lgamma(cost)` has no exact equal on Spark" in refusal and "leave --spark out" in refusal
