"""What ingest does with the runs that harness readers give, using a made-up harness."""

import json
from itertools import permutations
from pathlib import Path

import pytest

import evalsql
from evalsql import EvalsqlError, store
from evalsql.readers import harnesses
from evalsql.readers.harness_run import Harness, NoScores, Run, Total


def read_log(path):
    log = json.loads(path.read_text())
    if not log:
        raise NoScores(f"{path} holds only totals.", quiet=True, instead=sorted(path.parent.glob("a*.log")))
    totals = [Total(**total) for total in log.pop("totals", [])]
    return [Run(**log, totals=totals)]


@pytest.fixture(autouse=True)
def made_up_harness(monkeypatch):
    monkeypatch.setattr(
        harnesses,
        "find",
        lambda path, name=None, head=None: Harness("toy", read_log) if path.suffix == ".log" else None,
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


def arms_by_score(rows):
    """Each run below has a score of its own, so this says which runs share an arm."""
    return sorted(sorted({score for own, score in rows if own == arm}) for arm in {arm for arm, _ in rows})


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        # Two checkpoints, each on two tasks; with one run id; on a task each; and one model on two tasks.
        ([("a", "t", "r1", "sft"), ("a", "t", "r2", "dpo"), ("a", "u", "r3", "sft")], [[0, 2], [1]]),
        ([("a", "t", "r1", "sft"), ("b", "t", "r1", "dpo"), ("a", "u", "r1", "dpo")], [[0], [1, 2]]),
        ([("a", "t", None, "sft"), ("a", "t", None, "dpo"), ("a", "u", None, "dpo")], [[0], [1, 2]]),
        ([("a", "t", "r1", "sft"), ("a", "u", "r2", "dpo")], [[0], [1]]),
        ([("a", "t", "r1", "sft"), ("b", "u", "r2", "sft")], [[0, 1]]),
    ],
)
def test_settings_decide_the_arms_in_any_order_stored_or_in_place(runs, expected, log, put, read, stored):
    paths = [
        log(f"{folder}/{n}.log", task, [[n]], run_id=run_id, config={"path": model}, task_config={task: {"shots": n}})
        for n, (folder, task, run_id, model) in enumerate(runs)
    ]
    for calls in [[paths], *([[path] for path in order] for order in permutations(paths))]:
        Path("results.duckdb").unlink(missing_ok=True)
        for call in calls:
            put(*call)
        assert arms_by_score(stored("select arm, score from results")) == expected
    assert put(*paths).added == 0
    assert arms_by_score(read(*paths, columns="arm, score")) == expected


@pytest.mark.parametrize("order", ["at bt au bu", "at bu bt au", "at bt bu au"])
def test_reruns_under_the_same_settings_keep_to_their_folders(order, log, read):
    for n, (folder, task) in enumerate(order.split()):
        log(f"out/{folder}/{task}.log", task, [[folder == "b"]], run_id=f"r{n}")
    assert read("out", columns="distinct starts_with(arm, 'm@'), score") == [(False, 0), (True, 1)]


def test_a_late_file_joins_the_run_that_it_followed(log, put, stored):
    for n, task in [(1, "t"), (3, "t"), (2, "u"), (4, "u")]:
        put(log(f"{n}.log", task, [[n]], run_id=f"r{n}"))
    assert arms_by_score(stored("select arm, score from results")) == [[1, 2], [3, 4]]


@pytest.mark.parametrize(("name", "fields"), [("m.log", {}), ("m/{task}.log", {"run_id": "r1"})])
def test_runs_named_only_by_their_paths_stay_apart(name, fields, log, put, stored):
    for folder, task in [("sft", "t"), ("dpo", "u")]:
        put(log(f"{folder}/{name.format(task=task)}", task, **fields))
    assert stored("select count(*) from arms") == [(2,)]


def test_a_side_that_holds_two_settings_is_refused_and_arm_joins_them(log, put, stored, caplog):
    log("out/t.log", run_id="r1", config={"dtype": "int4"})
    log("out/u.log", "u", run_id="r2", config={"dtype": "bf16"})
    with pytest.raises(EvalsqlError, match=r"holds 2 arms.*'m', 'm@r2'"):
        evalsql.connect().compare("out", "out")
    put("out", arm="both")
    assert stored("select arm, config from arms") == [("both", '{"t.dtype":"int4","u.dtype":"bf16"}')]
    assert "different model settings share 'both'" in caplog.text


@pytest.mark.parametrize("together", [True, False])
def test_a_setting_that_tasks_share_is_one_knob(together, log, write, put, stored):
    def task(name, **own):
        return log(f"{name}.log", name, run_id=name, config={"dtype": "int4"}, task_config={name: own})

    def config():
        return json.loads(stored("select config from arms")[0][0])

    put(write("arms.csv", "arm,owner\nm,ana\n"), into="arms")
    paths = [task("t", temperature=0.7, shots=5, stop="."), task("u", temperature=0.7, shots=0)]
    for call in [paths] if together else [[path] for path in paths]:
        put(*call)
    shared = {"owner": "ana", "dtype": "int4", "temperature": 0.7}
    assert config() == shared | {"t.shots": 5, "u.shots": 0, "t.stop": "."}
    put(task("t", temperature=0.7, shots=0), replace=True)
    assert config() == shared | {"shots": 0}


def test_a_run_stored_without_its_settings_takes_no_other_until_it_is_read_again(log, put):
    def run(task):
        return log(f"{task}.log", task, run_id=task, config={"path": "sft"})

    put(run("t"))
    with store.writing(Path("results.duckdb")) as connection:
        connection.execute("update _task_runs set path = null, model_digest = null, knobs = null")
    assert list(put(run("u")).arms) == ["m@u"]
    evalsql.connect().remove("m@u")
    assert {arm: counts.added for arm, counts in put(run("t"), run("u")).arms.items()} == {"m": 2}


def test_replace_keeps_what_the_user_declared_over_what_the_harness_says(log, put, stored):
    said = {"direction": "higher", "unit": "fraction"}
    path = log("t.log", contracts={"acc": said | {"control.old": "x"}})
    put(path, contract={"direction": "lower", "control.judge": "j"})
    put(log("t.log", contracts={"acc": said | {"unit": "percent"}}), replace=True)
    expected = [("control.judge", "j"), ("direction", "lower"), ("unit", "percent")]
    assert stored("select field, value from contracts order by 1") == expected
