import pyarrow
import pytest
from builders import pick, row, rows, stored
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from evalsql import EvalsqlError, connect


def refused(database, message, query="delta", **parameters):
    with pytest.raises(EvalsqlError, match=message):
        rows(database, query, **parameters)


def test_cases_pair_by_id_not_by_order():
    found = row(stored({"a": {"q1": 1, "q2": 0}, "b": {"q2": 0, "q1": 1}}), "delta")
    assert pick(found, "improved worsened tied") == (0, 0, 2)


@pytest.mark.parametrize(
    "query", ["delta", "pairs", "discordance", "histogram", "reading", "review_queue", "transitions"]
)
def test_every_pair_query_refuses_a_missing_case(query):
    database = stored({"a": {"q1": 1, "q2": 0}, "b": {"q1": 1}})
    refused(database, r"1 case missing from 'b' \(id q2\).*--missing drop", query)


@pytest.mark.parametrize("query", ["pairing", "histogram", "transitions", "review_queue", "churn_floor"])
def test_one_set_of_options_serves_the_two_arm_queries(query):
    database = stored({"a": [1, 0], "b": [1, 1], "rerun": [1, 0]})
    assert rows(database, query, null_arm="rerun", confidence=0.9, method="t") == rows(
        database, query, null_arm="rerun"
    )


def test_an_unanswered_query_never_raises_the_score(caplog):
    database = stored({"a": {"q1": 0.5, "q2": 0.1}, "b": {"q1": 0.5}})
    assert pick(row(database, "delta", missing="drop"), "cases delta dropped") == (1, 0, 1)
    assert "1 case missing from 'b'" in caplog.text
    assert pick(row(database, "delta", missing="zero"), "cases delta zeroed") == (2, approx(-0.05), 1)
    assert [pick(each, "case_id problem") for each in rows(database, "pairing")] == [("q2", "missing from candidate")]


def test_errors_never_raise_the_score():
    database = stored({"a": [1, 1, 0, 0, 0, 0, 0, 0], "b": [1, 1, 0, 0, 0, 0, None, None]})
    refused(database, "2 cases unscored in 'b'")
    dropped = row(database, "delta", missing="drop")
    assert pick(dropped, "cases delta dropped worst_delta best_delta") == (6, 0, 2, 0, 0.25)
    assert pick(row(database, "delta", missing="zero"), "baseline_score candidate_score") == (0.25, 0.25)


def test_zero_is_refused_where_lower_is_better():
    refused(stored({"a": [2, 3], "b": [2]}, contract={"direction": "lower"}), "lower is better", missing="zero")


def test_nothing_left_to_pair_is_refused():
    refused(stored({"a": {"x": 1}, "b": {"y": 1}}), "no case has a score in both", missing="drop")


@pytest.mark.parametrize(("column", "problem"), [("input", "input changed"), ("expected", "expected answer changed")])
def test_ids_on_the_wrong_questions_are_refused(column, problem):
    stored({"a": {"2": 1, "5": 0}}, **{column: ["x", "y"]})
    database = stored({"b": {"5": 1, "2": 0}}, **{column: ["x", "y"]})
    refused(database, rf"2 cases whose {problem} \(ids 2, 5\).*--match id", missing="drop")
    assert row(database, "delta", match="id")["cases"] == 2


def test_what_only_one_arm_knows_is_no_conflict():
    stored({"a": [1, 0]}, input=["x", "y"], slice=["s", "t"])
    assert [pair["slice"] for pair in rows(stored({"b": [1, 1]}), "pairs")] == ["s", "t"]


def test_conflicting_slices_are_refused_until_labels_override_them():
    stored({"a": {"q": 1, "r": 1}}, slice=["s", "u"])
    database = stored({"b": {"q": 1, "r": 0}}, slice=["t", "u"])
    refused(database, "1 case whose slice differs")
    refused(database, "1 case whose slice differs", slice="s")
    assert row(database, "delta", slice="u")["delta"] == -1
    database.ingest(pyarrow.table({"case_id": ["q"], "slice": ["v"]}), into="slices")
    assert [pair["slice"] for pair in rows(database, "pairs")] == ["v", "u"]


def test_a_declared_contract_that_differs_is_refused():
    stored({"a": [1, 0]}, contract={"control.threshold": "0.5"})
    stored({"same": [1, 1]}, contract={"control.threshold": "0.50"})
    database = stored({"b": [1, 1]}, contract={"control.threshold": "0.65"})
    refused(database, "control.threshold is '0.5' against '0.65'")
    assert row(database, "delta", candidate="same")["delta"] == 0.5


def test_fractions_against_percentages_are_refused():
    database = stored({"a": [0.7, 0.8, 0.6], "b": [72, 80, 61]})
    refused(database, "'a' looks like fractions.*'b' like percentages.*--same-unit")
    refused(database, "'a' looks like fractions", baseline="b", candidate="a")
    assert row(database, "delta", same_unit=True)["improved"] == 3


def test_slices_on_different_scales_are_refused():
    scores = {"a": [0.7, 0.8, 65, 70], "b": [0.6, 0.9, 66, 75]}
    refused(stored(scores, slice=["em", "em", "f1", "f1"]), "slice 'em' of 'a' looks like fractions")
    assert row(connect(), "delta", slice="f1")["delta"] == 3


@pytest.mark.parametrize("options", [{"contract": {"unit": "count"}}, {"metric": "cost"}])
def test_a_declared_unit_or_an_expense_is_not_a_mixed_scale(options):
    assert row(stored({"a": [0.7, 0.8], "b": [72, 80]}, **options), "delta")["cases"] == 2


@pytest.mark.parametrize(
    ("reduce", "scores"), [("mean", (1 / 3, 2 / 3)), ("median", (0, 1)), ("max", (1, 1)), ("min", (0, 0))]
)
def test_repeats_are_reduced_alike_on_both_sides(reduce, scores):
    found = row(stored({"a": [[1, 0, 0]], "b": [[0, 1, 1]]}), "pairs", reduce=reduce)
    assert pick(found, "baseline_score candidate_score") == approx(scores)


def test_best_of_k_refuses_unequal_repeats():
    database = stored({"a": [[1, 0], [0, 0]], "b": [[0, 1, 1], [0, 0]]})
    refused(database, "1 case whose repeat counts differ", reduce="max")
    refused(database, "from 2 to 3 repeats", baseline="b", reduce="min")
    assert row(database, "delta")["cases"] == 2


def test_an_unscored_repeat_is_refused_dropped_or_zeroed():
    database = stored({"a": [[1, 1]], "b": [[1, None]]})
    refused(database, "unscored in 'b'")
    assert row(database, "pairs", missing="drop")["candidate_score"] == 1
    assert row(database, "pairs", missing="zero")["candidate_score"] == 0.5


def test_latency_counts_once_per_case_and_lower_is_better():
    for metric in ("x", "y"):
        stored({"a": [1, 1]}, metric=metric, latency_ms=[100.0, 300.0])
        database = stored({"b": [1, 1]}, metric=metric, latency_ms=[50.0, 150.0])
    assert pick(row(database, "delta", metric="latency_ms"), "cases delta improved scale") == (2, -100, 2, "own")
    refused(database, "--metric x, .*--metric y")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"candidate": "tuend"}, "no arm 'tuend'. Did you mean 'tuned'"),
        ({"metric": "Score"}, "no metric 'Score'. Did you mean 'score'"),
        ({"dataset": "defualt"}, "Did you mean 'default'"),
        ({"slice": "biling"}, "no slice 'biling'. Did you mean 'billing'"),
        ({"candidate": "elsewhere"}, "share no results.*'elsewhere' has score on holdout"),
    ],
)
def test_a_mistyped_name_is_an_error_with_near_matches(parameters, message):
    stored({"elsewhere": [1]}, dataset="holdout")
    refused(stored({"a": [1], "b": [0], "tuned": [1]}, slice="billing"), message, **parameters)


def test_summary_reduces_repeats_before_the_standard_error():
    (found,) = stored({"a": [[1, 1, 1], [0, 0, 0]]}).run("summary").to_pylist()
    assert pick(found, "cases score se") == (2, 0.5, 0.5)
    assert pick(found, "ci_low ci_high") == approx(proportion_confint(1, 2, method="wilson"))


def test_summary_takes_its_mean_and_error_over_the_same_cases():
    (found,) = stored({"a": [1, 0, 1, 1, 1, 1, 1, 1, 0, 0]}, slice=["x"] * 2 + ["y"] * 8).run("summary").to_pylist()
    assert pick(found, "score se") == approx((0.7, 0.1528), abs=5e-5)


def test_summary_of_graded_unscored_and_constant_arms():
    graded = [0.2, 0.9, 0.4, 0.45]
    a, b, c = stored({"a": [*graded, None], "b": [0.3, 0.3], "c": [None]}).run("summary").to_pylist()
    assert pick(a, "cases unscored ci_low ci_high") == approx(
        (4, 1, *stats.ttest_1samp(graded, 0).confidence_interval())
    )
    assert pick(b, "score ci_low") == (0.3, None)
    assert pick(c, "cases unscored score se ci_low") == (0, 1, None, None, None)


def test_flaky_lists_the_cases_whose_repeats_disagree():
    database = stored({"a": {"steady": [1, 1], "wild": [0, 1], "mild": [0.5, 0.75]}, "b": {"steady": [0, 1]}})
    assert database.run("flaky", arm="a").column("case_id").to_pylist() == ["wild", "mild"]


def test_a_mistyped_slice_is_not_a_list_of_no_problems():
    database = stored({"a": [1, 0], "b": [0, None]}, slice="billing")
    assert row(database, "pairing", slice="billing")["problem"] == "unscored in candidate"
    with pytest.raises(EvalsqlError, match="Did you mean 'billing'"):
        rows(database, "pairing", slice="biling")


def test_what_changes_in_only_one_repeat_is_refused_too():
    def repeats(arm, expected, topics):
        return pyarrow.table(
            {
                "arm": [arm] * 2,
                "id": ["q"] * 2,
                "repeat": [0, 1],
                "score": [1, 0],
                "expected": expected,
                "topic": topics,
            }
        )

    database = connect(source=[repeats("a", ["x", "x"], ["s", "t"]), repeats("b", ["x", "z"], ["s", "t"])])
    refused(database, "expected answer changed")
    refused(database, "label differs", "discordance", match="id", by="topic")


def test_summary_keeps_its_precision_on_scores_with_a_large_offset():
    scores = [1e9 + offset for offset in (1, 5, 9, 20, 40, 33, 21)]
    assert stored({"a": scores}).run("summary")["se"].to_pylist() == approx([stats.sem(scores)])
