from collections import Counter
from pathlib import Path

import pytest
from builders import binary, pick, row, rows, stored

from evalsql import EvalsqlError, connect

ARMS = {"baseline": "full", "candidate": "quantized"}


@pytest.fixture
def answers(fixtures):
    database = connect()
    database.ingest(fixtures / "answers.csv")
    return database


def test_the_worked_transitions_reconcile_with_the_queue(answers):
    found = row(answers, "transitions", **ARMS)
    assert pick(found, "cases both_right regressions improvements both_wrong") == (400, 202, 10, 17, 171)
    assert pick(found, "both_wrong_changed both_right_changed outputs_changed discordant net") == (27, 0, 54, 27, 7)
    kinds = [each["kind"] for each in rows(answers, "review_queue", **ARMS)]
    assert kinds == ["regression"] * 10 + ["improvement"] * 17 + ["both_wrong_changed"] * 27
    assert len(rows(answers, "review_queue", kind="improvement", **ARMS)) == 17


def test_outputs_compare_literally_and_a_regraded_output_is_counted_apart():
    stored({"a": [1, 1, 0]}, output=["Yes", "same", "no"])
    database = stored({"b": [1, 0, 0]}, output=["yes", "same", "no "])
    names = "outputs_changed both_right_changed both_wrong_changed regressions same_output_rescored"
    assert pick(row(database, "transitions"), names) == (2, 1, 1, 1, 1)
    assert pick(rows(database, "review_queue")[-1], "kind baseline_output candidate_output") == (
        "both_right_changed",
        "Yes",
        "yes",
    )


def test_right_means_zero_where_lower_is_better():
    stored({"a": [0, 0, 0, 1]}, output="x", contract={"direction": "lower"})
    database = stored({"b": [0, 0, 1, 1]}, output="y")
    assert pick(row(database, "transitions"), "both_right regressions both_wrong both_right_changed net") == (
        2,
        1,
        1,
        2,
        -1,
    )
    assert Counter(each["kind"] for each in rows(database, "review_queue"))["both_right_changed"] == 2


@pytest.mark.parametrize(
    ("arms", "columns"), [(binary(1, 1, 1, 1), {}), ({"a": [[1, 1]], "b": [[0, 0]]}, {"output": "x"})]
)
def test_changed_outputs_are_unknown_without_one_output_per_case(arms, columns):
    assert pick(row(stored(arms, **columns), "transitions"), "regressions outputs_changed both_wrong_changed") == (
        1,
        None,
        None,
    )


def test_transitions_refuse_graded_scores():
    with pytest.raises(EvalsqlError, match="0 or 1"):
        row(stored({"a": [0.5], "b": [1]}), "transitions")


def test_the_worked_policy_passes_with_ten_regressions(answers, cli, fixtures):
    flags = ["--min-cases", 400, "--max-width", 0.10, "--min-lower", -0.02, "--min-score", 0.20]
    from_flags = cli("run", "gate", "full", "quantized", *flags).stdout
    assert from_flags.startswith("PASS")
    assert cli("run", "gate", "full", "quantized", "--params", fixtures / "policy.toml").stdout == from_flags


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--min-cases 401", 3),
        ("--max-width 0.05", 3),
        ("--min-lower 0", 3),
        ("--min-lower 0.05", 1),
        ("--min-score 0.53", 0),
        ("--min-score 0.54", 1),
        ("--max-regressions 10", 0),
        ("--max-regressions 0", 1),
        ("--no-slice-regression", 3),
        ("--min-cases 401 --max-regressions 9", 1),
        ("", 2),
    ],
)
def test_each_rule_sets_the_exit_status(answers, cli, flags, status):
    cli("run", "gate", "full", "quantized", *flags.split(), "--format", "json", status=status)


def test_a_worse_slice_fails_and_is_named(cli, fixtures):
    arguments = ["--from", fixtures / "tickets.csv", "--no-slice-regression", "--format", "markdown"]
    comment = cli("run", "gate", "v1", "v2", *arguments, status=1).stdout
    assert comment.startswith("**FAIL**")
    assert (
        "| no_slice_regression | at most 0 | 2 | fail | slices significantly worse: refunds/out-of-window, warranty"
        in comment
    )


def test_min_lower_reads_the_interval_as_a_gain():
    database = stored(binary(100, 40, 5, 100), contract={"direction": "lower"})
    found = row(database, "gate", min_lower=0)
    assert pick(found, "status observed") == ("pass", -row(database, "delta")["ci_high"])


def test_the_digest_follows_the_policy_and_not_the_arms(answers):
    def digest(**parameters):
        return row(answers, "gate", **ARMS | {"min_cases": 1} | parameters)["policy"]

    assert digest() == digest(baseline="quantized", candidate="full")
    assert len({digest(), digest(min_cases=2), digest(confidence=0.9), digest(missing="drop")}) == 4


def test_a_mistyped_rule_in_a_policy_file_is_an_error_and_flags_win(answers, cli):
    Path("policy.toml").write_text("min-cases = 1\nmax_regresions = 0\n")
    assert (
        "Did you mean 'max_regressions'"
        in cli("run", "gate", "full", "quantized", "--params", "policy.toml", status=2).stderr
    )
    Path("policy.toml").write_text("max_regressions = 99\n")
    cli("run", "gate", "full", "quantized", "--params", "policy.toml", "--max-regressions", 0, status=1)


def test_an_absent_case_counted_as_zero_has_a_changed_output():
    database = stored({"a": {"kept": 1, "right": 1, "wrong": 0}, "b": {"kept": 1}}, output="same")
    counts = row(database, "transitions", missing="zero")
    assert pick(counts, "regressions both_wrong_changed outputs_changed same_output_rescored") == (1, 1, 2, 0)
    kinds = [case["kind"] for case in rows(database, "review_queue", missing="zero")]
    assert kinds == ["regression", "both_wrong_changed"]
