"""--from and the sides of `compare`."""

import random
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from builders import rows_of, save

import evalsql
from evalsql import EvalsqlError, store
from evalsql.ingest import series
from evalsql.readers.case_fields import FIELDS
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.in_place import mount

DATABASE = Path("results.duckdb")
TABLE = "id,score\na,1\n"


def mounted(sources=(), sides=(), **options):
    return mount(DATABASE, sources, sides, ReadOptions(), **options)


def test_other_tables_come_from_the_store_but_its_results_and_contracts_do_not(write, put):
    put(write("v1.csv", "id,score\nold,0\n"), contract={"direction": "lower"})
    put(write("costs.csv", "slice,cost\ns,2\n"), into="slice_costs")
    put(write("labels.csv", "id,slice\na,s\n"), into="slices")
    put(write("arms.csv", "arm,cost_per_1k\nv1,3\n"), into="arms")
    with mounted([write("new/v1.csv", TABLE)]) as view:
        joined = "results join slice_costs using (slice) join arms using (arm)"
        query = f"select case_id, slice_costs.cost, cost_per_1k from {joined}"
        assert view.connection.execute(query).fetchall() == [("a", 2, 3)]
        assert view.connection.execute("from contracts").fetchall() == []


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"a.csv": TABLE, "b.csv": "model,id,score\ngpt,a,1\n"}, ["a", "gpt"]),
        ({"a.csv": "model,id,score\ngpt,a,1\n", "b.csv": "model,id,score\ngpt,a,0\n"}, ["a", "b"]),
        ({"old/results.csv": TABLE, "new/results.csv": TABLE}, ["old/results", "new/results"]),
        ({"a/out/r.csv": TABLE, "b/out/r.csv": TABLE}, ["a/out/r", "b/out/r"]),
        ({"run.csv": TABLE, "run.tsv": TABLE}, ["run.csv", "run.tsv"]),
    ],
)
def test_each_side_is_an_arm_with_a_readable_name(files, names, write):
    with mounted(sides=[write(*file) for file in files.items()]) as view:
        assert view.side_arms == names
        assert sorted(view.connection.execute("select arm from results").fetchall()) == sorted(
            (name,) for name in names
        )


def test_a_folder_is_one_side_and_may_face_itself(write):
    write("run/math.csv", TABLE)
    write("run/code.csv", "id,score\nb,1\n")
    with mounted(sides=["run", "run"]) as view:
        assert view.side_arms == ["run", "run (2)"]
        assert view.connection.execute("select row_count from _series").fetchall() == [(2,), (2,)]


def test_a_side_with_several_arms_is_refused(write):
    path = write("all.csv", "arm,id,score\nx,a,1\ny,a,1\n")
    with pytest.raises(EvalsqlError, match=r"holds 2 arms.*--from all\.csv"), mounted(sides=[path]):
        pass


def test_a_side_joins_stored_arms_without_taking_their_name(write, put):
    put(write("v1.csv", "id,score\na,0\n"))
    with mounted(sides=[write("new/v1.csv", TABLE)], with_stored=True) as view:
        rows = view.connection.execute("select arm, case_key, score from _labelled_results order by score").fetchall()
    assert rows == [("v1", "a", 0), ("new/v1", "a", 1)]


def test_small_tables_need_no_pyarrow(write):
    pq.write_table(pa.table({"id": ["a"], "score": [1]}), "b.parquet")
    run = "evalsql.cli.cli(sys.argv[1:], standalone_mode=False)"
    script = f"import sys, evalsql.cli; {run}; assert 'pyarrow' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", script, "compare", write("a.csv", TABLE), "b.parquet"], check=True, capture_output=True
    )


@pytest.mark.parametrize("seed", range(3))
def test_order_sharding_format_and_mounting_change_no_row_and_no_summary(seed, put, stored, any_size):
    chance = random.Random(seed)
    texts = ["plain", 'a "b", c', "two\r\nlines", " é\u2028 ", "007"]
    rows = [
        {"arm": arm, "metric": metric, "case_id": f"{case:03}", "repeat": repeat, "slice": f"s{case % 3}"}
        | {
            "score": chance.choice([None, 1.0, chance.random()]),
            "input": texts[case % 5],
            "output": chance.choice(texts),
        }
        for arm, repeats in (("x", 1), ("y", 2))
        for metric in ("m", "n")
        for case in range(20)
        for repeat in range(repeats)
    ]
    query = f"select {', '.join(rows[0])} from results order by all"
    expected = sorted(tuple(row.values()) for row in rows)
    summary = "select * exclude (series_key, fingerprint, text_bytes) from _series order by all"
    chance.shuffle(rows)
    for shard in range(7):
        path = Path("shards", f"{shard}.{chance.choice(['csv', 'jsonl', 'parquet'])}")
        save(path, rows[shard::7])
        if seed:
            put(path)
    put("shards")
    with mounted(["shards"]) as view:
        in_place = [view.connection.execute(each).fetchall() for each in (query, summary)]
    assert in_place == [expected, stored(summary)]
    assert stored(query) == expected


def test_a_harness_export_compares_through_map_alone(corpus):
    paths = sorted((corpus / "lighteval/produced-lighteval-0.13.0").rglob("details_toy_gen*.parquet"))
    for path in paths:
        scores = [row["em"] for row in pq.read_table(path)["metric"].to_pylist()]
        database = evalsql.connect(source=path, map={"case_id": "doc.id", "score": "metric.em"})
        [row] = database.run("summary").to_pylist()
        assert (row["metric"], row["cases"], row["score"]) == (
            "em",
            len(scores),
            pytest.approx(sum(scores) / len(scores)),
        )
    assert len(paths) == 2


def test_a_duplicate_is_found_in_an_arm_whose_ids_hash_like_those_of_a_sound_one(read):
    # DuckDB's hash() gives both the same value.
    one, other = "conv_000_turn_00", "conv_009_turn_05"
    table = pa.table({"arm": ["a", "a", "b", "b"], "id": [one, other, one, one], "score": [1, 1, 1, 0]})
    with pytest.raises(EvalsqlError, match=f"Duplicate case '{one}' in arm 'b'"):
        read(table)


def test_the_declared_fields_are_the_columns_of_results():
    with store.empty() as connection:
        stored = dict(connection.execute("select column_name, lower(column_type) from (describe results)").fetchall())
    assert stored == {name: field.sql_type for name, field in FIELDS.items()} | {"meta": "json"}


def test_a_sweep_of_files_is_paired_with_an_arm_that_has_the_usual_cases():
    usual = {"q1": 1, "q2": 0, "q3": 1, "q4": 1}
    arms = {"a": {"q1": 0, "q2": 0, "q8": 1, "q9": 1}, "b": usual, "c": usual | {"q4": 0}, "d": usual | {"q2": 1}}
    save(Path("arms.csv"), rows_of(arms))
    stored = evalsql.connect("stored.duckdb")
    stored.ingest("arms.csv")
    for database in (stored, evalsql.connect(source="arms.csv")):
        with pytest.raises(EvalsqlError, match="Cannot compare 'a' with 'b'"):
            database.run("surface")


def test_the_report_does_not_deny_costs_that_an_unnamed_database_holds(write, put, cli):
    put(write("costs.csv", "slice,cost\ns,2\n"), into="slice_costs")
    sides = [write(f"{arm}.csv", f"id,slice,score\na,s,1\nb,s,{score}\n") for arm, score in (("old", 0), ("new", 1))]
    report = " ".join(cli("compare", *sides).stdout.split())
    assert "files use stored ones only with --db. Use `--costs COSTS.csv`" in report
    assert "--into" not in report
    for advice in (["--db", DATABASE], ["--costs", "costs.csv"]):
        assert "slice costs" not in cli("compare", *sides, *advice).stdout


@pytest.mark.parametrize("name", ["runs.csv", "runs.parquet"])
def test_a_plain_table_loads_no_library_or_reader_that_it_does_not_need(name, write):
    write("runs.csv", "arm,id,score\nold,a,1\nnew,a,0\n")
    pq.write_table(pa.table({"arm": ["old", "new"], "id": ["a", "a"], "score": [1, 0]}), "runs.parquet")
    command = [sys.executable, "-X", "importtime", "-m", "evalsql", "compare", "old", "new", "--from", name]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip().removeprefix("evalsql.") for line in lines}
    assert "sources.in_place" in loaded
    assert not loaded & {"pyarrow", "sqlglot", "chardetng_py", "python_calamine", "jiter", "statistics"}
    assert not loaded & {"readers.harnesses.convert", "readers.recipes.recipe", "ingest.totals", "ingest.storing"}


def test_a_duplicate_is_found_among_the_hashes_of_one_large_arm(write, read, monkeypatch):
    monkeypatch.setattr(series, "ROW_GROUP", 1)
    table = "arm,id,score\nold,a,1\nold,b,1\nnew,a,0\nnew,b,0\n"
    assert len(read(write("runs.csv", table))) == 4
    with pytest.raises(EvalsqlError, match="Duplicate case 'b' in arm 'new'"):
        read(write("runs.csv", table + "new,b,1\n"))
