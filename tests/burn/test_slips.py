from datetime import date, timedelta
from pathlib import Path

import pytest
from builders import pick
from scipy.stats import bernoulli

import evalsql
from evalsql import EvalsqlError


@pytest.fixture
def database():
    return evalsql.connect()


@pytest.fixture
def stored(database):
    """The arm scores 2/3 on dev and 1/2 on the holdout. Both have a case 1; only `twin` is the same question."""
    Path("rows.csv").write_text(
        "arm,dataset,case_id,input,score\n"
        "a,dev,1,p,1\na,dev,d2,q,0\na,dev,twin,r,1\n"
        "a,holdout,1,s,1\na,holdout,h2,t,0\na,holdout,twin,r,1\na,holdout,h4,u,0\n"
    )
    database.ingest("rows.csv")
    return database


def listed(database, columns, **options):
    return [pick(row, columns) for row in database.log.list(**options).to_pylist()]


def test_a_mistyped_campaign_is_noticed_and_moved_into_its_place(database, cli, caplog):
    log = database.log
    log.variant(campaign="router", dev_score=0.5, kept=True)
    log.checkpoint(campaign="router", dev_score=0.5, holdout_score=0.5, dev_se=0.01, holdout_dataset="sealed")
    log.variant(campaign="routr", dev_score=0.6, kept=True)
    assert "evalsql log move routr router" in caplog.text
    log.variant(campaign="routr", dev_score=0.55, variant_id="mine")
    log.checkpoint(campaign="routr", dev_score=0.6, holdout_score=0.58, dev_se=0.01)
    log.checkpoint(campaign="router", dev_score=0.7, holdout_score=0.59, dev_se=0.01)
    assert "Moved variant v0001 of routr to router, as v0002" in cli("log", "move", "routr", "router").stdout
    columns = "campaign id parent dev_score"
    expected = [
        ("router", "v0001", None, 0.5),
        ("router", "1", None, 0.5),
        ("router", "v0002", "v0001", 0.6),
        ("router", "mine", "v0002", 0.55),
        ("router", "3", None, 0.6),
        ("router", "2", None, 0.7),
    ]
    assert listed(database, columns) == expected
    assert database.run("transfer")["transfer"].to_pylist() == pytest.approx([0.8, 0.1])
    assert cli("log", "list", "--campaign", "routr", "--withdrawn").stdout.count("withdrawn") == 3
    Path("all.jsonl").write_text(log.export())
    Path("one.jsonl").write_text(log.export("router"))
    evalsql.connect("all.duckdb").ingest("all.jsonl", into="log")
    assert listed(evalsql.connect("all.duckdb"), columns) == expected
    assert evalsql.connect("one.duckdb").ingest("one.jsonl", into="log").added == 6


def test_one_entry_moves_there_and_back(database):
    database.log.variant(dev_score=0.5, kept=True)
    database.log.variant(dev_score=0.6, kept=True, metric="accuracy")
    with pytest.raises(EvalsqlError, match="is the parent of"):
        database.log.move("default", "other", variant="v0001")
    database.log.move("default", "other", variant="v0002")
    assert listed(database, "campaign id parent") == [("default", "v0001", None), ("other", "v0001", None)]
    database.log.move("other", "default")
    assert listed(database, "campaign id parent") == [("default", "v0001", None), ("default", "v0003", "v0001")]
    database.log.variant(campaign="slow", dev_score=0.5, metric="loss")
    with pytest.raises(EvalsqlError, match="cannot be compared"):
        database.log.move("slow", "default")


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("checkpoint", {"dev_score": 0.5, "holdout_score": 0.4}, "has these scores already"),
        ("read", {"dataset": "x", "purpose": "release", "logged": date.today() + timedelta(2)}, "in the future"),
        ("variant", {"arm": "a", "dev_score": 0.7}, "scores 0.666667 on 'dev', not 0.7"),
        ("checkpoint", {"arm": "a", "holdout_score": 0.6}, "scores 0.5 on 'holdout'"),
        ("variant", {"corrects": "v0001", "dev_score": 0.9}, "not 0.9"),
        ("variant", {"dev_score": 0.7, "motivated_by": "1,d2,h2,twin"}, "2 cases of the holdout.*'h2', 'twin'"),
    ],
)
def test_a_probable_slip_is_questioned(stored, kind, fields, message):
    assert stored.log.variant(arm="a", dev_score=0.67)["dev_score"] == pytest.approx(2 / 3)
    stored.log.checkpoint(dev_score=0.5, holdout_score=0.4)
    before = stored.log.export()
    with pytest.raises(EvalsqlError, match=message):
        getattr(stored.log, kind)(**fields)
    assert stored.log.export() == before
    getattr(stored.log, kind)(**fields, anyway=True)


def test_a_leaked_holdout_is_never_healthy(stored):
    stored.log.checkpoint(dev_score=0.5, holdout_score=0.5, dev_se=0.01, holdout_se=0.01)
    stored.log.variant(dev_score=0.7, kept=True, motivated_by="h2", anyway=True)
    assert "leaked" in str(stored.log.checkpoint(dev_score=0.7, holdout_score=0.7, dev_se=0.01, holdout_se=0.01))
    report = stored.report("burn", format="table")
    assert str(report).startswith("LEAKED: ")
    assert report["leakage"][0]["holdout_cases_read"] == 1
    assert "'h2'" in str(report)


@pytest.mark.parametrize("whole", [1, 100])
def test_the_dev_error_comes_from_the_size_of_a_binary_set(database, whole):
    database.log.variant(dev_score=0.6 * whole, dev_cases=200, scoring="binary")
    database.log.checkpoint(dev_score=0.6 * whole, holdout_score=0.6 * whole, dev_se=0.05 * whole)
    assert database.log.checkpoint(dev_score=0.75 * whole, holdout_score=0.66 * whole)["band"] == "refresh"
    errors = database.run("checkpoint_scores")["dev_se"].to_pylist()
    assert errors == pytest.approx([0.05 * whole, whole * bernoulli(0.75).std() / 200**0.5])


def test_incomplete_campaigns_do_not_stop_the_others(database):
    campaigns = {"whole": {"dev_se": 0.01}, "no_error": {"dev_cases": 50}, "no_way": {"metric": "verbosity"}}
    for campaign, fields in campaigns.items():
        for score in (0.5, 0.7):
            database.log.checkpoint(campaign=campaign, dev_score=score, holdout_score=score, **fields)
    report = database.report("burn", format="table")
    assert [row["campaign"] for row in report["burn"]] == ["whole"]
    assert [note.split("'")[1] for note in report.notes if "left out" in note] == ["no_error", "no_way"]
    assert database.run("transfer")["campaign"].to_pylist() == ["whole"]
    with pytest.raises(EvalsqlError, match="no dev_se"):
        database.run("transfer", campaign="no_error")
