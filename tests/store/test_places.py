"""The database works on any file system, in any folder, in a notebook, and through DuckDB's own tools."""

import errno
import gzip
import os
from pathlib import Path

import duckdb
import pytest
from jupyter_client.manager import run_kernel

import evalsql
from evalsql import store

KILLED = """
import os, sys, pathlib, evalsql.store
with evalsql.store.holding(pathlib.Path(sys.argv[1])) as connection:
    connection.execute("insert into slice_costs values ('x', 1)")
    os._exit(0)
"""
NOTEBOOK = """
import sys
sys.modules["ipywidgets"] = None
import evalsql
db = evalsql.connect()
db.ingest("old.csv", arm="new")
db.compare("old", "new"), db.compare("old.csv", "new"), db.audit("old", "new"), db.queries(), db.show("delta")
db.log.variant(change="x", dev_score=0.5, kept=True)
db.sql("from results"), evalsql.connect(source="old.csv").run("summary")
assert db.remove("new") == 2
assert db.sql("select current_setting('enable_progress_bar') as shown").to_pylist() == [{"shown": False}]
"""


def count(path, table="results"):
    return evalsql.connect(path).sql(f"from {table}").num_rows


def test_every_call_works_in_a_notebook_without_widgets(database, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(Path.cwd()))
    with run_kernel() as kernel:
        reply = kernel.execute_interactive(NOTEBOOK, output_hook=lambda _: None, timeout=120)["content"]
    assert reply["status"] == "ok", reply["evalue"]


@pytest.mark.parametrize("reason", [errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS])
def test_a_file_system_needs_no_hard_links(reason, database, monkeypatch):
    def refuse(*_):
        raise OSError(reason, os.strerror(reason))

    monkeypatch.setattr(os, "link", refuse)
    evalsql.connect("new.duckdb").ingest("old.csv")
    assert count("new.duckdb") == 2


@pytest.mark.parametrize("name", ["why?/r.duckdb", "why?/not?/r.duckdb", "here/why?.duckdb"])
def test_a_path_may_hold_a_question_mark(name, database, start):
    path = Path(name)
    path.parent.mkdir(parents=True)
    before = set(Path().rglob("*"))
    evalsql.connect(path).ingest("old.csv")
    assert start("-c", KILLED, path).wait() == 0
    assert store.log_path(path).exists() and count(path, "slice_costs") == 1
    evalsql.connect(path).remove("old")
    assert (count(path), count(path, "slice_costs")) == (0, 1)
    assert set(Path().rglob("*")) == before | {path}


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_duckdb_imports_its_own_export(form, fixtures):
    Path("kept.duckdb").write_bytes(gzip.decompress((fixtures / "store/0002_ledger.duckdb.gz").read_bytes()))
    views = [f"from {view} order by all" for view in ("results", "variants", "checkpoints", "reads")]
    with duckdb.connect("kept.duckdb") as old:
        expected = [old.execute(view).fetchall() for view in views]
    count("kept.duckdb")
    with duckdb.connect("kept.duckdb") as upgraded, duckdb.connect("imported.duckdb") as imported:
        upgraded.execute(f"export database 'export' (format {form})")
        imported.execute("import database 'export'")
        assert [imported.execute(view).fetchall() for view in views] == expected
    assert count("imported.duckdb") == len(expected[0])


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_confined_connection_attaches_again_and_again(is_writable, fixtures, monkeypatch):
    path = Path("results.duckdb")
    path.write_bytes(gzip.decompress((fixtures / "store/0002_ledger.duckdb.gz").read_bytes()))
    monkeypatch.setattr(os, "access", lambda *_: is_writable)
    with store.in_memory() as connection:
        connection.execute("set allowed_paths = ?", [[str(path.resolve()), str(store.log_path(path))]])
        connection.execute("set enable_external_access = false; set lock_configuration = true")
        for arm, left in [("v1", 3), ("v2", 2)]:
            with store.attached(connection, path):
                arms = connection.execute("use store; from arms").fetchall()
            assert len(arms) == (left if is_writable else 3)
            if is_writable:
                evalsql.connect().remove(arm)
