import json
from itertools import combinations

import numpy
import pyarrow
import pytest
from builders import pick, rows_of, stored
from pyarrow import parquet
from scipy import stats
from statsmodels.stats.multitest import multipletests

import evalsql
from evalsql import EvalsqlError

RANDOM = numpy.random.default_rng(0)
ARMS = "abcd"


def graded(cases):
    ease = RANDOM.normal(0, 1, cases)
    return {arm: list(1 / (1 + numpy.exp(-ease - 0.15 * n - RANDOM.normal(0, 1, cases)))) for n, arm in enumerate(ARMS)}


def run(database, query="leaderboard", **given):
    return database.run(query, **given).to_pylist()


def pairs(database, **given):
    return {tuple(sorted(pick(row, "arm rival"))): row for row in run(database, "leaderboard_pairs", **given)}


def test_two_datasets_agree_with_scipy_and_statsmodels():
    large, small = graded(700), graded(40)
    stored(large, dataset="large")
    found = pairs(stored(small, dataset="small"))
    # Welch's test of one sample against the other's negative is the test of their means' sum.
    expected = [
        stats.ttest_ind(
            numpy.subtract(large[one], large[other]), numpy.subtract(small[other], small[one]), equal_var=False
        ).pvalue
        for one, other in combinations(ARMS, 2)
    ]
    adjusted = [found[pair]["p_adjusted"] for pair in combinations(ARMS, 2)]
    assert adjusted == pytest.approx(multipletests(expected, method="holm")[1], rel=1e-6)


@pytest.mark.parametrize(
    "definition",
    [
        {"aggregate": "macro", "weigh": "team"},
        {"cluster": "team", "reduce": "max", "slice": "x"},
        {"cluster": "repeat"},
        {"formula": "sum(score) / sum(words)"},
        {"aggregate": "auroc"},
    ],
    ids=str,
)
def test_a_pair_is_tested_as_delta_tests_it(definition):
    first, second = graded(60), graded(60)
    arms = {arm: [list(each) for each in zip(first[arm], second[arm], strict=True)] for arm in "abc"}
    cases = range(60)
    database = stored(
        arms,
        slice=["x" if n < 45 else "y" for n in cases],
        team=[f"t{n % 7}" for n in cases],
        words=[1 + n % 3 for n in cases],
        expected=[str(n % 2) for n in cases],
    )
    (delta,) = run(database, "delta", baseline="b", candidate="c", **definition)
    report = database.report("leaderboard", **definition)
    (pair,) = (row for row in report.page_sections["leaderboard_pairs"] if "a" not in pick(row, "arm rival"))
    assert pick(pair, "se p_value") == pytest.approx(pick(delta, "se p_value"))
    scores = {row["arm"]: row["score"] for row in report["leaderboard"]}
    assert pick(scores, "b c") == pytest.approx(pick(delta, "baseline_score candidate_score"))


def test_over_whole_repeats_a_dataset_on_which_nothing_varies_adds_nothing():
    scores = {"a": RANDOM.uniform(0, 0.5, (30, 4)), "b": RANDOM.uniform(0.1, 0.6, (30, 4))}
    stored({arm: each.tolist() for arm, each in scores.items()}, dataset="moved")
    database = stored({arm: [[n % 2] * 4 for n in range(30)] for arm in scores}, dataset="flat")
    welch = stats.ttest_ind(scores["a"].mean(axis=0), scores["b"].mean(axis=0), equal_var=False)
    assert pairs(database, cluster="repeat")["a", "b"]["p_value"] == pytest.approx(welch.pvalue)


def test_each_dataset_follows_its_own_definition_and_metric():
    slices = ["x"] * 6 + ["y"] * 2
    arms = {"a": [1, 1, 1, 0, 0, 0, 1, 1], "b": [0, 1, 1, 0, 0, 0, 0, 1]}
    stored(arms, dataset="suite", metric="acc", slice=slices, contract={"aggregate": "macro"})
    stored(arms, dataset="suite", metric="f1", slice=slices)
    database = stored(arms, dataset="score", metric="exact_match", slice=slices)
    with pytest.raises(EvalsqlError, match="'suite' has 'acc', 'f1'"):
        run(database)
    first, _ = run(database, metrics=["acc", "f1", "exact_match"])
    assert pick(first, "suite score_1 score") == pytest.approx((0.75, 0.625, 0.6875))
    assert "On suite, the score is the macro average" in repr(database.report("leaderboard", metrics="acc,exact_match"))
    assert "Left out 1 dataset without the chosen metric: 'score'." in database.report("leaderboard", metric="f1").notes


def test_missing_cases_are_refused_or_handled_as_asked():
    database = stored({"a": {"p": 1, "q": 1, "r": 0, "s": 1}, "b": {"p": 1, "q": None, "r": 1}})
    with pytest.raises(EvalsqlError, match="--missing drop"):
        run(database)
    assert [pick(row, "arm score dropped") for row in run(database, missing="drop")] == [("b", 1, 2), ("a", 0.5, 2)]
    assert [pick(row, "arm score zeroed") for row in run(database, missing="zero")] == [("a", 0.75, 2), ("b", 0.5, 2)]


@pytest.mark.parametrize(
    ("scores", "other", "given", "refusal"),
    [
        ([40, 90], {"metric": "acc"}, {}, "scores from 0 to 1, and the second reaches"),
        ([0.1, 0.2], {"metric": "wer"}, {}, "where lower is"),
        ([0.1, 0.2], {"metric": "verbosity"}, {}, "not known whether higher or lower verbosity"),
        ([1], {"metric": "acc"}, {}, "only one independent case"),
        ([1, 0], {"metric": "acc"}, {"aggregate": "p50"}, "A quantile has no p-value"),
        ([1, 0], {"metric": "acc"}, {"arms": ["a"]}, "needs two arms"),
        ([1, 0], {"metric": "acc"}, {"sweep": "none"}, "no sweep 'none'"),
    ],
)
def test_what_cannot_be_ranked_is_refused(scores, other, given, refusal):
    stored({"a": [1, 0, 1], "b": [0, 0, 1]}, dataset="one", metric="acc")
    database = stored({"a": scores, "b": scores[::-1]}, dataset="two", **other)
    with pytest.raises(EvalsqlError, match=refusal):
        run(database, **given)


def test_a_changed_input_is_refused():
    stored({"a": [1, 0], "b": [1, 1]}, input=["p", "q"])
    with pytest.raises(EvalsqlError, match="input changed"):
        run(stored({"c": [1, 0]}, input=["p", "other"]))


def test_cost_and_latency_are_given_or_measured():
    database = stored({"a": [1, 1], "b": [0, 1]}, cost=[0.001, 0.003], latency_ms=[10, 30])
    database.ingest(pyarrow.table({"arm": ["b"], "cost_per_1k": [7]}), into="arms")
    assert [pick(row, "cost_per_1k latency_ms") for row in run(database)] == [(2, 20), (7, 20)]


def test_every_form_names_the_leader_and_keeps_names_as_text():
    name = "<b>x|y</b>"
    arms = {name: [1] * 30, "b": [1, 0] * 15}
    frame = pyarrow.Table.from_pylist([*rows_of(arms, dataset="arm"), *rows_of(arms, dataset='"<i>')])
    report = evalsql.connect(source=frame).report("leaderboard")
    assert repr(report).startswith(f"CLEAR LEADER: {name} is first")
    assert all(name not in report.render(form) and "<i>" not in report.render(form) for form in ("html", "markdown"))
    assert pick(json.loads(report.render("json"))["leaderboard"][1], 'arm arm_1 "<i>') == ("b", 0.5, 0.5)


def test_the_systems_of_the_robust_track(corpus):
    path = corpus / "trec-robust03" / "robust03.parquet"
    scores = parquet.read_table(path).to_pandas().query("metric == 'AP'").pivot(index="case_id", columns="arm")["score"]
    matches = list(combinations(scores.mean().sort_values(ascending=False).index, 2))
    found = multipletests([stats.ttest_rel(scores[one], scores[other]).pvalue for one, other in matches], method="holm")
    ahead, behind = zip(*(match for match, is_found in zip(matches, found[0], strict=True) if is_found), strict=True)
    board = run(evalsql.connect(source=path), metric="AP")
    expected = {arm: (1 + behind.count(arm), 17 - ahead.count(arm)) for arm in scores}
    assert {row["arm"]: pick(row, "best_rank worst_rank") for row in board} == expected
