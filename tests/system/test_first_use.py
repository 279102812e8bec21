import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from click.testing import CliRunner

from evalsql import connect
from evalsql.cli import cli as command_line
from evalsql.output.saving import atomically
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
    assert cli("compare", *sides, "--queries", "queries").stdout.startswith("a layout of another version\n")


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


@pytest.mark.parametrize("kind", [ZeroDivisionError, EOFError, MemoryError, BaseException])
@pytest.mark.parametrize(
    ("broken", "arguments"),
    [
        ("evalsql.cli.import_module", ["--help"]),
        ("evalsql.cli.named.query_folders", ["run", "delta"]),
        ("evalsql.cli.named.parameter_options", ["run", "delta"]),
        ("evalsql.cli.options.connect", ["sql", "select 1"]),
    ],
)
def test_an_unexpected_error_is_one_line_and_no_failed_check(monkeypatch, broken, arguments, kind):
    def fail(*_, **__):
        raise kind("first\nsecond")

    monkeypatch.setattr(broken, fail)
    result = CliRunner().invoke(command_line, arguments, catch_exceptions=False)
    assert result.exit_code == 2
    (line,) = result.stderr.splitlines()
    assert f"{kind.__name__}: first\\nsecond" in line


def test_an_output_that_is_a_loop_of_links_is_refused(sides, cli):
    Path("one.json").symlink_to("two")
    Path("two").symlink_to("one.json")
    assert "Cannot write one.json: Too many levels" in cli("compare", *sides, "-o", "one.json", status=2).stderr
    assert Path("one.json").is_symlink()


def test_parameters_that_are_nested_too_deeply_are_refused(sides, cli):
    Path("deep.toml").write_text("a = " + "[" * 5000 + "]" * 5000)
    assert "deep.toml: it is nested too deeply" in cli("run", "gate", *sides, "--params", "deep.toml", status=2).stderr


def test_threads_that_write_at_once_each_get_their_own_file():
    names = ["a", "b", "c"]
    all_open = Barrier(len(names))

    def write(name):
        with atomically(Path(name)) as out:
            out.write(name.encode())
            all_open.wait(60)

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(write, names))
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: name for name in names}
