import json
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from builders import binary, stored

import evalsql


def in_order(page, *parts):
    positions = [page.index(part) for part in parts]
    assert positions == sorted(positions)


def test_the_demo_shows_what_a_flat_total_hides(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    in_order(
        cli("demo").stdout,
        "TRADE: The candidate is better on billing/plain-question but worse on refunds/out-of-window, warranty/",
        "Overall change: +0.40 points, 95% interval",
        "80 cases moved; 11 move",
        "41 improved, 39 worsened (net +2)",
        "(Newcombe), p 0.911 (exact McNemar)",
        "may have risen, fallen or stayed the same",
        "tracking/status",
        "the total is -508",
        "Changed answers.",
        "Not checked.",
    )
    assert not Path("results.duckdb").exists()


def test_it_closes_with_what_could_not_be_checked(cli):
    stored(binary(10, 2, 3, 5))
    page = cli("compare", "a", "b").stdout
    in_order(
        page, "UNDETERMINED", "Not checked.", "--null-arm RERUN", "--into slices", "--into slice_costs", "--map output="
    )


def test_json_maps_each_query_to_its_rows(cli):
    database = stored(binary(10, 2, 3, 5))
    found = json.loads(cli("compare", "a", "b", "--format", "json").stdout)
    assert list(found) == ["reading", "delta", "discordance", "transitions", "not_checked"]
    assert found == {name: database.run(name, baseline="a", candidate="b").to_pylist() for name in found}


def test_several_metrics_show_the_overview(cli):
    stored(binary(10, 2, 3, 5), metric="em")
    stored({"a": [1, 0], "b": [1]}, metric="f1")
    in_order(
        cli("compare", "a", "b").stdout, "--metric", "+5.00 points", "Refused, f1 on default: 1 case missing from 'b'"
    )
    assert "3 improved" in cli("compare", "a", "b", "--metric", "em").stdout


def test_an_overview_with_nothing_sound_is_a_refusal(cli):
    for metric in ("em", "f1"):
        stored({"a": [1, 0], "b": [1]}, metric=metric)
    assert "(f1): 1 case missing from 'b' (id c000001)" in cli("compare", "a", "b", status=2).stderr
    assert "missing from" in cli("run", "overview", "a", "b").stdout


def test_a_metric_that_one_arm_lacks_is_reported(cli, caplog):
    stored({"a": [1, 0]}, metric="f1")
    stored({"a": [1, 0], "b": [1, 1]}, metric="em")
    shown = cli("compare", "a", "b").stdout
    assert "1 improved" in shown
    assert "Only 'a' has f1 on default" in shown
    assert not caplog.text


def test_stored_costs_that_fall_short_are_reported_but_given_ones_are_refused(cli):
    database = stored({"a": [1, 0], "b": [0, 0]}, slice=["x", "y"])
    Path("costs.csv").write_text("slice,cost\nx,5\n")
    database.ingest("costs.csv", into="slice_costs")
    assert "no cost is stored for 'y'" in cli("compare", "a", "b").stdout
    assert "the total is -5" in cli("compare", "a", "b", "--default-cost", 1).stdout
    cli("compare", "a", "b", "--costs", "costs.csv", status=2)


def test_many_slices_fit_a_screen_and_keep_the_significant_ones(cli):
    slices = ["small"] * 14 + [f"s{position % 30}" for position in range(3000)]
    stored({"a": [1] * 14 + [0] * 1500 + [1] * 1500, "b": [0] * 14 + [1] * 1500 + [0] * 1500}, slice=slices)
    page = cli("compare", "a", "b").stdout
    assert "19 more slices, 0 of them significant" in page
    assert "\nsmall " in page


def test_each_path_is_its_own_arm_whatever_it_is_called(cli):
    for folder, score in (("old", 0), ("new", 1)):
        Path(folder).mkdir()
        Path(folder, "results.csv").write_text(f"model,id,score\nsame,q1,{score}\nsame,q2,1\n")
    (found,) = json.loads(cli("compare", "old/results.csv", "new", "--format", "json").stdout)["delta"]
    assert (found["baseline_score"], found["candidate_score"]) == (0.5, 1)
    assert found["baseline"] != found["candidate"]
    assert not Path("results.duckdb").exists()


def test_a_stored_arm_compares_with_a_frame_and_a_stored_rerun():
    database = stored({"a": {"q1": 0, "q2": 1}, "rerun": {"q1": 0, "q2": 0}})
    report = database.compare("a", pandas.DataFrame({"case_id": ["q2", "q1"], "score": [1, 1]}), null_arm="rerun")
    assert (report["delta"][0]["improved"], report["reading"][0]["floor"]) == (1, 1)


def test_a_path_that_is_not_there_is_named(cli):
    assert "no file or folder 'old.csv'" in cli("compare", "old.csv", "new.csv", status=2).stderr


def test_reading_options_without_files_are_refused(cli):
    stored(binary(1, 1, 1, 1))
    assert "--from" in cli("compare", "a", "b", "--exact-match", status=2).stderr


def test_a_harness_export_compares_through_map_alone(cli, corpus):
    files = sorted((corpus / "lighteval/produced-lighteval-0.13.0").glob("details/toy/*/*/details_toy_gen*"))
    page = cli("compare", *files, "--map", "case_id=doc.id", "--map", "score=metric.em", "--format", "json").stdout
    (found,) = json.loads(page)["delta"]
    assert (found["cases"], found["baseline_score"], found["candidate_score"]) == (20, 0.55, 0.75)


def test_an_idle_handle_blocks_no_other_process(process):
    database = stored(binary(1, 1, 1, 1))
    table = database.run("summary")
    Path("c.csv").write_text("case_id,score\nq,1\n")
    process("ingest", "c.csv")
    assert (table.num_rows, database.run("summary").num_rows) == (2, 3)


@pytest.mark.parametrize("source", [[], ["--from", "tickets.csv"]])
def test_compare_imports_no_heavy_library(fixtures, source):
    Path("tickets.csv").write_bytes((fixtures / "tickets.csv").read_bytes())
    evalsql.connect().ingest("tickets.csv")
    command = [sys.executable, "-X", "importtime", "-m", "evalsql", "compare", "v1", "v2", *source]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"pyarrow", "numpy", "pandas", "sqlglot", "rich", "yaml", "pyspark"}


def test_tiny_scores_are_shown_in_their_own_unit():
    text = repr(stored({"a": [5e-9, 7e-9], "b": [4e-9, 5e-9]}, metric="mse").compare("a", "b"))
    assert "Delta -1.5e-09," in text
    assert "points" not in text


@pytest.mark.parametrize(
    ("command", "defaults", "expected"),
    [
        ("compare b", 'baseline = "a"', ("a", "b")),
        ("compare b", 'candidate = "c"', ("b", "c")),
        ("compare b --params own.toml", 'baseline = "a"', ("b", "c")),
        ("compare --baseline a b", "", ("a", "b")),
        ("gate b", 'baseline = "a"', ("a", "b")),
        ("gate b", 'baseline = "a"\ncandidate = "c"', ("a", "b")),
    ],
)
def test_an_only_arm_is_the_side_that_is_still_needed(cli, command, defaults, expected):
    stored({arm: [1, 0, 1] for arm in "abc"})
    Path("evalsql.toml").write_text(f"[defaults]\n{defaults}\n")
    Path("own.toml").write_text('candidate = "c"')
    report = json.loads(cli(*command.split(), "--format", "json").stdout)
    first = (report.get("delta") or report["gate"])[0]
    assert (first["baseline"], first["candidate"]) == expected
