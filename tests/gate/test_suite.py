"""One gate for every dataset and metric."""

import json
from pathlib import Path

import pyarrow
import pytest
from builders import binary, pick, rows_of, stored
from scipy import stats
from statsmodels.stats.multitest import multipletests

import evalsql
from evalsql import EvalsqlError
from evalsql.query.engines.engine import Engine

STEADY = binary(70, 3, 3, 24)
BROKEN = binary(50, 25, 1, 24)


def frame(**pairs):
    """Each keyword is DATASET_METRIC, with its arms."""
    rows = []
    for name, arms in pairs.items():
        dataset, metric = name.split("_")
        rows += rows_of(arms, dataset=dataset, metric=metric, latency_ms=None)
    return pyarrow.Table.from_pylist(rows).drop_columns("latency_ms")


def gate(table, *arms, **parameters):
    return evalsql.connect(source=table).gate(*(arms or "ab"), **parameters)


def statuses(decision):
    return {pick(row, "dataset metric rule"): row["status"] for row in decision["gate"]}


def test_the_default_is_no_regression_after_holms_adjustment():
    counts = {"x_accuracy": (9, 1), "y_accuracy": (25, 1), "x_f1": (3, 3), "y_f1": (2, 8)}
    decision = gate(frame(**{name: binary(50, down, up, 24) for name, (down, up) in counts.items()}))
    expected = multipletests([stats.binomtest(down, down + up).pvalue for down, up in counts.values()], method="holm")
    found = {f"{row['dataset']}_{row['metric']}": row for row in decision["gate"]}
    assert [found[name]["p_adjusted"] for name in counts] == pytest.approx(expected[1])
    assert [found[name]["status"] for name in counts] == ["pass", "fail", "pass", "pass"]
    assert not decision and decision.status == "fail"
    assert decision.comment.startswith("**FAIL**: accuracy on y fell 24.00 points (0.7500 to 0.5100).")
    assert [row["case_id"] for row in decision["worst_cases"]] == [f"c{number:06}" for number in range(50, 60)]
    with pytest.raises(AssertionError, match="accuracy on y fell"):
        decision.assert_passed()


def test_the_drop_that_it_could_catch_is_caught_that_often():
    (found,) = gate(frame(x_accuracy=binary(200, 6, 6, 88)))["gate"]
    down, up = 6 / 300 + found["detectable_drop"], 6 / 300
    draws = stats.multinomial.rvs(300, [down, up, 1 - down - up], size=2000, random_state=0)
    caught = 2 * stats.binom.cdf(draws[:, 1], draws[:, 0] + draws[:, 1], 0.5) < 0.05
    assert 0.72 < caught.mean() < 0.9


def test_each_metric_has_its_own_rules_and_the_rest_are_not_left_unguarded():
    table = frame(x_accuracy=BROKEN, x_toxicity=binary(2, 1, 1, 96), x_f1=STEADY, x_recall=BROKEN)
    policy = {"toxicity": {"max_score": 0.02}, "f1": {"min_lower": "-10pt"}, "recall": {"no_regression": False}}
    decision = gate(table, policy=policy)
    assert statuses(decision) == {
        ("x", "accuracy", "no_regression"): "fail",
        ("x", "f1", "min_lower"): "pass",
        ("x", "toxicity", "max_score"): "fail",
    }
    assert "recall on x: no rule applies" in decision.comment
    assert statuses(gate(table, policy=policy, max_score=0.5))["x", "toxicity", "max_score"] == "pass"


def test_a_floor_for_every_metric_leaves_out_those_where_lower_is_better():
    table = frame(x_accuracy=STEADY, x_toxicity=binary(2, 1, 1, 96))
    assert statuses(gate(table, min_score=0.7)) == {
        ("x", "accuracy", "min_score"): "pass",
        ("x", "toxicity", "no_regression"): "pass",
    }
    with pytest.raises(EvalsqlError, match="Lower is better for toxicity"):
        gate(table, policy={"toxicity": {"min_score": 0.7}})


def test_metrics_that_are_defined_differently_share_one_adjustment():
    table = frame(x_accuracy=binary(50, 9, 1, 24), y_accuracy=STEADY, x_f1=STEADY, x_recall=STEADY)
    defined = gate(table, policy={"metrics": {"f1": {"range": [0, 1]}}, "gate": {"recall": {"method": "t"}}})
    assert defined["gate"][0]["p_adjusted"] == pytest.approx(4 * stats.binomtest(1, 10).pvalue)
    assert [row["method"] for row in defined["gate"]] == ["newcombe", "newcombe", "t", "newcombe"]
    assert "<code>suite_gate" not in defined.render("html") and "Every rule" in defined.render("html")


def test_latency_is_gated_by_its_own_rules_alone():
    calls = [100.0 + number for number in range(200)]
    rows = [
        *rows_of({"a": [1] * 200}, latency_ms=calls),
        *rows_of({"b": [1] * 200}, latency_ms=[each * 1.03 for each in calls]),
        *rows_of({"c": [1] * 200}, latency_ms=[each * (3 if each > 270 else 1) for each in calls]),
        *rows_of({"d": [1] * 200}),
    ]
    table = pyarrow.Table.from_pylist(rows)
    policy = {"no_regression": True, "latency_ms": {"aggregate": "p95", "min_lower": "-10%"}}
    slower = gate(table, policy=policy)
    assert slower and [pick(row, "metric rule") for row in slower["gate"]] == [
        ("latency_ms", "min_lower"),
        ("score", "no_regression"),
    ]
    assert slower["gate"][0]["required"] == pytest.approx(-28.9)
    assert [gate(table, "a", arm, policy=policy).status for arm in "cd"] == ["fail", "fail"]


def test_one_arm_gets_the_rules_that_need_no_baseline(cli):
    stored({"b": [[1, 1, 1, 1]] * 9 + [[0, 0, 0, 0]]})
    Path("evalsql.toml").write_text("[gate]\nno_regression = true\nmin_score = 0.8\n")
    assert "no_regression: there is no baseline" in cli("gate", "b").stdout
    assert "c000009" in cli("gate", "b", "--min-case-score", 0.8, status=1).stdout.splitlines()[0]
    assert "c000009" in cli("run", "gate", "b", "--min-case-score", 0.8, status=1).stdout
    assert "compares two arms" in cli("gate", "b", "--min-lower", 0, status=2).stderr
    Path("evalsql.toml").unlink()
    assert "With no baseline" in cli("gate", "b", status=2).stderr


def test_one_cause_is_told_once():
    arms = {"a": [1] * 50, "b": [None] + [1] * 49}
    table = frame(x_accuracy=arms, y_accuracy=arms, x_f1=arms, x_toxicity=arms)
    decision = gate(table)
    assert decision.status == "unknown" and decision.comment.count("--missing drop") == 1
    assert gate(table, missing="drop")
    with pytest.raises(EvalsqlError, match="3 more datasets or metrics") as refusal:
        evalsql.connect(source=table).compare("a", "b")
    assert str(refusal.value).count("--missing drop") == 1 and "--missing zero" not in str(refusal.value)


@pytest.mark.parametrize(("scale", "options"), [(1, {}), (4, {"range": "1,5"})])
def test_dropped_cases_bound_the_delta(scale, options):
    low = 1 if options else 0
    before, after = [0.5] * 97 + [None, 0.25, 0.75], [0.6] * 97 + [0.5, None, None]

    def delta(unknown_before, unknown_after):
        filled = [
            [gap if each is None else each for each in arm]
            for arm, gap in [(before, unknown_before), (after, unknown_after)]
        ]
        return scale * (sum(filled[1]) - sum(filled[0])) / 100

    arms = {
        arm: [None if each is None else low + scale * each for each in scores]
        for arm, scores in [("a", before), ("b", after)]
    }
    decision = gate(frame(x_f1=arms), missing="drop", **options)
    assert pick(decision["gate"][0], "worst_delta best_delta") == pytest.approx((delta(1, 0), delta(0, 1)))
    assert "Cases left out" in decision.comment


def test_noted_cases_are_discounted_only_if_the_policy_says_so():
    database = stored(binary(80, 12, 0, 8))
    database.note([f"c{number:06}" for number in range(80, 90)], "The index is stale", status="known")
    assert not database.gate("a", "b")
    decision = database.gate("a", "b", policy={"ignore": ["known"]})
    assert decision and pick(decision["gate"][0], "cases discounted") == (90, 10) and "discounted" in decision.comment
    database.note([f"c{number:06}" for number in range(80, 90)], "Reindexed", status="fixed")
    assert not database.gate("a", "b", policy={"ignore": ["known"]})


def test_the_comment_says_what_the_broken_cases_have_in_common():
    rows = rows_of(binary(100, 30, 0, 70), table=["none"] * 100 + ["wide"] * 30 + ["none"] * 70)
    decision = gate(pyarrow.Table.from_pylist(rows))
    assert [row["condition"] for row in decision["explain"]] in (["table=wide"], ["table=none"])
    assert "evalsql run review_queue" in decision.comment and "table=" in decision.render("html")


def test_one_run_writes_every_file_and_sets_one_status(cli):
    from junitparser import Error, Failure, JUnitXml

    odd = 'f1 <&"\x07|@all'
    database = stored(BROKEN, metric="accuracy", input="a private question", output="a private answer")
    stored(STEADY, metric=odd)
    stored({"a": [1]}, metric="recall")
    files = ["gate.md", "gate.xml", "gate.json", "gate.html"]
    shown = cli("gate", "a", "b", *(word for name in files for word in ("-o", name)), status=1).stdout
    assert shown.startswith("FAIL") and not any("private" in Path(name).read_text() for name in files)
    rows = json.loads(Path("gate.json").read_text())["gate"]
    tests = [test for suite in JUnitXml.fromfile("gate.xml") for test in suite]
    kinds = {"pass": [], "fail": [Failure], "unknown": [Error]}
    assert [(test.name, list(map(type, test.result))) for test in tests] == [
        (f"{row['metric']}: {row['rule']}".replace("\x07", "\\x07"), kinds[row["status"]]) for row in rows
    ]
    assert "@all" not in Path("gate.md").read_text()
    assert "a private question" in database.gate("a", "b", texts=True).comment


def test_the_comment_fits_however_large_the_suite():
    arms = binary(0, 20, 0, 1)
    table = frame(**{f"{'<é>' * 100}{number}_{'*' * 300}accuracy": arms for number in range(150)})
    comment = gate(table, min_score=0.5, max_regressions=0, no_regression=True, direction="higher").comment
    assert len(comment) < 65_536 and comment.startswith("**FAIL**")


def test_a_check_with_no_rows_is_unknown_unless_it_says_otherwise(cli):
    stored(STEADY)
    query = "/*\ncheck = true\n{}*/\nselect 'fail' as status from results where slice = 'typo'"
    Path("mine.sql").write_text(query.format(""))
    assert "tested nothing" in cli("run", "mine.sql", status=3).stdout
    Path("mine.sql").write_text(query.format('empty = "pass"\n'))
    cli("run", "mine.sql")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[gate]\nmin_lowr = 0", "Did you mean 'min_lower'"),
        ("[score]\nmin_cases = 'many'", "takes"),
        ("min_cases = 1\n[gate]\nmin_score = 0", "outside"),
        ("[gate.score]\ndataset = 'x'", "whole gate"),
        ("min_lower = -2", "-2pt"),
        ("min_lower = = 2", "policy.toml"),
    ],
)
def test_a_faulty_policy_is_an_error(cli, text, message):
    stored(STEADY)
    Path("policy.toml").write_text(text)
    assert message in cli("gate", "a", "b", "--policy", "policy.toml", status=2).stderr


def test_several_metrics_get_a_verdict():
    def verdict(**pairs):
        return evalsql.connect(source=frame(**pairs)).run("overview", baseline="a", candidate="b")["verdict"][0].as_py()

    better = binary(50, 1, 25, 24)
    assert verdict(x_accuracy=BROKEN, x_f1=STEADY) == "regression"
    assert verdict(x_accuracy=BROKEN, x_f1=better) == "trade"
    assert verdict(x_accuracy=STEADY, x_f1=better) == "improvement"
    assert verdict(x_accuracy=STEADY, x_f1=better, x_recall={"a": [1]}) == "undetermined"
    assert verdict(x_length=BROKEN, x_f1=better) == "undetermined"


def test_a_gate_on_one_metric_does_not_keep_naming_it():
    database = stored(binary(5, 12, 0, 3))
    assert "\n10 of the 12 that got worse.\n" in database.gate("a", "b").comment
    assert "the score is 0.2500; the policy needs at least 0.5." in database.gate("b", min_score=0.5).comment
    assert "nothing is significantly worse on 20 cases." in database.gate("b", "a").comment


def test_what_only_the_candidate_has_gets_the_rules_that_need_no_baseline():
    table = frame(x_toxicity={"a": [0, 0.1], "b": [0, 0.1]}, new_toxicity={"b": [0.5, 0.9]}, new_f1={"b": [1, 0]})
    assert statuses(gate(table)) == {("x", "toxicity", "no_regression"): "pass"}
    decision = gate(table, policy={"toxicity": {"max_score": 0.2}})
    assert statuses(decision) == {("x", "toxicity", "max_score"): "pass", ("new", "toxicity", "max_score"): "fail"}
    assert pick(decision["gate"][1], "observed baseline baseline_score delta") == (pytest.approx(0.7), None, None, None)
    assert [row["case_id"] for row in decision["worst_cases"]] == ["c000001", "c000000"]
    assert "f1 on new, toxicity on new: the baseline has no such results" in decision.comment
    assert "toxicity on new is 0.7000" in decision.render("html")
    found = statuses(gate(table, policy={"f1": {"min_score": 0.5, "min_lower": 0}}))
    assert (found["new", "f1", "min_score"], found[None, "f1", "min_lower"]) == ("pass", "unknown")
    with pytest.raises(EvalsqlError, match="The baseline has no such results"):
        gate(table, dataset="new", min_score=0.5)


def test_a_new_dataset_leaves_a_baseline_of_several_runs_as_it_is():
    table = frame(x_f1={"n@1": [0, 0], "n@2": [1, 1], "n@3": [1, 1]}, new_f1={"n@3": [0, 1, 0, 0]})
    old, new = gate(table, "n@last7", "n@3", min_score=0.5)["gate"]
    assert pick(old, "baseline_score status") == (0.5, "pass")
    assert pick(new, "candidate_score status") == (0.25, "fail")


@pytest.mark.parametrize("ignore", [None, ["known"]])
def test_a_rerun_says_which_graded_cases_count_as_worse(ignore):
    arms = {"a": [0.5] * 6, "rerun": [0.4, 0.6] * 3, "b": [0.4, 0.4, 0.5, 0.6, 0.3, 0.1]}
    table = frame(x_f1=arms, new_f1={"b": [0.3, 0.4]})
    decision = gate(table, null_arm="rerun", max_regressions=1, min_score=0.3, ignore=ignore)
    assert [pick(row, "dataset rule status") for row in decision["gate"]] == [
        ("x", "min_score", "pass"),
        ("x", "max_regressions", "fail"),
        ("new", "min_score", "pass"),
    ]
    assert decision["gate"][1]["observed"] == 2
    assert "got worse on 2 cases" in decision.render("html")
    one = evalsql.connect(source=table).run("gate", baseline="a", candidate="b", null_arm="rerun", max_regressions=1)
    assert one["observed"].to_pylist() == [2]


@pytest.mark.parametrize(
    ("cases", "changed", "status", "words"),
    [
        (80, [], "pass", "nothing is significantly worse"),
        (20, [1] * 9, "pass", "nothing is significantly worse"),
        (80, [3] + [1] * 8, "unknown", "under 10 cases differ"),
        (29, [3] + [1] * 9, "unknown", "there are under 30 cases"),
        (80, [3] + [1] * 9, "pass", "words: no rule applies"),
    ],
)
def test_a_formula_needs_cases_that_differ_and_its_columns_need_no_direction(cases, changed, status, words):
    Path("evalsql.toml").write_text('[metrics.rate]\ndirection = "lower"\nformula = "sum(slips) / sum(words)"\n')
    rows = [
        {"arm": arm, "case_id": case, "slips": after if arm == "b" else 2, "words": 10 + case % 7}
        for arm in "ab"
        for case, after in enumerate(changed + [2] * (cases - len(changed)))
    ]
    decision = gate(pyarrow.Table.from_pylist(rows))
    assert statuses(decision) == {("default", "rate", "no_regression"): status}
    assert words in decision.comment


@pytest.mark.parametrize(("broken", "status"), [(25, "unknown"), (0, "pass")])
def test_a_loss_does_not_pass_for_want_of_clusters(broken, status):
    rows = rows_of(binary(60 - broken, broken, 0, 0), document=[case // 20 for case in range(60)])
    decision = gate(pyarrow.Table.from_pylist(rows), cluster="document")
    assert decision.status == status
    assert ("with 3 clusters a loss of any size could be missed" in decision.comment) == bool(broken)


def test_a_loss_does_not_pass_where_the_whole_score_could_be_lost_unnoticed():
    before = [int(case % 5 > 0) for case in range(300)]
    after = [score * (case % 4 > 0) for case, score in enumerate(before)]
    rows = rows_of({"a": before, "b": after}, document=[case % 4 for case in range(300)])
    decision = gate(pyarrow.Table.from_pylist(rows), cluster="document")
    assert decision.status == "unknown"
    assert "with 4 clusters a loss of any size could be missed" in decision.comment


@pytest.mark.parametrize(("after", "status"), [(50, "pass"), (150, "unknown")])
def test_a_quantile_with_no_interval_passes_if_nothing_got_worse(after, status):
    arms = {"a": list(range(100, 120)), "b": list(range(after, after + 20))}
    assert gate(frame(x_delay=arms), aggregate="p95", direction="lower").status == status


def test_auroc_claims_no_count_of_regressions_and_no_blind_spot():
    scores = [case / 100 for case in range(100)]
    rows = rows_of({"a": scores, "b": [score / 10 for score in scores]}, expected=["0"] * 50 + ["1"] * 50)
    table = pyarrow.Table.from_pylist(rows)
    assert pick(gate(table, aggregate="auroc")["gate"][0], "status detectable_drop") == ("pass", None)
    assert "max_regressions cannot count them" in gate(table, aggregate="auroc", max_regressions=3).comment


def test_a_metric_with_no_scores_left_is_one_cause():
    decision = gate(frame(x_f1=STEADY, y_f1={"a": [1] * 9, "b": [None] * 9}), missing="drop")
    assert "the candidate has no scores for any case" in decision.comment
    assert "cannot be compared" not in decision.comment


def test_a_note_on_the_runs_is_made_once(caplog):
    def runs(arms, first):
        return {f"n@{night}": arms["a"] for night in range(first, 4)} | {"n@4": arms["b"]}

    table = frame(x_f1=runs(BROKEN, 1), x_loss=runs(STEADY, 1), y_f1=runs(BROKEN, 2), y_recall=runs(STEADY, 2))
    decision = gate(table, "n@last7", "n@latest", policy={"loss": {"max_score": 1}})
    for text in (decision.comment, caplog.text):
        assert text.count("has only 3 runs.") == text.count("has only 3 runs") == 1
        assert text.count("has only 2 runs for f1 on y, recall on y.") == text.count("has only 2 runs") == 1


def test_a_gate_on_one_arm_speaks_of_no_other():
    comment = gate(frame(x_f1={"b": [1] * 30 + [None]}, y_f1={"b": [None] * 9}), "b", min_score=0.5).comment
    assert "f1 on y cannot be checked: no case has a score." in comment
    assert "A case with no score is left out." in comment
    assert "arms" not in comment


def test_a_percentage_is_of_each_datasets_own_score_and_takes_no_scan_of_its_own(monkeypatch):
    steps, materialize = [], Engine.materialize

    def counted(engine, relation):
        steps.append(relation.query.name)
        materialize(engine, relation)

    monkeypatch.setattr(Engine, "materialize", counted)
    table = frame(x_f1=binary(80, 0, 0, 20), y_f1=binary(40, 0, 0, 60), x_accuracy=STEADY)
    decision = gate(table, policy={"f1": {"min_lower": "-10%"}})
    required = {row["dataset"]: row["required"] for row in decision["gate"] if row["rule"] == "min_lower"}
    assert required == pytest.approx({"x": -0.08, "y": -0.04})
    assert steps.count("tallies") == 1
