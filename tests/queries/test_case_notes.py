import json

import pyarrow
import pytest
from builders import pick, rows, rows_of, stored

import evalsql


def queue(database, **parameters):
    return [each["case_id"] for each in rows(database, "review_queue", **parameters)]


def test_a_note_is_shown_beside_its_case_and_changes_no_score(cli):
    database = stored({"a": {"q1": 1, "q2": 1, "q3": 1}, "b": {"q1": 0, "q2": 0, "q3": 0}})
    before = rows(database, "delta")
    assert "Noted 2 cases as known" in cli("note", "q1", "q2", "--status", "known", "slow <i>tool</i>").stdout
    database.note("q2", "two answers", status="bad-label")
    expected = [("known", "slow <i>tool</i>"), ("bad-label", "two answers"), (None, None)]
    for query in ("pairs", "review_queue"):
        assert [pick(each, "note_status note") for each in rows(database, query)] == expected
    assert "slow &lt;i&gt;tool" in database.compare("a", "b").render("html")
    assert rows(database, "delta") == before

    new = database.run("review_queue", baseline="a", candidate="b", new=True)
    assert new["case_id"].to_pylist() == ["q3"]
    assert json.loads(new.schema.metadata[b"notes"]) == ["--new leaves out 2 cases with a note and 0 flaky cases."]
    assert "Removed 2 notes" in cli("note", "q2", "--remove").stdout
    assert queue(database, new=True) == ["q2", "q3"]


def test_a_note_can_be_limited_to_a_metric():
    for metric in ("accuracy", "recall"):
        database = stored({"a": {"q1": 1}, "b": {"q1": 0}}, metric=metric)
    database.note(["q1"], "strict grader", status="known", metric="recall")
    assert [queue(database, new=True, metric=metric) for metric in ("accuracy", "recall")] == [["q1"], []]


def test_a_fixed_case_that_breaks_in_a_later_run_is_new():
    database = stored({"a": {"q1": 1}, "b": {"q1": 0}})
    database.note("q1", "raised the limit", status="fixed")
    database.ingest(pyarrow.Table.from_pylist(rows_of({"c": {"q1": 0}})), at="2099-01-01")
    assert (queue(database, new=True), queue(database, new=True, candidate="c")) == ([], ["q1"])


def test_new_leaves_out_cases_that_vary_by_themselves():
    database = stored({"a": {"luck": [1, 1], "real": [1, 1]}, "b": {"luck": [1, 0], "real": [0, 0]}})
    assert queue(database, new=True) == ["real"]
    stored({"c": {"luck": 1, "real": 1}, "rerun": {"luck": 0, "real": 1}, "d": {"luck": 0, "real": 0}})
    assert queue(database, baseline="c", candidate="d", null_arm="rerun", new=True) == ["real"]


def test_new_leaves_out_cases_that_are_flaky_over_the_runs():
    nights = {"luck": "1011011110", "real": "1111111110"}
    database = stored(
        {f"rag@{night:02}": {case: scores[night] for case, scores in nights.items()} for night in range(10)}
    )
    for baseline in ("rag@previous", "rag@last7"):
        assert queue(database, baseline=baseline, candidate="rag@latest", new=True) == ["real"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["q11", "--status", "known", "why"], "no case 'q11'. Did you mean 'q1'"),
        (["q1", "--status", "known"], "at least one case and then the text"),
        (["q1", "q2", "--status", "known"], "the note's text comes last"),
        (["q1", "why"], "Give either --status"),
        (["q1", "--status", "known", "--metric", "scores", "why"], "Did you mean 'score'"),
        (["q1", "--remove"], "no such note on 'q1'"),
    ],
)
def test_a_slip_stores_nothing(cli, words, message):
    database = stored({"a": {"q1": 1, "q2": 1}})
    assert message in cli("note", *words, status=2).stderr
    assert database.run("notes").num_rows == 0


def test_files_read_in_place_take_notes_from_a_named_database():
    database = evalsql.connect(
        "notes.duckdb", source=pyarrow.Table.from_pylist(rows_of({"a": {"7": 1}, "b": {"7": 0}}))
    )
    assert "holds no results" in str(database.note(7, "why", status="known"))
    assert queue(database, new=True) == []
