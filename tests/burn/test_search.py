import json
import random
from pathlib import Path
from statistics import fmean

import numpy
import pandas
import pytest
from builders import pick, stored
from scipy import integrate, stats
from statsmodels.formula.api import ols

import evalsql
from benchmarks import selection
from evalsql import demo


def only(database, query, **parameters):
    (row,) = database.run(query, **parameters).to_pylist()
    return row


@pytest.mark.parametrize(("variants", "multiplier"), [(1, 0), (5, 1.1630), (10, 1.5388), (20, 1.8675), (360, 2.9353)])
def test_the_worked_multipliers_need_no_database(variants, multiplier, tmp_path):
    assert only(evalsql.connect(), "selection_gain", variants=variants)["multiplier"] == pytest.approx(
        multiplier, abs=5e-5
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("variants", [2, 1000, 10**9])
def test_the_multiplier_is_the_expected_maximum(variants):
    expected = integrate.quad(lambda x: -numpy.expm1(variants * stats.norm.logcdf(x)), -10, 12, limit=200)[0] - 10
    assert only(evalsql.connect(), "selection_gain", variants=variants)["multiplier"] == pytest.approx(
        expected, rel=1e-6
    )


def test_each_campaigns_noise_is_its_own_arm_by_case_residual():
    chance = numpy.random.default_rng(3)
    expected = []
    for campaign, count, cases in (("a", 4, 30), ("b", 6, 20)):
        scores = chance.normal(5, 1, cases) + chance.normal(0, 0.3, (count, cases))
        arms = {f"{campaign}{number}": row for number, row in enumerate(scores)}
        database = stored(arms, dataset=campaign)
        for arm in arms:
            database.log.variant(campaign=campaign, arm=arm, dev_dataset=campaign)
        frame = pandas.DataFrame(arms).reset_index().melt("index")
        noise = (ols("value ~ C(variable) + C(index)", frame).fit().mse_resid / cases) ** 0.5
        expected.append(pytest.approx((count, noise, scores.mean(1).max() - scores[0].mean())))
    assert [pick(row, "variants se observed_gain") for row in database.run("selection_gain").to_pylist()] == expected


def test_without_arms_there_is_only_an_upper_bound():
    database = evalsql.connect()
    database.log.checkpoint(dev_score=0.5, holdout_score=0.5, dev_se=0.1, variants_since_last=5)
    row = only(database, "selection_gain")
    assert pick(row, "variants expected_gain expected_gain_at_most") == (5, None, pytest.approx(0.1163, abs=1e-5))


def test_the_best_of_identical_variants_gains_what_is_predicted_and_transfers_nothing(tmp_path):
    figures = selection.simulate(selection.Search(25, 40, 12), 60, tmp_path)
    dev, holdout = figures["dev gain"], figures["holdout gain"]
    for predicted in ("predicted by formula", "predicted from the arms"):
        assert fmean(figures[predicted]) == pytest.approx(0.0851, abs=0.002)
    assert fmean(dev) == pytest.approx(0.0851, abs=3 * selection.standard_error(dev))
    assert fmean(holdout) == pytest.approx(0, abs=3 * selection.standard_error(holdout))


def test_fix_rates_count_only_cases_that_the_parent_failed():
    cases = ["fixed", "unfixed", "passed", "earlier", "later", "lucky", "never", "fine"]
    scores = {"a": [0, 0, 1, 0, 0, 0, 0, 1], "b": [1, 0, 1, 1, 0, 1, 0, 1]}
    database = stored({arm: dict(zip(cases, each, strict=True)) for arm, each in scores.items()}, dataset="dev")
    database.log.variant(arm="a", kept=True, motivated_by=["earlier"])
    database.log.variant(arm="b", kept=True, motivated_by=["fixed", "unfixed", "passed", "mistyped"])
    database.log.variant(dev_score=0.5, motivated_by=["later"])
    row = only(database, "leakage")
    assert pick(row, "read_failures read_fix_rate unread_failures unread_fix_rate") == (2, 0.5, 3, pytest.approx(1 / 3))
    assert "lack 1 id" in row["reason"]


def test_graded_fix_rates_need_a_pass_score_and_follow_the_direction():
    scores = {"a": {"p": 4, "q": 3, "r": 3, "s": 1}, "b": {"p": 2, "q": 2.5, "r": 3, "s": 1}}
    database = stored(scores, dataset="dev", contract={"direction": "lower"})
    database.log.variant(arm="a", kept=True)
    database.log.variant(arm="b", motivated_by=["p"])
    assert "--pass-score" in only(database, "leakage")["reason"]
    assert pick(only(database, "leakage", pass_score=2), "read_fix_rate unread_failures unread_fix_rate") == (1, 2, 0)


def test_lineage_is_a_depth_first_walk_of_each_campaign():
    chance = random.Random(1)
    records, children = [], {}
    for number in range(600):
        campaign = "ab"[number % 2]
        parent = str(number - 2 * chance.randint(1, min(3, number // 2))) if number > 3 else None
        record = {"campaign": campaign, "variant_id": str(number), "parent": parent, "kept": chance.random() < 0.5}
        records.append({"kind": "Variant", "logged": "2026-01-01", "dev_score": 0.5, **record})
        children.setdefault(parent or campaign, []).append(record)

    def walk(parent, depth):
        for child in sorted(children.get(parent, []), key=lambda each: each["kept"]):
            yield child["variant_id"], depth
            yield from walk(child["variant_id"], depth + 1)

    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    database = evalsql.connect()
    database.ingest("log.jsonl", into="log")
    rows = database.run("lineage").to_pylist()
    assert [pick(row, "variant_id depth") for row in rows] == [*walk("a", 0), *walk("b", 0)]


def test_the_demo_has_a_burnt_campaign_and_a_healthy_one(tmp_path):
    report = demo.build(tmp_path).report("burn")
    assert [pick(row, "band cases scoring") for row in report["burn"]] == [
        ("burned", 40, "binary"),
        ("healthy", 160, "graded"),
    ]
    for format in ("table", "markdown"):
        for words in ("not established", "40 cases", "25 variants", "four times the cases", "9 left of 12"):
            assert words in report.render(format)


def test_the_report_says_what_a_young_campaign_lacks(cli):
    cli("log", "read", "--dataset=holdout", "--purpose=release")
    assert "holdout: 1 read" in cli("report", "burn").stdout
    cli("log", "variant", "--dev-score=0.5")
    printed = cli("report", "burn").stdout
    assert "TOO EARLY" in printed
    assert "not measured" in printed


def test_variants_alone_keeps_the_noise_of_the_stored_arms():
    before, after = [0.1, 0.5, 0.9, 0.3], [0.2, 0.7, 0.8, 0.3]
    database = stored({"a": before, "b": after}, dataset="dev")
    for arm in "ab":
        database.log.variant(arm=arm)
    noise = stats.sem(numpy.subtract(after, before)) / 2**0.5
    result = only(database, "selection_gain", variants=25)
    assert pick(result, "variants se expected_gain") == pytest.approx((25, noise, 1.9653 * noise), rel=1e-4)
