"""`audit` rejects a contract exactly when the pair queries refuse it."""

import json
from pathlib import Path

import pytest
from builders import stored

from evalsql import EvalsqlError

DECLARED = {"schema_version": "1", "definition": "exact match", "unit": "fraction", "aggregation": "mean"}
BEFORE, AFTER = [[1, 0], [0, 0], [1, 1]] * 4, [[1, 1], [1, 0], [1, 1]] * 4
JUDGES = {"control.t.grader": "small"}, {"control.t.grader": "large"}


def arms(one=(), other=(), before=(), after=()):
    stored({"a": BEFORE}, contract=DECLARED | dict(one), **dict(before))
    return stored({"b": AFTER}, contract=DECLARED | dict(other), **dict(after))


def outcome(database, **options):
    """The audit's decision, and the refusal or the notes of a pair query."""
    decision = database.audit("a", "b", **options)["decision"][0].as_py()
    try:
        metadata = database.run("delta", baseline="a", candidate="b", **options).schema.metadata or {}
    except EvalsqlError as refusal:
        return decision, str(refusal)
    return decision, " ".join(json.loads(metadata.get(b"notes", "[]")))


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("direction", "higher", "lower"),
        ("range", "0,1", "0,5"),
        ("unscored", "-1", "-9"),
        ("errors", "scored", "unscored"),
        ("aggregate", "mean", "p50"),
        ("formula", "sum(score) / count(*)", "sum(score)"),
        ("reduce", "max", "pass@2"),
        ("cluster", "topic", "slice"),
    ],
)
def test_a_stored_definition_differs_until_it_is_overridden(field, one, other):
    topics = {"topic": list("uvwxyz") * 2}
    database = arms({field: one}, {field: other}, topics, topics)
    decision, said = outcome(database)
    assert decision == "reject"
    assert f"{field} is '{one}' against '{other}'. Say which holds for both arms with --{field}" in said
    assert outcome(database, **{field: one}) == ("accept", "")
    Path("evalsql.toml").write_text(f'[metrics.score]\n{field} = "{other}"\n')
    assert outcome(database) == ("accept", "")


@pytest.mark.parametrize(
    ("other", "decision", "said"),
    [
        ({"control.judge": "large"}, "abstain", "control.judge 'large', so it is not known whether 'a' was scored"),
        ({"reduce": "max"}, "abstain", "Only 'b' declares reduce 'max', which is applied to 'a' too."),
        ({"reduce": "mean"}, "accept", None),
        ({"direction": "higher"}, "accept", None),
    ],
)
def test_what_only_one_arm_declares(other, decision, said):
    found = outcome(arms(other=other))
    assert found[0] == decision
    assert said in found[1] if said else not found[1]
    assert "Cannot" not in found[1]


def test_an_arm_with_no_contract_at_all_is_noted_too():
    stored({"a": BEFORE})
    assert "Only 'b' declares control.judge" in outcome(stored({"b": AFTER}, contract={"control.judge": "x"}))[1]


@pytest.mark.parametrize("name", ["grader", "control.grader", "t.grader", "control.t.grader"])
def test_an_ignored_difference_is_said_with_both_values(name):
    assert outcome(arms(*JUDGES), ignore_contract=[name]) == (
        "accept",
        "Ignoring a contract difference, as asked: control.t.grader is 'small' in 'a' and 'large' in 'b'.",
    )


def test_ignoring_one_field_leaves_the_others(cli):
    database = arms(JUDGES[0], JUDGES[1] | {"unit": "percent"})
    assert "add --ignore-contract grader" in outcome(database)[1]
    decision, said = outcome(database, ignore_contract="grader")
    assert (decision, "grader" in said, "unit is" in said) == ("reject", False, True)
    shown = cli("audit", "a", "b", "--ignore-contract", "grader", "--ignore-contract", "unit").stdout
    assert "apart from what is ignored (control.t.grader, unit)" in shown


@pytest.mark.parametrize("command", [["audit"], ["compare"], ["run", "delta"]])
def test_a_mistyped_or_derived_field_cannot_be_ignored(cli, command):
    arms(*JUDGES)
    assert "Did you mean 'grader'" in cli(*command, "a", "b", "--ignore-contract", "gradr", status=2).stderr
    assert "cannot be ignored" in cli(*command, "a", "b", "--ignore-contract", "population", status=2).stderr


def test_a_document_takes_the_option_too(cli, fixtures):
    sides = fixtures / "contracts/baseline.json", fixtures / "contracts/percent.yaml"
    assert "ignored, as asked" in cli("audit", *sides, "--ignore-contract", "unit").stdout


def test_a_sweep_that_ignores_a_field_says_so_and_verifies(cli):
    arms(*JUDGES)
    command = ["report", "sweep", "--baseline", "a", "--arms", "b", "-o", "sweep.yaml"]
    cli(*command, status=2)
    cli(*command, "--ignore-contract", "grader")
    assert "Ignoring a contract difference" in Path("sweep.yaml").read_text()
    cli("verify", "sweep.yaml", "--db", "results.duckdb")


@pytest.mark.parametrize(
    ("before", "after", "decision", "said"),
    [
        ({"judge": "x"}, {"judge": "x"}, "accept", None),
        ({"judge": "0.50"}, {"judge": ["0.5", None] * 6}, "accept", None),
        ({"judge": "x"}, {"judge": "y"}, "reject", "control.judge is 'x' against 'y'"),
        ({"judge": "x"}, {"judge": ["x"] * 11 + ["y"]}, "reject", "control.judge is 'x' against 'x | y'"),
        ({"judge": "x"}, {}, "abstain", "'b' has no column 'judge'"),
        ({}, {}, "abstain", "'a' has no column 'judge'; 'b' has no column 'judge'"),
    ],
)
def test_control_columns(before, after, decision, said):
    database = arms(before=before, after=after)
    found = outcome(database, controls="judge")
    assert found[0] == decision
    assert said in found[1] and "Cannot compare" in found[1] if said else not found[1]
    assert "Cannot" not in outcome(database, controls="judge", ignore_contract="judge")[1]


def test_a_control_of_one_metric_leaves_the_others_compared():
    for metric in ("accuracy", "helpful"):
        stored({"a": BEFORE}, metric=metric, judge="x")
        database = stored({"b": AFTER}, metric=metric, judge="y")
    Path("evalsql.toml").write_text('[metrics.helpful]\ncontrols = ["judge"]\n')
    assert [bool(row["problem"]) for row in database.compare("a", "b")["overview"]] == [False, True]
    assert not any(row["problem"] for row in database.compare("a", "b", ignore_contract="judge")["overview"])


def test_the_value_is_the_metrics_own_aggregate():
    formula = {"formula": "sum(errors) / sum(words)"}
    stored({"a": [0.5, 0.1]}, contract=formula, errors=[1, 1], words=[2, 10])
    database = stored({"b": [1.0, 0.1]}, contract=formula, errors=[2, 1], words=[2, 10])
    [value] = [row for row in database.audit("a", "b").to_pylist() if row["boundary"] == "value"]
    assert (float(value["baseline"]), float(value["candidate"])) == pytest.approx((2 / 12, 3 / 12))
