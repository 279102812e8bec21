import json
import subprocess
import sys
from contextlib import nullcontext
from datetime import date

import pytest
from builders import pick, stored

import evalsql
from evalsql import EvalsqlError


@pytest.fixture
def database():
    return evalsql.connect()


def table(database, name):
    return database.sql(f"select * from {name} order by entry").to_pylist()


def test_the_date_id_parent_and_count_have_defaults(database):
    database.log.variant(dev_score=0.5, kept=True)
    database.log.variant(dev_score=0.4, kept=False)
    assert database.log.checkpoint(dev_score=0.5, holdout_score=0.5)["variants_since_last"] == 2
    database.log.variant(dev_score=0.6, kept=True, motivated_by=["007", "a,b"])
    database.log.variant(dev_score=0.7, campaign="other")
    assert database.log.checkpoint(dev_score=0.6, holdout_score=0.5)["variants_since_last"] == 1
    assert [pick(row, "campaign variant_id parent kept motivated_by") for row in table(database, "variants")] == [
        ("default", "v0001", None, True, []),
        ("default", "v0002", "v0001", False, []),
        ("default", "v0003", "v0001", True, ["007", "a,b"]),
        ("other", "v0001", None, False, []),
    ]
    assert (date.today() - table(database, "variants")[0]["logged"]).days in (0, 1)


@pytest.mark.parametrize(("given", "following"), [("v9", "v10"), ("031", "032"), ("gpt4", "v0001")])
def test_the_next_id_follows_the_campaigns_own_numbering(database, given, following):
    database.log.variant(variant_id=given, dev_score=0.5)
    assert database.log.variant(dev_score=0.5)["variant_id"] == following


def test_what_a_campaign_started_from_need_not_be_logged(database):
    database.log.variant(parent="production", dev_score=0.5, kept=False)
    assert database.log.variant(dev_score=0.6, kept=True)["parent"] == "production"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"parent": "v001"}, "The parent 'v001' is not a variant.*Did you mean 'v0001'"),
        ({"variant_id": "v0001"}, "already has a variant 'v0001'"),
        ({"variant_id": "x", "parent": "x"}, "its own parent"),
        ({"dev_score": "high"}, "--dev-score takes a number"),
        ({"dev_score": float("nan")}, "--dev-score takes a number"),
        ({"dev_score": True}, "--dev-score takes a number"),
        ({"dev_score": None}, "needs --dev-score"),
        ({"dev_score": 79}, "mix of percentages and fractions"),
        ({"dev_score": 1e308}, "past the limit"),
        ({"dev_se": -1}, "at least 0"),
        ({"logged": "01/02/2026"}, "could be 2026-01-02 or 2026-02-01"),
        ({"logged": "2026-02-30"}, "not a date"),
        ({"logged": "13/02/26"}, "not a date"),
        ({"direction": "lower"}, "Start another --campaign"),
        ({"campaign": "a,b"}, "comma"),
        ({"keep": True}, "Did you mean 'kept'"),
        ({"corrects": "v7"}, "has no variant 'v7'"),
        ({"corrects": "v0001", "variant_id": "v2"}, "id cannot change"),
        ({"withdraws": "v0001"}, "use --corrects"),
        ({"arm": "absent"}, "--dev-dataset dev. There is no"),
    ],
)
def test_a_bad_entry_is_refused_and_writes_nothing(database, fields, message):
    database.log.variant(dev_score=0.5, kept=True, direction="higher")
    before = database.log.export()
    with pytest.raises(EvalsqlError, match=message):
        database.log.variant(**{"dev_score": 0.6} | fields)
    assert database.log.export() == before


def test_a_refused_first_entry_leaves_no_database(cli, tmp_path):
    assert "--holdout-score" in cli("log", "checkpoint", "--dev-score", 0.5, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "written", ["2026-02-13T23:30:00-08:00", "13/02/2026", "2/13/2026", "Feb 13, 2026", date(2026, 2, 13)]
)
def test_a_date_with_one_reading_is_taken(database, written):
    assert database.log.read(dataset="dev", purpose="selection", logged=written)["logged"] == "2026-02-13"


def test_a_correction_changes_the_tables_and_keeps_the_history(database):
    database.log.variant(dev_score=0.5, change="first", motivated_by="a, b", logged="2026-01-01")
    database.log.checkpoint(dev_score=0.5, holdout_score=0.5)
    database.log.checkpoint(dev_score=0.6, holdout_score=0.95, dev_se=0.01)
    history = database.log.export()
    database.log.variant(corrects="v0001", kept=True)
    corrected = database.log.checkpoint(corrects=2, holdout_score=0.59)
    assert pick(corrected, "transfer reads") == (pytest.approx(0.9), 2)
    (variant,) = table(database, "variants")
    assert pick(variant, "kept change motivated_by logged") == (True, "first", ["a", "b"], date(2026, 1, 1))
    assert database.log.export().startswith(history)
    assert database.log.variant(dev_score=0.5)["parent"] == "v0001"


def test_a_withdrawn_entry_stops_counting_and_keeps_its_id(database):
    for _ in range(2):
        database.log.variant(dev_score=0.5, kept=True)
        database.log.read(dataset="holdout", purpose="release")
    with pytest.raises(EvalsqlError, match="is the parent of 'v0002'"):
        database.log.variant(withdraws="v0001")
    with pytest.raises(EvalsqlError, match="was logged after"):
        database.log.variant(corrects="v0001", parent="v0002")
    database.log.variant(withdraws="v0002")
    database.log.read(withdraws=1, note="logged twice")
    assert pick(database.log.variant(dev_score=0.5), "variant_id parent") == ("v0003", "v0001")
    assert [row["read_id"] for row in table(database, "reads")] == [2]


def test_correcting_a_setting_changes_it_for_the_campaign(database):
    for _ in range(2):
        database.log.checkpoint(dev_score=0.5, holdout_score=0.5, anyway=True)
    database.log.checkpoint(corrects=1, holdout_dataset="fresh")
    database.log.checkpoint(corrects=2, note="unrelated")
    assert [row["dataset"] for row in table(database, "reads")] == ["fresh", "fresh"]


def test_an_arm_gives_the_scores_and_errors():
    stored({"a": [1, 1, 1, 0]}, dataset="tickets")
    database = stored({"a": [0.2, 0.4, 0.9]}, dataset="holdout")
    variant = database.log.variant(arm="a", dev_dataset="tickets")
    assert pick(variant, "dev_score dev_se dev_cases scoring") == (0.75, pytest.approx(0.25), 4, "binary")
    checkpoint = database.log.checkpoint(arm="a")
    assert pick(checkpoint, "dev_score holdout_score holdout_se") == pytest.approx((0.75, 0.5, (0.13 / 3) ** 0.5))


def test_an_arm_with_unscored_cases_or_several_metrics_is_refused():
    database = stored({"a": [1, 0, None]}, dataset="dev")
    with pytest.raises(EvalsqlError, match="1 unscored result"):
        database.log.variant(arm="a")
    stored({"a": [1, 1, 1]}, dataset="dev", metric="f1")
    with pytest.raises(EvalsqlError, match="Choose one with --metric"):
        database.log.variant(arm="a")
    assert database.log.variant(arm="a", metric="score", missing="drop")["dev_score"] == 0.5


def test_a_checkpoint_says_its_ratio_or_the_gain_needed_and_the_reads_left(cli):
    def checkpoint(dev, holdout, *more):
        return cli("log", "checkpoint", "--dev-score", dev, "--holdout-score", holdout, *more).stdout

    assert "9 left of 10" in checkpoint(0.6, 0.6, "--budget", 10)
    assert "--corrects 2 --dev-se" in checkpoint(0.7, 0.7)
    assert "Transfer 0.50, refresh (provisional)" in checkpoint(0.78, 0.74, "--dev-se", 0.025)
    early = checkpoint(0.8, 0.74, "--dev-se", 0.025)
    assert "must gain 5.50 points more" in early
    assert "6 left of 10" in early
    assert "1 over the budget of 4" in cli("log", "read", "--dataset=holdout", "--purpose=release", "--budget=4").stdout


def test_the_command_line_takes_lists_and_gives_json(cli):
    printed = cli(
        "log", "variant", "--dev-score=0.5", "--kept", "--motivated-by=a,b", "--motivated-by=c", "--format=json"
    )
    assert pick(json.loads(printed.stdout)[0], "variant_id kept motivated_by") == ("v0001", True, ["a", "b", "c"])
    assert (
        "Corrected variant v0001: dev 0.5, discarded" in cli("log", "variant", "--corrects=v0001", "--discarded").stdout
    )


def test_concurrent_calls_take_different_ids(database):
    command = [sys.executable, "-m", "evalsql", "log", "variant", "--dev-score=0.5", "--kept"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [process.wait() for process in processes] == [0] * 6
    ids = [f"v{number:04}" for number in range(1, 7)]
    assert [pick(row, "variant_id parent") for row in table(database, "variants")] == list(
        zip(ids, [None, *ids], strict=False)
    )


@pytest.mark.parametrize(
    ("small", "large", "is_mixed"),
    [(0.79, 79, True), (0.05, 5, True), (0.01, 1.5, True), (0.01, 1, False), (0.5, 10, False), (0.1, 90, False)],
)
def test_the_ledger_and_a_comparison_agree_on_what_a_mix_of_scales_is(database, small, large, is_mixed):
    stored({"a": [small] * 3, "b": [large] * 3})
    database.log.variant(dev_score=small)
    with pytest.raises(EvalsqlError, match="percentages") if is_mixed else nullcontext():
        database.run("delta", baseline="a", candidate="b")
    with pytest.raises(EvalsqlError, match="percentages") if is_mixed else nullcontext():
        database.log.variant(dev_score=large)
