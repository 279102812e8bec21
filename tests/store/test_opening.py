"""Which files open, how they are migrated, and how a held file is waited for."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import evalsql
from evalsql import EvalsqlError, store
from evalsql.store import schema

HOLD = "import duckdb, sys; db = duckdb.connect(sys.argv[1], sys.argv[2] == 'reader'); print(flush=True); input()"


def arms(path):
    with store.reading(path) as connection:
        return connection.execute("select arm, count(*) from results group by arm order by arm").fetchall()


def foreign(path):
    path.unlink()
    with duckdb.connect(path) as connection:
        connection.execute("create table results (x integer)")


def newer(path):
    with duckdb.connect(path) as connection:
        connection.execute(f"insert into {schema.LEDGER} values ('9999_future', now())")


def sqlite(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("create table results (x)")


def scrambled(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:12_288] + b"\x55" * (len(whole) - 12_288))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (foreign, "not evalsql's"),
        (newer, "newer evalsql"),
        (sqlite, "not an evalsql database"),
        (lambda path: path.write_text("id,score\na,1\n"), "not an evalsql database"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (scrambled, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_to_use_is_refused_untouched(spoil, message, database, cli):
    spoil(database)
    before = database.read_bytes()
    for command in (["ingest", "old.csv", "--arm", "new"], ["rm", "old", "--yes"], ["sql", "from results"]):
        assert message in cli(*command, status=2).output
    assert database.read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["old.csv", "results.duckdb"]


def test_only_a_write_that_succeeds_leaves_a_database(cli):
    assert "There is no database" in cli("rm", "x", "--yes", status=2).output
    with pytest.raises(ZeroDivisionError), store.writing(Path("new.duckdb")):
        raise ZeroDivisionError
    with pytest.raises(EvalsqlError, match="no folder"), store.writing(Path("typo/new.duckdb")):
        pass
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["temp.duckdb", "it's [1]*.db", "md:x", "results.csv"])
def test_a_database_may_have_any_name(name, database):
    evalsql.connect(name).ingest("old.csv")
    assert arms(Path(name)) == [("old", 2)]


def test_a_read_only_file_can_be_queried(database):
    database.chmod(0o444)
    before = database.stat().st_mtime_ns
    assert arms(database) == [("old", 2)]
    assert database.stat().st_mtime_ns == before


def test_the_storage_version_is_one_that_duckdb_1_reads(database):
    with store.reading(database) as connection:
        [(tags,)] = connection.execute("select tags from duckdb_databases() where database_name = 'store'").fetchall()
    assert tags["storage_version"] == "v1.0.0+"


@pytest.fixture
def next_migration(database, monkeypatch):
    folder = shutil.copytree(schema.MIGRATIONS, Path("migrations").resolve())
    monkeypatch.setattr(schema, "MIGRATIONS", folder)
    return folder / "9000_next.sql"


@pytest.mark.parametrize("is_writable", [True, False])
def test_an_older_database_is_upgraded_or_read_through_a_copy(is_writable, database, next_migration, monkeypatch):
    next_migration.write_text("create view added as select count(*) from results;")
    monkeypatch.setattr(os, "access", lambda *_: is_writable)  # Permissions do not bind root, who may run the tests.
    before = database.read_bytes()
    with store.reading(database) as connection:
        assert connection.execute("from added").fetchall() == [(2,)]
    assert (database.read_bytes() != before) == is_writable


def test_a_failed_migration_leaves_nothing_of_itself(database, next_migration):
    next_migration.write_text("delete from _results; select error('halfway');")
    with pytest.raises(duckdb.Error, match="halfway"), store.writing(database):
        pass
    next_migration.unlink()
    assert arms(database) == [("old", 2)]


@pytest.mark.parametrize(("holder", "waiter"), [("reader", store.writing), ("writer", store.reading)])
def test_a_wait_is_bounded_and_names_the_holder(holder, waiter, database, start, monkeypatch):
    child = start("-c", HOLD, database, holder)
    child.stdout.readline()
    monkeypatch.setenv("EVALSQL_WAIT", "0.1")
    with pytest.raises(EvalsqlError, match=rf"still in use by .*PID {child.pid}\b"), waiter(database):
        pass
    monkeypatch.delenv("EVALSQL_WAIT")
    threading.Timer(0.2, child.stdin.close).start()
    with waiter(database) as connection:
        assert connection.execute("select count(*) from results").fetchall() == [(2,)]


def test_threads_take_turns_too(database):
    threads = [
        threading.Thread(target=evalsql.connect(database).ingest, args=["old.csv"], kwargs={"arm": arm})
        for arm in "xyz"
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert arms(database) == [("old", 2), ("x", 2), ("y", 2), ("z", 2)]


@pytest.mark.parametrize("variable", ["EVALSQL_WAIT", "EVALSQL_MEMORY_LIMIT"])
def test_a_bad_setting_is_named(variable, database, monkeypatch):
    monkeypatch.setenv(variable, "plenty")
    with pytest.raises(EvalsqlError, match=variable):
        arms(database)


def test_a_new_reader_lets_a_waiting_writer_go_first(database, start):
    holder = start("-c", HOLD, database, "reader")
    holder.stdout.readline()
    writer = start("-m", "evalsql", "ingest", "old.csv", "--arm", "new")
    while "Waiting for" not in (line := writer.stderr.readline()):
        assert line
    threading.Timer(0.5, holder.stdin.close).start()
    assert arms(database) == [("new", 2), ("old", 2)]
    assert writer.wait() == 0
    assert sorted(path.name for path in Path().iterdir()) == ["old.csv", "results.duckdb"]


def test_a_read_within_a_read_neither_waits_for_a_writer_nor_lets_it_in(database, start, caplog):
    with store.reading(database):
        arms(database)
        writer = start("-m", "evalsql", "ingest", "old.csv", "--arm", "new")
        while "Waiting for" not in (line := writer.stderr.readline()):
            assert line
        assert arms(database) == [("old", 2)]
    assert "Waiting" not in caplog.text


def test_a_writer_killed_while_waiting_holds_no_one_up(database, start, caplog):
    with store.reading(database):
        writer = start("-m", "evalsql", "ingest", "old.csv", "--arm", "new")
        while "Waiting for" not in (line := writer.stderr.readline()):
            assert line
        writer.kill()
        writer.wait()
    assert arms(database) == [("old", 2)]
    assert "Waiting" not in caplog.text
    evalsql.connect(database).remove("old")
    assert sorted(path.name for path in Path().iterdir()) == ["old.csv", "results.duckdb"]
