"""Folders, globs, standard input and data frames."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evalsql import EvalsqlError

TABLE = "id,score\na,1\n"


def test_a_folder_gives_its_results_and_names_what_it_left_out(write, read, caplog):
    for name in ("runs/v1.csv", "runs/deep/v2.csv", "runs/.backup/v3.csv", "runs/~$v1.csv", "runs/notes.md"):
        write(name, TABLE)
    write("runs/costs.csv", "slice,cost\na,1\n")
    write("runs/metrics.json", '{"score": 0.5}')
    assert read("runs", "runs/v1.csv", "runs/*.csv", columns="arm") == [("v1",), ("v2",)]
    assert "costs.csv" in caplog.text
    assert "metrics.json" in caplog.text


@pytest.mark.parametrize("content", ["ticket,score\nb,1\n", 'id,score\n"b,1\n'])
def test_a_file_with_scores_in_a_folder_is_never_passed_over(content, write, read):
    write("runs/v1.csv", TABLE)
    write("runs/v2.csv", content)
    with pytest.raises(EvalsqlError, match=r"v2\.csv"):
        read("runs")


@pytest.mark.parametrize(
    ("given", "message"),
    [("v1.cvs", "Did you mean 'v1.csv'"), ("*.jsonl", "No file matches"), ("empty", "no result files in 'empty'")],
)
def test_a_path_that_gives_nothing_is_refused_even_beside_a_good_one(given, message, write, read):
    write("empty/readme.md", "")
    with pytest.raises(EvalsqlError, match=message):
        read(write("v1.csv", TABLE), given)


@pytest.mark.parametrize("files", [2, 7])
def test_parquet_files_keep_their_own_types(files, read):
    for n in range(1, files):
        pq.write_table(pa.table({"id": [n], "score": [1]}), f"a{n}.parquet")
    pq.write_table(pa.table({"id": ["007"], "score": [0.4], "slice": ["s"]}), "b.parquet")
    rows = read("*.parquet", columns="arm, case_id, score, slice")
    assert rows == [*((f"a{n}", str(n), 1, None) for n in range(1, files)), ("b", "007", 0.4, "s")]


def test_partition_folders_fill_in_but_never_override(read):
    table = pa.table(
        {"arm": ["a/1", "b", "c"] * 2, "split": ["dev"] * 3 + ["test"] * 3, "id": ["q"] * 6, "score": range(6)}
    )
    pq.write_to_dataset(table, "lake", partition_cols=["arm", "split"])
    assert read("lake", columns="score, arm, dataset") == [
        (n, row["arm"], row["split"]) for n, row in enumerate(table.to_pylist())
    ]
    pq.write_table(pa.table({"model": ["own"], "id": ["q"], "score": [1]}), "lake/arm=b/own.parquet")
    assert read("lake/arm=b/own.parquet", columns="arm") == [("own",)]


def test_shards_take_their_folder_as_the_arm(write, read):
    write("v1/part-00000.csv", TABLE)
    write("v1/part-00001.csv", "id,score\nb,0\n")
    write("gpt-4.1.csv", TABLE)
    assert read("v1", "gpt-4.1.csv", columns="arm, case_id") == [("gpt-4.1", "a"), ("v1", "a"), ("v1", "b")]


def test_many_small_files_keep_their_places(write, read):
    for n in range(300):
        write(f"runs/{n:03}.csv", f"id,score\na,{n}\n")
    assert read("runs", columns="arm, score") == [(f"{n:03}", n) for n in range(300)]
    write("runs/150.csv", "id,score\na,1\nb,?\n")
    with pytest.raises(EvalsqlError, match=r"150\.csv, line 3"):
        read("runs")


def test_standard_input(process, stored):
    process("ingest", "-", "--arm", "piped", input=TABLE)
    assert stored("select arm, case_id, path from results join sources using (arm)") == [
        ("piped", "a", "standard input")
    ]


@pytest.mark.parametrize("make", [pa.table, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_data_frames(make, put, stored):
    put(make({"Case ID": ["007", "7"], "score": [0.5, None], "level": [1, 2]}), arm="v1")
    assert stored("select arm, case_id, score, meta from results order by all") == [
        ("v1", "007", 0.5, '{"level":1}'),
        ("v1", "7", None, '{"level":2}'),
    ]


def test_a_pandas_index_and_mixed_column_are_read(read):
    frame = pd.DataFrame({"id": [1, "x"], "score": [True, "fail"]}).set_index("id")
    assert read(frame) == [("1", 1), ("x", 0)]


def test_what_is_not_a_table_is_refused(read):
    with pytest.raises(EvalsqlError, match="Cannot read a float"):
        read(1.5)
