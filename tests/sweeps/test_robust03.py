"""Published values for the 17 runs of the TREC 2003 Robust track."""

import pytest
from builders import pick

import evalsql
from tests.sweeps.grids import by_arm, describe, only

METRIC = "nDCG@10"


@pytest.fixture(scope="module")
def robust03(corpus, tmp_path_factory):
    database = evalsql.connect(tmp_path_factory.mktemp("robust03") / "results.duckdb")
    database.ingest(corpus / "trec-robust03" / "robust03.parquet")
    return database


def test_a_row_of_the_sweep(robust03):
    found = by_arm(robust03, baseline="uic0301", metric=METRIC)
    assert len(found) == 17
    assert found["uic0301"]["score"] == pytest.approx(0.391371, abs=1e-6)
    expected = (0.457199, 0.015161, 0.116495, 0.011412, 0.071539, 61, 33, 6)
    columns = "score ci_low ci_high p_value mde improved worsened tied"
    assert pick(found["pircRBa1"], columns) == pytest.approx(expected, abs=1e-6)


def test_the_bootstrap(robust03):
    found = only(robust03, "delta", baseline="uic0301", candidate="pircRBa1", metric=METRIC, method="bootstrap")
    assert pick(found, "ci_low ci_high") == pytest.approx((0.0154, 0.1151), abs=0.001)


def test_the_surface_of_all_arms_and_of_the_best_five(robust03):
    found = only(robust03, "surface", metric=METRIC)
    assert pick(found, "arms cases verdict") == (17, 100, "structured")
    expected = (0.077220, 0.016745, 0.023681, 0.075382)
    assert pick(found, "observed_sd noise_sd paired_se true_sd") == pytest.approx(expected, abs=1e-6)
    best = list(by_arm(robust03, baseline="uic0301", metric=METRIC))[:5]
    found = only(robust03, "surface", metric=METRIC, arms=best, effect=0.02)
    assert pick(found, "p_value mde") == pytest.approx((0.736856, 0.063635), abs=1e-6)
    assert found["verdict"] == "blind"


def test_overlap_depends_on_the_baseline_and_the_paired_rule_does_not(robust03):
    arms = list(by_arm(robust03, baseline="uic0301", metric=METRIC))
    describe(robust03, arm=arms, cost_per_1k=list(range(17, 0, -1)))
    overlapping = {
        baseline: sum(row["overlaps_winner"] for row in by_arm(robust03, baseline=baseline, metric=METRIC).values())
        for baseline in arms
    }
    assert (min(overlapping.values()), max(overlapping.values())) == (5, 13)
    ends = min(arms, key=overlapping.get), max(arms, key=overlapping.get)
    chosen = {
        rule: {only(robust03, "cheapest", baseline=baseline, metric=METRIC, rule=rule)["arm"] for baseline in ends}
        for rule in ("paired", "overlap")
    }
    assert (len(chosen["paired"]), len(chosen["overlap"])) == (1, 2)
