"""The ledger and the burn queries follow a metric's definition."""

from pathlib import Path

import numpy
import pytest
import statsmodels.api
from builders import pick, stored

import evalsql
from evalsql import EvalsqlError

SLICES = ["large"] * 80 + ["small"] * 20
# The mean falls, and the macro average rises from 0.35 to 0.6375.
ARMS = {"a": [1] * 40 + [0] * 40 + [1] * 4 + [0] * 16, "b": [1] * 22 + [0] * 58 + [1] * 20}


def log_two(database, **fields):
    for dev, holdout in [(0.5, 0.5), (0.3, 0.3)]:
        database.log.checkpoint(dev_score=dev, holdout_score=holdout, dev_se=0.01, holdout_se=0.01, **fields)


def log_arms(database, **fields):
    for arm in "ab":
        database.log.variant(arm=arm, kept=True, motivated_by="c000099" if arm == "b" else "", **fields)
        receipt = database.log.checkpoint(arm=arm, **fields)
    return receipt


def both_sets(arms=ARMS, **columns):
    for dataset in ("dev", "holdout"):
        database = stored(arms, dataset=dataset, **columns)
    return database


def band(database, **given):
    return database.run("burn", **given)["band"].to_pylist()


def test_a_name_gives_the_direction():
    log_two(database := evalsql.connect(), metric="wer")
    assert band(database) == ["healthy"]


def test_an_unknown_direction_is_never_healthy(caplog):
    log_two(database := evalsql.connect(), metric="verbosity")
    assert "has no ratio" in caplog.text
    for query in ("burn", "transfer", "leakage"):
        with pytest.raises(EvalsqlError, match=r"under \[metrics.verbosity\]"):
            database.run(query)
    assert database.run("checkpoint_scores")["direction"].to_pylist() == [None, None]
    assert band(database, direction="lower") == ["healthy"]
    Path("evalsql.toml").write_text('[metrics.verbosity]\ndirection = "lower"\n')
    assert band(evalsql.connect()) == ["healthy"]


def test_a_name_does_not_overrule_the_campaign():
    database = both_sets()
    database.log.checkpoint(arm="a", direction="lower")
    assert database.log.checkpoint(arm="b")["direction"] == "lower"


def test_campaigns_each_follow_their_own_aggregate():
    both_sets(slice=SLICES, metric="accuracy")
    database = both_sets(slice=SLICES, metric="acc", contract={"aggregate": "macro"})
    receipt = log_arms(database, campaign="macro", metric="acc")
    assert pick(receipt, "dev_score dev_delta errors scoring") == (0.6375, pytest.approx(0.2875), "paired", "binary")
    log_arms(database, campaign="mean", metric="accuracy")
    report = database.report("burn")
    assert [row["dev_delta"] for row in report["transfer"]] == pytest.approx([0.2875, -0.02])
    assert [row["se"] is None for row in report["selection_gain"]] == [True, False]
    assert [row["read_fix_rate"] for row in report["leakage"]] == [1, 1]


def test_the_declared_reducer_is_followed(caplog):
    arms = {"a": [[0, 0]] * 30 + [[1, 1]] * 10, "b": [[0, 1]] * 25 + [[0, 0]] * 5 + [[0, 1]] * 10}
    receipt = log_arms(both_sets(arms, contract={"reduce": "max"}))
    assert pick(receipt, "dev_score dev_delta errors") == (35 / 40, pytest.approx(25 / 40), "paired")
    assert "no longer give" not in caplog.text


def test_a_declared_cluster_widens_the_errors():
    groups = [case // 10 for case in range(100)]
    arms = {"a": [1] * 15 + [0] * 85, "b": [1] * 88 + [0] * 12}
    database = both_sets(arms, document=groups, contract={"cluster": "document"})
    fit = statsmodels.api.OLS(arms["b"], numpy.ones(100)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert log_arms(database)["dev_se"] == pytest.approx(fit.bse[0])
    (clustered,), (plain,) = (database.run("transfer", cluster=key).to_pylist() for key in (None, "none"))
    assert clustered["ci_low"] < plain["ci_low"] - 0.1


def test_a_formula_of_the_project_is_followed():
    both_sets({"a": [0.5] * 20 + [0.1] * 20, "b": [0.1, 0.2] * 10 + [0.1] * 20}, words=[9] * 20 + [1] * 20)
    Path("evalsql.toml").write_text('[metrics.wer]\nformula = "sum(score * words) / sum(words)"\n')
    receipt = log_arms(database := evalsql.connect(), metric="wer")
    assert pick(receipt, "dev_score dev_delta errors") == (pytest.approx(0.145), pytest.approx(-0.315), "paired")
    assert database.report("burn")["burn"][0]["band"] == "healthy"
