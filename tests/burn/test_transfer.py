import numpy
import pytest
from builders import pick, stored
from scipy import optimize, stats

import evalsql
from evalsql import EvalsqlError

Z = stats.norm.ppf(0.975)


def fieller(holdout, dev, holdout_se, dev_se):
    """The two ratios at which the test of holdout - ratio * dev = 0 starts to reject, found by search."""

    def excess(ratio):
        return abs(holdout - ratio * dev) - Z * numpy.hypot(holdout_se, ratio * dev_se)

    return optimize.brentq(excess, -1e4, holdout / dev), optimize.brentq(excess, holdout / dev, 1e4)


def transfer(*scores, **fields):
    database = evalsql.connect()
    for dev, holdout in scores:
        database.log.checkpoint(dev_score=dev, holdout_score=holdout, **fields)
    return database.run("transfer").to_pylist()


@pytest.fixture
def arms():
    """Two arms at two checkpoints, and their per-case scores on each dataset."""
    random = numpy.random.default_rng(6)
    scores = {}
    for dataset, cases, lift in (("dev", 60, 0.2), ("holdout", 90, 0.1)):
        before = random.uniform(0.2, 0.6, cases)
        scores[dataset] = {"a": before, "b": before + random.normal(lift, 0.05, cases)}
        database = stored(scores[dataset], dataset=dataset)
    for arm in "ab":
        database.log.checkpoint(arm=arm)
    return database, scores


def test_the_interval_is_fiellers_on_the_root_sum_of_errors():
    (row,) = transfer((0.6, 0.6), (0.72, 0.65), dev_se=0.02, holdout_se=0.01)
    assert pick(row, "ci_low ci_high") == pytest.approx(fieller(0.05, 0.12, 0.01 * 2**0.5, 0.02 * 2**0.5), rel=1e-6)
    assert pick(row, "band band_certain errors") == ("refresh", False, "independent")


def test_stored_arms_give_paired_errors(arms):
    database, scores = arms
    holdout, dev = (scores[dataset]["b"] - scores[dataset]["a"] for dataset in ("holdout", "dev"))
    (row,) = database.run("transfer").to_pylist()
    expected = fieller(holdout.mean(), dev.mean(), stats.sem(holdout), stats.sem(dev))
    assert pick(row, "ci_low ci_high") == pytest.approx(expected, rel=1e-6)
    assert pick(row, "band band_certain errors") == ("refresh", True, "paired")


def test_the_logged_scores_outlive_their_arms(arms, caplog):
    database, scores = arms
    (before,) = database.run("transfer").to_pylist()
    database.remove("b")
    (removed,) = database.run("transfer").to_pylist()
    for dataset in scores:
        stored({"b": scores[dataset]["b"] / 2}, dataset=dataset)
    (replaced,) = database.run("transfer").to_pylist()
    assert removed == replaced
    assert pick(removed, "transfer errors") == (pytest.approx(before["transfer"]), "independent")
    assert "no longer give the scores logged" in caplog.text


def test_a_set_that_changed_between_checkpoints_is_refused(caplog):
    stored({"a": [0] * 30 + [1] * 10, "b": [1] * 35 + [0] * 4}, dataset="dev")
    database = stored({"a": [0] * 30 + [1] * 10, "b": [1] * 20 + [0] * 20}, dataset="holdout")
    database.log.checkpoint(arm="a")
    assert database.log.checkpoint(arm="b")["reads"] == 2
    assert "is logged, but has no ratio" in caplog.text
    with pytest.raises(EvalsqlError, match="1 case missing from 'b'"):
        database.run("transfer")
    (row,) = database.run("transfer", missing="drop").to_pylist()
    assert row["dev_delta"] == pytest.approx(26 / 39)


def test_a_holdout_where_nothing_moved_is_no_certainty():
    stored({"a": [0] * 30 + [1] * 10, "b": [1] * 35 + [0] * 5}, dataset="dev")
    database = stored({"a": [0, 1] * 5, "b": [0, 1] * 5}, dataset="holdout")
    rows = [database.log.checkpoint(arm=arm) for arm in "ab"]
    assert pick(rows[1], "transfer band band_certain errors") == (0, "burned", False, "mixed")


def test_gains_follow_the_direction():
    better, worse = transfer((900, 900), (800, 820), (900, 900), dev_se=10, direction="lower")
    assert pick(better, "dev_delta transfer band") == (-100, pytest.approx(0.8), "healthy")
    assert pick(worse, "transfer band dev_gain_needed") == (None, "too_early", 130)


def test_both_boundaries_belong_to_refresh():
    rows = transfer((0.1, 0.1), (0.2, 0.17), (0.3, 0.2), (0.4, 0.271), (0.5, 0.3), dev_se=0.01)
    assert [row["band"] for row in rows] == ["refresh", "refresh", "healthy", "burned"]


def test_no_movement_is_too_early_even_with_no_error():
    (row,) = transfer((1, 0.5), (1, 0.6), dev_se=0)
    assert pick(row, "transfer band") == (None, "too_early")


def test_an_unbounded_interval_is_null():
    database = evalsql.connect()
    database.log.checkpoint(dev_score=0.5, holdout_score=0.5, dev_se=0.1, holdout_se=0.01)
    row = database.log.checkpoint(dev_score=0.6, holdout_score=0.6, dev_se=0.02, holdout_se=0.01)
    assert pick(row, "band ci_low ci_high band_certain") == ("healthy", None, None, False)


def test_campaigns_are_never_pooled():
    database = evalsql.connect()
    for campaign, dev, holdout in [("a", 0.5, 0.5), ("b", 0.1, 0.1), ("a", 0.6, 0.6), ("b", 0.3, 0.1)]:
        database.log.checkpoint(campaign=campaign, dev_score=dev, holdout_score=holdout, dev_se=0.01)
    assert [pick(row, "campaign transfer") for row in database.run("transfer").to_pylist()] == [("a", 1), ("b", 0)]
    assert [row["campaign"] for row in database.report("burn", campaign="b")["burn"]] == ["b"]
    with pytest.raises(EvalsqlError, match=r"There is no campaign 'aa'\. Did you mean 'a'"):
        database.run("transfer", campaign="aa")
