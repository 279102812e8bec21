"""A sweep follows its metric's definition, or refuses it by name."""

import json
from pathlib import Path

import numpy
import pyarrow
import pytest
from builders import pick, rows_of, stored

import evalsql
from evalsql import EvalsqlError
from evalsql.verify import verify

SLICES = ["large"] * 180 + ["small"] * 20
# `wide` wins on the mean, and `even` when the two slices weigh the same.
ARMS = {
    "base": [1] * 90 + [0] * 90 + [1] * 4 + [0] * 16,
    "wide": [1] * 130 + [0] * 50 + [1] * 2 + [0] * 18,
    "even": [1] * 92 + [0] * 88 + [1] * 19 + [0],
}


def swept(arms=ARMS, **columns):
    database = stored(arms, **{"slice": SLICES} | columns)
    costs = [{"arm": arm, "cost_per_1k": len(arms) - place, "size": place} for place, arm in enumerate(arms)]
    database.ingest(pyarrow.Table.from_pylist(costs), into="arms")
    return database


def ranked(database, query="sweep", **given):
    return database.run(query, baseline="base", **given).to_pylist()


def faults(database, path="sweep.yaml"):
    return [each["problem"] for each in verify(path, database).to_pylist() if each["status"] != "pass"]


def test_an_unknown_direction_is_refused_with_the_line_to_add():
    database = swept(metric="verbosity")
    for query in ("sweep", "cheapest", "knobs"):
        with pytest.raises(EvalsqlError, match=r"under \[metrics.verbosity\]"):
            ranked(database, query)
    with pytest.raises(EvalsqlError, match="higher or lower verbosity"):
        database.report("sweep", baseline="base")
    assert ranked(database, direction="lower")[0]["arm"] == "base"
    Path("evalsql.toml").write_text('[metrics.verbosity]\ndirection = "higher"\n')
    assert ranked(evalsql.connect())[0]["arm"] == "wide"


def test_a_name_gives_the_direction():
    assert [pick(row, "arm finding") for row in ranked(swept(metric="toxicity"))] == [
        ("base", None),
        ("even", "worse"),
        ("wide", "worse"),
    ]


def test_a_declared_macro_average_is_followed():
    database = swept(contract={"aggregate": "macro"})
    macro = {arm: (numpy.mean(scores[:180]) + numpy.mean(scores[180:])) / 2 for arm, scores in ARMS.items()}
    rows = ranked(database)
    assert [pick(row, "arm score") for row in rows] == [
        (arm, pytest.approx(macro[arm])) for arm in ("even", "wide", "base")
    ]
    (pair,) = database.run("delta", baseline="base", candidate="even").to_pylist()
    assert pick(rows[0], "delta ci_low p_value") == pytest.approx(pick(pair, "delta ci_low p_value"))
    assert pick(ranked(database, "cheapest")[0], "winner eligible") == ("even", 1)
    assert [row["score"] for row in ranked(database, "knobs")] == pytest.approx(list(macro.values()))
    assert ranked(database, aggregate="mean")[0]["arm"] == "wide"
    with pytest.raises(EvalsqlError, match="aggregate of score is macro"):
        ranked(database, "surface")
    report = database.report("sweep", baseline="base", effect="2pt")
    assert "every slice weighs the same" in report.render("markdown")
    assert report["surface"][0]["verdict"] == "undetermined"


def test_a_formula_is_followed():
    words = [100] * 10 + [2] * 30
    errors = {"base": [10] * 10 + [1] * 30, "short": [20] * 10 + [0] * 30, "long": [1] * 10 + [2] * 30}
    rows = [
        {"arm": arm, "case_id": case, "score": wrong / size, "errors": wrong, "words": size}
        for arm, counts in errors.items()
        for case, (wrong, size) in enumerate(zip(counts, words, strict=True))
    ]
    database = evalsql.connect()
    database.ingest(pyarrow.Table.from_pylist(rows))
    given = {"metric": "wer", "formula": "wer=sum(errors) / sum(words)"}
    expected = [(arm, pytest.approx(sum(errors[arm]) / sum(words))) for arm in ("long", "base", "short")]
    assert [pick(row, "arm score") for row in ranked(database, **given)] == expected
    database.report("sweep", baseline="base", **given).save("sweep.yaml")
    assert faults(database) == []


def test_a_quantile_is_refused_by_name():
    with pytest.raises(EvalsqlError, match="aggregate is p95"):
        ranked(swept(), aggregate="p95")


def test_the_reducer_and_placeholders_are_followed_whatever_other_metrics_declare():
    arms = {"base": [[0, 0, 0]] * 4, "steady": [[1, 1, 1]] * 2 + [[0, 0, 0]] * 2, "lucky": [[1, 0, 0]] * 3 + [[-1] * 3]}
    database = stored(arms, contract={"reduce": "max", "unscored": "-1"})
    stored({"other": [1, 0]}, metric="f1", dataset="elsewhere")
    rows = ranked(database, missing="drop")
    assert pick(rows[0], "arm score dropped reduce") == ("lucky", 1, 1, "max")
    assert (
        database.report("sweep", baseline="base", missing="drop")["_sweep_report"][0]["reproduce"]["parameters"][
            "reduce"
        ]
        == "max"
    )


def test_a_declared_cluster_is_followed():
    database = swept(document=[case // 10 for case in range(200)], contract={"cluster": "document"})
    (pair,) = database.run("delta", baseline="base", candidate="wide").to_pylist()
    assert pair["clusters"] == 20
    assert ranked(database)[0]["ci_low"] == pytest.approx(pair["ci_low"])
    assert ranked(database, "surface")[0]["p_value"] is None
    assert ranked(database, "surface", cluster="none")[0]["p_value"] < 0.05


def test_an_effect_takes_points_and_shares_of_the_baseline():
    database = swept()
    stored({"base": [0, 0, 1]}, dataset="other")
    assert ranked(database, "surface", effect="2pt")[0]["effect"] == 0.02
    assert ranked(database, "surface", effect="10%")[0]["effect"] == 0.047
    assert database.run("surface", effect="10%")["effect"].to_pylist() == [0.066]
    with pytest.raises(EvalsqlError, match="--effect 2pt"):
        ranked(database, "surface", effect=2)


def test_an_archive_records_the_definition():
    database = swept(metric="verbosity")
    given = {"direction": "higher", "aggregate": "macro", "range": "0,1", "effect": "2pt", "threshold": "1pt"}
    database.report("sweep", baseline="base", **given).save("sweep.yaml")
    assert faults(database) == []
    Path("evalsql.toml").write_text('[metrics.verbosity]\ndirection = "lower"\naggregate = "mean"\nreduce = "max"\n')
    assert faults(evalsql.connect()) == []


def test_an_archive_with_no_definition_was_of_means():
    database = evalsql.connect()
    database.ingest(pyarrow.Table.from_pylist(rows_of(ARMS, metric="verbosity", error=["timeout"] + [None] * 199)))
    page = json.loads(database.report("sweep", baseline="base", direction="higher", errors="scored").render("json"))
    for field in ("direction", "aggregate", "errors", "cluster"):
        del page["reproduce"]["parameters"][field]
    Path("old.json").write_text(json.dumps(page))
    assert faults(database, "old.json") == []


def test_a_macro_average_over_a_meta_key_is_followed():
    database = swept(slice="all", task=SLICES)
    report = database.report("sweep", baseline="base", aggregate="macro", weigh="task")
    assert report["sweep"][0]["arm"] == "even"
    assert "every task weighs the same" in report.render("markdown")
    report.save("sweep.yaml")
    assert faults(database) == []
