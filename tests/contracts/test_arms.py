from pathlib import Path

import pytest
from builders import stored

from evalsql import EvalsqlError

DECLARED = {"schema_version": "1", "definition": "exact match", "unit": "fraction", "aggregation": "mean"}
INPUTS = ["one", "two", "three", "four"]


def audited(scores=(1, 1, 1, 0), contract=(), parameters=(), **columns):
    """The rows by boundary, of an arm that differs from the baseline as told."""
    stored({"a": [1, 1, 0, 0]}, contract=DECLARED, input=INPUTS, expected="yes")
    columns = {"input": INPUTS, "expected": "yes"} | columns
    database = stored({"b": scores}, contract=DECLARED | dict(contract), **columns)
    return {row["boundary"]: row for row in database.audit("a", "b", **dict(parameters)).to_pylist()}


@pytest.mark.parametrize(
    ("change", "decision", "boundaries"),
    [
        ({}, "accept", []),
        ({"scores": [[1, 1], [1, 1], [1, 0], [0, 1]]}, "accept", []),
        ({"scores": {f"c{number:06}": number > 0 for number in (3, 2, 1, 0)}, "input": INPUTS[::-1]}, "accept", []),
        ({"input": [*INPUTS[:3], "vier"]}, "reject", ["population"]),
        ({"scores": {"w": 1, "x": 1, "y": 1, "z": 0}}, "accept", []),
        ({"scores": {"w": 1, "x": 1, "y": 1, "z": 0}, "input": None}, "reject", ["population"]),
        ({"expected": ["yes", "no", "yes", "yes"]}, "reject", ["expected"]),
        ({"metric": "accuracy"}, "reject", ["metric"]),
        ({"contract": {"unit": "percent"}}, "reject", ["unit"]),
        ({"contract": {"direction": "lower"}}, "abstain", ["direction"]),
        ({"contract": {"control.cutoff": "0.5"}}, "abstain", ["control.cutoff"]),
        ({"input": None}, "abstain", ["population"]),
    ],
)
def test_each_boundary_of_two_arms(change, decision, boundaries):
    rows = audited(**change)
    assert [name for name, row in rows.items() if row["status"] != "pass"] == boundaries
    assert (rows["value"]["decision"], rows["value"]["mechanical_delta"]) == (decision, 0.25)


def test_fewer_cases_are_rejected_where_a_pair_query_would_refuse():
    rows = audited(scores=[1, 1, 1])["rows"]
    assert (rows["baseline"], rows["candidate"], rows["decision"]) == ("4", "3", "reject")


def test_a_value_that_leaves_cases_out_is_not_accepted():
    value = audited(scores=[1, 1, None, None])["value"]
    assert (value["candidate"], value["decision"]) == ("1.0", "abstain")
    assert "2 unscored" in value["detail"]


def test_a_dvc_control_applies_to_arms_too(fixtures):
    parameters = {"params_diff": fixtures / "contracts/params_diff.json", "control": ["top_k"]}
    assert audited(parameters=parameters)["control.top_k"]["status"] == "fail"


def test_several_metrics_need_a_choice_and_an_added_one_is_listed():
    for metric, arms in (("f1", "ab"), ("recall", "ab"), ("auc", "b")):
        database = stored({arm: [1, 0] for arm in arms}, contract=DECLARED, metric=metric)
    with pytest.raises(EvalsqlError, match="--metric f1"):
        database.audit("a", "b")
    with pytest.raises(EvalsqlError, match="share no results for the metric 'auc'"):
        database.audit("a", "b", metric="auc")
    last = database.audit("a", "b", metric="f1").to_pylist()[-1]
    assert (last["boundary"], last["decision"]) == ("metrics.auc", "accept")
    assert database.audit("a", "a", metric="f1").column("decision")[0].as_py() == "accept"


def test_result_files_are_audited_in_place(cli):
    Path("old.json").write_text('[{"id": "q1", "score": 0}, {"id": "q2", "score": 1}]')
    Path("new.csv").write_text("id,score\nq2,1\nq1,1\n")
    assert "ABSTAIN" in cli("audit", "old.json", "new.csv", status=3).stdout
    flags = [f"--contract={field}={value}" for field, value in DECLARED.items()]
    assert "+0.5" in cli("audit", "old.json", "new.csv", *flags).stdout
