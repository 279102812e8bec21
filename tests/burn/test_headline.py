"""The report's band covers the latest checkpoint, and is healthy only on evidence."""

import pytest
from builders import pick

import evalsql


def campaign(dev, holdout, **fields):
    database = evalsql.connect()
    fields = {"dev_se": 0.025, "holdout_se": 0.012} | fields
    receipts = [
        database.log.checkpoint(dev_score=one, holdout_score=other, **fields)
        for one, other in zip(dev, holdout, strict=True)
    ]
    return database, receipts


def test_small_steps_add_up_to_burned():
    database, receipts = campaign([0.60, 0.70, 0.76, 0.82, 0.88], [0.60, 0.70, 0.65, 0.60, 0.55])
    assert [pick(row, "since band transfer") for row in database.run("transfer").to_pylist()] == [
        (1, "healthy", pytest.approx(1)),
        (2, "burned", None),
        (2, "burned", pytest.approx(-10 / 12)),
        (4, "burned", None),
    ]
    assert "Burned (provisional): dev +6.00 points, holdout -5.00 points." in str(receipts[2])
    assert "holdout -10.00 points since checkpoint 2" in str(receipts[3])
    assert (
        database.report("burn").render("markdown").startswith("**BURNED**: default, transfer -0.83 since checkpoint 2")
    )


@pytest.mark.parametrize(
    ("dev", "holdout", "fields", "band"),
    [
        pytest.param([0.6, 0.7, 0.8], [0.6, 0.7, 0.79], {}, "healthy", id="gains that transfer"),
        pytest.param([0.6, 0.7, 0.71], [0.6, 0.7, 0.7], {}, "healthy", id="a small last step"),
        pytest.param([0.6, 0.7, 0.76], [0.6, 0.7, 0.69], {}, "refresh", id="a last step that did not transfer"),
        pytest.param([0.6, 0.7, 0.76], [0.6, 0.7, 0.6], {"holdout_se": None}, "burned", id="no holdout error"),
        pytest.param([0.3, 0.7, 0.76], [0.3, 0.7, 0.65], {"holdout_se": None}, "too_early", id="an untested fall"),
        pytest.param([0.6, 0.62], [0.6, 0.5], {}, "burned", id="a fall before any ratio"),
        pytest.param([0.6, 0.7, 0.8, 0.9], [0.6, 0.5, 0.4, 0.48], {}, "burned", id="a rebound"),
        pytest.param([0.2, 0.7, 0.8, 0.9], [0.2, 0.7, 0.65, 0.73], {}, "burned", id="a bad middle"),
        pytest.param([0.3, 0.7, 0.7], [0.3, 0.7, 0.6], {}, "too_early", id="a fall that dev did not see"),
        pytest.param([0.6, 0.7, 0.6], [0.6, 0.7, 0.6], {}, "too_early", id="a gain that was given back"),
        pytest.param([0.6, 0.7], [0.6, 0.7], {"holdout_se": 0.1}, "too_early", id="a holdout too small to tell"),
        pytest.param([0.4, 0.3, 0.24], [0.4, 0.3, 0.35], {"direction": "lower"}, "burned", id="lower is better"),
    ],
)
def test_the_headline(dev, holdout, fields, band):
    database, _ = campaign(dev, holdout, **fields)
    (row,) = database.run("burn").to_pylist()
    assert row["band"] == band
    assert band.replace("_", " ").upper() in database.report("burn").render("markdown").splitlines()[0]
