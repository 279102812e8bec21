"""What ingest does with the runs that harness readers give, using a made-up harness."""

import json

import pytest

from evalsql import EvalsqlError
from evalsql.readers import harnesses
from evalsql.readers.run import Harness, NoScores, Run, Total


def read_log(path):
    log = json.loads(path.read_text())
    if not log:
        raise NoScores(f"{path} holds only totals.", quiet=True, instead=sorted(path.parent.glob("a*.log")))
    totals = [Total(**total) for total in log.pop("totals", [])]
    return [Run(**log, totals=totals)]


@pytest.fixture(autouse=True)
def made_up_harness(monkeypatch):
    monkeypatch.setattr(
        harnesses, "find", lambda path, name=None: Harness("toy", read_log) if path.suffix == ".log" else None
    )


@pytest.fixture
def log(write):
    def run(name, task="t", scores=([1], [0]), **fields):
        rows = [
            {
                "case_id": f"{task}/{n}",
                "metric": "acc",
                "score": score,
                "repeat": repeat,
                "task": task,
                "meta": {"n": n},
            }
            for n, repeats in enumerate(scores)
            for repeat, score in enumerate(repeats)
        ]
        return write(name, json.dumps({"arm": "m", "rows": rows} | fields))

    return run


def test_a_run_brings_its_configuration_contract_and_notes(log, put, stored, caplog):
    contracts = {"acc": {"unit": "fraction", "direction": "higher"}}
    path = log("a.log", run_id="r1", dataset="dev", config={"shots": 5}, contracts=contracts, notes=["Skipped bleu."])
    put(path, contract={"unit": "share"})
    assert stored("select arm, run_id, config from arms") == [("m", "r1", '{"shots":5}')]
    assert stored("select dataset, field, value from contracts order by 2") == [
        ("dev", "direction", "higher"),
        ("dev", "unit", "share"),
    ]
    assert "Skipped bleu." in caplog.text


def test_the_recount_reduces_repeats_per_case_first(log, put, caplog):
    totals = [
        {"metric": "acc", "mean": 0.5, "cases": 2, "task": "t"},
        {"metric": "acc", "mean": 0.75, "over_rows": True},
    ]
    put(log("a.log", scores=[[1, 1, 1], [0]], totals=totals))
    assert "agrees with 2 totals" in caplog.text
    assert "but the harness" not in caplog.text


def test_a_total_that_differs_is_reported_and_the_rows_are_kept(log, put, caplog):
    assert put(log("a.log", totals=[{"metric": "acc", "mean": 0.9, "cases": 10}])).added == 2
    assert "gives 0.5 over 2 cases, but the harness reported 0.9 over 10 cases" in caplog.text


@pytest.mark.parametrize("together", [True, False])
def test_two_runs_of_a_task_are_two_arms_and_other_tasks_extend_one(together, log, put, stored):
    paths = [
        log("1.log", run_id="r1"),
        log("2.log", "u", run_id="r2"),
        log("3.log", run_id="r3"),
        log("4.log", "u", run_id="r4"),
    ]
    for call in [paths] if together else [[path] for path in paths]:
        put(*call)
    assert stored("select arm, run_id, row_count from arms join _series using (arm) order by 1") == [
        ("m", "r1", 4),
        ("m@r3", "r3", 4),
    ]
    assert [put(path).added for path in reversed(paths)] == [0, 0, 0, 0]


def test_replace_drops_only_the_tasks_in_the_call(log, put, stored):
    def version(number):
        return {"acc": {"definition": f"v{number}"}}

    put(log("t.log", contracts=version(1)), log("u.log", "u", contracts=version(2)))
    assert stored("select value from contracts") == [("v1 | v2",)]
    assert put(log("t.log", scores=[[0.5]], contracts=version(3)), replace=True).dropped == 2
    assert stored("select case_id, score from results order by 1") == [("t/0", 0.5), ("u/0", 1), ("u/1", 0)]
    assert stored("select row_count, value from _series, contracts") == [(3, "v2 | v3")]


def test_companions_and_strangers_in_a_folder_are_left_out(log, write, read, caplog):
    log("run/a.log")
    write("run/totals.log", "{}")
    write("run/summary.csv", "model,score\nm,0.5\n")
    assert len(read("run")) == 2
    assert "summary.csv" in caplog.text
    assert "totals.log" not in caplog.text
    assert len(read("run/totals.log")) == len(read("run/totals.log", "run/a.log")) == 2
    with pytest.raises(EvalsqlError, match="holds only totals"):
        read(write("alone/totals.log", "{}"))


def test_map_reaches_into_a_runs_meta(log, read):
    assert read(log("a.log"), columns="case_id, slice", map={"slice": "meta.n"}) == [("t/0", "0"), ("t/1", "1")]


def test_half_a_surrogate_pair_and_nan_from_a_reader_are_stored(write, read):
    rows = [{"case_id": "a", "metric": "m", "score": float("nan"), "output": "x\ud835"}]
    assert read(write("a.log", json.dumps({"arm": "m", "rows": rows})), columns="score, output") == [(None, "x\ufffd")]
