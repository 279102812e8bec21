"""What an ingest adds, refuses and replaces, and `rm`."""

import hashlib
import json
import math

import duckdb
import pytest

from evalsql import EvalsqlError
from evalsql.ingest import memory
from evalsql.readers.staging import loading

EVERYTHING = "select arm, metric, case_id, repeat, score from results order by all"
FIRST = "id,score,slice,level\na,1,s,3\nb,0,s,\n"


@pytest.fixture
def first(write, put):
    put(write("v1.csv", FIRST))


def test_the_same_rows_again_change_nothing_in_any_format(first, write, put, stored):
    same = '{"id":"b","score":0,"slice":"s"}\n{"id":"a","score":true,"slice":"s","level":3}\n'
    assert str(put("v1.csv")) == "v1: 0 rows added, 2 already stored ('score')"
    assert put(write("v1.jsonl", same)).added == 0
    assert stored("select digest, arm, row_count from sources") == [
        (hashlib.sha256(FIRST.encode()).hexdigest(), "v1", 2)
    ]


def test_new_cases_metrics_and_repeats_extend_an_arm(first, write, put, stored):
    more = "id,score,slice,level,metric,repeat\na,1,s,3,score,0\na,-4,s,,score,1\nc,1,s,,score,0\na,0.5,s,,f1,0\n"
    counts = put(write("more.csv", more), arm="v1").arms["v1"]
    assert (counts.added, counts.unchanged) == (3, 1)
    summed = "select metric, row_count, repeated, largest from _series order by metric"
    assert stored(summed) == [("f1", 1, False, 0.5), ("score", 4, True, 4)]


def test_a_repeat_added_later_marks_the_series(first, write, put, stored):
    put(write("more.csv", "id,score,slice,repeat\na,0,s,1\n"), arm="v1")
    assert stored("select repeated from _series") == [(True,)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,score,slice,level\nnew,1,s,\na,0,s,3\n", "line 3: case 'a' .* different score: '1.0' there, '0.0' here"),
        ("id,score,slice,level\na,1,s,4\n", "different meta"),
        ("id,score\nc,1\nd,1\nc,1\n", "Duplicate case 'c' .* line 2 and at next.csv, line 4"),
        ("id,score,slice,repeat\nc,1,x,0\nc,1,y,1\n", "two slice labels, 'x' and 'y'"),
        ("id,score,slice,repeat\na,1,other,1\n", "two slice labels, 'other' and 's'"),
        ("id,score,arm\na,1,x\na,1,y\n", "--arm names one arm, but next.csv holds 2: 'x', 'y'"),
    ],
)
def test_a_refused_call_changes_nothing(content, message, first, write, put, stored):
    before = stored(EVERYTHING), stored("from _series"), stored("from _cases")
    with pytest.raises(EvalsqlError, match=message):
        put(write("next.csv", content), write("fine.csv", "id,score\nz,1\n"), arm="v1")
    assert (stored(EVERYTHING), stored("from _series"), stored("from _cases")) == before


def test_a_duplicate_is_found_in_each_arm_even_when_their_cases_are_alike(write, put):
    with pytest.raises(EvalsqlError, match="Duplicate case 'a' in arm 'y'"):
        put(write("both.csv", "arm,id,repeat,score\nx,a,0,1\nx,a,1,1\ny,a,0,1\ny,a,0,1\n"))


def test_replace_drops_only_the_series_in_the_call(first, write, put, stored):
    put(write("f1.csv", "id,f1\na,0.5\n"), arm="v1", score=["f1"])
    put("v1.csv", arm="v2")
    outcome = put(write("new.csv", "id,score\nc,1\n"), arm="v1", replace=True)
    assert str(outcome) == "v1: 1 row added, 2 dropped first ('score')"
    assert [row[:3] for row in stored(EVERYTHING)] == [
        ("v1", "f1", "a"),
        ("v1", "score", "c"),
        ("v2", "score", "a"),
        ("v2", "score", "b"),
    ]
    assert stored("select sum(row_count) from _series") == [(4,)]


def test_a_contract_is_added_to_freely_but_changed_only_by_replace(first, put, stored):
    put("v1.csv", contract={"unit": "fraction"})
    put("v1.csv", contract={"control.cutoff": "0.5"})
    assert stored("select field, value from contracts order by 1") == [("control.cutoff", "0.5"), ("unit", "fraction")]
    with pytest.raises(EvalsqlError, match="two values for unit"):
        put("v1.csv", contract={"unit": "percent"})
    put("v1.csv", contract={"unit": "percent"}, replace=True)
    assert stored("select field, value from contracts order by 1") == [("control.cutoff", "0.5"), ("unit", "percent")]


def test_interleaved_arms_are_stored_apart(put, stored):
    duckdb.sql("select i % 4 as arm, i // 4 as id, 1 as score from range(130000) t(i)").to_parquet("mixed.parquet")
    put("mixed.parquet")
    assert stored("select distinct max(rowid) - min(rowid) + 1 from _results group by series_key") == [(32_500,)]


def test_an_export_of_results_ingests_to_the_same_rows(first, cli, put, stored):
    for name in ("out.parquet", "out.jsonl", "out.csv"):
        cli("sql", "from results", "-o", name)
        assert put(name).arms["v1"].unchanged == 2


def test_rm_asks_first_and_removes_every_trace(first, write, cli, stored):
    cli("ingest", write("v2.csv", "id,score\nsecret,1\na,1\n"), "--contract", "unit=x")
    assert "2 rows" in cli("rm", "v2", stdin="n\n", status=2).output
    assert "Did you mean 'v2'" in cli("rm", "v22", "--yes", status=2).output
    assert "Removed 'v2': 2 rows" in cli("rm", "v2", stdin="y\n").output
    for table in ("results", "arms", "sources", "_series"):
        assert stored(f"select distinct arm from {table}") == [("v1",)]
    assert stored("select case_id from _cases order by 1") == [("a",), ("b",)]
    assert stored("from contracts") == stored("from _task_contracts") == []


def test_slice_costs(write, put, stored):
    put(write("costs.csv", "Slice;Cost\nrefunds;1.200,50\n;2\n"), into="slice_costs")
    assert put("costs.csv", into="slice_costs").added == 0
    assert stored("from slice_costs order by cost") == [(None, 2), ("refunds", 1200.5)]
    with pytest.raises(EvalsqlError, match=r"stored as 1200\.5, but is 3\.0 here"):
        put(write("new.csv", "slice,cost\nrefunds,3\n"), into="slice_costs")
    assert put("new.csv", into="slice_costs", replace=True).dropped == 2
    assert stored("from slice_costs") == [("refunds", 3)]


@pytest.mark.parametrize(
    ("into", "content", "message"),
    [
        ("slice_costs", "slice,cost\na,-1\n", "line 2: cost is '-1'"),
        ("slice_costs", "slice,cost\na,\n", "line 2: cost is empty"),
        ("slice_costs", "slice,cost\na,1\na,2\n", "Duplicate slice 'a' .* line 2 and at t.csv, line 3"),
        ("slice_costs", "slice,price\na,1\n", "no cost column"),
        ("slices", "id,slice\na,\n", "line 2: slice is empty"),
        ("arms", "arm,cost_per_1k\na,cheap\n", "cost_per_1k is 'cheap'"),
    ],
)
def test_a_bad_side_table_is_refused(into, content, message, write, put):
    with pytest.raises(EvalsqlError, match=message):
        put(write("t.csv", content), into=into)


def test_slice_labels_override_every_arm(first, write, put, stored, caplog):
    put(write("labels.csv", "id,category\na,hard\na,hard\ntypo,hard\n"), into="slices")
    put(write("elsewhere.csv", "id,slice\nb,easy\n"), into="slices", dataset="holdout")
    assert stored("select case_id, slice from results order by 1") == [("a", "hard"), ("b", "s")]
    assert "'typo'" in caplog.text


def test_knobs_keep_their_types_and_merge(first, write, put, stored):
    put(
        write("arms.csv", "arm,sweep,cost_per_1k,chunk,rerank,code,top p,blank\nv1,s,$1.50,512,TRUE,007,0.9,\n"),
        into="arms",
    )
    put(write("arms.jsonl", '{"arm":"v1","version":"2","llm":{"seed":1}}\n{"arm":"later"}\n'), into="arms")
    [later, (arm, sweep, cost, config)] = stored("select arm, sweep, cost_per_1k, config from arms order by arm")
    assert (later, arm, sweep, cost) == (("later", None, None, None), "v1", "s", 1.5)
    knobs = {"chunk": 512, "code": "007", "llm.seed": 1, "rerank": True, "top p": 0.9, "version": "2"}
    assert config == json.dumps(knobs, separators=(",", ":"))
    assert put("arms.csv", into="arms").added == 0
    with pytest.raises(EvalsqlError, match="chunk of arm 'v1' is stored as 512, but is 256 here"):
        put(write("change.csv", "arm,chunk\nv1,256\n"), into="arms")
    put("change.csv", into="arms", replace=True)
    assert stored("select config ->> 'chunk', sweep from arms where arm = 'v1'") == [("256", "s")]


@pytest.mark.parametrize(
    ("cells", "knobs"),
    [
        (["gpt-4", "1.10"], '["gpt-4","1.10"]'),
        (["1.1", "1.10"], '["1.1","1.10"]'),
        (["0.50", "1"], "[0.5,1]"),
        (['"1,2"', "3"], '["1,2","3"]'),
    ],
)
def test_a_knob_is_typed_by_its_whole_column(cells, knobs, write, put, stored):
    put(write("arms.csv", f"arm,knob\na,{cells[0]}\nb,{cells[1]}\n"), into="arms")
    assert stored("select to_json(list(config -> 'knob' order by arm)) from arms") == [(knobs,)]


def test_a_memory_estimate_that_is_too_low_fails_no_ingest(first, write, put, stored, monkeypatch):
    monkeypatch.setattr(memory, "MUCH_TEXT_BYTES", 1)
    monkeypatch.setattr(memory, "BASE_MEMORY", 4 << 20)
    put(write("long.csv", "id,score,output\n" + "".join(f"{n},1,text\n" for n in range(20_000))))
    assert stored("select count(*) from results") == [(20_002,)]


def test_much_text_goes_through_disk_unchanged(first, write, read, put, stored, monkeypatch):
    for module, name in [(loading, "BATCH_CHARACTERS"), (loading, "HELD_CHARACTERS"), (memory, "MUCH_TEXT_BYTES")]:
        monkeypatch.setattr(module, name, 100_000)
    monkeypatch.setattr(memory, "WRITTEN_BYTES", 1)
    rows = [(f"{n:04}", 1.0, f"text {n} " * 5) for n in range(5_000)]
    # The lone surrogate sends the file to Python's reader.
    lines = [
        json.dumps({"id": id_, "score": score, "output": text, "x": [math.nan, "\ud800"]}) for id_, score, text in rows
    ]
    put(write("short.csv", "id,score\n" + "".join(f"{n},1\n" for n in range(3_000))))
    put(write("long.jsonl", "\n".join(lines)))
    assert stored("select case_id, score, output from results where arm = 'long' order by 1") == rows
    assert stored("select count(*) from results") == [(8_002,)]
    assert read("long.jsonl", columns="case_id, score, output") == rows
    with pytest.raises(EvalsqlError, match=r"line 4001 and at long\.jsonl, line 5001"):
        read(write("long.jsonl", "\n".join([*lines, lines[4_000]])))
