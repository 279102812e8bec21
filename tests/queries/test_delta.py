import numpy
import pytest
import statsmodels.api
from builders import binary, pick, row, rows, stored
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from evalsql import EvalsqlError, connect


@pytest.mark.parametrize(
    ("cells", "low", "high", "p"),
    [
        ((202, 10, 17, 171), -0.0082989255, 0.0432177857, 0.2477885634),
        ((175, 4, 6, 215), -0.0111994325, 0.0211891569, 0.75390625),
        ((20, 0, 0, 0), -0.1611251581, 0.1611251581, 1),
    ],
)
def test_newcombe_and_mcnemar_give_the_published_values(cells, low, high, p):
    found = row(stored(binary(*cells)), "delta")
    assert pick(found, "ci_low ci_high p_value") == approx((low, high, p), abs=1e-10)
    assert pick(found, "method cases worsened improved tied") == (
        "newcombe",
        sum(cells),
        *cells[1:3],
        cells[0] + cells[3],
    )


@pytest.mark.parametrize(("cases", "confidence"), [(2, 0.95), (3, 0.99), (30, 0.8), (5000, 0.95)])
def test_paired_t_matches_scipy(cases, confidence):
    random = numpy.random.default_rng(cases)
    before = random.normal(5, 2, cases)
    after = before + random.normal(0.1, 1, cases)
    found = row(stored({"a": before, "b": after}), "delta", confidence=confidence, power=0.9)
    test = stats.ttest_rel(after, before)
    se = stats.sem(after - before)
    mde = (stats.norm.ppf((1 + confidence) / 2) + stats.norm.ppf(0.9)) * se
    expected = (*test.confidence_interval(confidence), test.pvalue, se, mde, after.mean() / before.mean() - 1)
    assert pick(found, "ci_low ci_high p_value se mde relative_delta") == approx(expected, rel=1e-8)


def test_a_million_cases_match_scipy():
    import pyarrow

    random = numpy.random.default_rng(1)
    before = random.random(1_000_000)
    after = before + random.normal(0.0005, 0.2, before.size)
    sides = [pyarrow.table({"case_id": numpy.arange(before.size), "score": side}) for side in (before, after)]
    (found,) = connect().run("delta", baseline=sides[0], candidate=sides[1]).to_pylist()
    test = stats.ttest_rel(after, before)
    assert pick(found, "ci_low ci_high p_value") == approx((*test.confidence_interval(), test.pvalue), rel=1e-7)


@pytest.mark.parametrize("key", ["slice", "topic"])
def test_clustered_interval_matches_statsmodels(key):
    random = numpy.random.default_rng(7)
    clusters = random.integers(0, 12, 200)
    before = random.integers(0, 2, 200)
    after = (random.random(200) < 0.2 + clusters / 18).astype(int)
    database = stored({"a": before, "b": after}, **{key: [f"g{cluster}" for cluster in clusters]})
    fit = statsmodels.api.OLS(after - before, numpy.ones(200)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    found = row(database, "delta", cluster=key)
    assert pick(found, "se ci_low ci_high p_value") == approx(
        (fit.bse[0], *fit.conf_int()[0], fit.pvalues[0]), rel=1e-8
    )
    assert pick(found, "method clusters") == ("t", 12)


def test_one_cluster_has_no_interval():
    found = row(stored({"a": [0, 1, 0], "b": [1, 1, 1]}), "delta", cluster="slice")
    assert pick(found, "ci_low p_value mde") == (None, None, None)
    assert "one cluster" in found["reason"]


@pytest.mark.parametrize(("shift", "p"), [(0, 1), (0.1, 2 / 2**5)])
def test_equal_differences_use_the_range_bound_and_the_sign_test(shift, p):
    before = [0.1, 0.2, 0.3, 0.6, 0.7]
    found = row(stored({"a": before, "b": [score + shift for score in before]}), "delta")
    margin = (0.6 + shift) * proportion_confint(0, 5, method="wilson")[1]
    assert pick(found, "ci_low ci_high p_value") == approx((shift - margin, shift + margin, p))
    assert found["mde"] is None


def test_one_small_change_among_ties_gives_no_narrower_interval_than_no_change():
    before = numpy.linspace(0, 1, 40)
    after = before + 0.01 * (numpy.arange(40) == 7)
    database = stored({"a": before, "b": after})
    margin = proportion_confint(0, 40, method="wilson")[1]
    assert pick(row(database, "delta"), "ci_low ci_high") == approx((0.01 / 40 - margin, 0.01 / 40 + margin))
    plain = row(database, "delta", method="t")
    assert pick(plain, "ci_low ci_high") == approx(tuple(stats.ttest_rel(after, before).confidence_interval()))
    assert "too narrow" in plain["reason"]


def test_constant_scores_give_no_interval_rather_than_a_certain_one():
    found = row(stored({"a": [0.5] * 4, "b": [0.5] * 4}), "delta")
    assert pick(found, "delta ci_low ci_high p_value") == (0, None, None, 1)
    assert found["reason"]


def test_identical_arms_have_p_of_one():
    assert pick(row(stored({"a": [1, 0, 1, 1], "b": [1, 0, 1, 1]}), "delta"), "delta p_value mde") == (0, 1, None)


def test_rounding_noise_is_a_tie_at_any_scale():
    found = row(stored({"a": [0.1 + 0.2, 0, 1e12, 0.5], "b": [0.3, 0.1 + 0.2 - 0.3, 1e12 + 1e-3, 0.500001]}), "delta")
    assert pick(found, "improved worsened tied") == (1, 0, 3)


def test_tiny_scores_are_not_all_ties():
    assert pick(row(stored({"a": [1e-12, 3e-12], "b": [2e-12, 1e-12]}), "delta"), "improved worsened") == (1, 1)


def test_direction_turns_the_counts_but_not_the_delta():
    database = stored({"a": [5, 5, 5], "b": [3, 4, 6]}, contract={"direction": "lower"})
    assert pick(row(database, "delta"), "improved worsened delta") == (2, 1, approx(-2 / 3))
    assert [pair["movement"] for pair in rows(database, "pairs")] == ["improved", "improved", "worsened"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"method": "newcombe"}, "0 or 1"), ({"method": "bootstrap", "cluster": "slice"}, "cannot take --cluster")],
)
def test_a_method_that_does_not_suit_is_refused(parameters, message):
    with pytest.raises(EvalsqlError, match=message):
        row(stored({"a": [0.2, 0.4], "b": [0.3, 0.9]}), "delta", **parameters)


def test_overview_adjusts_across_metrics_and_shows_what_it_would_refuse():
    random = numpy.random.default_rng(3)
    scores = {
        metric: {"a": random.random(40), "b": random.random(40) + gain} for metric, gain in (("x", 0.2), ("y", 0.1))
    }
    for metric, arms in scores.items():
        stored(arms, metric=metric)
    x, y, z = rows(stored({"a": [1, 0], "b": [1]}, metric="z"), "overview")
    raw = [stats.ttest_rel(arms["b"], arms["a"]).pvalue for arms in scores.values()]
    assert [x["p_adjusted"], y["p_adjusted"]] == approx(list(multipletests(raw, method="holm")[1]))
    assert (x["problem"], z["delta"]) == (None, None)
    assert "1 case missing from 'b'" in z["problem"]


def test_power_follows_the_normal_formula():
    random = numpy.random.default_rng(5)
    before, after = random.random(50), random.random(50)
    needed = ((stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) * numpy.std(after - before, ddof=1) / 0.02) ** 2
    assert row(stored({"a": before, "b": after}), "power", effect=0.02)["cases_needed"] == numpy.ceil(needed)


def test_power_is_unknown_without_spread():
    assert row(stored(binary(5, 0, 0, 5)), "power", effect=0.1)["cases_needed"] is None


def test_histogram_gives_ties_their_own_bin_and_counts_every_case():
    database = stored({"a": [0.5] * 6, "b": [0.5, 0.5, 0.8, 0.75, 0.4, 0.61]})
    assert [tuple(each.values()) for each in rows(database, "histogram", bins=4)] == [
        (-0.1, 0, 1),
        (0, 0, 2),
        (0, 0.1, 0),
        (0.1, 0.2, 1),
        (0.2, 0.3, 2),
    ]


def test_histogram_of_binary_scores_has_the_three_values():
    found = rows(stored(binary(4, 2, 3, 1)), "histogram")
    assert [tuple(each.values()) for each in found] == [(-1, -1, 2), (0, 0, 5), (1, 1, 3)]


@pytest.mark.parametrize("in_place", [True, False])
def test_robust03(corpus, in_place):
    path = corpus / "trec-robust03" / "robust03.parquet"
    database = connect(source=path) if in_place else connect()
    if not in_place:
        database.ingest(path)
    (found,) = database.compare("uic0301", "pircRBa1", metric="nDCG@10")["delta"]
    expected = (0.391371, 0.457199, 61, 33, 6, 0.015161, 0.116495, 0.011412, 0.071539)
    names = "baseline_score candidate_score improved worsened tied ci_low ci_high p_value mde"
    assert pick(found, names) == approx(expected, abs=5e-7)


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_scores_whose_squares_do_not_fit_a_double_give_null_and_a_reason(size):
    database = stored({"a": [size, 2 * size, 4 * size], "b": [2 * size, 5 * size, 4.5 * size]})
    result = row(database, "delta")
    assert result["delta"] / size == approx(1.5)
    assert result["p_value"] is None
    for each in (result, *database.run("summary").to_pylist()):
        assert pick(each, "se ci_low ci_high") == (None, None, None)
        assert "Rescale" in each["reason"]


def test_one_graded_case_has_no_interval_and_passes_no_gate():
    database = stored({"a": [0.2], "b": [0.7]})
    result = row(database, "delta")
    assert pick(result, "ci_low ci_high p_value") == (None, None, 1)
    assert "only one case" in result["reason"]
    assert row(database, "gate", min_lower=0)["status"] == "unknown"


def test_overview_with_a_null_arm_still_shows_the_sound_pairs():
    stored(
        {"a": [0.1, 0.5, 0.9], "b": [0.2, 0.7, 0.8], "rerun": [0.1, 0.4, 0.9]},
        metric="sound",
        contract={"direction": "higher"},
    )
    stored({"a": [0.1, None, 0.9], "b": [0.2, 0.7, 0.8], "rerun": [0.1, 0.4, 0.9]}, metric="errored")
    database = stored({"a": [0.1, 0.3, 0.9], "b": [0.2, 0.7, 0.8]}, metric="not rerun")
    errored, not_rerun, sound = rows(database, "overview", null_arm="rerun")
    assert pick(sound, "improved worsened tied problem") == (1, 0, 2, None)
    assert "1 case unscored in 'a'" in errored["problem"]
    assert "--null-arm" in not_rerun["problem"]
    with pytest.raises(EvalsqlError, match="'rerun' has no such results"):
        row(database, "delta", metric="not rerun", null_arm="rerun")
