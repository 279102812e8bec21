"""`rm` takes an arm's text out of the file, and leaves everything else as it was."""

import os
import resource
from pathlib import Path

import duckdb
import pyarrow
import pytest

import evalsql
from evalsql import store

MARK = "confided"
DIRTY = """
import duckdb, os
db = duckdb.connect("results.duckdb")
db.execute("update arms set note = 'confided note' where arm <> 'old'")
os._exit(0)
"""


@pytest.fixture
def private(database):
    """A second arm with the mark in every text. Long and short ones are stored differently."""
    texts = [f"{MARK} {os.urandom(size).hex()}" for size in (1, 5_000)]
    columns = dict.fromkeys(("id", "input", "expected", "output", "error", "slice", "remark"), texts)
    evalsql.connect().ingest(pyarrow.table(columns | {"score": [1, 0]}), arm=MARK, contract={"unit": MARK})
    return database


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if not path.is_dir()}


def contents(path):
    with store.reading(path) as connection:
        names = connection.execute("select table_name from information_schema.tables").fetchall()
        return {name: connection.execute(f"from {name} order by all").fetchall() for (name,) in names}


def test_no_text_is_left_in_the_file_or_a_log(private, start):
    start("-c", DIRTY).wait()
    assert all(MARK.encode() in files()[name] for name in ("results.duckdb", "results.duckdb.wal"))
    assert evalsql.connect().remove(MARK) == 2
    assert {name: MARK.encode() in data for name, data in files().items()} == {"old.csv": False, str(private): False}


def test_everything_else_is_kept_with_the_ledger_and_the_users_own_tables(database):
    evalsql.connect().log.read(dataset="holdout", purpose="release", arm="old")
    with duckdb.connect(database) as connection:
        connection.execute("create table mine as select 'new' as arm; create view ours as from mine")
    before = contents(database)
    evalsql.connect().ingest(pyarrow.table({"id": ["a", "z"], "score": [1, 1]}), arm="new", contract={"unit": "x"})
    evalsql.connect().remove("new")
    assert contents(database) == before
    evalsql.connect().remove("old")
    assert contents(database)["reads"] == before["reads"] != []


def test_the_link_permissions_and_storage_version_are_kept(private):
    Path("link.duckdb").symlink_to(private)
    private.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(private, 12, 34)
    before = private.stat()
    evalsql.connect("link.duckdb").remove(MARK)
    after = private.stat()
    assert Path("link.duckdb").is_symlink() and MARK.encode() not in private.read_bytes()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    with store.reading(private) as connection:
        [(tags,)] = connection.execute("select tags from duckdb_databases() where database_name = 'store'").fetchall()
    assert tags["storage_version"] == "v1.0.0+"


def test_a_full_disk_removes_nothing(private, process):
    before = files()
    limit = (100_000, 100_000)
    result = process("rm", MARK, "-y", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "Check the free space" in result.stderr
    assert files() == before


def test_no_ingest_is_lost_among_removals(database, start):
    for arm in "xyz":
        evalsql.connect().ingest("old.csv", arm=arm)
    commands = [["rm", arm, "-y"] for arm in "xyz"] + [["ingest", "old.csv", "--arm", arm] for arm in "abc"]
    children = [start("-m", "evalsql", *command) for command in [*commands, ["sql", "from results"]]]
    assert [child.wait() for child in children] == [0] * 7
    assert [row[0] for row in contents(database)["results"]] == [*"aabbcc", "old", "old"]
