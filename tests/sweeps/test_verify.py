import json
from pathlib import Path

import pytest
import yaml
from builders import stored

from evalsql.verify import verify
from tests.sweeps.grids import describe, graded


@pytest.fixture
def document(example_report):
    return json.loads(example_report.render("json"))


def saved(document, changes=(), name="report.yaml"):
    for field, value in dict(changes).items():
        *sections, key = field.split(".")
        holder = document
        for section in sections:
            holder = holder[section]
        holder[key] = value
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(yaml.safe_dump(document))
    return name


def faults(path, database=None):
    return [row["field"] for row in verify(path, database).to_pylist() if row["status"] == "fail"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"winner.delta": 0.0155}, "winner.delta"),
        ({"winner.score": 0.5721}, "winner.delta"),
        ({"baseline.score": 0.5}, "winner.delta"),
        ({"baseline.score": 0.51, "winner.score": 0.52, "winner.delta": 0.02}, "winner.delta"),
        ({"winner.relative_delta": 0.06}, "winner.relative_delta"),
        ({"winner.queries_tied": 332}, "measurement.queries"),
        ({"winner.queries_worse": -1, "winner.queries_tied": 405}, "winner.queries_worse"),
        ({"winner.ci95": [0.02, 0.03]}, "winner.ci95"),
        ({"winner.ci95": [0.0341, -0.0039]}, "winner.ci95"),
        ({"winner.ci95": [0.01]}, "winner.ci95"),
        ({"winner.delta": "+1.55 points"}, "winner.delta"),
        ({"winner.score": float("nan")}, "winner.score"),
        ({"baseline": None}, "baseline.score"),
        ({"cheapest.score": 0.4}, "cheapest.gap_to_winner"),
        ({"measurement.confirmation_delta.delta": 0.09}, "measurement.confirmation_delta.ci95"),
    ],
)
def test_a_slip_is_named(document, changes, field):
    assert faults(saved(document, changes))[0] == field


def test_figures_close_to_the_precision_written():
    report = """
        winner: {{score: 0.53, delta: 0.01, ci95: [-0.01, 0.03], queries_better: 2, queries_worse: 1, queries_tied: 0}}
        baseline: {{score: {}}}
        measurement: {{queries: 3}}"""
    Path("coarse.yaml").write_text(report.format("0.51"))
    Path("fine.yaml").write_text(report.format("0.5100"))
    assert (faults("coarse.yaml"), faults("fine.yaml")) == ([], ["winner.delta"])


def test_a_folder_is_checked_whole_and_exit_1_names_the_file_and_field(cli, caplog, example_report, document):
    saved(document, {"winner.queries_tied": 330}, "archive/slip.yml")
    for name in ("a.yaml", "b.json", "c.md"):
        example_report.save(f"archive/{name}")
    Path("archive/other.json").write_text("[1]")
    lines = cli("verify", "archive", status=1).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == [
        "PASS  archive/a.yaml",
        "PASS  archive/b.json",
        "FAIL  archive/slip.yml",
    ]
    assert "measurement.queries is 500" in lines[2]
    assert "2 files ('archive/c.md', 'archive/other.json')" in caplog.text
    (row,) = json.loads(cli("verify", "archive/a.yaml", "--format", "json").stdout)
    assert row == {"file": "archive/a.yaml", "status": "pass", "field": None, "problem": None}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", ["yaml", "json"])
def test_a_report_saved_by_a_windows_editor(example_report, encoding, kind):
    Path(f"report.{kind}").write_text(example_report.render(kind), encoding=encoding, newline="\r\n")
    assert verify(f"report.{kind}")["status"].to_pylist() == ["pass"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("report.md", "# Sweep", "prose and HTML are for reading"),
        ("report.yaml", "winner: [1", "Cannot read report.yaml as YAML"),
        ("report.json", "", "Cannot read report.json as JSON"),
        ("report.yaml", "delta: []", "is not a sweep report"),
        ("absent.yaml", None, "There is no file or folder absent.yaml"),
        (".", None, "There is no sweep report in ."),
    ],
)
def test_what_cannot_be_verified_is_bad_input(cli, name, text, message):
    if text is not None:
        Path(name).write_text(text)
    assert message in cli("verify", name, status=2).stderr


def test_with_a_database_a_report_that_closes_must_also_be_true(document, example):
    assert faults(saved(document), example) == []
    changes = {"winner.queries_better": 97, "winner.queries_tied": 332, "winner.config.chunk": 1024, "judge": "another"}
    assert faults(saved(document, changes)) == []
    assert faults("report.yaml", example) == ["winner.config.chunk", "winner.queries_better", "winner.queries_tied"]


def test_only_an_explicit_database_is_used(cli, monkeypatch):
    arms = graded({"base": 0, "x": 0.1, "y": 0.05})
    database = describe(stored(arms | {"y": arms["y"][1:]}), arm=["base", "x", "y"], cost_per_1k=[1, 3, 2])
    database.log.read(dataset="default", purpose="selection")
    cli("report", "sweep", "base", "--missing=zero", "--threshold=0.05", "--effect=0.1", "--power=0.9", "-o", "r.json")
    database.log.read(dataset="default", purpose="selection")
    assert "comes out again" in cli("verify", "r.json", "--db", database.path).stdout
    database.remove("base")
    monkeypatch.setenv("EVALSQL_DB", str(database.path))
    cli("verify", "r.json")
    assert "no arm 'base'" in cli("verify", "r.json", "--db", database.path, status=1).stdout
    cli("verify", "r.json", "--db", "absent.duckdb", status=2)


def test_every_parameter_that_decides_a_number_is_recorded():
    database = stored(
        graded(dict.fromkeys(["base", "x", "again"], 0)), dataset="dev", slice="all", topic=list("ab") * 30
    )
    stored(graded({"base": 0, "x": 0}), dataset="holdout", slice="all", topic=list("ab") * 30)
    describe(database, arm=["x"], sweep=["s"])
    given = {
        "sweep": "s",
        "arms": ["x"],
        "null_arm": "again",
        "reruns": ["again"],
        "confirm": "holdout",
        "slice": "all",
    }
    given |= {"same_unit": True, "threshold": 0.1, "step": 0.1, "cluster": "topic", "effect": 0.1}
    given |= {"range": "-9,9", "unscored": -9, "positive": "yes", "controls": "topic", "ignore_contract": ["unit"]}
    given |= {"weigh": "topic"}
    report = database.report("sweep", baseline="base", **given)
    public = {name for name in report.parameters if not name.startswith("_")}
    recorded = json.loads(report.render("json"))["reproduce"]["parameters"]
    # A report records a formula or an aggregate, never both.
    assert public - recorded.keys() == {"judge", "not_tested", "reindex", "confidence", "formula", "review_rows"}
    report.save("report.yaml")
    assert faults("report.yaml", database) == []


def test_a_report_that_gives_a_key_twice_is_refused(document, cli):
    path = Path(saved(document))
    path.write_text("winner: {delta: 0.9}\n" + path.read_text())
    assert "the key 'winner' appears twice" in cli("verify", path, status=2).stderr


def test_an_archive_with_the_first_wording_still_verifies():
    database = stored(graded({"base": 0, "x": 0.1}), cost=0.01, latency_ms=5.0)
    document = json.loads(database.report("sweep", baseline="base").render("json"))
    del document["cheapest"]["p50_latency_ms"]
    assert faults(saved(document, {"conclusion": "Edited."}), database) == ["cheapest.p50_latency_ms", "conclusion"]
    assert faults(saved(document, {"conclusion": "Within the searched ranges (not recorded), ..."}), database) == []


def test_a_sweep_by_auroc_counts_no_case_as_better_or_worse_and_verifies():
    rising = [number / 20 for number in range(20)]
    database = stored({"base": rising[1:] + rising[:1], "x": rising}, expected=["0"] * 10 + ["1"] * 10)
    report = database.report("sweep", baseline="base", aggregate="auroc")
    assert [(row["arm"], row["improved"], row["worsened"]) for row in report["sweep"]] == [
        ("x", None, None),
        ("base", 0, 0),
    ]
    assert "0 improved" not in repr(report)
    report.save("report.yaml")
    assert verify("report.yaml", database)["status"].to_pylist() == ["pass"]
