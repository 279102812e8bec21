"""Aggregates that are not means, against worked values, scikit-learn and a plain jackknife."""

from pathlib import Path

import numpy as np
import pyarrow
import pytest
from builders import pick, row, rows, stored
from scipy import stats
from sklearn.metrics import roc_auc_score

import evalsql
from evalsql import EvalsqlError

WER = "sum(errors) / sum(words)"


def near(*values):
    return pytest.approx(values, abs=1e-6)


def step(database, name, **parameters):
    """A private step's first row, which no minimum size has been applied to."""
    return rows(database, name, **parameters)[0]


def transcripts(before, after, words, **columns):
    for arm, errors in (("a", before), ("b", after)):
        database = stored({arm: [0.5] * len(words)}, errors=list(errors), words=list(words), **columns)
    return database


def jackknife(before, after, words):
    """Rows are the draws."""
    count = len(words)
    left_out = np.array(
        [(after.sum() - after[i] - before.sum() + before[i]) / (words.sum() - words[i]) for i in range(count)]
    )
    spread = left_out - left_out.mean()
    squares, fourths = (spread**2).sum(), (spread**4).sum()
    se, df = np.sqrt((count - 1) / count * squares), min(count - 1, 2 * squares**2 / (fourths - squares**2 / count))
    delta = (after.sum() - before.sum()) / words.sum()
    reach = stats.t.ppf(0.975, df) * se
    return delta, se, delta - reach, delta + reach, 2 * stats.t.sf(abs(delta) / se, df)


def random_counts(seed, cases):
    chance = np.random.default_rng(seed)
    words = chance.integers(3, 40, cases)
    return (
        chance.binomial(words, 0.2),
        chance.binomial(words, 0.25) * np.where(chance.random(cases) < 0.03, 9, 1),
        words,
    )


def test_the_worked_word_error_rate():
    database = transcripts([2, 1, 4, 0, 3], [1, 1, 2, 1, 1], [10, 8, 12, 5, 15])
    found = row(database, "delta", formula=WER)
    assert pick(found, "delta se ci_low ci_high") == near(-0.08, 0.044549, -0.203689, 0.043689)
    assert pick(found, "method aggregate formula") == ("jackknife", "formula", WER)


@pytest.mark.parametrize("seed", range(3))
def test_a_formula_agrees_with_a_plain_jackknife_overall_by_slice_and_by_cluster(seed):
    before, after, words = random_counts(seed, 120)
    columns = {"slice": ["x", "y", None] * 40, "speaker": [number // 4 for number in range(120)]}
    database = transcripts(before.tolist(), after.tolist(), words.tolist(), **columns)
    figures = "delta se ci_low ci_high p_value"
    assert pick(row(database, "delta", formula=WER), figures) == near(*jackknife(before, after, words))
    by_speaker = [each.reshape(30, 4).sum(axis=1) for each in (before, after, words)]
    assert pick(row(database, "delta", formula=WER, cluster="speaker"), figures) == near(*jackknife(*by_speaker))
    slices = {each["slice"]: each for each in rows(database, "discordance", formula=WER)}
    for start, name in enumerate(["x", "y", None]):
        delta, _, *rest = jackknife(before[start::3], after[start::3], words[start::3])
        assert pick(slices[name], "delta ci_low ci_high p_value") == near(delta, *rest)
    (alone,) = database.run("summary", arm="b", formula=WER).to_pylist()
    assert pick(alone, "score se ci_low ci_high") == near(*jackknife(0 * before, after, words)[:4])


def test_a_formula_averages_each_column_over_repeats_first():
    tries = [("c1", 0, 1, 10), ("c1", 1, 3, 10), ("c2", 0, 1, 5), ("c3", 0, 0, 5)]
    table = [{"arm": "a", "case_id": c, "repeat": r, "score": 1.0, "errors": e, "words": w} for c, r, e, w in tries]
    (database := evalsql.connect()).ingest(pyarrow.Table.from_pylist(table))
    assert database.run("summary", formula=WER)["score"].to_pylist() == [pytest.approx(3 / 20)]


@pytest.mark.parametrize("as_metrics", [False, True])
def test_one_line_of_the_project_file_adds_a_metric(as_metrics):
    before, after, words = random_counts(0, 60)
    for arm, errors in (("a", before), ("b", after * 2)):
        table = pyarrow.table({"id": range(60), "correct": errors == 0, "mistakes": errors, "words": words})
        evalsql.connect().ingest(table, arm=arm, score=["correct", *(["mistakes", "words"] if as_metrics else [])])
    Path("evalsql.toml").write_text(
        '[metrics.wer]\nformula = "sum(mistakes) / sum(words)"\n[metrics.other]\nformula = "sum(absent)"'
    )
    database = evalsql.connect()
    overview = {each["metric"]: each for each in rows(database, "overview")}
    assert "other" not in overview
    assert pick(overview["wer"], "delta se") == near(*jackknife(before, after * 2, words)[:2])
    assert overview["correct"]["baseline_score"] == pytest.approx(np.mean(before == 0))
    assert row(database, "reading", metric="wer")["verdict"] == "regression"
    assert database.run("summary").num_rows == 2 * len(overview)


def test_a_formula_that_leaving_out_a_case_makes_undefined_has_no_interval():
    found = row(transcripts([1, 0, 0], [2, 0, 1], [5, 0, 0]), "delta", formula=WER)
    assert pick(found, "delta ci_low p_value") == (pytest.approx(0.4), None, None)
    assert "undefined" in found["reason"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("avg(errors)", "only sum and count"),
        ("sum(errors) / words", "outside any sum"),
        ("sum((select 1))", "cannot hold"),
        ("sum(erors) / sum(words)", "Did you mean 'errors'"),
        ("sum(errors", "not an SQL expression"),
    ],
)
def test_a_faulty_formula_is_refused(formula, message):
    with pytest.raises(EvalsqlError, match=message):
        row(transcripts([1, 2], [2, 1], [5, 5]), "delta", formula=formula)


def test_a_case_that_lacks_a_count_is_unscored():
    with pytest.raises(EvalsqlError, match="1 case unscored in 'b'"):
        row(transcripts([1, 2, 3], [2, 1, None], [5, 5, 5]), "delta", formula=WER)


def test_the_worked_macro_average():
    database = stored({"a": [0, 0, 1, 0, 1, 1, 0], "b": [1, 0, 1, 1, 1, 0, 0]}, slice=["x"] * 4 + ["y"] * 3)
    found = row(database, "delta", aggregate="macro")
    assert pick(found, "delta se") == near(0.083333, 0.220479)
    assert found["ci_high"] == pytest.approx(1 / 12 + stats.t.ppf(0.975, 4.454545) * 0.220479, abs=1e-5)
    assert database.run("summary", aggregate="macro")["score"].to_pylist() == near(11 / 24, 13 / 24)


def test_a_macro_average_refuses_a_slice_of_one_case():
    with pytest.raises(EvalsqlError, match="'y' has one"):
        row(stored({"a": [0, 1, 1], "b": [1, 1, 0]}, slice=["x", "x", "y"]), "delta", aggregate="macro")


def test_the_worked_auroc():
    scores = {"a": [0.9, 0.4, 0.6, 0.5, 0.3, 0.7] * 2, "b": [0.8, 0.7, 0.5, 0.4, 0.2, 0.6] * 2}
    database = stored(scores, expected=list("111000") * 2, slice=["x"] * 6 + ["y"] * 6)
    assert pick(step(database, "_auroc", aggregate="auroc", by="slice"), "se") == near(0.248452)
    assert pick(rows(database, "discordance", aggregate="auroc")[0], "delta ci_low") == (pytest.approx(2 / 9), None)
    with pytest.raises(EvalsqlError, match="needs 5 of each"):
        row(database, "delta", aggregate="auroc", slice="x")


@pytest.mark.parametrize("seed", range(3))
def test_auroc_agrees_with_scikit_learn_and_with_pairwise_placements(seed):
    chance = np.random.default_rng(seed)
    labels = chance.random(150) < 0.3
    scores = {arm: np.round(chance.normal(labels * gap, 1), 1) for arm, gap in (("a", 0.8), ("b", 1.4))}
    database = stored(
        {arm: each.tolist() for arm, each in scores.items()}, expected=["spam" if each else "ham" for each in labels]
    )
    found = row(database, "delta", aggregate="auroc", positive="spam")
    assert pick(found, "baseline_score candidate_score") == near(
        *(roc_auc_score(labels, each) for each in scores.values())
    )
    before, after = (np.sign(each[labels, None] - each[None, ~labels]) / 2 for each in scores.values())
    variances = [(after - before).mean(axis).var(ddof=1) / (after.shape[1 - axis]) for axis in (0, 1)]
    assert found["se"] == pytest.approx(np.sqrt(sum(variances)))
    with pytest.raises(EvalsqlError, match="--positive"):
        row(database, "delta", aggregate="auroc")


def test_the_worked_median():
    database = stored({"a": [10 * i for i in range(1, 21)], "b": [12 * i + 25 * (i % 2) for i in range(1, 21)]})
    worked = step(database, "_quantiles", percents="50")
    assert (worked["candidate_score"] - worked["baseline_score"], worked["phi"], *worked["ci"].values()) == near(
        33, 0.9, 11, 61.861739
    )
    assert pick(row(database, "delta", aggregate="p50"), "delta ci_low p_value") == (33, None, None)


@pytest.mark.parametrize(("cases", "has_interval"), [(72, False), (73, True), (100, True)])
def test_p95_is_an_order_statistic_and_needs_73_cases(cases, has_interval):
    before, after = np.random.default_rng(cases).lognormal(6, 1, (2, cases))
    found = row(stored({"a": before.tolist(), "b": after.tolist()}), "delta", aggregate="p95")
    expected = (np.quantile(each, 0.95, method="inverted_cdf") for each in (before, after))
    assert pick(found, "baseline_score candidate_score") == near(*expected)
    assert (found["ci_low"] is not None) == has_interval


def test_a_limit_that_ties_with_the_quantile_moves_out():
    grades = [1] * 10 + [3] * 80 + [4] * 10
    found = row(stored({"a": grades, "b": grades}), "delta", aggregate="p50")
    assert pick(found, "ci_low ci_high") == near(-(5**0.5), 5**0.5)


@pytest.mark.parametrize(("reduce", "expected"), [("pass@2", 0.9), ("pass^2", 0.3), ("at_least_3", 1), ("mode", 1)])
def test_the_worked_reducers(reduce, expected):
    database = stored({"a": [[1, 0, 1, 0, 1]]})
    assert database.run("summary", reduce=reduce)["score"].to_pylist() == [pytest.approx(expected)]


def test_a_case_with_too_few_repeats_is_unscored_and_graded_ones_are_refused():
    database = stored({"a": [[1, 0], [1, 1, 0]], "b": [[1], [1, 1, 1]], "graded": [[0.5, 1], [1, 1]]})
    with pytest.raises(EvalsqlError, match="1 case unscored in 'b'"):
        row(database, "delta", reduce="pass@2")
    with pytest.raises(EvalsqlError, match="counts passes"):
        row(database, "delta", candidate="graded", reduce="pass@2")


@pytest.mark.parametrize("aggregate", ["macro", "p50", "auroc", "formula"])
def test_shown_sql_gives_the_same_rows(aggregate):
    import duckdb

    chance = np.random.default_rng(0)
    contract = {"formula": "sum(score * weight) / sum(weight)"} if aggregate == "formula" else {"aggregate": aggregate}
    columns = {"slice": ["x", "y"] * 50, "expected": list("0011") * 25, "weight": list(range(100))}
    database = stored({arm: chance.random(100).tolist() for arm in "ab"}, contract=contract, **columns)
    expected = pick(row(database, "delta"), "delta ci_low")
    report = database.compare("a", "b")
    page_sql = report.origin.sql(report.definition.steps["delta"])
    for sql in (database.show("delta", baseline="a", candidate="b"), page_sql):
        with duckdb.connect("results.duckdb", read_only=True) as client:
            assert pick(client.sql(sql).to_arrow_table().to_pylist()[0], "delta ci_low") == near(*expected)
    with (
        duckdb.connect("results.duckdb", read_only=True) as client,
        pytest.raises(duckdb.Error, match="it defines score"),
    ):
        client.sql(evalsql.connect("absent.duckdb").show("delta", baseline="a", candidate="b")).fetchall()
    assert report.render("html") and "The score is" in str(report)
    with pytest.raises(EvalsqlError, match="means only"):
        row(database, "cost_weighted", default_cost=1)


def test_a_quantile_is_of_every_try_with_each_case_weighing_the_same():
    chance = np.random.default_rng(0)
    few, many = chance.lognormal(5, 1, (100, 2)), chance.lognormal(5, 1, (100, 10))
    found = row(stored({"a": few.tolist(), "b": many.tolist()}), "delta", aggregate="p95")
    expected = (np.quantile(each, 0.95, method="inverted_cdf") for each in (few, many))
    assert pick(found, "baseline_score candidate_score") == near(*expected) and found["finding"] is None


@pytest.mark.parametrize("definition", [{"aggregate": "auroc"}, {"reduce": "median"}, {"reduce": "mode"}])
def test_what_more_repeats_would_flatter_is_refused_for_unequal_numbers(definition):
    database = stored({"a": [[0.3]] * 10, "b": [[0.3, 0.4]] * 10}, expected=list("01") * 5)
    with pytest.raises(EvalsqlError, match="repeat counts differ"):
        row(database, "delta", **definition)


def test_a_formula_adds_no_placeholder_and_leaves_no_case_out():
    stored({"a": {"c0": 1}, "b": {"c0": 1}}, metric="few", weight=1)
    grades = {"a": {"c0": 4, "c1": 2, "c2": -1}, "b": {"c0": 4, "c1": 2, "c2": 5}}
    database = stored(grades, metric="grade", weight=[1, 3, 1], contract={"unscored": "-1"})
    assert row(database, "delta", metric="m", formula="sum(weight)")["candidate_score"] == 5
    found = row(database, "delta", metric="m", formula="sum(weight * grade) / sum(weight)", missing="drop")
    assert pick(found, "candidate_score delta dropped") == (2.5, 0, 1)


def test_a_formula_that_is_undefined_on_a_case_calls_no_case_better():
    database = stored({"a": [1] * 40, "b": [1, 0] * 20}, cost=0.01)
    defined = {"metric": "each", "formula": "sum(cost) / sum(score)", "direction": "lower"}
    assert pick(row(database, "delta", **defined), "finding improved") == ("worse", None)
    assert database.compare("a", "b", **defined).render("html")


def test_an_aggregate_never_passes_for_a_stored_formula():
    database = transcripts([1, 2], [2, 3], [5, 5], contract={"formula": WER})
    assert row(database, "delta", aggregate="mean")["delta"] == pytest.approx(0.2)
    with pytest.raises(EvalsqlError, match="has no macro"):
        row(database, "delta", aggregate="macro")


def test_a_macro_average_of_clustered_cases_is_that_of_their_clusters():
    chance = np.random.default_rng(1)
    arms = {arm: chance.random(40) for arm in "ab"}
    slices = ["x"] * 28 + ["y"] * 12
    stored(
        {arm: each.tolist() for arm, each in arms.items()},
        dataset="cases",
        slice=slices,
        doc=[n // 2 for n in range(40)],
    )
    database = stored(
        {arm: each.reshape(20, 2).mean(1).tolist() for arm, each in arms.items()}, dataset="docs", slice=slices[::2]
    )
    clustered = row(database, "delta", dataset="cases", aggregate="macro", cluster="doc")
    assert pick(clustered, "se ci_low") == near(
        *pick(row(database, "delta", dataset="docs", aggregate="macro"), "se ci_low")
    )
