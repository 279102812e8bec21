"""history, shifts, broken and flaky over a name's runs, and their report."""

import json
import re
from pathlib import Path

import numpy
import pyarrow
import pytest
from builders import pick, rows_of, stored
from scipy import stats

import evalsql
from evalsql import EvalsqlError, demo


def runs_of(scores):
    """From scores by run and case. NaN is a case that the run lacks."""
    return {
        f"rag@{run}": {f"c{case:03}": score for case, score in enumerate(row) if not numpy.isnan(score)}
        for run, row in enumerate(scores, 1)
    }


def stepped(runs=12, cases=60, broken=24, at=7):
    scores = numpy.ones((runs, cases))
    scores[at - 1 :, :broken] = 0
    return scores


def run(database, query, **parameters):
    return database.run(query, **parameters).to_pylist()


def opening(database, **parameters):
    return database.report("history", format="table", **parameters).render("table").split("\n\nLevels.")[0]


def moving_sum(scores, split, width):
    """The method's delta and variance, written out."""
    before, after = scores[max(0, split - width) : split], scores[split : split + width]
    m, n = numpy.isfinite(before).sum(axis=0), numpy.isfinite(after).sum(axis=0)
    both = (m > 0) & (n > 0)
    w = (m * n)[both] / (m + n)[both]
    u = w * (numpy.nanmean(after[:, both], axis=0) - numpy.nanmean(before[:, both], axis=0))
    return u.sum() / w.sum(), (u**2).sum() / w.sum() ** 2


def test_a_graded_history_with_gaps_and_nightly_noise_follows_the_method():
    chance = numpy.random.default_rng(0)
    scores = chance.normal(300, 40, 50) + chance.normal(0, 5, (34, 50)) + chance.normal(0, 2, (34, 1))
    scores[20:] -= 15
    scores[chance.random(scores.shape) < 0.1] = scores[:9, :10] = scores[25:, 45:] = numpy.nan
    database = stored(runs_of(scores))
    moves = run(database, "_moves")
    assert len(moves) == 33 * 5
    for row in moves:
        assert pick(row, "delta variance") == pytest.approx(moving_sum(scores, row["run"] - 1, row["width"]))
    steps = numpy.array([moving_sum(scores, split, 1) for split in range(1, 34)])
    shared = (numpy.quantile(steps[:, 0] ** 2, 0.8) / 1.6424 - numpy.median(steps[:, 1])) / 2
    [shift] = run(database, "shifts")
    delta, variance = moving_sum(scores, 20, shift["width"])
    p_value = 2 * stats.norm.sf(abs(delta) / (variance + 2 * shared / shift["width"]) ** 0.5) * 165
    assert pick(shift, "arm p_adjusted") == ("rag@21", pytest.approx(p_value, rel=1e-6, abs=0))


def test_the_level_ignores_cases_that_join_even_after_a_shift():
    scores = numpy.full((8, 40), 0.9)
    scores[:, 20:] = 0.4
    scores[3:] -= 0.2
    scores[:5, 20:] = numpy.nan
    database = stored(runs_of(scores))
    assert [row["level"] for row in run(database, "history")] == pytest.approx([0.65] * 3 + [0.45] * 5)
    assert [pick(row, "arm finding") for row in run(database, "shifts")] == [("rag@4", "worse")]


@pytest.mark.parametrize(
    ("direction", "finding", "status"),
    [("higher", "worse", "broke"), ("lower", "better", "fixed"), (None, "fell", "fell")],
)
def test_findings_follow_the_direction(direction, finding, status):
    database = stored(runs_of(stepped()), metric="verbosity")
    report = database.report("history", format="json", direction=direction)
    assert [row["finding"] for row in report["shifts"]] == [finding]
    assert {pick(row, "status since") for row in report["broken"]} == {(status, "rag@7")}


def test_a_first_failure_is_too_recent_to_tell():
    rows = run(stored(runs_of(stepped(10, 3, 1, 10))), "broken")
    assert [pick(row, "status since") for row in rows] == [("too recent", "rag@10")]


def test_one_bad_night_is_a_fall_and_a_rise_and_breaks_nothing():
    scores = numpy.ones((20, 60))
    scores[9, :40] = 0
    report = stored(runs_of(scores)).report("history", format="json")
    assert [pick(row, "arm finding") for row in report["shifts"]] == [("rag@10", "worse"), ("rag@11", "better")]
    assert {row["status"] for row in report["broken"]} == {"flaky"}


@pytest.mark.parametrize(
    ("column", "finding"), [("grader", "judge changed"), ("prompt", "setting changed"), ("build_id", "worse")]
)
def test_a_column_that_changed_for_the_whole_run_is_named(column, finding):
    rows = [
        row | {column: "a" if int(row["arm"][4:]) < 7 else "b", "host": row["arm"], "reason": f"scored {row['score']}"}
        for row in rows_of(runs_of(stepped()))
    ]
    [shift] = run(evalsql.connect(source=pyarrow.Table.from_pylist(rows)), "shifts")
    assert pick(shift, "finding changed") == (finding, None if finding == "worse" else f"{column} from 'a' to 'b'")


def test_a_changed_contract_or_knob_is_named():
    runs = list(runs_of(stepped()).items())
    stored(dict(runs[:6]), contract={"definition": "strict"})
    database = stored(dict(runs[6:]), contract={"definition": "loose"})
    Path("arms.csv").write_text("arm,top_k\n" + "".join(f"rag@{n},{5 if n < 7 else 3}\n" for n in range(1, 13)))
    database.ingest("arms.csv", into="arms")
    [shift] = run(database, "shifts")
    assert pick(shift, "finding changed") == (
        "metric changed",
        "definition from 'strict' to 'loose', top_k from '5' to '3'",
    )


def test_aggregates_are_followed_or_refused_by_name():
    database = stored(
        runs_of(stepped()), slice=["small"] * 24 + ["large"] * 36, words=2, doc=[f"d{n // 12}" for n in range(60)]
    )
    assert run(database, "shifts", aggregate="macro")[0]["delta"] == pytest.approx(-0.5)
    assert [row["level"] for row in run(database, "history", aggregate="macro")][5:7] == pytest.approx([1, 0.5])
    assert run(database, "shifts", formula="sum(score) / sum(words)")[0]["delta"] == pytest.approx(-0.2)
    assert run(database, "shifts", cluster="doc") == []
    assert [row["score"] for row in run(database, "history", aggregate="p25")][5:7] == [1, 0]
    with pytest.raises(EvalsqlError, match="p25 is not a sum"):
        database.run("shifts", aggregate="p25")


@pytest.mark.parametrize("absent", [[5], [6], [5, 6], [5, 6, 7]])
def test_a_broken_case_that_is_absent_at_the_shift_keeps_its_columns(absent):
    scores = stepped(runs=14, cases=80)
    scores[absent, 0] = numpy.nan
    rows = [row | {"kind": "table" if row["case_id"] < "c024" else "text"} for row in rows_of(runs_of(scores))]
    database = evalsql.connect(source=pyarrow.Table.from_pylist(rows))
    assert "24 cases have failed since, all with kind=table." in opening(database)


def test_a_graded_shift_is_explained_by_its_deltas():
    scores = 0.5 + 0.3 * stepped(cases=80) + numpy.random.default_rng(0).normal(0, 0.01, (12, 80))
    database = stored(runs_of(scores), kind=["<b>|x"] * 24 + ["text"] * 56)
    assert 'most of all with kind="<b>|x"' in opening(database)
    assert "<b>" not in database.report("history").render("html")


def test_cases_that_broke_without_a_shift_still_open_the_report():
    scores = (numpy.random.default_rng(0).random((24, 150)) < 0.6).astype(float)
    scores[:, :6] = stepped(24, 6, 6, 13)
    assert re.match(
        "rag shows no shift at or next to the run 'rag@13', but 6 cases have failed", opening(stored(runs_of(scores)))
    )


def test_what_could_not_be_seen_is_said():
    database = stored(runs_of(numpy.ones((3, 10))), dataset="kept")
    stored(runs_of(numpy.ones((2, 10))), dataset="lost")
    assert (
        opening(database) == "No shift was found in 3 runs of rag.\n\nThe latest run has no results for score on lost."
    )


def test_a_case_whose_question_changed_is_a_new_case():
    rows = [row | {"input": row["arm"]} for row in rows_of(runs_of(stepped()))]
    database = evalsql.connect(source=pyarrow.Table.from_pylist(rows))
    with pytest.raises(EvalsqlError, match="--match id"):
        database.run("shifts")
    assert len(run(database, "shifts", match="id")) == 1


def test_flaky_looks_across_runs():
    cases = {"broke": "1111100000", "flips": "1011011010", "steady": "1111111111"}
    database = stored({f"rag@{n}": {case: int(scores[n]) for case, scores in cases.items()} for n in range(10)})
    for arm in ("rag", "rag@latest"):
        assert [pick(row, "case_id repeats score") for row in run(database, "flaky", arm=arm)] == [("flips", 10, 0.6)]


def test_with_no_name_all_arms_are_one_history_if_their_times_differ():
    for day, row in enumerate(stepped(6, at=4), 1):
        Path(f"2026-12-0{day}.csv").write_text("id,score\n" + "".join(f"{n},{score}\n" for n, score in enumerate(row)))
    assert opening(evalsql.connect(source=".")).startswith(
        "The score fell 40.0 points at or next to the run of 4 December"
    )
    with pytest.raises(EvalsqlError, match="ran first"):
        stored({"v1": [1], "v2": [0]}).run("history")
    with pytest.raises(EvalsqlError, match="Several names have runs"):
        stored({"a@1": [1], "a@2": [0], "b@1": [1], "b@2": [1]}).run("history")


@pytest.mark.parametrize("is_stored", [False, True])
def test_one_command_finds_what_happened_in_the_demo_month(cli, is_stored):
    demo.write_month(Path("nightly"))
    if is_stored:
        cli("ingest", "nightly")
        report = json.loads(cli("report", "history", "rag", "--format", "json").stdout)
        assert {pick(row, "metric arm finding") for row in report["shifts"]} == {
            ("correct", "rag@2026-12-17", "worse"),
            ("helpfulness", "rag@2026-12-22", "judge changed"),
        }
        return
    text = cli("report", "history", "--from", "nightly").stdout
    first, second = text.split("\n\n")[:2]
    broke, too_recent = re.search(r"(\d+) broke, .*of which (\d+) changed with a shift", text).groups()
    assert f"; {int(broke) + int(too_recent)} cases have failed since" in first
    assert re.fullmatch(
        r"rag fell [\d.]+ points \(correct on manuals\) at or next to the run of 17 December \(commit \w{7}\); "
        r"\d+ cases have failed since, all with has_table=yes\.",
        first,
    )
    assert re.search("22 December .* where the judge changed: judge_model", second)


@pytest.mark.parametrize(
    ("query", "parameters"),
    [("history", {}), ("history_events", {}), ("flaky", {"arm": "rag"}), ("shifts", {"aggregate": "macro"})],
)
def test_the_last_digits_do_not_depend_on_the_order_of_the_rows(query, parameters):
    chance = numpy.random.default_rng(5)
    scores = chance.random(600) * 0.5 + chance.random((12, 600)) * 0.2 + 0.2 * stepped(12, 600, 200)
    table = pyarrow.Table.from_pylist(rows_of(runs_of(scores), slice=["x"] * 200 + ["y"] * 400))
    first, second = (
        run(evalsql.connect(source=table.take(chance.permutation(len(table)))), query, **parameters) for _ in range(2)
    )
    times = {"started_at": None}
    assert first and [row | times for row in first] == [row | times for row in second]
