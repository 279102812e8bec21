"""Right numbers that once stood under a wrong verdict."""

from pathlib import Path

import numpy as np
import pytest
from builders import binary, pick, row, rows, stored
from scipy import stats

import evalsql
from evalsql import EvalsqlError


def statuses(database, **parameters):
    return {each["rule"]: each["status"] for each in rows(database, "gate", **parameters)}


def test_a_slice_whose_mean_fell_is_not_better_for_its_many_small_gains():
    database = stored({"a": [0.9] * 50, "b": [0.91] * 21 + [0.1] * 4 + [0.9] * 25}, slice=["x"] * 25 + ["y"] * 25)
    moved = rows(database, "discordance")[0]
    assert moved["p_adjusted"] < 0.01 and moved["delta"] < 0 and moved["finding"] is None


def test_one_large_task_against_nine_small_ones_is_a_trade():
    arms, slices = binary(1000, 0, 100, 900), ["large"] * 2000
    for task in range(9):
        arms = {arm: arms[arm] + scores for arm, scores in binary(26, 4, 0, 20).items()}
        slices += [f"small{task}"] * 50
    found = row(stored(arms, slice=slices), "reading")
    assert found["verdict"] == "trade" and "weigh the same (-6.70 points)" in found["reason"]
    assert row(evalsql.connect(), "overview")["finding"] == "trade"


def latencies(before, after):
    stored({"a": [1] * len(before)}, latency_ms=before.tolist())
    return stored({"b": [1] * len(after)}, latency_ms=after.tolist())


def test_a_faster_mean_with_a_slower_tail_is_a_trade():
    before = np.random.default_rng(0).normal(800, 50, 1000)
    report = latencies(before, np.where(np.arange(1000) % 12, before - 200, before * 3)).compare(
        "a", "b", metric="latency_ms"
    )
    assert report["reading"][0]["verdict"] == "trade" and report["delta"][0]["finding"] == "better"
    assert [pick(each, "aggregate finding") for each in report["quantiles"]] == [("p50", "better"), ("p95", "worse")]
    assert "p95" in str(report) and "Median and tail" in report.render("html")


def test_a_slower_median_is_a_regression_when_timeouts_blur_the_mean():
    before = np.random.default_rng(0).normal(800, 50, 200)
    after = before * 1.2
    before[:4] = after[4:8] = 30_000
    database = latencies(before, after)
    assert row(database, "delta", metric="latency_ms")["finding"] is None
    assert row(database, "reading", metric="latency_ms")["verdict"] == "regression"


def test_a_test_and_an_interval_that_disagree_decide_nothing():
    arms = binary(5, 0, 5, 10)
    database = stored(arms | {"rerun": arms["b"]})
    found = row(database, "delta")
    assert found["ci_low"] > 0 and found["p_value"] > 0.05
    assert row(database, "reading", null_arm="rerun")["verdict"] == "undetermined"
    assert statuses(database, min_lower=0) == {"min_lower": "unknown"}
    assert statuses(database, min_lower=-0.01) == {"min_lower": "pass"}


def test_min_lower_allows_for_a_collapse_that_the_sample_missed():
    deltas = np.random.default_rng(0).normal(0, 0.01, 30)
    database = stored({"a": [0.8] * 30, "b": (0.8 + deltas).tolist()})
    se = np.sqrt((((deltas - deltas.mean()) ** 2).sum() + 1) / 29 / 30)
    assert row(database, "delta")["ci_low"] > -0.02
    expected = pytest.approx(deltas.mean() - stats.t.ppf(0.975, 29) * se)
    assert pick(row(database, "gate", min_lower=-0.02), "observed status") == (expected, "unknown")


def test_a_small_slice_that_was_wiped_out_does_not_pass():
    slices = ["safety"] * 5 + ["chat"] * 95
    database = stored({"a": [1] * 100, "b": [0] * 5 + [1] * 95, "c": [0] * 2 + [1] * 98}, slice=slices)
    assert statuses(database, no_slice_regression=True) == {"no_slice_regression": "unknown"}
    assert statuses(database, candidate="c", no_slice_regression=True) == {"no_slice_regression": "pass"}


def test_a_gate_does_not_pass_on_what_is_left():
    slices = ["x"] * 98 + ["y"] * 2
    database = stored(
        {"a": [1] * 100, "b": [None] * 6 + [1] * 94, "c": [None] * 5 + [1] * 95, "d": [1] * 98}, slice=slices
    )
    rule = {"missing": "drop", "min_lower": -0.1}
    assert statuses(database, **rule) == {"min_lower": "pass", "max_unscored": "unknown"}
    assert (
        statuses(database, **rule, max_unscored=0.1)
        == statuses(database, candidate="c", **rule)
        == {"min_lower": "pass"}
    )
    assert statuses(database, candidate="d", **rule)["no_lost_results"] == "fail"
    stored({"a": [1, 1]}, metric="safe")
    assert "safe on default" in rows(database, "gate", candidate="c", **rule)[-1]["detail"]


def test_a_formula_on_few_differing_cases_does_not_pass():
    database = stored(binary(60, 4, 5, 31))
    assert statuses(database, min_lower=-0.5, formula="sum(score) / count(*)") == {"min_lower": "unknown"}


def test_the_worked_slice_against_the_rest():
    database = stored({"a": [1] * 100, "b": [0] * 10 + [1] * 90}, slice=["x"] * 20 + ["y"] * 40 + ["z"] * 40)
    assert rows(database, "discordance", confidence=1 - 0.00152)[0]["differs_from_rest"]
    assert not rows(database, "discordance", confidence=1 - 0.00151)[0]["differs_from_rest"]


def test_a_drop_that_all_slices_share_is_blamed_on_none():
    database = stored({"a": [1] * 400, "b": [0, 1, 1, 1, 1] * 80}, slice=list("wxyz") * 100)
    assert {pick(each, "finding differs_from_rest") for each in rows(database, "discordance")} == {("worse", False)}
    assert row(database, "reading")["reason"].startswith("The candidate is worse overall, and no slice")


def test_a_summary_does_not_pool_slices_on_mixed_scales():
    database = stored({"a": [0.6, 0.8, 60, 80]}, slice=list("xxyy"))
    with pytest.raises(EvalsqlError, match="'x' looks like fractions"):
        database.run("summary")
    assert database.run("summary", by="slice")["score"].to_pylist() == pytest.approx([0.7, 70])
    assert database.run("summary", same_unit=True)["score"].to_pylist() == pytest.approx([35.35])


def test_the_projects_policy_is_applied_and_flags_win(cli):
    stored(binary(2, 1, 20, 77), metric="toxicity")
    Path("evalsql.toml").write_text("[gate]\nno_regression = true\n[gate.toxicity]\nmax_score = 0.05")
    database = evalsql.connect()
    assert statuses(database) == {"max_score": "fail", "no_regression": "fail"}
    assert statuses(database, max_score=0.5, no_regression=False) == {"max_score": "pass"}
    assert cli("run", "gate", "b", "a").stdout.startswith("PASS")


def test_a_floor_for_each_case_names_the_case():
    scores = [[1, 1, 1, 1]] * 9 + [[0, 0, 1, 0]]
    (found,) = rows(stored({"a": scores, "b": scores}), "gate", min_case_score=0.8)
    assert pick(found, "observed status") == (0.25, "fail") and "c000009" in found["detail"]


def test_a_macro_average_can_weigh_another_key_than_the_slice():
    database = stored({"a": [0] * 8, "b": [1, 1] + [0] * 6}, slice=list("xy") * 4, lang=["de"] * 2 + ["en"] * 6)
    assert row(database, "delta", aggregate="macro")["delta"] == 0.25
    assert row(database, "overview", aggregate="macro", weigh="lang")["delta"] == 0.5
    assert database.run("summary", arm="b", aggregate="macro", weigh="lang")["score"].to_pylist() == [0.5]


def test_no_regression_does_not_pass_beside_an_interval_of_losses():
    assert statuses(stored(binary(0, 5, 0, 0)), no_regression=True) == {"no_regression": "unknown"}


def test_a_slice_that_fell_and_has_no_interval_does_not_pass():
    before = np.random.default_rng(0).lognormal(5, 1, 260)
    after = np.where(np.arange(260) < 60, before * 1.5, before)
    database = stored({"a": before.tolist(), "b": after.tolist()}, metric="latency", slice=["x"] * 60 + ["y"] * 200)
    assert statuses(database, aggregate="p95", no_slice_regression=True) == {"no_slice_regression": "unknown"}


@pytest.mark.parametrize("rule", [{"min_lower": -2}, {"min_lower": "-200pt"}, {"max_score": 15}])
def test_a_bound_that_could_not_fail_is_refused_for_a_formula_too(rule):
    with pytest.raises(EvalsqlError, match=r"beyond what|above any score"):
        rows(stored(binary(10, 0, 40, 50), metric="wer"), "gate", formula="sum(score) / count(*)", **rule)


def test_a_formula_that_collapsed_on_every_case_is_a_regression():
    database = stored(binary(0, 40, 0, 0), contract={"formula": "sum(score) / count(*)"})
    assert pick(row(database, "delta"), "ci_low p_value") == (None, pytest.approx(stats.binomtest(0, 40).pvalue))
    assert row(database, "reading")["verdict"] == "regression"


@pytest.mark.parametrize(("before", "after", "worded"), [(1e4, 3.5e4, "+25,000"), (3.5e4, 1e4, "-25,000")])
def test_a_delta_of_many_thousands_is_worded(before, after, worded):
    arms = {"a": [before + number for number in range(40)], "b": [after + 39 - number for number in range(40)]}
    database = stored(arms, metric="perplexity")
    assert worded in str(database.compare("a", "b")) and worded in database.gate("a", "b").comment
