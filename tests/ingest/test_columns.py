"""Which column is which field, and how its values are read."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evalsql import EvalsqlError, store
from evalsql.readers.lookup_tables import read_table


def column_of(name, cells, delimiter="\t"):
    header = ["id", name] if name == "score" else ["id", name, "score"]
    rows = [[f"{n:02}", cell, "1"][: len(header)] for n, cell in enumerate(cells)]
    return "".join(delimiter.join(row) + "\n" for row in [header, *rows])


@pytest.mark.parametrize(
    ("name", "cells", "numbers"),
    [
        ("score", ["true", "FALSE", "PASS", " fail ", "C", "I", "yes", "N/A", ""], [1, 0, 1, 0, 1, 0, 1, None, None]),
        ("score", ["85.3%", "7 %", "1e-3", "\u22120.5", ".5"], [0.853, 0.07, 0.001, -0.5, 0.5]),
        ("score", ["0,5", "1,250", "1"], [0.5, 1.25, 1]),
        ("score", ["85,3 %", "0,5"], [0.853, 0.5]),
        ("score", ["1.234", "PASS"], [1.234, 1]),
        ("latency_ms", ["1,250", "80.25", "1,234,567.5", "NaN"], [1250, 80.25, 1234567.5, None]),
        ("latency_ms", ["1.250", "80,25", "1.234,5", "1 234,5"], [1250, 80.25, 1234.5, 1234.5]),
        ("cost", ["$0.25", "0.5 €"], [0.25, 0.5]),
        ("tokens_in", ["1,200", "15", "3.0"], [1200, 15, 3]),
    ],
)
def test_numbers_as_people_write_them(name, cells, numbers, write, read):
    assert [row[1] for row in read(write("a.tsv", column_of(name, cells)), columns=f"case_id, {name}")] == numbers


def test_semicolons_settle_what_a_comma_is(write, read):
    assert read(write("a.csv", column_of("score", ["1,250"], ";"))) == [("00", 1.25)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,250"], "could be 1.250 or 1250"),
        (["0.5", "1,250"], "could be 1.250 or 1250"),
        (["1_0"], "score is '1_0'"),
        (["1e400"], "score is '1e400'"),
        (["P"], "score is 'P'"),
        (["85%", "90"], "line 3: score is '90'.*percent sign"),
    ],
)
def test_a_doubtful_number_is_refused(cells, message, write, read):
    with pytest.raises(EvalsqlError, match=message):
        read(write("a.tsv", column_of("score", cells)))


def test_synonyms_are_taken_and_named(write, read, caplog):
    path = write("a.csv", "Question ID,Model,is-correct,Category,Trial,Difficulty\nq,v1,true,math,2,hard\n")
    row = read(path, columns="arm, dataset, metric, case_id, repeat, slice, score, meta")
    assert row == [("v1", "default", "score", "q", 2, "math", 1, '{"Difficulty":"hard"}')]
    assert "'Question ID' as case_id" in caplog.text
    assert "'is-correct' as score" in caplog.text


@pytest.mark.parametrize("header", ["id,question_id,score", "id,correct,score", "id,score,model,run"])
def test_two_candidates_need_a_map(header, write, read):
    with pytest.raises(EvalsqlError, match=r"2 columns that could be .* --map"):
        read(write("a.csv", f"{header}\n{','.join('1' * len(header.split(',')))}\n"))


def test_map_chooses_and_switches_off(write, read):
    path = write("a.csv", "id,qid,score,epoch,arm,model\n1,q,1,0.5,v1,gpt\n")
    [(*row, meta)] = read(path, columns="case_id, repeat, arm, meta", map={"case-id": "QID", "repeat": ""})
    assert row == ["q", 0, "v1"]
    assert json.loads(meta) == {"id": "1", "epoch": "0.5", "model": "gpt"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"map": {"scor": "x"}}, "no field 'scor'. Did you mean 'score'"),
        ({"map": {"slice": "topik"}}, "no column 'topik'. Did you mean 'topic'"),
        ({"map": {"slice": "doc.levl"}}, "Did you mean 'doc.level'"),
        ({"score": ["score", "f2"]}, "no column 'f2'"),
        ({"score": ["score"], "exact_match": True}, "Give one"),
        ({"reader": "parket"}, "Did you mean 'parquet'"),
        ({"contract": {"units": "x"}}, "Did you mean 'unit'"),
        ({"contract": {"direction": "up"}}, "higher, lower"),
        ({"contract": {"population": "x"}}, "derived"),
    ],
)
def test_a_mistyped_option_is_refused(options, message, write, read):
    with pytest.raises(EvalsqlError, match=message):
        read(write("a.jsonl", '{"id":1,"score":1,"topic":"t","doc":{"level":2}}\n'), **options)


def test_dotted_paths_reach_into_structs_json_and_json_text(write, read):
    record = {"doc": {"id": "007", "texts": ["x", "y"]}, "metric": {"em": 1, "f1": 0.5}}
    pq.write_table(pa.Table.from_pylist([record]), "a.parquet")
    write("a.jsonl", json.dumps(record))
    write(
        "a.csv", "doc,metric\n" + ",".join('"' + json.dumps(cell).replace('"', '""') + '"' for cell in record.values())
    )
    paths = {"case_id": "doc.id", "output": "doc.texts.1"}
    for name in ("a.parquet", "a.jsonl", "a.csv"):
        columns = "case_id, output, metric, score"
        assert read(name, columns=columns, map=paths | {"score": "metric.em"}) == [("007", "y", "em", 1)]
        assert read(name, columns="metric, score", map=paths, score=["metric.em", "metric.f1"]) == [
            ("em", 1),
            ("f1", 0.5),
        ]


def test_a_wide_file_has_a_metric_for_each_score(write, read):
    path = write("a.csv", "id,BLEU,gpt-4.1,note\na,0.25,PASS,x\n")
    rows = read(path, columns="metric, score, meta", score=["BLEU", "gpt-4.1"])
    assert rows == [("BLEU", 0.25, '{"note":"x"}'), ("gpt-4.1", 1, '{"note":"x"}')]


def test_exact_match_is_literal(write, read):
    path = write(
        "a.csv", "id,output,expected,error\na,Yes,Yes,\nb,yes,Yes,\nc,Yes ,Yes,\nd,,Yes,\ne,,Yes,timeout\nf,x,,\n"
    )
    assert [score for _, score in read(path, exact_match=True)] == [1, 0, 0, 0, None, None]


def test_an_error_with_no_score_is_null_and_false_is_no_error(write, read):
    path = write("a.jsonl", '{"id":"a","error":"timeout"}\n{"id":"b","score":0,"error":false}\n')
    assert read(path, columns="case_id, score, error") == [("a", None, "timeout"), ("b", 0, None)]


def test_the_digest_is_of_the_input_unless_given(write, read):
    path = write("a.csv", "id,score,input,input_digest\na,1,abc,\nb,1,abc,given\nc,1,,\n")
    abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert read(path, columns="case_id, input_digest") == [("a", abc), ("b", "given"), ("c", None)]


def test_narrow_floats_keep_their_digits(read):
    pq.write_table(pa.table({"id": [7.0, 7.5], "score": pa.array([0.1, None], pa.float32())}), "a.parquet")
    assert read("a.parquet") == [("7", 0.1), ("7.5", None)]


def test_parquet_nan_is_unscored_and_twin_columns_are_refused(read):
    pq.write_table(pa.table({"id": [1, 2], "score": [1, float("nan")]}), "a.parquet")
    pq.write_table(pa.table({"id": [1], "Score": [1], "score": [0]}), "b.parquet")
    assert read("a.parquet") == [("1", 1), ("2", None)]
    with pytest.raises(EvalsqlError, match="2 columns that could be score"):
        read("b.parquet")


def test_awkward_names_stay_text(write, put, stored):
    name = "x'); drop table _results; -- {rows} $1 ?"
    put(write(f"{name}.jsonl", json.dumps({"id": name, name: 1, f'"{name}': 2})), score=[name])
    [(*names, meta)] = stored("select arm, case_id, metric, meta from results")
    assert names == [name] * 3
    assert json.loads(meta) == {f'"{name}': 2}


def test_read_table_gives_text_that_casts(write):
    path = write("costs.csv", "Costs\nSlice;Unit Cost;Code\n1,5;1.200,5;007\nb;0,5;\n")
    with store.empty() as connection:
        read_table(connection, path, "costs")
        rows = connection.execute("select slice, unit_cost::double, code from costs").fetchall()
    assert rows == [("1,5", 1200.5, "007"), ("b", 0.5, None)]
