import numpy
import pytest
from builders import pick, stored
from scipy import stats

from evalsql import EvalsqlError
from tests.sweeps.grids import anova, graded, only

ALIKE = dict.fromkeys("pqrs", 0)


def assert_anova(found, scores):
    expected = anova(scores)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("arms", "cases"), [(2, 2), (6, 80), (25, 8)])
def test_it_is_the_repeated_measures_anova(arms, cases):
    scores = graded({f"arm{number}": number / 300 for number in range(arms)}, cases)
    assert_anova(only(stored(scores), "surface"), list(scores.values()))


def test_two_arms_give_the_paired_t_test():
    arms = graded({"x": 0, "y": 0.02})
    found = only(stored(arms), "surface")
    assert found["p_value"] == pytest.approx(stats.ttest_rel(arms["x"], arms["y"]).pvalue)
    assert found["paired_se"] == pytest.approx(stats.sem(numpy.subtract(arms["x"], arms["y"])))


def test_the_baseline_and_its_reruns_are_left_out_of_the_grid():
    arms = graded(ALIKE | {"base": -0.2, "again": -0.2})
    database = stored(arms)
    assert only(database, "surface")["verdict"] == "structured"
    assert_anova(only(database, "surface", baseline="base", null_arm="again"), [arms[arm] for arm in ALIKE])


def test_flat_blind_or_undetermined_by_the_effect_worth_finding():
    database = stored(graded(ALIKE))
    found = only(database, "surface")
    assert (found["verdict"], found["p_value"] > 0.05) == ("undetermined", True)
    verdicts = [only(database, "surface", effect=found["mde"] / ratio)["verdict"] for ratio in (0.89, 0.91, 1.09, 1.11)]
    assert verdicts == ["flat", "undetermined", "undetermined", "blind"]


def test_missing_cases_follow_the_pairing_rules():
    arms = graded(ALIKE, cases=12)
    database = stored(arms | {"p": arms["p"][:-1], "r": [None, *arms["r"][1:]]})
    with pytest.raises(EvalsqlError, match="1 case missing from 'p'"):
        database.run("surface")
    table = numpy.array(list(arms.values()))
    assert_anova(only(database, "surface", missing="drop"), table[:, 1:-1])
    table[0, -1] = table[2, 0] = 0
    assert_anova(only(database, "surface", missing="zero"), table)


def test_a_slice_and_repeats():
    tries = numpy.random.default_rng(3).uniform(size=(3, 10, 2))
    database = stored(dict(zip("xyz", tries.tolist(), strict=True)), slice=["hard"] * 6 + ["easy"] * 4)
    assert_anova(only(database, "surface", slice="hard", reduce="max"), tries.max(2)[:, :6])


def test_epsilon_comes_from_a_sample_of_a_large_set():
    rng = numpy.random.default_rng(4)
    shared_knob = numpy.repeat(rng.normal(0, 0.1, (2, 3000)), 2, axis=0)
    table = 0.5 + shared_knob + rng.normal(0, 0.03, (4, 3000))
    found, expected = only(stored(dict(zip("wxyz", table.tolist(), strict=True))), "surface"), anova(table)
    assert found["noise_sd"] == pytest.approx(expected["noise_sd"])
    assert found["epsilon"] == pytest.approx(expected["epsilon"], abs=0.02)
    assert found["epsilon"] < 0.5


@pytest.mark.parametrize(
    ("arms", "options", "p_value"),
    [
        ({"x": [0.1, 0.7, 0.3], "y": [0.1, 0.7, 0.3], "z": [0.1, 0.7, 0.3]}, {}, 1),
        ({"x": [0.1, 0.7, 0.3], "y": [0.2, 0.8, 0.4]}, {}, 0.25),
        ({"x": [0.1], "y": [0.9]}, {}, None),
        ({"x": [0.1, 0.2], "y": [0.9, 0.5]}, {"baseline": "x"}, None),
        ({"x": [0.1, 0.2], "y": [0.9, 0.5]}, {"cluster": "slice"}, None),
    ],
)
def test_with_no_noise_to_measure_nothing_is_claimed(arms, options, p_value):
    found = only(stored(arms), "surface", effect=0.5, **options)
    assert pick(found, "verdict mde p_value") == ("undetermined", None, pytest.approx(p_value))
    assert found["reason"]
