"""What changes the meaning of a result is in the result."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from builders import stored
from pyarrow import parquet

import evalsql

LEFT_OUT = "has f1 on default, so that is not compared."


@pytest.fixture
def database():
    stored({"b": [1, 0] * 20}, metric="f1")
    return stored({"a": [1, 0] * 20, "b": [1, 1] * 20, "c": [0, 1] * 20}, metric="accuracy")


@pytest.mark.parametrize("command", [["compare"], ["run", "gate", "--min-lower=-0.5"]])
@pytest.mark.parametrize("suffix", ["md", "html"])
def test_a_file_for_people_holds_the_note_and_stderr_tells_it(database, cli, caplog, command, suffix):
    cli(*command, "a", "b", "-o", f"out.{suffix}")
    assert Path(f"out.{suffix}").read_text().count(LEFT_OUT) == caplog.text.count(LEFT_OUT) == 1


@pytest.mark.parametrize("command", [["compare"], ["run", "gate", "--min-lower=-0.5"], ["run", "delta"]])
def test_a_terminal_shows_a_note_once(database, process, command):
    result = process(*command, "a", "b")
    assert (result.stdout + result.stderr).count(LEFT_OUT) == 1


def test_a_report_holds_its_notes_as_data(database):
    report = database.compare("a", "b")
    assert report.notes == [f"Only 'b' {LEFT_OUT}"]
    assert json.loads(report.render("json"))["notes"] == yaml.safe_load(report.render("yaml"))["notes"] == report.notes
    assert json.loads(report.render("jsonl").splitlines()[-1]) == {"query": "notes", "note": report.notes[0]}


def test_rows_keep_their_shape_and_arrow_has_the_notes(database, cli):
    assert len(json.loads(cli("run", "delta", "a", "b", "--format", "json").stdout)) == 1
    assert LEFT_OUT not in cli("run", "delta", "a", "b", "--format", "csv").stdout
    cli("run", "delta", "a", "b", "-o", "out.parquet")
    for table in (database.run("delta", baseline="a", candidate="b"), parquet.read_table("out.parquet")):
        assert json.loads(table.schema.metadata[b"notes"]) == [f"Only 'b' {LEFT_OUT}"]
    assert not database.run("delta", baseline="a", candidate="c").schema.metadata


def test_a_refusal_does_not_swallow_a_note(database, cli, caplog):
    stored({"short": [1, 0]}, metric="accuracy")
    cli("compare", "b", "short", status=2)
    assert LEFT_OUT in caplog.text


def test_threads_keep_their_notes_apart(database):
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda arm: len(database.compare("a", arm, format="json").notes), "bcbcbcbc")
    assert list(counts) == [1, 0] * 4


def test_a_result_has_no_chatter_and_no_absolute_path(tmp_path, monkeypatch):
    Path("labels.csv").write_text("case_id,slice\n1,x\n")
    Path("both.csv").write_text("model,id,correct\na,1,1\na,2,0\nb,1,1\nb,2,1\n")
    evalsql.connect().ingest("labels.csv", into="slices")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    [note] = evalsql.connect(tmp_path / "results.duckdb", source=tmp_path / "both.csv").compare("a", "b").notes
    assert "a slice label in PATH/TO/results.duckdb take it" in note
