import numpy
import pytest
from builders import pick, row, stored
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evalsql import EvalsqlError
from tests.sweeps.grids import by_arm, describe, graded, only

GAINS = {"base": 0, "best": 0.06, "close": 0.052, "good": 0.025, "poor": -0.04}


@pytest.mark.parametrize(
    "options", [{}, {"method": "bootstrap"}, {"threshold": 0.05, "confidence": 0.9}, {"cluster": "slice"}]
)
def test_each_row_is_what_delta_gives(options):
    database = stored(graded(GAINS), slice=list("abcdef") * 10)
    found = by_arm(database, **options)
    assert [(each["rank"], arm) for arm, each in found.items()] == list(
        enumerate(["best", "close", "good", "base", "poor"], 1)
    )
    pair = row(database, "delta", baseline="base", candidate="good", **options)
    columns = "delta ci_low ci_high p_value mde improved worsened tied"
    assert pick(found["good"], "score " + columns) == pytest.approx(pick(pair, "candidate_score " + columns))


def test_the_baseline_is_no_test_and_stays_out_of_holm():
    noise = stats.zscore(numpy.random.default_rng(0).normal(size=30), ddof=1) * 0.01
    gain_for = {p: stats.t.isf(p / 2, 29) * stats.sem(noise) for p in (0.02, 0.04)}
    arms = {"base": [0.5] * 30, "x": list(0.5 + noise + gain_for[0.02]), "y": list(0.5 + noise + gain_for[0.04])}
    found = by_arm(stored(arms))
    assert pick(found["x"], "p_value p_adjusted") == pytest.approx((0.02, 0.04))
    assert pick(found["y"], "p_value p_adjusted") == pytest.approx((0.04, 0.04))
    assert pick(found["base"], "delta ci_low p_value p_adjusted tied") == (0, None, None, None, 30)


def test_holm_and_overlap_across_arms():
    arms = graded(GAINS)
    found = by_arm(stored(arms))
    tests = {arm: stats.ttest_rel(arms[arm], arms["base"]) for arm in list(GAINS)[1:]}
    holm = multipletests([test.pvalue for test in tests.values()], method="holm")[1]
    assert [found[arm]["p_adjusted"] for arm in tests] == pytest.approx(holm)
    floor = tests["best"].confidence_interval().low
    overlapping = {arm for arm, test in tests.items() if test.confidence_interval().high >= floor}
    assert {arm for arm in found if found[arm]["overlaps_winner"]} == overlapping != set(tests)


def test_lower_is_better_and_the_baseline_wins_a_tie():
    arms = {"base": [0.1, 0.2, 0.3], "a copy": [0.3, 0.1, 0.2], "slow": [0.5, 0.6, 0.9]}
    assert list(by_arm(stored(arms, contract={"direction": "lower"}))) == ["base", "a copy", "slow"]


def test_latency_can_be_the_metric():
    stored({"base": [1, 0]}, latency_ms=[300, 500])
    database = stored({"quick": [1, 0]}, latency_ms=[100, 200])
    assert pick(by_arm(database, metric="latency_ms")["quick"], "rank delta improved") == (1, -250, 2)


@pytest.mark.parametrize("query", ["sweep", "surface", "cheapest", "knobs"])
def test_an_arm_with_a_missing_case_is_named_and_refused(query):
    arms = graded(GAINS, cases=5)
    database = stored(arms | {"good": arms["good"][:4]})
    with pytest.raises(EvalsqlError, match=r"1 case missing from 'good' \(id c000004\).*--missing drop"):
        database.run(query, baseline="base")


@pytest.mark.parametrize("missing", ["drop", "zero"])
def test_many_arms_with_different_cases_are_each_paired_with_the_baseline(missing):
    rng = numpy.random.default_rng(5)
    arms = {
        arm: {f"q{case}": rng.uniform() for case in range(12) if rng.uniform() > 0.2} for arm in ["base", *"uvwxyz"]
    }
    arms["alike"] = dict.fromkeys(arms["base"], 0.5)
    base = arms.pop("base")
    found = by_arm(stored(arms | {"base": base}), missing=missing)
    for arm, scores in arms.items():
        either, both = scores.keys() | base.keys(), scores.keys() & base.keys()
        deltas = [scores.get(case, 0) - base.get(case, 0) for case in (both if missing == "drop" else either)]
        assert pick(found[arm], "cases delta") == pytest.approx((len(deltas), numpy.mean(deltas)))
        assert found[arm]["dropped"] + found[arm]["zeroed"] == len(either - both)


def test_an_arm_cannot_climb_by_dropping_hard_cases():
    arms = {"base": [0.8, 0.9, 0.1, 0.1], "flaky": [0.8, 0.8, None, None], "sound": [0.9, 0.9, 0.2, 0.2]}
    found = by_arm(stored(arms), missing="drop")
    assert list(found) == ["sound", "base", "flaky"]
    assert pick(found["flaky"], "score delta cases dropped") == pytest.approx((0.8, -0.05, 2, 2))


def test_reruns_and_other_sweeps_are_not_ranked():
    database = describe(stored(graded(GAINS)), arm=["best", "close", "good"], sweep=["old", "new", "new"])
    assert list(by_arm(database, null_arm="best", reruns=["close", "base"])) == ["good", "base", "poor"]
    assert list(by_arm(database, sweep="new")) == ["close", "good", "base"]
    assert list(by_arm(database, arms=["poor"])) == ["base", "poor"]
    with pytest.raises(EvalsqlError, match=r"no sweep 'nwe'.*'new'"):
        by_arm(database, sweep="nwe")


def test_an_arm_of_the_sweep_that_never_ran_is_named(caplog):
    database = describe(stored(graded(GAINS, cases=3)), arm=["best", "crashed"], sweep=["s", "s"])
    with pytest.raises(EvalsqlError, match=r"1 arm with no results for score on default \('crashed'\)"):
        by_arm(database, sweep="s")
    assert list(by_arm(database, sweep="s", missing="drop")) == ["best", "base"]
    assert "Leaving out 1 arm" in caplog.text


def test_the_dataset_is_inferred_only_when_one_is_shared_by_all():
    stored({"base": [0.1], "x": [0.2], "y": [0.3]}, dataset="dev")
    database = stored({"base": [0.3], "x": [0.2]}, dataset="holdout")
    assert by_arm(database)["y"]["dataset"] == "dev"
    stored({"y": [0.1]}, dataset="holdout")
    with pytest.raises(EvalsqlError, match=r"--dataset dev --metric score \(3 arms\), --dataset holdout"):
        by_arm(database)
    assert by_arm(database, confirm="holdout")["y"]["dataset"] == "dev"


def test_a_lone_baseline_has_nothing_to_rank():
    with pytest.raises(EvalsqlError, match="no other arm shares results with 'base'"):
        by_arm(stored({"base": [1, 0]}))


@pytest.mark.parametrize(
    ("first", "second"), [({"definition": "micro"}, {"definition": "macro"}), ({"direction": "lower"}, {})]
)
def test_contracts_must_agree_between_arms_when_the_baseline_declares_none(first, second):
    stored({"base": [0.1, 0.2]})
    stored({"x": [0.2, 0.3]}, contract=first)
    with pytest.raises(EvalsqlError, match="the contract differs"):
        by_arm(stored({"y": [0.3, 0.3]}, contract=second))


def test_cheapest_is_not_excluded_by_a_bonferroni_test_against_the_winner():
    arms = graded(GAINS)
    database = describe(stored(arms), arm=list(GAINS), cost_per_1k=[2, 50, 20, 10, 1])
    tests = {arm: stats.ttest_rel(arms[arm], arms["best"]) for arm in GAINS if arm != "best"}
    assert [arm for arm, test in tests.items() if test.pvalue * 4 >= 0.05] == ["close"]
    found = only(database, "cheapest", baseline="base")
    assert pick(found, "arm cost_per_1k winner eligible") == ("close", 20, "best", 2)
    gap = numpy.mean(arms["close"]) - numpy.mean(arms["best"])
    assert pick(found, "gap_to_winner ci_low ci_high") == pytest.approx((gap, *tests["close"].confidence_interval()))


def test_the_baseline_can_be_the_cheapest():
    database = describe(
        stored(graded({"base": 0, "x": 0.001, "y": 0.002})), arm=["base", "x", "y"], cost_per_1k=[1, 2, 3]
    )
    assert only(database, "cheapest", baseline="base")["arm"] == "base"


def test_an_arm_with_no_cost_is_an_error_unless_its_cases_have_one():
    database = describe(stored({"base": [0.1, 0.2], "x": [0.2, 0.2]}), arm=["x"], cost_per_1k=[9])
    with pytest.raises(EvalsqlError, match=r"no cost for 1 arm \('base'\).*--into arms"):
        database.run("cheapest", baseline="base")
    stored({"metered": [0.1, 0.2]}, cost=[0.002, 0.004])
    assert pick(only(database, "cheapest", baseline="metered", arms=["x"]), "arm cost_per_1k") == ("metered", 3)


def test_knobs_are_listed_in_the_order_of_their_values():
    database = stored({"x": [0.2, 0.4], "y": [0.4, 0.6], "z": [0.9, 0.9]})
    describe(database, arm=["x", "y", "z"], chunk=[1024, 1024, 256], style=["terse", None, 'a "long" one'])
    assert [pick(each, "knob value arms score") for each in database.run("knobs").to_pylist()] == [
        ("chunk", "256", 1, 0.9),
        ("chunk", "1024", 2, pytest.approx(0.4)),
        ("style", 'a "long" one', 1, 0.9),
        ("style", "terse", 1, pytest.approx(0.3)),
    ]


def test_360_arms_fit_a_screen_and_markdown_lists_them_all(cli, example):
    command = ["run", "sweep", "champion", "--sweep", "retrieval", "--db", example.path]
    lines = cli(*command).stdout.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 120
    assert "trial-288" in lines[4]
    assert any("champion" in line and line.endswith("baseline") for line in lines)
    assert lines[-1].startswith("Not shown: 346 arms")
    assert cli(*command, "--format", "markdown").stdout.count("trial-") == 360
