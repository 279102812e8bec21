"""An analyst's own SQL on Spark, and what it cannot reach."""

from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet
from spark.lake import BASE, NEW

import evalsql
from benchmarks.agreement import differences
from evalsql import EvalsqlError

pytestmark = pytest.mark.spark


@pytest.mark.parametrize(
    "sql",
    [
        "select * exclude (meta) from results order by arm, metric, case_id, repeat limit 400",
        "select arm, count(*), avg(score), sum(score > 0.5), 1.0 / 3 from results group by all order by all",
        "select a.case_id, a.score, b.score from results a join results b using (case_id, metric, repeat) "
        "where a.arm = 'base' and b.arm = 'other' order by a.case_id, metric, repeat",
        "select slice, score * 2 as twice from results where twice > 19 order by twice desc, slice",
        "select case_id from results qualify row_number() over (partition by slice order by case_id desc) = 1 "
        "order by slice desc limit 4",
        "select distinct slice from results qualify rank() over (partition by arm order by score desc) <= 2 "
        "order by slice",
        "select * exclude (meta) replace (upper(arm) as arm) from main.results where case_id = 'a' "
        "order by 1, metric, repeat",
        "select meta ->> 'rate' as rate, count(distinct case_id) as cases from results group by rate order by rate",
        "select arm, slice, sum(cost * score) from (select arm, slice, score from results) "
        "join slice_costs using (slice) anti join (from arms where cost_per_1k < 1) using (arm) "
        "group by rollup (arm, slice) order by arm, slice",
        "with results as (from results where repeat = 2) select count(*) as cases from results",
        "select case_id, score from results where false",
        "select slice from results group by slice order by max(case_id) desc, slice",
    ],
)
def test_sql_gives_the_same_rows(sessions, sql):
    on_spark, on_duckdb = (
        {"columns": answer.columns, "rows": answer.records()} for answer in (each.ad_hoc(sql) for each in sessions)
    )
    assert differences(on_spark, on_duckdb) == []


def test_a_query_on_pairs_binds_its_values_and_reads_a_given_table(lake, spark):
    Path("weights.csv").write_text("slice,weight\nrefunds,2\nRefunds,3\n😀,4\n", encoding="utf-8")
    Path("mine.sql").write_text("""/*
        [params]
        weights = { type = "table" }
        skipped = { type = "list" }
        top = { type = "int" }
        */
        select case_id, delta * weight::double as weighted, {{ candidate }} as arm
        from {{ ref('pairs') }} join {{ weights }} using (slice)
        where case_id not in {{ skipped }}
        order by abs(weighted) desc, case_id
        limit {{ top }}""")
    given = {"baseline": BASE, "candidate": NEW, "metric": "exact", "weights": "weights.csv", "skipped": ["7", "x'y"]}
    on_spark, on_duckdb = (
        evalsql.connect(**lake, spark=each).run("mine.sql", **given, top=20) for each in (spark, None)
    )
    assert on_spark.schema == on_duckdb.schema
    assert on_spark.to_pylist() == on_duckdb.to_pylist()
    assert on_spark["arm"].to_pylist() == [NEW] * 20


def test_a_query_calls_its_own_function_on_spark_and_finishes_in_duckdb(lake, spark):
    Path("queries/functions").mkdir(parents=True)
    Path("queries/functions/mine.sql").write_text("create macro band(score, width := 1) as floor(score / width);")
    Path("mine.sql").write_text("""
        with counts as materialized (select arm, band(score, 2) as band, count(*) as cases from results group by all)
        select arm, list(cases order by band) as cases from counts group by arm order by arm""")
    on_spark, on_duckdb = (evalsql.connect(**lake, spark=each).run("mine.sql") for each in (spark, None))
    assert on_spark.to_pylist() == on_duckdb.to_pylist() != []


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select * from results, payroll", "payroll does not exist"),
        ("select * from results, default.payroll", "payroll|default"),
        ("select * from results, identifier('payroll')", "identifier does not exist"),
        ("select * from results, 'other.parquet'", "can read only the database"),
        ("select * from results, read_parquet('other.parquet')", "can read only the database"),
        ("select reflect('java.lang.System', 'getProperty', 'user.dir') from results", "reflect does not exist"),
        ("select count(*) from query_table('res' || 'ults')", "must name them as a table"),
        ("select count(*) from results; drop table payroll", "one SELECT"),
        ("select mode(score) from results", "no exact equal on Spark"),
        ("select cast(case_id as double) from results", r"on Spark: \[CAST_INVALID_INPUT\][^\n]*$"),
    ],
)
def test_what_cannot_run_gets_one_clear_error(spark, sessions, sql, message):
    spark.range(1).write.mode("ignore").saveAsTable("payroll")
    parquet.write_table(pyarrow.table({"secret": [1]}), "other.parquet")
    with pytest.raises(EvalsqlError, match=message):
        sessions[0].ad_hoc(sql).records()
