"""The bootstrap draws nothing, so it is held against resampling that does, and against exact distributions."""

import numpy
import pytest
from builders import binary, pick, row, stored
from scipy import stats

from tests.sweeps.grids import by_arm, graded

RNG = numpy.random.default_rng(11)
DIFFERENCES = {
    "normal": RNG.normal(0.02, 0.1, 100),
    "sparse": numpy.r_[RNG.uniform(-0.3, 0.9, 6), numpy.zeros(194)],
    "skewed": RNG.lognormal(0, 1.5, 120) / 100,
    "skewed down": -RNG.exponential(0.1, 15),
    "two cases": numpy.array([0.1, 0.7]),
    "five cases": numpy.array([0.31, -0.12, 0.05, 0.44, 0.02]),
    "one outlier": numpy.r_[RNG.normal(0, 0.001, 149), 0.9],
    "an outlier each way": numpy.r_[RNG.normal(0, 0.004, 98), 0.9, -0.6],
    "heavy tails": RNG.standard_cauchy(150) / 1000,
    "tenths": RNG.integers(-3, 5, 150) / 10,
    "far from zero": 1000 + RNG.normal(0, 0.01, 50),
    "tiny": RNG.normal(1e-7, 1e-6, 50),
}


def from_differences(differences):
    return stored({"a": [0.0] * len(differences), "b": list(differences)})


def resampled(differences, confidence=0.95, resamples=100_000):
    return stats.bootstrap(
        (differences,), numpy.mean, n_resamples=resamples, method="percentile", confidence_level=confidence, rng=0
    ).confidence_interval


@pytest.mark.parametrize("shape", DIFFERENCES)
def test_within_a_tenth_of_a_standard_error_of_resampling(shape):
    differences = DIFFERENCES[shape]
    found = row(from_differences(differences), "delta", method="bootstrap", same_unit=True)
    assert found["method"] == "bootstrap"
    assert pick(found, "ci_low ci_high") == pytest.approx(resampled(differences), abs=0.1 * stats.sem(differences))


@pytest.mark.parametrize("confidence", [0.5, 0.99])
def test_other_confidence_levels(confidence):
    differences = DIFFERENCES["skewed"]
    found = row(from_differences(differences), "delta", method="bootstrap", confidence=confidence, same_unit=True)
    expected = resampled(differences, confidence)
    assert pick(found, "ci_low ci_high") == pytest.approx(expected, abs=0.1 * stats.sem(differences))


@pytest.mark.parametrize(
    ("worsened", "improved", "cases", "confidence"),
    [(10, 17, 400, 0.95), (0, 1, 100, 0.95), (0, 3, 100, 0.95), (1, 3, 5, 0.95), (2, 9, 200, 0.999999)],
)
def test_binary_scores_give_the_exact_quantiles(worsened, improved, cases, confidence):
    tied = cases - worsened - improved
    chances = numpy.polynomial.polynomial.polypow(numpy.array([worsened, tied, improved]) / cases, cases, cases)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    exact = (numpy.searchsorted(chances.cumsum(), tails) - cases) / cases
    found = row(stored(binary(tied, worsened, improved, 0)), "delta", method="bootstrap", confidence=confidence)
    assert pick(found, "ci_low ci_high") == pytest.approx(exact, abs=1e-12)
    assert found["p_value"] == pytest.approx(stats.binomtest(improved, improved + worsened).pvalue)


def test_zero_stays_inside_when_enough_resamples_hold_only_ties():
    # 0.97^100 of resamples, about 4.8%, miss all three moves.
    found = row(from_differences([0.2, 0.5, 0.9] + [0] * 97), "delta", method="bootstrap")
    assert found["ci_low"] == 0


def test_many_cases_approach_the_normal_interval():
    differences = numpy.random.default_rng(1).uniform(-0.4, 0.5, 20_000)
    expected = stats.norm.interval(0.95, differences.mean(), stats.sem(differences))
    found = pick(row(from_differences(differences), "delta", method="bootstrap"), "ci_low ci_high")
    assert found == pytest.approx(expected, abs=0.01 * stats.sem(differences))
    # An arm with an outlier brings back the scan that these differences alone let the bootstrap skip.
    scanned = by_arm(stored({"outlier": [1] + [0] * 19_999}), baseline="a", method="bootstrap")
    assert pick(scanned["b"], "ci_low ci_high") == pytest.approx(found, rel=1e-9)


def test_equal_differences_get_the_range_bound_and_not_a_point():
    database = stored({"a": [0.2, 0.4, 0.7], "b": [0.2, 0.4, 0.7]})
    margin = 0.5 * 1.959964**2 / (3 + 1.959964**2)
    found = row(database, "delta", method="bootstrap")
    assert pick(found, "ci_low ci_high p_value") == pytest.approx((-margin, margin, 1))


def test_one_pass_serves_every_arm_and_gives_the_same_figures_each_time():
    arms = graded({"base": 0, "up": 0.05, "down": -0.1})
    database = stored(arms | {"same": arms["base"]})
    found = by_arm(database, method="bootstrap")
    assert found == by_arm(database, method="bootstrap")
    for arm in ("up", "down"):
        differences = numpy.subtract(arms[arm], arms["base"])
        expected = resampled(differences, resamples=50_000)
        assert pick(found[arm], "ci_low ci_high") == pytest.approx(expected, abs=0.1 * stats.sem(differences))
