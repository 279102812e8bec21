import tomllib
from pathlib import Path

import pyarrow
import pytest

import evalsql

WIDE = "id,toxicity,vibe,note\n1,0.25,7,a\n2,0.5,-1,b\n3,0.5,9,c\n"


def written():
    text = Path("evalsql.toml").read_text(encoding="utf-8")
    evalsql.connect().queries()
    return text, tomllib.loads(text)


def test_it_describes_the_database_and_changes_no_result(cli):
    Path("a.csv").write_text(WIDE)
    cli("ingest", "a.csv", "--score", "toxicity", "--score", "vibe", "--direction", "toxicity=higher")
    before = evalsql.connect().run("summary", metric="toxicity").drop_columns("direction_from")
    cli("init")
    text, settings = written()
    assert settings == {"read": {}, "defaults": {}, "metrics": {"toxicity": {"direction": "higher"}, "vibe": {}}}
    assert all(part in text for part in ("as declared", "seen: 0.25 to 0.5", "# unscored = [-1]", "# direction ="))
    assert evalsql.connect().run("summary", metric="toxicity").drop_columns("direction_from") == before


def test_the_options_go_into_it(cli):
    Path("a.csv").write_text("key,gold,output\n1,a,a\n2,b,a\n")
    cli("init", "a.csv", "--map", "case_id=key", "--compute", "f1", "--positive", "a", "--db", "my.duckdb")
    _, settings = written()
    assert settings["read"] == {"map": {"case_id": "key"}, "compute": ["f1"], "positive": "a"}
    assert (settings["database"], settings["metrics"]) == ("my.duckdb", {"f1": {"direction": "higher"}})
    cli("ingest", "a.csv")


def test_it_finds_files_and_their_columns_of_numbers(cli):
    Path("a.csv").write_text(WIDE)
    Path("package.json").write_text('{"name": "x"}')
    cli("init")
    text, settings = written()
    assert settings["metrics"] == {"toxicity": {"direction": "lower"}}
    assert "# [metrics.vibe]" in text and "Not read: 'package.json'" in text and "metrics.note" not in text


def test_names_stay_text():
    names = ['a"]\n[read]\nx = "', "rouge.l", "back\\slash\x1b\x7f", "猫 😀"]
    evalsql.connect(source=pyarrow.table({"id": [1] * 4, "metric": names, "score": [1] * 4})).init()
    assert set(written()[1]["metrics"]) == set(names)


def test_with_nothing_to_describe_it_still_loads(cli):
    cli("init")
    assert "No results were found" in written()[0]


@pytest.mark.parametrize("folder", [".", "below"])
def test_it_neither_overwrites_nor_hides_a_file(cli, monkeypatch, tmp_path, folder):
    Path("evalsql.toml").write_text("not toml")
    Path("below").mkdir()
    monkeypatch.chdir(folder)
    assert "Edit" in cli("init", status=2).stderr
    assert [path.read_text() for path in tmp_path.rglob("*.toml")] == ["not toml"]
