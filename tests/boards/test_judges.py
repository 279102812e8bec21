"""All labels here are simulated."""

import csv
from pathlib import Path

import numpy
import pytest
from builders import pick, row, rows_of, save, stored
from scipy import stats
from sklearn.metrics import cohen_kappa_score, recall_score
from statsmodels.stats.proportion import proportion_confint

import evalsql
from evalsql import EvalsqlError


def draw(seed):
    return numpy.random.default_rng(seed).random(2000)


TRUTH = {"a": draw(3) < 0.6, "b": numpy.where(draw(5) < 0.3, draw(11) < 0.7, draw(3) < 0.6)}
JUDGE = {"a": TRUTH["a"] ^ (draw(13) < 0.1), "b": TRUTH["b"] | (draw(17) < 0.3)}


def labelled(labels, cases=2000, judge="score", **contract):
    stored({arm: list(each[:cases]) for arm, each in JUDGE.items()}, metric=judge, contract=contract)
    return stored({arm: list(each[:labels]) for arm, each in TRUTH.items()}, metric="human")


def test_the_worked_correction():
    marks = """select 'x' as quantity, unnest([1, 1, 1, 0, 0, 0]) as human,
        unnest([1, 1, 1, 1, 0, 0] || repeat([1], 16) || repeat([0], 4)) as judge"""
    (found,) = evalsql.connect().sql(f"with marks as ({marks}) from prediction_powered(marks)").to_pylist()
    assert pick(found, "weight estimate se") == pytest.approx((0.576923, 0.576923, 0.278179), abs=1e-6)


def test_the_estimates_agree_with_ppi_python():
    """The values are those of ppi_mean_pointestimate and ppi_mean_ci in ppi-python 0.2.3, with 400 labels."""
    found = row(labelled(400), "corrected")
    estimates = pick(found, "baseline_score candidate_score delta")
    assert estimates == pytest.approx((0.59676178, 0.63846183, 0.04146478), abs=2e-4)
    limits = pick(found, "baseline_low baseline_high candidate_low candidate_high ci_low ci_high")
    assert limits == pytest.approx((0.5633934, 0.63013015, 0.60588371, 0.67103994, 0.00973182, 0.07319774), abs=1e-3)
    assert pick(found, "favours finding") == ("b", "better")


def test_agreement_agrees_with_scikit_learn():
    found = labelled(60, cases=100).run("agreement", arm="a").to_pylist()[0]
    truth, judge = TRUTH["a"][:60], JUDGE["a"][:60]
    kappa = cohen_kappa_score(truth, judge)
    expected = recall_score(truth, judge), recall_score(truth, judge, pos_label=False), kappa
    assert pick(found, "sensitivity specificity kappa") == pytest.approx(expected)
    wilson = proportion_confint(sum(~truth & ~judge), sum(~truth), method="wilson")
    assert pick(found, "specificity_low specificity_high") == pytest.approx(wilson)
    without = [cohen_kappa_score(numpy.delete(truth, n), numpy.delete(judge, n)) for n in range(60)]
    assert found["kappa_low"] == pytest.approx(kappa - stats.t.isf(0.025, 59) * numpy.sqrt(59 * numpy.var(without)))


def test_with_every_case_labelled_the_judge_does_not_count():
    found = row(labelled(50, cases=50), "corrected")
    assert pick(found, "weight delta") == pytest.approx((0, TRUTH["b"][:50].mean() - TRUTH["a"][:50].mean()))


def test_a_verdict_follows_the_judges_direction():
    database = labelled(400, judge="verbosity")
    assert pick(row(database, "corrected"), "finding favours") == ("rose", None)
    assert pick(row(database, "corrected", direction={"verbosity": "lower"}), "finding favours") == ("worse", "a")
    with pytest.raises(EvalsqlError, match="do not answer the same question"):
        row(database, "corrected", direction={"verbosity": "lower", "human": "higher"})


def test_labels_that_run_against_the_judge_borrow_no_direction():
    stored({arm: list(each) for arm, each in JUDGE.items()})
    database = stored({arm: list(~each[:400]) for arm, each in TRUTH.items()}, metric="human")
    assert pick(row(database, "corrected"), "direction favours") == (None, None)


@pytest.mark.parametrize(
    ("given", "refusal"),
    [
        ({"aggregate": "p50"}, "works on means only"),
        ({"reduce": "max"}, "--reduce mean"),
        ({"cluster": "slice"}, "--cluster none"),
        ({"human": "labels"}, "no labels in a metric called 'labels'"),
        ({"judge": "human"}, "name the same metric"),
    ],
)
def test_what_cannot_be_corrected_is_refused(given, refusal):
    with pytest.raises(EvalsqlError, match=refusal):
        row(labelled(40, cases=80), "corrected", **given)


def test_labels_of_unknown_cases_are_refused_until_dropped():
    database = labelled(45, cases=40)
    for query, given in (("agreement", {"arm": "a"}), ("corrected", {"baseline": "a", "candidate": "b"})):
        with pytest.raises(EvalsqlError, match="--missing drop"):
            database.run(query, **given)
        assert pick(database.run(query, **given, missing="drop").to_pylist()[0], "labelled dropped") == (40, 5)


def sheet(cli, *arguments):
    cli("run", "label_sample", *arguments, "-o", "sheet.csv")
    with Path("sheet.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_sample_is_repeatable_blind_and_extends(cli):
    stored({arm: list(each[:200]) for arm, each in JUDGE.items()}, output="text", reason="SECRET")
    small, large = (sheet(cli, "a", "b", "--size", size) for size in (20, 50))
    assert len(small) == 40 and small == large[:40]
    assert {line["score"] for line in large} == {""} and "SECRET" not in Path("sheet.csv").read_text()
    assert {line["arm"] for line in large[::2]} == {"a", "b"}
    assert {line["case_id"] for line in sheet(cli, "--arm", "a", "--size", 20, "--seed", 1)} != {
        line["case_id"] for line in small
    }


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_comes_back_whatever_a_spreadsheet_did_to_it(cli, suffix):
    ids = ["007", "1e3", "1-2", "=A1", "-x", "é ", "12345678901234567890"]
    stored({"1.10": dict.fromkeys(ids, 1)}, dataset="03", input="=1+1", output='- a\n"b"', slice="s")
    lines = [line | {"case_id": "7", "arm": "1.1", "score": "yes", "note": "é"} for line in sheet(cli)]
    lines[0]["score"] = ""
    if suffix == ".csv":
        with Path("filled.csv").open("w", newline="", encoding="cp1252") as file:
            csv.writer(file, delimiter=";").writerows([list(lines[0]), *(line.values() for line in lines)])
    else:
        book = pytest.importorskip("openpyxl").Workbook()
        for cells in (lines[0], *(line.values() for line in lines)):
            book.active.append(list(cells))
        book.save("filled.xlsx")
    Path("evalsql.toml").write_text('[read]\nscore = ["correct"]\narm = "{model}@{date}"\n')
    cli("ingest", f"filled{suffix}")
    (found,) = evalsql.connect().run("agreement").to_pylist()
    assert pick(found, "arm dataset both_pass blank") == ("1.10", "03", 6, 1)

    lines[1]["evalsql_key"] = "k!"
    assert "line 4: its evalsql_key" in cli("ingest", save(Path("damaged.csv"), lines), status=2).stderr


def test_several_peoples_sheets_are_set_against_the_repeat_that_they_saw(cli, caplog):
    stored({"a": [[0, 1, 0]] * 12})
    lines = [line | {"score": int(line["repeat"] == "1")} for line in sheet(cli)]
    cli("ingest", save(Path("one.csv"), lines), save(Path("other.csv"), lines), "--duplicates", "repeats")
    (found,) = evalsql.connect().run("agreement").to_pylist()
    assert pick(found, "labelled kappa other_repeats") == (12, 1, 0)
    assert "labelled_repeat" not in caplog.text


def test_the_last_digits_do_not_depend_on_the_order_of_the_rows():
    records = rows_of({"a": list(draw(1)), "b": list(draw(2))}, metric="score")
    records += rows_of({"a": list(draw(1)[:200] ** 2), "b": list(draw(2)[:200] ** 2)}, metric="human")
    forwards, backwards = (save(Path(f"order{step}.parquet"), records[::step]) for step in (1, -1))
    assert row(evalsql.connect(source=forwards), "corrected") == row(evalsql.connect(source=backwards), "corrected")
