"""A harness's totals: recounted by its contract, stored, and shown with later results. The harness is made up."""

import json
from pathlib import Path

import pytest
from sklearn.metrics import f1_score

import evalsql
from evalsql.readers import harnesses
from evalsql.readers.harness_run import Harness, Run, Total

MISMATCH = "'b': The recount of acc on t gives 0.75 over 4 cases, but the harness reported 0.9."


@pytest.fixture(autouse=True)
def made_up_harness(monkeypatch):
    def read(path):
        content = json.loads(path.read_text())
        totals = [Total(**total) for total in content.pop("totals")]
        return [Run(**content, totals=totals)]

    monkeypatch.setattr(
        harnesses, "find", lambda path, name=None, head=None: Harness("toy", read) if path.suffix == ".log" else None
    )


def cases(scores, task="t", metric="acc", **columns):
    """A list among the scores is a case's repeats. Each other column has a value for each case."""
    return [
        {"case_id": f"{task}/{n}", "metric": metric, "score": score, "repeat": repeat, "task": task, "slice": task}
        | {name: values[n] for name, values in columns.items()}
        for n, repeats in enumerate(scores)
        for repeat, score in enumerate(repeats if isinstance(repeats, list) else [repeats])
    ]


def log(name, rows, *totals, contract=(), **fields):
    content = {"arm": name[0], "rows": rows, "contracts": {"acc": {"direction": "higher", **dict(contract)}}}
    totals = [{"metric": "acc", **total} for total in totals]
    Path(f"{name}.log").write_text(json.dumps(content | fields | {"totals": totals}))
    return f"{name}.log"


def totals(*columns, baseline="a", candidate="a"):
    rows = evalsql.connect().run("harness_totals", baseline=baseline, candidate=candidate).to_pylist()
    return [tuple(row[name] for name in columns) for row in rows]


GOLD, PREDICTED = [1, 1, 1, 0, 0, 1], [1, 0, 1, 1, 0, 0]
COUNTS = [{"tp": g * p, "fp": (1 - g) * p, "fn": g * (1 - p)} for g, p in zip(GOLD, PREDICTED, strict=True)]


@pytest.mark.parametrize(
    ("rows", "contract", "expected"),
    [
        (cases([[1, 1, 1, 0, 0]]), {"reduce": "pass@2"}, 0.9),
        (cases([[1, 1, 1, 0, 0]]), {"reduce": "pass^2"}, 0.3),
        (cases([[1, 0, 0], [0, 0, 0]]), {"reduce": "max"}, 0.5),
        (cases([[1, 0, 0], [1, 1, 0], [1, 1, 1]]), {"reduce": "at_least_2"}, 2 / 3),
        (cases([1, -1, 0, 1]), {"unscored": "-1"}, 2 / 3),
        (cases([1, 0], error=[None, "timeout"]), {}, 1),
        (cases([1, 0], error=[None, "timeout"]), {"errors": "scored"}, 0.5),
        (cases([1, 1, 1, 0], slice="xxxy"), {"aggregate": "macro"}, 0.5),
        (cases([5, 1, 9]), {"aggregate": "p50"}, 5),
        (cases([1] * 6, meta=COUNTS), {"formula": "2 * sum(tp) / sum(2 * tp + fp + fn)"}, f1_score(GOLD, PREDICTED)),
        (cases([2, 1]) + cases([10, 5], metric="words"), {"formula": "sum(score) / sum(words)"}, 0.2),
    ],
)
def test_the_recount_follows_the_contract(rows, contract, expected):
    evalsql.connect().ingest(log("a", rows, {"mean": expected}, contract=contract))
    assert totals("baseline_recount", "agrees") == [(pytest.approx(expected), True)]


def test_the_recount_ignores_what_the_user_declares():
    evalsql.connect().ingest(log("a", cases([[1, 0]]), {"mean": 0.5}), contract={"reduce": "max"})
    assert totals("agrees") == [(True,)]


@pytest.mark.parametrize("together", [True, False])
def test_a_group_is_recounted_over_its_files(together):
    group = {"mean": 0.5, "tasks": ["t", "u"], "group": "suite"}
    pooled = {"mean": 0.75, "tasks": ["t", "u"], "group": "pooled", "aggregate": "mean"}
    macro = {"aggregate": "macro"}
    first = log("a1", cases([1, 1, 1]), group, pooled, contract=macro)
    second = log("a2", cases([0], "u"), group, contract=macro)
    if not together:
        evalsql.connect().ingest(first)
        assert totals("agrees") == [(None,), (None,)]
        assert (
            "also covers 'u', which was not read" in evalsql.connect().run("summary").schema.metadata[b"notes"].decode()
        )
    evalsql.connect().ingest([first, second] if together else second)
    assert totals("task_group", "baseline_recount", "agrees") == [("pooled", 0.75, True), ("suite", 0.5, True)]


def test_each_shard_is_recounted_alone():
    rows = cases([1, 1, 0, 1])
    shards = [log("a1", rows[:2], {"mean": 1, "task": "t"}), log("a2", rows[2:], {"mean": 0.5, "task": "t"})]
    evalsql.connect().ingest(shards, arm="a")
    assert totals("baseline_recount", "agrees") == [(0.5, True), (1, True)]


@pytest.fixture
def pair():
    return [
        log("a", cases([1, 0, 0, 1]), {"mean": 0.5}, {"metric": "ter", "mean": 41.25}),
        log("b", cases([1, 1, 0, 1]), {"mean": 0.9}, {"metric": "ter", "mean": 77.5}, notes=["It was cut short."]),
    ]


@pytest.mark.parametrize("in_place", [True, False])
def test_a_mismatch_and_a_figure_with_no_rows_show_in_every_form(pair, in_place):
    evalsql.connect().ingest(pair)
    database = evalsql.connect(source=pair if in_place else None)
    report = database.compare("a", "b")
    assert report.notes.count(MISMATCH) == 1
    assert sum("It was cut short." in note for note in report.notes) == 1
    for form in ("table", "markdown", "json", "html"):
        assert all(text in report.render(form) for text in ("41.25", "77.5", "the harness reported 0.9"))
    assert "cannot be rebuilt" in report.render("table")
    assert MISMATCH in json.loads(database.run("summary", arm="b").schema.metadata[b"notes"])
    assert b"recount" not in (database.run("summary", arm="a").schema.metadata or {}).get(b"notes", b"")


def test_asking_for_a_figure_with_no_rows_leads_to_it(pair, cli):
    assert "run harness_totals" in cli("compare", *pair, "--metric", "ter", status=2).stderr
    assert "77.5" in cli("run", "harness_totals", *pair, "--metric", "ter").stdout


def test_totals_go_with_their_rows(pair):
    database = evalsql.connect()
    database.ingest(pair)
    database.ingest(pair)
    assert totals("metric", "agrees", candidate="b") == [("acc", False), ("ter", None)]
    assert not evalsql.connect(database.path, source=log("b2", cases([1]))).run("summary").schema.metadata

    database.ingest(log("b", cases([1, 1, 0, 0]), {"mean": 0.5}), replace=True)
    assert totals("candidate_reported", "agrees", candidate="b") == [(0.5, True), (None, None)]
    assert database.compare("a", "b").notes == []

    Path("table.csv").write_text("arm,id,metric,score\nb,t/0,acc,1\n")
    database.ingest("table.csv", replace=True)
    database.remove("a")
    assert database.sql("from _totals").num_rows == 0
