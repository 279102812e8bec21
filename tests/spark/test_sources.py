"""Spark reads results by the same mapping as DuckDB, and refuses the same ones in the same words."""

import json
from decimal import Decimal
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

import evalsql
from benchmarks.agreement import differences
from evalsql import EvalsqlError

pytestmark = pytest.mark.spark
EVERYTHING = "from results order by arm, metric, case_id, repeat"


def write(path, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pyarrow.table(columns), path)


def results(**connection):
    rows = evalsql.connect(**connection).sql(EVERYTHING).to_pylist()
    return [row | {"meta": dict(sorted(json.loads(row["meta"] or "{}").items()))} for row in rows]


def assert_read_alike(spark, count, **connection):
    on_duckdb = results(**connection)
    assert len(on_duckdb) == count
    assert differences(results(**connection, spark=spark), on_duckdb) == []


def test_synonyms_and_spellings_of_scores_and_ids(spark):
    scores = ["PASS", " i ", "85.3%", "", None, "0.5", "1e-3", "N/A"]
    write("text.parquet", **{"Question ID": [1.0, 7.5, 1e7, 1e-4, 1e-5, 1e15, 1e16, -0.0], "Correct": scores})
    write(
        "types.parquet",
        id=[7, 2**62],
        score=pyarrow.array([0.1, 1e-5], pyarrow.float32()),
        cost=[Decimal("0.10"), None],
        trial=[1.0, None],
        error=["None", "timeout"],
        output=[b"bytes", b""],
        meta=['{"a.b": 1.0, "c": "x"}', "plain"],
        extra=[None, 'a "quote"\n'],
    )
    assert_read_alike(spark, 10, source=["text.parquet", "types.parquet"])


def test_paths_into_structs_lists_and_json(spark):
    write(
        "nested.parquet",
        doc=[{"id": "007", "tags": ["x", "y"]}, {"id": "7", "tags": []}],
        metric=[{"em": True, "f1": 0.25}, {"em": None, "f1": 1e-5}],
        judged=['{"a/b": 0.5, "by": {"name": "j"}}', '{"a/b": NaN}'],
    )
    mapping = {"case_id": "doc.id", "slice": "doc.tags.1", "expected": "judged.by.name"}
    assert_read_alike(spark, 6, source="nested.parquet", map=mapping, score=["metric.em", "metric.f1", "judged.a/b"])


@pytest.mark.parametrize("spelled", [str, Path.as_uri], ids=["path", "url"])
def test_a_partitioned_folder(spark, spelled):
    """A folder's name stays text, and never overrides a column."""
    for number, arm in enumerate(["007", "7", "a b%2Fc", "x+y", "[1]", "é"]):
        write(f"lake/arm={arm}/slice=folder/part-0.parquet", case_id=["q"], score=[number / 10], slice=["own"])
    Path("lake/_SUCCESS").touch()
    assert results(source=spelled(Path("lake").absolute()), spark=spark) == (expected := results(source="lake"))
    assert [(row["arm"], row["slice"]) for row in expected[:2]] == [("007", "own"), ("7", "own")]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"case_id": ["a", "b", "a"], "score": [1, 0, 1]}, "Duplicate case 'a'"),
        ({"case_id": ["a", "b"], "score": ["1", "1f"]}, "row 2: score is '1f'"),
        ({"case_id": ["a", None], "score": [1, 0]}, "Every row needs its case_id"),
        ({"case_id": ["a", "a"], "score": [1, 0], "repeat": [0, 1], "slice": ["x", None]}, "two slice labels"),
        ({"case_id": ["a"], "points": [1]}, "no score column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_rows_get_the_same_refusal(spark, columns, cause):
    write("bad.parquet", **columns)
    with pytest.raises(EvalsqlError, match=cause) as on_duckdb:
        results(source="bad.parquet")
    with pytest.raises(EvalsqlError) as on_spark:
        results(source="bad.parquet", spark=spark)
    assert str(on_spark.value) == str(on_duckdb.value)


def test_nan_is_unscored(spark):
    write("nan.parquet", case_id=["a", "b"], score=[1, float("nan")])
    scores = evalsql.connect(source="nan.parquet", spark=spark).sql("select score from results order by case_id")
    assert scores["score"].to_pylist() == [1, None]


def test_files_as_sides_whose_cases_differ_only_in_where_a_null_is(spark):
    nothing = pyarrow.array([None], pyarrow.string())
    write("old.parquet", case_id=["q"], score=[1], input_digest=["x"], expected=["y"], slice=nothing)
    write("new.parquet", case_id=["q"], score=[1], input_digest=nothing, expected=["x"], slice=["y"])
    with pytest.raises(EvalsqlError, match=r"'new' with 'old'.*1 case whose expected answer changed"):
        evalsql.connect(spark=spark).compare("old.parquet", Path("new.parquet").absolute().as_uri())


def test_a_table_whose_collation_ignores_case_and_padding(spark):
    spark.sql("""
        create table nightly using parquet as
        select id collate utf8_lcase_rtrim as id, cast(score as double) as score, parse_json('{"k": 1}') as extra
        from values ('a', 1), ('A', 0), ('a ', 0.5) as cases (id, score)
    """)
    found = evalsql.connect(spark=spark, table="default.nightly", map={"slice": "extra.k"}).sql(EVERYTHING)
    assert found.select(["arm", "case_id", "score", "slice"]).to_pydict() == {
        "arm": ["nightly"] * 3,
        "case_id": ["A", "a", "a "],
        "score": [0, 1, 0.5],
        "slice": ["1"] * 3,
    }


def test_a_timestamp_in_nanoseconds_does_not_stop_the_read(spark):
    write("timed.parquet", id=["a"], score=[1], started=pyarrow.array([1], pyarrow.timestamp("ns")))
    assert [row["score"] for row in results(source="timed.parquet", spark=spark)] == [1]


def test_a_spark_data_frame(spark):
    frame = spark.range(4).selectExpr("id", "id > 0 as correct")
    assert evalsql.connect(spark=spark, source=frame).run("summary")["score"].to_pylist() == [0.75]


def test_a_mistyped_table(spark):
    with pytest.raises(EvalsqlError, match=r"^Reading the results: on Spark: .*`nighty` cannot be found[^\n]*$"):
        results(table="nighty", spark=spark)
