"""What repeats add: planning, a floor, and repeats that differ as wholes."""

import itertools
from pathlib import Path

import numpy
import pytest
from builders import pick, row, rows, stored
from scipy import stats

from evalsql import EvalsqlError


def scores(text):
    return [[int(digit) for digit in case] for case in text.split()]


WORKED = {"a": scores("111 100 000 110"), "b": scores("000 110 111 111")}


def seeds(shares, cases=200, seed=0):
    """One model for each share, which passes that share of the cases."""
    random = numpy.random.default_rng(seed)
    return numpy.array([random.permutation(cases) < round(share * cases) for share in shares]).T.tolist()


def test_the_worked_variances():
    plan = row(stored(WORKED), "power", effect=0.5, repeats=5)
    assert pick(plan, "between_variance within_variance luck") == pytest.approx((0.620370, 0.25, 0.25 / 3), abs=1e-6)
    z = stats.norm.ppf(0.975) + stats.norm.ppf(0.8)
    assert plan["cases_needed"] == numpy.ceil((0.620370 + 0.25 / 5) * (z / 0.5) ** 2)
    assert pick(plan, "repeats_needed advice") == (None, "Add cases: no number of repeats of these would do.")


def test_the_repeats_needed_are_the_fewest_that_do():
    database = stored({"a": seeds([0.5] * 3), "b": seeds([0.5] * 3, seed=1)})
    needed = row(database, "power", effect=0.06)["repeats_needed"]
    enough, too_few = (row(database, "power", effect=0.06, repeats=r)["cases_needed"] for r in (needed, needed - 1))
    assert enough <= 200 < too_few


def test_repeats_cannot_be_planned_from_single_runs():
    plan = row(stored({"a": [0, 1, 1, 0], "b": [1, 1, 0, 1]}), "power", effect=0.1, repeats=3)
    assert plan["cases_needed"] is None
    assert "Leave out --repeats" in plan["reason"]


def test_the_worked_floor():
    floor = row(stored(WORKED), "_repeat_floor")
    expected = (1.333333, 2.222222, 0.711111, 0.213333, 0.009242)
    assert pick(floor, "floor observed expected variance floor_p_value") == pytest.approx(expected, abs=1e-6)


def test_the_moments_are_those_of_every_shuffle():
    random = numpy.random.default_rng(1)
    sizes = [(1, 2), (2, 2), (4, 1), (3, 5), (2, 3)]
    a, b = ([random.uniform(size=size[side]).tolist() for size in sizes] for side in (0, 1))
    squares = []
    for one, other in zip(a, b, strict=True):
        pool = one + other
        firsts = numpy.array([sum(chosen) for chosen in itertools.combinations(pool, len(one))])
        squares.append(((sum(pool) - firsts) / len(other) - firsts / len(one)) ** 2)
    expected = sum(each.mean() for each in squares), sum(each.var() for each in squares)
    assert pick(row(stored({"a": a, "b": b}), "_repeat_floor"), "expected variance") == pytest.approx(expected)


def test_a_few_retries_give_no_floor():
    assert rows(stored({"a": [[0, 1]] + [0, 1] * 10, "b": [[1, 1]] + [1, 0] * 10}), "_repeat_floor") == []


def test_churn_floor_comes_from_repeats_without_a_null_arm():
    database = stored(WORKED | {"once": [0, 1, 1, 1], "graded": [[0.1, 0.2, 0.9]] * 4})

    def floor(**given):
        return pick(database.run("churn_floor", **given).to_pylist()[0], "cases discordant")

    assert floor(baseline="a") == (4, pytest.approx(4 / 3))
    assert floor(baseline="graded", threshold=0.5) == (4, pytest.approx(8 / 3))
    assert floor(baseline="graded", threshold="75pt") == (4, pytest.approx(4 / 3))
    with pytest.raises(EvalsqlError, match="--null-arm"):
        floor(baseline="once")


def test_the_floor_of_graded_repeats_counts_every_pair_that_does_not_tie():
    repeats = numpy.random.default_rng(3).choice([-0.5, 0, 0.3, 0.1 + 0.2, 0.3001, 7], (6, 9)).tolist()
    shares = [numpy.mean([abs(a - b) > 1e-6 for a, b in itertools.combinations(case, 2)]) for case in repeats]
    (floor,) = stored({"a": [*repeats, [0, 0], 1]}).run("churn_floor", baseline="a").to_pylist()
    assert pick(floor, "cases discordant") == (7, pytest.approx(sum(shares)))


def test_unchanged_systems_rarely_raise_an_alarm():
    random = numpy.random.default_rng(2)
    trials, cases = 300, 60
    chance = random.beta(0.6, 0.4, (trials * cases, 1))
    arms = {arm: (random.uniform(size=(trials * cases, 3)) < chance).tolist() for arm in "ab"}
    database = stored(arms, dataset=[f"d{case // cases}" for case in range(trials * cases)])
    Path("alarms.sql").write_text(
        "select floor_p_value from {{ ref('_repeat_floor', using={'_requested': '_shared'}) }}"
    )
    p_values = numpy.array([each["floor_p_value"] for each in rows(database, "alarms.sql")])
    # A trial whose repeats seem to differ as wholes has no floor.
    assert len(p_values) >= 0.97 * trials
    assert 0.02 < (p_values < 0.05).mean() < 0.08


def test_the_spread_is_the_f_test_of_repeats():
    a = numpy.array(seeds([0.4, 0.6, 0.8]), float)
    residuals = a - a.mean(0) - a.mean(1, keepdims=True) + a.mean()
    f = 200 * a.mean(0).var(ddof=1) / ((residuals**2).sum() / 398)
    spread = row(stored({"a": a.tolist(), "b": seeds([0.7] * 3)}), "_repeat_spread")
    assert spread["spread_p_value"] == pytest.approx(stats.f.sf(f, 2, 398), rel=1e-6)


def test_cluster_repeat_is_welchs_t():
    a, b = numpy.array(seeds([0.4, 0.6, 0.8]), float), numpy.array(seeds([0.5, 0.55, 0.7, 0.9], seed=1), float)
    database = stored({"a": a.tolist(), "b": b.tolist()}, slice=["x"] * 50 + ["y"] * 150)
    found = {
        each["slice"]: each for query in ("delta", "discordance") for each in rows(database, query, cluster="repeat")
    }
    for name, part in {None: slice(200), "x": slice(50), "y": slice(50, 200)}.items():
        welch = stats.ttest_ind(b[part].mean(0), a[part].mean(0), equal_var=False)
        assert pick(found[name], "p_value ci_low ci_high") == pytest.approx(
            (welch.pvalue, *welch.confidence_interval())
        )


def test_models_from_different_seeds():
    database = stored({"a": seeds([0.4, 0.6, 0.8]), "b": seeds([0.5, 0.7, 0.9], seed=1)})
    assert "--cluster repeat tests over" in database.compare("a", "b").render("markdown")
    reading = row(database, "reading")
    assert reading["floor"] is None
    assert "other seeds may not show it" in reading["reason"]
    over = row(database, "delta", cluster="repeat")
    assert pick(over, "p_value finding reason cluster") == (pytest.approx(0.573, abs=1e-3), None, None, "repeat")
    assert "Welch's t over repeats" in database.compare("a", "b", cluster="repeat").render("markdown")


@pytest.mark.parametrize(
    ("query", "given", "message"),
    [
        ("delta", {"candidate": "once"}, "at least two repeats"),
        ("delta", {"reduce": "pass@2"}, "means of whole repeats"),
        ("delta", {"method": "bootstrap"}, "Leave out --method"),
        ("power", {"effect": 0.1}, "cannot take --cluster repeat"),
        ("cost_weighted", {"default_cost": 1}, "cannot take --cluster repeat"),
    ],
)
def test_what_cluster_repeat_refuses(query, given, message):
    with pytest.raises(EvalsqlError, match=message):
        rows(stored(WORKED | {"once": [0, 1, 1, 1]}), query, cluster="repeat", **given)


def test_the_reading_takes_its_floor_from_repeats():
    steady = [[1, 1, 1], [0, 0, 0]] * 20
    arms = {"a": seeds([0.5] * 3, 40), "b": seeds([0.5] * 3, 40, seed=1), "c": steady, "d": steady[::-1]}
    database = stored(arms, slice=["x"] * 20 + ["y"] * 20)
    assert row(database, "reading")["verdict"] == "noise"
    assert pick(row(database, "reading", baseline="c", candidate="d"), "verdict floor") == ("churn", 0)
    assert "noise floor" not in [each["check"] for each in rows(database, "not_checked")]
    assert pick(row(database, "reading", reduce="max"), "verdict floor") == ("undetermined", None)


def test_errored_repeats_are_no_flips():
    database = stored({"a": [[1, 1, -1]] * 4})
    (floor,) = database.run("churn_floor", baseline="a", unscored="-1").to_pylist()
    assert floor["discordant"] == 0
