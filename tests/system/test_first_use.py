import os
import shutil
from pathlib import Path

import pytest

from evalsql import connect
from evalsql.resources import QUERIES


@pytest.fixture
def sides():
    Path("a.csv").write_text("id,score\nq1,1\nq2,0\nq3,0\n")
    Path("b.csv").write_text("id,score\nq1,0\nq2,1\nq3,1\n")
    return "a.csv", "b.csv"


def test_a_checkout_beside_an_installed_copy_is_not_an_analysts_folder(sides, cli, caplog):
    expected = cli("compare", *sides).stdout
    shutil.copytree(QUERIES, "queries")
    Path("evalsql").mkdir()
    Path("evalsql/resources.py").touch()
    Path("queries/reports/compare.text.jinja").write_text("a layout of another version")
    assert cli("compare", *sides).stdout == expected
    assert "in place of" not in caplog.text
    cli("new", "mine")
    own = [each["name"] for each in connect().queries().to_pylist() if each["origin"] != "built-in"]
    assert own == ["mine"]
    cli("check")
    assert cli("compare", *sides, "--queries", "queries").stdout == "a layout of another version\n"


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


DAMAGE = {
    "cut": lambda content, _other: content[:20],
    "empty": lambda _content, _other: b"",
    "still loads": lambda content, _other: content.replace(b"improved", b"worsened"),
    "another entry": lambda _content, other: other,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_template_cache_changes_nothing(sides, process, cache_folder, damage):
    expected = process("compare", *sides).stdout
    assert "2 improved, 1 worsened" in expected
    entries = {path: path.read_bytes() for path in cache_folder.glob("*/*.cache")}
    for path, content in entries.items():
        path.write_bytes(DAMAGE[damage](content, next(iter(entries.values()))))
    assert entries != {path: path.read_bytes() for path in entries}
    assert process("compare", *sides).stdout == expected


def test_the_template_cache_can_be_removed_under_a_running_process(sides, cache_folder):
    database = connect()
    database.run("delta", baseline="a.csv", candidate="b.csv")
    shutil.rmtree(cache_folder)
    assert "2 improved, 1 worsened" in str(database.compare(*sides))


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file sizes")
def test_the_template_cache_can_be_full(sides, process, cache_folder):
    import resource

    for _ in range(2):
        result = process("compare", *sides, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)))
        assert "2 improved, 1 worsened" in result.stdout
