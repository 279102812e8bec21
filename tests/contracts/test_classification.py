from pathlib import Path

import numpy
import pytest
from builders import pick, stored

import evalsql
from evalsql import EvalsqlError


def classified(scores, labels, **parameters):
    (row,) = stored({"a": scores}, expected=labels).run("classification", arm="a", **parameters).to_pylist()
    return row


def test_the_counts_match_a_direct_count():
    chance = numpy.random.default_rng(7)
    scores = chance.integers(0, 11, 300) / 10
    actual = chance.random(300) < scores
    predicted = scores >= 0.3
    row = classified(list(scores), ["True" if label else "0.0" for label in actual], cutoff=0.1 + 0.2)
    cells = (predicted & actual, predicted & ~actual, ~predicted & actual, ~predicted & ~actual)
    assert pick(row, "tp fp fn tn") == tuple(cell.sum() for cell in cells)
    assert row["f1"] == pytest.approx(2 / (1 / actual[predicted].mean() + 1 / predicted[actual].mean()))


def test_repeats_are_averaged_and_other_labels_are_negative():
    row = classified([[0.9, 0.3], [0.1, 0.5], 0.8], ["Spam", "ham", "news"], positive="spam")
    assert pick(row, "tp fp fn tn") == (1, 1, 0, 1)


@pytest.mark.parametrize(("missing", "counts"), [("drop", (1, 0, 1)), ("zero", (1, 1, 0))])
def test_unscored_cases_are_reported(caplog, missing, counts):
    assert pick(classified([0.9, None], "1", missing=missing), "tp fn dropped") == counts
    assert "1 case unscored" in caplog.text


@pytest.mark.parametrize(
    ("scores", "labels", "parameters", "message"),
    [
        ([0.9, 70], "1", {}, "c000001 is not a probability"),
        ([0.9, None], "1", {}, "1 case unscored"),
        ([0.9, 0.1], ["1", None], {}, "c000001 has no expected label"),
        ([0.9, 0.1], ["spam", "ham"], {}, "--positive"),
        ([0.9, 0.1], ["spam", "ham"], {"positive": "spma"}, "Did you mean 'spam'"),
    ],
)
def test_what_cannot_be_classified_is_refused(scores, labels, parameters, message):
    with pytest.raises(EvalsqlError, match=message):
        classified(scores, labels, **parameters)


def test_right_or_wrong_is_not_a_prediction(cli):
    Path("a.csv").write_text("id,target,prediction\n1,spam,spam\n2,ham,spam\n3,ham,ham\n")
    words = "run classification --arm a --from a.csv --positive spam"
    assert "--compute f1" in cli(*words.split(), "--exact-match", status=2).stderr
    assert "run summary" in cli(*words.split(), "--compute", "f1", status=2).stderr
    with pytest.raises(EvalsqlError, match="--predictions"):
        classified([1, 0, 1], ["1", "1", "0"])
    assert pick(classified([1, 0, 1], ["1", "1", "0"], predictions=True), "tp fp fn tn") == (1, 1, 1, 0)


def test_a_row_with_an_error_is_unscored():
    Path("a.csv").write_text("id,expected,score,error\n1,1,0.9,\n2,1,0,timeout\n")
    rows = evalsql.connect(source="a.csv").run("classification", arm="a", missing="drop").to_pylist()
    assert pick(rows[0], "tp fn dropped") == (1, 0, 1)
