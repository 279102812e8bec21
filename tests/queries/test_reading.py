import numpy
import pytest
from builders import binary, pick, row, rows, stored
from pytest import approx
from scipy import stats

from evalsql import EvalsqlError, connect


def with_rerun(arms, flips=11):
    return arms | {"rerun": [1 - score if position < flips else score for position, score in enumerate(arms["a"])]}


def spread_evenly(improved, worsened, cases=500):
    arms = binary(200, worsened, improved, cases - 200 - improved - worsened)
    return stored(with_rerun(arms), slice=[f"s{position % 5}" for position in range(cases)])


@pytest.mark.parametrize(
    ("improved", "worsened", "null_arm", "verdict"),
    [
        (30, 5, "rerun", "improvement"),
        (5, 30, None, "regression"),
        (0, 0, "rerun", "inert"),
        (6, 5, None, "undetermined"),
        (6, 5, "rerun", "noise"),
        (121, 119, "rerun", "churn"),
    ],
)
def test_the_worked_verdicts(improved, worsened, null_arm, verdict):
    found = row(spread_evenly(improved, worsened), "reading", null_arm=null_arm)
    assert pick(found, "verdict discordant floor") == (verdict, improved + worsened, 11 if null_arm else None)


def test_the_worked_trade(fixtures):
    found = row(connect(source=fixtures / "tickets.csv"), "reading", baseline="v1", candidate="v2", null_arm="v1-rerun")
    assert pick(found, "verdict discordant floor") == ("trade", 80, 11)
    assert found["floor_p_value"] == approx(stats.binomtest(80, 91, alternative="greater").pvalue)


def test_one_slice_against_a_significant_overall_result_is_a_trade():
    database = stored(
        binary(0, 10, 60, 430), slice=["hard"] * 10 + [f"s{position % 70}" for position in range(490)][:490]
    )
    assert row(database, "reading", confidence=0.8)["reason"] == (
        "The candidate is better overall but worse on hard. "
        "Overall change: +10.00 points, 80% interval +7.96 to +12.13."
    )


def test_localized_names_the_slice():
    found = row(stored(binary(100, 50, 40, 100), slice=["rest"] * 140 + ["hard"] * 10 + ["rest"] * 140), "reading")
    assert found["verdict"] == "localized"
    assert "worse on hard" in found["reason"]


def test_inert_says_whether_outputs_changed():
    stored({"a": [1, 0]}, output=["x", "y"])
    reason = row(stored({"b": [1, 0]}, output=["x", "z"]), "reading")["reason"]
    assert "on this set" in reason
    assert "1 output changed" in reason


@pytest.mark.parametrize(("step", "threshold"), [(0.1, 0.5), (0.5, 0.5), (1, 1), (None, 0.6)])
def test_the_threshold_is_the_first_step_above_the_spread(step, threshold):
    moves = [0] * 5 + [0.2, -0.2, 0.4, -0.4, 1.2]
    database = stored({"a": [3] * 10, "rerun": [3 + move for move in moves]})
    (found,) = database.run("churn_floor", baseline="a", null_arm="rerun", step=step).to_pylist()
    assert pick(found, "cases discordant spread threshold") == approx((10, 1, 0.4, threshold))


@pytest.mark.parametrize("cases", [1, 9, 10, 11, 30, 70])
def test_the_spread_is_the_nearest_rank(cases):
    moves = numpy.random.default_rng(cases).normal(size=cases)
    database = stored({"a": [20] * cases, "rerun": 20 + moves})
    (found,) = database.run("churn_floor", baseline="a", null_arm="rerun").to_pylist()
    assert found["spread"] == approx(sorted(abs(moves))[-(-9 * cases // 10) - 1])


def test_a_threshold_changes_counts_only():
    database = stored({"a": [0.2, 0.2, 0.9, 0.5], "b": [0.7, 0.3, 0.1, 0.5], "rerun": [0.2, 0.6, 0.9, 0.5]})
    plain = row(database, "delta")
    for parameters in ({"threshold": 0.5}, {"null_arm": "rerun", "step": 0.1}):
        found = row(database, "delta", **parameters)
        assert pick(found, "improved worsened tied") == (1, 1, 2)
        assert pick(found, "delta ci_low p_value") == pick(plain, "delta ci_low p_value")
        assert pick(row(database, "discordance", **parameters), "improved worsened") == (1, 1)
        assert [each["kind"] for each in rows(database, "review_queue", **parameters)] == ["regression", "improvement"]


def test_binary_flips_always_count():
    assert pick(row(stored(binary(1, 2, 3, 4)), "delta", threshold=5), "improved worsened") == (3, 2)


@pytest.mark.parametrize(
    ("null_arm", "message"), [("a", "second run"), ("short", "missing from 'short'"), ("other", "no such results")]
)
def test_a_faulty_rerun_is_refused(null_arm, message):
    stored({"other": [1, 0]}, metric="f1")
    with pytest.raises(EvalsqlError, match=message):
        row(stored({"a": [1, 0], "b": [0, 0], "short": [1]}), "reading", null_arm=null_arm)


@pytest.mark.parametrize(("low", "high", "verdict"), [(0, 1, "churn"), (0.25, 0.75, "noise")])
def test_graded_movers_must_clear_the_floor_at_a_stricter_level(low, high, verdict):
    arms = with_rerun(binary(200, 12, 12, 276))
    database = stored(
        {arm: [high if score else low for score in scores] for arm, scores in arms.items()}, slice=["x", "y"] * 250
    )
    found = row(database, "reading", null_arm="rerun")
    assert 0.01 < stats.binomtest(24, 35, alternative="greater").pvalue < 0.05
    assert pick(found, "discordant floor verdict") == (24, 11, verdict)
