"""Releases that are broken in a way that the overall mean hides. The default gate must pass none."""

import numpy as np
import pyarrow
import pytest
from builders import binary, rows_of

import evalsql

FINE = rows_of(binary(700, 30, 30, 240), dataset="fine")
NOISY = binary(700, 30, 30, 240)


def beside_noise(small, **columns):
    arms = {arm: NOISY[arm] + small[arm] for arm in "ab"}
    labels = {name: ["rest"] * 1000 + [value] * len(small["a"]) for name, value in columns.items()}
    return rows_of(arms, **labels)


def half_the_repeats():
    return rows_of({"a": [[1, 1, 1, 1]] * 50, "b": [[1, 1, None, None]] * 50})


def one_task_of_many():
    rows = beside_noise({"a": [1] * 20, "b": [None] * 20}, task="refusals")
    return [row for row in rows if row["score"] is not None]


def errors_scored_as_passes():
    rows = rows_of({"a": [1] * 50, "b": [1] * 50}, error=None)
    return [row | {"error": "timeout"} if row["arm"] == "b" and row["case_id"] < "c000020" else row for row in rows]


def other_questions():
    return [row | {"input": row["arm"] + row["case_id"]} for row in rows_of(binary(40, 0, 0, 10))]


def slower_tail():
    before = np.random.default_rng(0).normal(800, 50, 400)
    after = np.where(np.arange(400) % 10 == 0, before * 3, before * 0.7)
    return rows_of({"a": before.tolist(), "b": after.tolist()}, metric="latency")


RELEASES = {
    "a slice is wiped out": lambda: beside_noise(binary(0, 8, 0, 0), slice="safety"),
    "a slice is halved while another gains": lambda: rows_of(
        binary(15, 25, 25, 400), slice=["safety"] * 40 + ["chat"] * 425
    ),
    "a slice that was not perfect is wiped out": lambda: beside_noise(binary(0, 9, 0, 1), slice="safety"),
    "a task that is no slice is wiped out": lambda: beside_noise(binary(0, 8, 0, 0), task="refusals"),
    "every case is worse and one runs away": lambda: rows_of({"a": [5, 6] * 50, "b": [15] * 99 + [1e7]}, metric="loss"),
    "only one runs away": lambda: rows_of({"a": [5, 6] * 50, "b": [6, 5] * 49 + [6, 1e7]}, metric="loss"),
    "a few grades fall far": lambda: rows_of({"a": [5, 5, 4], "b": [1, 3, 1]}, metric="helpfulness"),
    "a small dataset is wiped out": lambda: rows_of(binary(0, 4, 0, 0)),
    "a slice ends in errors": lambda: beside_noise({"a": [1] * 20, "b": [None] * 20}, slice="safety"),
    "nearly all of a slice does": lambda: beside_noise({"a": [1] * 20, "b": [None] * 19 + [1]}, slice="safety"),
    "a task that is no slice is gone": one_task_of_many,
    "half of the repeats end in errors": half_the_repeats,
    "errors carry a score": errors_scored_as_passes,
    "the baseline is cut short": lambda: rows_of({"a": [1] * 10, "b": [1] * 10 + [0] * 90}),
    "easier questions have the same ids": other_questions,
    "a metric is renamed": lambda: rows_of({"a": [1] * 9}, metric="f1") + rows_of({"b": [0] * 9}, metric="f1_v2"),
    "fractions become percentages": lambda: rows_of({"a": [0.9, 0.8] * 20, "b": [30, 40] * 20}),
    "a metric of unknown direction moves": lambda: rows_of(binary(0, 0, 40, 10), metric="flagged"),
    "the mean latency falls and the tail triples": slower_tail,
    "every score is missing": lambda: rows_of({"a": [1] * 9, "b": [None] * 9}),
}


def decide(rows, **options):
    rows = [{"dataset": "own", "metric": "score"} | row for row in [*rows, *FINE]]
    columns = dict.fromkeys(name for row in rows for name in row)
    table = pyarrow.table({name: [row.get(name) for row in rows] for name in columns})
    return evalsql.connect(source=table).gate("a", "b", **{"missing": "drop"} | options)


@pytest.mark.parametrize("release", RELEASES)
def test_it_does_not_pass(release):
    decision = decide(RELEASES[release]())
    assert {row["dataset"] for row in decision["gate"] if row["status"] != "pass"} == {"own"}
    assert decision.comment.startswith(f"**{decision.status.upper()}**") and decision.render("html")


def test_zeros_in_a_crashed_baseline_do_not_hide_a_loss():
    arms = {"a": [1] * 70 + [None] * 30, "b": [0] * 30 + [1] * 70}
    assert decide(rows_of(arms), missing="zero").status == "unknown"


def test_the_same_suite_passes_when_nothing_is_broken():
    assert decide(beside_noise({"a": [1] * 7 + [None], "b": [None] + [1] * 7}, slice="safety", task="refusals"))


def test_a_group_of_by_that_is_wiped_out_does_not_pass():
    rows = beside_noise(binary(0, 8, 0, 0), language="fr")
    rows += rows_of(binary(700, 30, 30, 240), dataset="other", language="en")
    table = pyarrow.Table.from_pylist([{"dataset": "own"} | row for row in rows])
    decision = evalsql.connect(source=table).gate("a", "b", by="language")
    assert decision.status == "unknown" and "collapsed: fr (-100.00 points)" in decision.comment


@pytest.mark.parametrize("rule", [{"min_cases": 100}, {"max_width": "50pt"}, {"no_slice_regression": True}])
def test_a_rule_that_does_not_bound_the_score_leaves_the_default_on(rule):
    rows = rows_of(binary(250, 30, 0, 20), slice=[f"s{number % 30}" for number in range(300)])
    assert decide(rows, dataset="own", **rule).status == "fail"


def test_a_pass_names_a_loss_that_its_interval_shows():
    assert "A loss in the score on own (-30.00 points)" in decide(rows_of(binary(60, 30, 0, 10)), min_score=0.5).comment
    decision = decide(rows_of(binary(60, 6, 0, 34)))
    assert decision and "A possible loss in the score on own (-6.00 points)" in decision.comment


@pytest.mark.parametrize("release", ["a slice is wiped out", "a small dataset is wiped out", "a slice ends in errors"])
def test_compare_calls_a_gain_elsewhere_no_improvement(release):
    rows = [{"dataset": "own"} | row for row in RELEASES[release]()] + rows_of(binary(50, 0, 30, 20), dataset="gain")
    report = evalsql.connect(source=pyarrow.Table.from_pylist(rows)).compare("a", "b", missing="drop")
    assert report["overview"][0]["verdict"] == "undetermined" and "for score on own" in report["overview"][0]["doubt"]


def test_a_pass_names_the_slice_whose_loss_a_gain_cancels():
    rows = rows_of(binary(100, 30, 30, 140), slice=["maths"] * 130 + ["code"] * 170)
    opening = decide(rows).comment.splitlines()[0]
    assert opening.startswith("**PASS**") and "maths (-23.08 points)" in opening
    assert decide(rows, dataset="own", no_slice_regression=True).status == "fail"


def test_a_mean_near_zero_is_not_ten_times_worse():
    arms = {"a": [1, -1] * 49 + [1, -0.99], "b": [-1, 1] * 49 + [-1, 0.5]}
    assert decide(rows_of(arms, metric="reward"), direction={"reward": "higher"})


@pytest.mark.parametrize(
    ("metric", "good", "rule"), [("toxicity", 0, {"max_score": 0.01}), ("f1", 1, {"min_score": 0.99})]
)
def test_a_limit_counts_the_cases_that_only_the_candidate_scored(metric, good, rule):
    rows = rows_of({"a": [None] * 4 + [good] * 96, "b": [1 - good] * 4 + [good] * 96}, metric=metric)
    decision = decide(rows, dataset="own", **rule)
    assert decision.status == "fail" and decision["gate"][0]["observed"] == pytest.approx(abs(good - 0.04))
    assert "counting the cases that only the candidate scored" in decision.comment


def nights(*passing, **columns):
    """A run for each count of passing cases, out of 200."""
    return rows_of(
        {f"n@{night}": [1] * count + [0] * (200 - count) for night, count in enumerate(passing, 1)}, **columns
    )


@pytest.mark.parametrize("options", [{}, {"aggregate": "macro"}, {"formula": "sum(score) / sum(words)"}])
@pytest.mark.parametrize(
    ("passing", "loss"),
    [
        ((160, 161, 159, 160, 0, 160, 161, 120), 20),
        ((120, 121, 119, 120, 170, 171, 169, 120), 25),
        ((160, 161, 159, 160, 0, 160, 161, 158), None),
        ((120, 121, 119, 120, 170, 171, 169, 170), None),
    ],
)
def test_an_odd_run_or_a_shift_in_the_baseline_does_not_hide_a_loss(passing, loss, options):
    table = pyarrow.Table.from_pylist(nights(*passing, words=1, slice=["x", "y"] * 100))
    decision = evalsql.connect(source=table).gate("n@last7", "n@latest", **options)
    assert decision.status == ("unknown" if loss else "pass")
    assert (f"worse than a usual run by {loss}.00 points" in decision.comment) == bool(loss)


@pytest.mark.parametrize(("slower", "status"), [(2, "unknown"), (1, "pass")])
def test_a_slow_night_in_the_baseline_does_not_hide_a_slower_median(slower, status):
    factors = [1, 1.01, 0.99, 8, 1, 1.01, 0.99, slower]
    runs = {f"n@{night}": (factor * np.arange(500, 700)).tolist() for night, factor in enumerate(factors, 1)}
    database = evalsql.connect(source=pyarrow.Table.from_pylist(rows_of(runs, metric="delay")))
    assert database.gate("n@last7", "n@latest", aggregate="p50", direction="lower").status == status


@pytest.mark.parametrize(
    ("arms", "before", "status"), [("b", [], "unknown"), ("ab", [], "unknown"), ("ab", [None] * 8, "pass")]
)
def test_a_slice_with_no_scores_is_unknown_unless_the_baseline_failed_on_it_too(arms, before, status):
    rows = rows_of({"a": [1] * 200 + before}, slice=["old"] * 200 + ["new"] * len(before))
    rows += rows_of({"b": [1] * 200 + [None] * 8}, slice=["old"] * 200 + ["new"] * 8)
    decision = evalsql.connect(source=pyarrow.Table.from_pylist(rows)).gate(*arms, min_score=0.5, missing="drop")
    assert decision.status == status
    assert ("most cases have no score in the slice 'new'" in decision.comment) == (status == "unknown")


@pytest.mark.parametrize("baseline", ["n@previous", "n@last7"])
@pytest.mark.parametrize(("added", "status", "share"), [(1, "pass", 0), (None, "unknown", 0.2)])
def test_cases_that_a_run_adds_and_fails_to_score_count_against_it(baseline, added, status, share):
    runs = {"n@1": [1] * 200, "n@2": [1] * 200, "n@3": [1] * 200 + [added] * 50}
    decision = evalsql.connect(source=pyarrow.Table.from_pylist(rows_of(runs))).gate(baseline, "n@latest")
    assert decision.status == status
    assert decision["gate"][0]["baseline_unscored"] == 0
    assert decision["gate"][0]["candidate_unscored"] == pytest.approx(share)


@pytest.mark.parametrize("baseline", ["n@previous", "n@last7"])
@pytest.mark.parametrize("repeats", [1, 2])
def test_zeros_do_not_turn_added_cases_into_gains(baseline, repeats):
    runs = {"n@1": [1] * 200, "n@2": [1] * 200, "n@3": [0] * 38 + [None] * 2 + [1] * 260}
    rows = [row | {"repeat": repeat} for row in rows_of(runs) for repeat in range(repeats)]
    database = evalsql.connect(source=pyarrow.Table.from_pylist(rows))
    (row,) = database.gate(baseline, "n@latest", missing="zero")["gate"]
    assert (row["status"], row["cases"], row["zeroed"], row["dropped"]) == ("fail", 200, 2, 100)
    assert row["delta"] == pytest.approx(-0.2)
    assert database.compare(baseline, "n@latest", missing="zero").render("table").startswith("REGRESSION")
