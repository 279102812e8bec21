"""What needs no Spark: the translation's text, what it refuses, and the errors for what is not installed."""

import sys
from pathlib import Path

import duckdb
import pyarrow
import pytest
import sqlglot
from pyarrow import parquet
from spark.lake import HISTORY_QUERIES, required_values

import evalsql
from evalsql import EvalsqlError
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.functions import read_functions
from evalsql.spark import cluster, untranslatable
from evalsql.spark.translate import scans, tables, to_spark

COLUMNS = {"results": ["arm", "case_id", "score"]}


def problems(sql):
    Path("mine.sql").write_text(sql)
    catalog = Catalog()
    values = {"baseline": "a", "candidate": "b", "arm": "a"}
    return untranslatable(Compiler(catalog).relation(catalog.root("mine.sql"), values))


def test_values_stay_bound():
    translated = to_spark("select case_id from results where arm = $arm limit $top", COLUMNS, "ours_")
    assert ":arm" in translated and translated.endswith("LIMIT :top")


def test_every_table_name_is_one_of_ours():
    sql = "with results as (from main.results), secrets as (from results) from secrets, lake.payroll -- /*+ hint */"
    translated = to_spark(sql, COLUMNS, "ours_").replace("`", "")
    assert tables(sql) == {"results", "payroll"}
    assert [word.split()[0] for word in translated.split("FROM ")[1:]] == [
        "ours_results",
        "ours_own_results",
        "ours_own_secrets",
    ]
    assert "ours_payroll" in translated and "lake" not in translated and "hint" not in translated


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select count(*) from results", True),
        ('select (select max(score) from main."Results")', True),
        ("select 'no results' from arms", False),
        ("with results as (from arms) from results", False),
        ("select * from (describe results)", False),
    ],
)
def test_only_statements_over_per_case_rows_go_to_spark(sql, expected):
    assert scans(sql) == expected


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("select list(case_id order by score) from results", "array_agg(case_id"),
        ("select arg_max(case_id, score) from results", "arg_max(case_id, score)"),
        ("select regexp_replace(output, 'a', 'b') from results", "regexp_replace"),
        ("select meta -> 'a' from results", "meta ->"),
        ("select hash(case_id) % 10 from results", "hash(case_id)"),
        ("select lgamma(delta) from {{ ref('pairs') }}", "lgamma(delta)"),
        ("select distinct on (arm) arm from results", "distinct on"),
        ("from results union all by name from results", "union by name"),
        ("from results asof join arms on score > cost_per_1k", "asof join"),
        ("select unnest([1, 2]), unnest([3, 4]) from results", "unnest"),
        ("from results using sample 5", "sample"),
        ("from results, read_parquet('other.parquet')", "read_parquet"),
        ("select reflect('java.lang.Math', 'random') from results", "reflect"),
    ],
)
def test_what_spark_would_answer_differently_is_named(sql, named):
    (problem,) = problems(sql)
    assert named in problem.lower() and "materialize = true" in problem


def test_what_follows_a_materialised_scan_may_be_any_duckdb():
    Path("queries").mkdir()
    scan = "select slice, count(*) as cases from {{ ref('pairs') }} group by all"
    Path("queries/counts.sql").write_text(f"/* materialize = true */ {scan}")
    assert problems("select list(lgamma(cases) order by slice) from {{ ref('counts') }}") == []
    Path("queries/counts.sql").write_text("/* materialize = true */ select mode(score) as cases from results")
    (problem,) = problems("select * from {{ ref('counts') }}")
    assert problem.startswith("In counts: `mode(score)`")


def inlined(definition, call):
    """The call as translated, beside the function and another that it may call."""
    Path("mine.sql").write_text(f"create macro twice(a) as 2 * a;\ncreate macro {definition}")
    functions = list(read_functions(Path("mine.sql"), builtin=False))
    return to_spark(f"select {call} from results", COLUMNS, "", builtin=False, functions=functions)


@pytest.mark.parametrize(
    ("definition", "call", "expected"),
    [
        ("f(a, b) as twice(b) - a;", "3 * F(score - 1, f(1, score))", 24),
        ("f(a, B := 1) as a + B;", "f(score, 5)", 8),
        ("f(a, b := 10, c := 2) as a + b * c;", "f(score, c := 5)", 53),
        ("f(a, b := 1) as a - b;", "f(b => 5, a => score)", -2),
        ("Nvl(a, b) as a + b;", "nvl(score, 1)", 4),
        ("f(a) as -- Good for all.\n a + length(' for '); -- As table 2 says.", "f(score)", 8),
    ],
)
def test_a_function_becomes_its_formula(definition, call, expected):
    (sql,) = sqlglot.transpile(inlined(definition, call), "spark", "duckdb")
    assert duckdb.sql(f"with results as (select 3 as score) {sql}").fetchall() == [(expected,)]


@pytest.mark.parametrize(
    ("definition", "call"),
    [
        ("f(a) as (select max(score) + a from results);", "f(score)"),
        ("f(a) as [a for score in [1]][1];", "f(score)"),
        ("f(a double) as a;", "f(score)"),
        ("f(a) as a, (a, b) as b;", "f(score)"),
        ("f(results) as results.score;", "f(arm)"),
        ("f(a) as a;", "score.f()"),
        ("f(a) as table select a;", "(from f(1))"),
    ],
)
def test_a_function_that_is_more_than_a_formula_is_named(definition, call):
    with pytest.raises(EvalsqlError, match=r"^`f\(\w*\)` has no exact equal"):
        inlined(definition, call)


@pytest.mark.parametrize("view", ["_results", "_labelled_results", "results"])
def test_the_views_over_files_translate(fixtures, view):
    with evalsql.connect(source=fixtures / "answers.csv").session() as session:
        ((created,),) = session.engine.fetch(f"select sql from duckdb_views() where view_name = '{view}'")
    assert "SELECT" in to_spark(created.partition(" AS ")[2], {}, "")


@pytest.mark.parametrize("name", sorted({*Catalog().names()} - HISTORY_QUERIES))
def test_every_built_in_query_translates(name):
    catalog = Catalog()
    step = catalog.root(name)
    assert untranslatable(Compiler(catalog).relation(step, required_values(catalog, step))) == []


def test_check_names_a_formula_that_spark_cannot_work_out(cli):
    Path("mine.sql").write_text("select 1")
    Path("evalsql.toml").write_text(
        'queries = ["."]\n'
        'metrics.fit.formula = "sqrt(sum(slips) / count(*))"\n'
        'metrics.unfit.formula = "sum(lgamma(slips))"\n'
    )
    cli("check")
    printed = cli("check", "--spark", status=1).stdout
    assert "formula of unfit: `lgamma(" in printed and "formula of fit" not in printed


def test_without_the_extra_the_error_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    result = cli("sql", "select 1", "--spark", "local[2]", "--table", "results", status=2)
    assert "pip install 'evalsql[spark]'" in result.stderr


@pytest.mark.parametrize("variable", ["PATH", "JAVA_HOME"])
def test_without_java_the_error_says_how_to_get_it(monkeypatch, tmp_path, variable):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(EvalsqlError, match=rf"needs Java 17.*{variable}.*apt install"):
        cluster._start("local[2]", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "results"}, "--table needs --spark"),
        ({"spark": "local[2]"}, "--from Parquet files, or --table"),
        ({"spark": "local[2]", "source": "results.csv"}, "results.csv is not Parquet"),
        ({"spark": "local[2]", "source": "runs"}, "Spark would skip runs/_old.parquet"),
        ({"spark": "local[2]", "source": pyarrow.table({"score": [1]})}, "not a Spark DataFrame"),
        ({"spark": "local[2]", "table": "results", "reader": "inspect"}, "--reader"),
        ({"spark": "local[2]", "table": "results", "compute": "f1"}, "--compute does not run on Spark"),
    ],
)
def test_mistakes_are_caught_before_spark_starts(options, message):
    Path("results.csv").write_text("case_id,score\n1,1\n")
    Path("runs").mkdir()
    parquet.write_table(pyarrow.table({"case_id": ["a"], "score": [1]}), "runs/_old.parquet")
    with pytest.raises(EvalsqlError, match=message):
        evalsql.connect(**options).sql("select 1")


def test_the_default_path_imports_nothing_of_spark(process, fixtures, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imports = process("compare", "full", "quantized", "--from", fixtures / "answers.csv").stderr
    assert "evalsql.session" in imports and "spark" not in imports.replace(str(fixtures), "")
