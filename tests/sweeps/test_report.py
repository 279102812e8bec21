import json
import runpy
import statistics
from pathlib import Path

import numpy
import pytest
import yaml
from builders import pick, stored
from pyarrow import parquet
from scipy import stats

import evalsql
from evalsql import EvalsqlError
from tests.sweeps.grids import describe, graded

UNKNOWN = "not measured"


def page(database, **parameters):
    return yaml.safe_load(database.report("sweep", **{"baseline": "base"} | parameters).render("yaml"))


def test_the_example_reproduces_its_figures(example_report, fixtures):
    found = yaml.safe_load(example_report.render("yaml"))
    assert found == json.loads(example_report.render("json"))
    assert list(found) == [
        *("sweep_id", "metric", "judge", "baseline", "winner", "cheapest", "measurement", "serving_impact"),
        *("searched", "not_tested", "conclusion", "reproduce"),
    ]
    config = {"chunk": 512, "overlap": 64, "k": 8, "rerank_depth": 50, "rewrite": True}
    assert found["baseline"] == {"run_id": "champion", "config": config, "score": 0.5120}
    winner, measured = found["winner"], found["measurement"]
    assert pick(winner, "score delta queries_better queries_worse queries_tied") == (0.5271, 0.0151, 96, 71, 333)
    assert winner["relative_delta"] == pytest.approx(0.0151 / 0.5120, rel=1e-5)
    assert (measured["queries"], measured["confirmation_delta"]["delta"]) == (500, 0.009)
    assert measured["null_arm_delta"]["delta"] == 0.001
    assert found["serving_impact"] == {
        "p50_latency_ms": {"baseline": 640, "winner": 1340},
        "cost_per_1k": {"baseline": 16.8, "winner": 49.7},
        "reindex": "5.0 h, $9.07",
    }
    assert found["searched"]["chunk"] == [256, 384, 512, 768, 1024]
    assert found["not_tested"] == ["embedding model", "hybrid search"]
    assert found["reproduce"]["evalsql_version"] == evalsql.__version__
    for words in (
        "chunk 256 to 1024",
        "500 cases",
        "'golden'",
        "ndcg@10",
        "A gain under 2.78 points",
        "+1.51 points",
        "not shown",
    ):
        assert words in found["conclusion"]

    results = parquet.read_table(fixtures / "sweep" / "results.parquet").to_pandas()
    scores = results[results.dataset == "golden"].pivot(index="case_id", columns="arm", values="score")
    interval = stats.ttest_rel(scores[winner["run_id"]], scores["champion"]).confidence_interval()
    assert winner["ci95"] == pytest.approx(interval, abs=1e-6)
    assert measured["noise_floor_sd"] == pytest.approx(statistics.stdev(scores.filter(like="rerun").mean()), abs=1e-6)


def test_the_example_is_what_its_script_makes(fixtures):
    runpy.run_path(str(fixtures / "sweep" / "make.py"))["main"](Path())
    assert Path("arms.csv").read_text() == (fixtures / "sweep" / "arms.csv").read_text()
    assert parquet.read_table("results.parquet") == parquet.read_table(fixtures / "sweep" / "results.parquet")


def test_people_see_the_page_and_markdown_lists_every_arm(example_report):
    for medium in ("table", "markdown"):
        text = example_report.render(medium)
        for words in ("0.5120", "0.5271", "+1.51 points (+2.9% relative)", "96 improved, 71 worsened, 333 tied"):
            assert words in text
    assert len(repr(example_report).splitlines()) < 45
    assert all(f"trial-{number:03}" in text for number in range(1, 361))


def test_the_same_data_in_any_order_stored_or_not_gives_the_same_bytes(process, fixtures, example):
    results = parquet.read_table(fixtures / "sweep" / "results.parquet")
    parquet.write_table(results.take(numpy.random.default_rng(0).permutation(len(results))), "shuffled.parquet")
    evalsql.connect().ingest(fixtures / "sweep" / "arms.csv", into="arms")
    options = {"baseline": "champion", "sweep": "retrieval", "method": "bootstrap"}
    flags = [f"--{name}={value}" for name, value in options.items()]
    process("report", "sweep", *flags, "--from", "shuffled.parquet", "-o", "report.yaml")
    assert Path("report.yaml").read_text() == example.report("sweep", **options).render("yaml")


def test_what_is_not_known_reads_not_measured(caplog):
    found = page(stored(graded({"base": 0, "x": 0.1})))
    assert set(pick(found, "sweep_id judge cheapest searched not_tested")) == {UNKNOWN}
    fields = "confirmation_split confirmation_delta confirmation_reads selections_against noise_floor_sd null_arm_delta"
    assert set(pick(found["measurement"], fields)) == {UNKNOWN}
    assert found["winner"]["config"] == found["serving_impact"]["cost_per_1k"]["winner"] == UNKNOWN
    assert "no cost for 2 arms" in caplog.text


@pytest.mark.parametrize(
    ("gain", "confirmed", "claim"),
    [
        (0.1, None, "is better than the baseline 'base' on the cases that chose it. It is the best of 2 arms"),
        (0.1, 0, "The gain is not shown on the confirmation split 'holdout'"),
        (0.1, -0.1, "is worse than the baseline 'base' on the confirmation split"),
        (0.015, 0.1, "is better than the baseline 'base' on the confirmation split"),
        (0.015, 0, "No gain is shown on the confirmation split"),
        (-0.1, 0.1, "No arm scored better than the baseline 'base'"),
    ],
)
def test_what_the_conclusion_claims(gain, confirmed, claim):
    database = stored(graded({"base": 0, "x": gain, "y": -0.2}), dataset="dev")
    if confirmed is not None:
        stored(graded({"base": 0, "x": confirmed}, cases=50, seed=2), dataset="holdout")
    report = database.report("sweep", baseline="base", confirm=None if confirmed is None else "holdout")
    assert claim in repr(report)


def test_the_winners_own_interval_is_no_ground_for_a_claim():
    found = page(stored(graded({"base": -0.008} | {f"arm{number}": 0 for number in range(40)}, seed=1)))
    assert found["winner"]["ci95"][0] > 0
    assert found["winner"]["p_adjusted"] > 0.05
    assert "is not shown to be better" in found["conclusion"]


def test_a_rerun_that_differs_from_the_baseline_is_called_out():
    arms = graded({"base": 0, "x": 0.1, "again": 0.08})
    found = page(stored(arms), null_arm="again", reruns=["again"])
    assert "differs significantly from its own rerun" in found["conclusion"]
    expected = statistics.stdev([numpy.mean(arms["base"]), numpy.mean(arms["again"])])
    assert pick(found["measurement"], "noise_floor_sd noise_floor_runs") == pytest.approx((expected, 2), abs=1e-6)


def test_reads_come_from_the_ledger():
    stored(graded({"base": 0, "x": 0.1}), dataset="dev")
    database = stored(graded({"base": 0, "x": 0.1}, cases=20), dataset="holdout")
    for dataset, purpose in [
        ("dev", "selection"),
        ("dev", "selection"),
        ("dev", "release"),
        ("holdout", "confirmation"),
    ]:
        database.log.read(dataset=dataset, purpose=purpose)
    database.log.checkpoint(dev_score=0.5, holdout_score=0.5, dev_se=0.01)
    measured = page(database, confirm="holdout")["measurement"]
    assert pick(measured, "selections_against confirmation_reads") == (2, 2)
    assert measured["selection_split"].startswith("dev@sha256:")
    assert measured["selection_split"].split("@")[1] != measured["confirmation_split"].split("@")[1]


def test_serving_figures_fall_back_on_the_cases_own():
    stored({"base": [0.1, 0.2, 0.3]}, latency_ms=[100, 200, 900], cost=[0.001, 0.002, 0.006])
    database = describe(
        stored({"x": [0.2, 0.4, 0.4]}, latency_ms=[1, 1, 1]), arm=["x"], latency_ms=[50], cost_per_1k=[7]
    )
    serving = page(database)["serving_impact"]
    assert serving["p50_latency_ms"] == {"baseline": 200, "winner": 50}
    assert serving["cost_per_1k"] == {"baseline": 3, "winner": 7}


def test_hundreds_of_values_of_a_knob_are_given_as_a_range():
    arms = {f"arm{number}": 0 for number in range(20)}
    database = describe(
        stored(graded(arms | {"base": 0}, cases=4)), arm=list(arms), weight=[n / 4 for n in range(1, 21)]
    )
    assert page(database)["searched"] == {"weight": "0.25 to 5.0 (20 values)"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dataset": "dev", "confidence": 0.9}, "named ci95"),
        ({"dataset": "dev", "confirm": "dev"}, "cannot also confirm it"),
        ({"dataset": "dev", "confirm": "copy"}, "holds the very questions that picked the winner"),
        ({"dataset": "dev", "confirm": "unrun"}, "'x' has no such results"),
        ({"dataset": "dev", "null_arm": "base"}, "never differs from itself"),
    ],
)
def test_refusals(options, message):
    for dataset in ("dev", "copy"):
        stored({"base": [0, 0], "x": [1, 0]}, dataset=dataset, input=["why", "how"])
    with pytest.raises(EvalsqlError, match=message):
        page(stored({"base": [0, 1]}, dataset="unrun"), **options)
