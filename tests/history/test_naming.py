"""NAME@latest, NAME@previous and NAME@last7."""

import json
import random
from pathlib import Path

import numpy
import pyarrow
import pytest
from builders import pick, rows_of, stored
from scipy import stats

import evalsql
from evalsql import EvalsqlError

LAST = {"baseline": "rag@last7", "candidate": "rag@latest"}


def nights(runs, **columns):
    return stored({f"rag@2026-12-{day:02}": scores for day, scores in enumerate(runs, 1)}, **columns)


def by_case(*cases):
    return nights([[int(case[day]) for case in cases] for day in range(len(cases[0]))])


def delta(database, **parameters):
    return database.run("delta", **LAST | parameters).to_pylist()[0]


def noisy(runs=8, cases=60):
    chance = random.Random(1)
    shifts = [0.05, -0.05, 0, 0.03, -0.04, 0.02, -0.02, -0.05][:runs]
    return [[0.5 + shift + chance.uniform(-0.1, 0.1) for _ in range(cases)] for shift in shifts]


def test_the_worked_example():
    row = delta(by_case("111110", "101110", "001000", "111111"), baseline="rag@last5")
    assert pick(row, "delta p_value") == pytest.approx((-0.5, 0.126515), abs=1e-6)


def test_the_second_test_of_the_worked_example_decides_with_more_cases():
    row = delta(by_case(*["111110", "101110", "001000", "111111"] * 10), baseline="rag@last5")
    assert row["p_value"] == pytest.approx(0.061199, abs=1e-6)
    reach = stats.t.ppf(0.975, 4) * numpy.std([0.75, 0.5, 1, 0.75, 0.75], ddof=1) * 1.2**0.5
    assert (row["ci_high"], row["finding"]) == (pytest.approx(reach - 0.5), None)


def test_under_five_runs_there_is_only_the_paired_test(caplog):
    runs = noisy(4)
    row = delta(nights(runs))
    assert row["p_value"] == pytest.approx(stats.ttest_rel(runs[-1], numpy.mean(runs[:-1], axis=0)).pvalue)
    assert "Under 5 runs" in caplog.text


def test_noise_that_a_night_shares_is_no_finding_overall_or_by_slice():
    database = nights(noisy(), slice=["a", "b"] * 30)
    runs = numpy.array(noisy())
    assert stats.ttest_rel(runs[-1], runs[:-1].mean(axis=0)).pvalue < 0.05
    report = database.compare("rag@last7", "rag@latest")
    assert [row["finding"] for row in report["delta"] + report["discordance"]] == [None] * 3
    assert report["reading"][0]["floor"] is not None
    assert "rag@last7" in report.render("html")


def test_added_retired_and_unscored_cases_are_counted_in_the_result():
    database = nights([{"a": 1, "b": 1, "c": 0, "old": 1}] * 2 + [{"a": 1, "b": None, "c": 1, "new": 0, "newer": 1}])
    for baseline in ("rag@previous", "rag@last7"):
        assert pick(delta(database, baseline=baseline), "cases added retired unscored") == (2, 2, 1, 1)
        assert "2 cases added, 1 retired and 1 unscored" in database.compare(baseline, "rag@latest").render("markdown")
    with pytest.raises(EvalsqlError, match="missing from"):
        delta(database, missing="refuse")


def test_the_runs_are_those_before_the_candidate():
    database = nights([[0, 0], [1, 0], [1, 1], [0, 0]])
    assert delta(database, baseline="rag@last2", candidate="rag@previous")["baseline_score"] == 0.25
    Path("new.csv").write_text("arm,id,score\nrag,c000000,1\nrag,c000001,1\n")
    assert delta(database, baseline="rag@last2", candidate="new.csv")["baseline_score"] == 0.5
    assert delta(database, baseline="rag@latest", candidate="new.csv")["baseline"] == "rag@2026-12-04"
    with pytest.raises(EvalsqlError, match="no run before"):
        delta(database, candidate="rag@2026-12-01")


def test_runs_of_an_earlier_judge_are_left_out(caplog):
    for day, judge in enumerate("xxyyy", 1):
        stored({f"rag@{day}": [int(judge == "x"), 1]}, judge=judge)
    assert delta(evalsql.connect(), controls="judge")["delta"] == 0
    assert "leaving out 2 with another control.judge" in caplog.text
    with pytest.raises(EvalsqlError, match="contract differs"):
        delta(evalsql.connect(), controls="judge", candidate="rag@3")


def test_each_run_is_reduced_by_itself_and_keeps_its_stored_definition():
    database = evalsql.connect()
    runs = {"rag@1": [[1, 0], [0, 0]], "rag@2": [[0, 0], [0, 0]], "rag@3": [[1, 1], [1, 0]]}
    database.ingest(pyarrow.Table.from_pylist(rows_of(runs)), reduce="max", direction="lower")
    assert pick(delta(database), "baseline_score candidate_score direction") == (0.25, 1, "lower")


def test_other_aggregates_follow_or_refuse():
    runs = noisy(cases=80)
    database = nights(runs, slice=["a"] * 20 + ["b"] * 60, words=2, expected=["0", "1"] * 40)
    past, mean = numpy.array(runs[:-1]), delta(database)
    assert delta(database, aggregate="macro")["baseline_score"] == pytest.approx(
        (past[:, :20].mean() + past[:, 20:].mean()) / 2
    )
    median = delta(database, aggregate="p50")
    assert (median["baseline_score"], median["finding"]) == (numpy.quantile(past, 0.5, method="inverted_cdf"), None)
    assert {row["finding"] for row in database.run("quantiles", **LAST).to_pylist()} == {None}
    halved = delta(database, formula="sum(score) / sum(words)")
    assert pick(halved, "delta p_value") == pytest.approx((mean["delta"] / 2, mean["p_value"]))
    with pytest.raises(EvalsqlError, match="rag@previous"):
        delta(database, aggregate="auroc")


def test_what_cannot_be_resolved_is_refused():
    database = stored({"rag@abc": [1], "rag@def": [0], "n@9": [0], "n@10": [1], "one": [1], "gem@latest": [1]})
    assert database.run("summary", arm="n@latest")["arm"].to_pylist() == ["n@10"]
    assert database.run("summary", arm="gem@latest")["arm"].to_pylist() == ["gem@latest"]
    refusals = {"rag@latest": "ran first", "one@previous": "only run", "n@last2": "several runs", "rga@latest": "rag"}
    for arm, words in refusals.items():
        with pytest.raises(EvalsqlError, match=words):
            database.run("summary", arm=arm)


@pytest.mark.parametrize("query", ["pairs", "pairing", "review_queue", "churn_floor", "overview", "histogram"])
def test_every_pair_query_takes_them(query):
    nights(noisy(6, 8), output="x").run(query, **LAST)


def gate_statuses(cli, status, *options):
    rows = json.loads(cli("gate", "rag@last7", "rag@latest", "--format", "json", *options, status=status).stdout)[
        "gate"
    ]
    return {(row["rule"], row["status"]) for row in rows}


def test_the_gate_passes_a_suite_that_grew(cli):
    nights([[1, 0] * 20] * 6 + [[1, 0] * 24])
    assert gate_statuses(cli, 0) == {("no_regression", "pass")}


@pytest.mark.parametrize("part", ["metric", "slice", "task"])
def test_the_gate_fails_on_a_part_that_the_latest_runs_lack(cli, part):
    names = ["accuracy"] * 200 + ["recall"] * 6
    nights([[1] * 206] * 5 + [[1] * 200] * 2, **{part: names})
    assert ("no_lost_results", "fail") in gate_statuses(cli, 1)


@pytest.mark.parametrize("baseline", ["rag@previous", "rag@last7"])
def test_the_queue_of_new_cases_leaves_out_what_the_runs_show_to_be_flaky(baseline):
    database = by_case("11111110", "10110110", "11111111")
    queue = database.run("review_queue", baseline=baseline, candidate="rag@latest", new=True)
    assert queue["case_id"].to_pylist() == ["c000000"]


def test_commands_that_are_no_query_take_them_too(cli):
    database = nights([[1, 0]] * 3)
    database.log.variant(change="Shorter prompt", arm="rag@previous", dev_dataset="default")
    assert database.sql("select arm from variants")["arm"].to_pylist() == ["rag@2026-12-02"]
    assert "rag@2026-12-03" in cli("rm", "rag@latest", "--yes").stdout
    database.rename("rag@latest", "rag@2026-11-30")
    assert database.arm("rag@latest") == "rag@2026-12-01"
