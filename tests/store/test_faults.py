"""Real processes that are killed, interrupted, out of disk or racing leave the old state or the new, whole."""

import resource
import shutil
import signal
import time
from pathlib import Path

import duckdb
import pytest

from evalsql import store
from evalsql.store import schema

# Runs a command, and signals itself as it starts the first statement of a write that holds some words.
SIGNALLED = """
import os, sys, threading, duckdb
from pathlib import Path
from evalsql.cli import cli
from evalsql.store import schema

number, words, migrations, *command = sys.argv[1:]
schema.MIGRATIONS, connect, seen = Path(migrations), duckdb.connect, []

class Watched:
    def __init__(self, *arguments, **options):
        self.connection = connect(*arguments, **options)
    def __getattr__(self, name):
        return getattr(self.connection, name)
    def execute(self, query, *parameters):
        if seen or str(query).startswith(("begin", "checkpoint")):
            seen.append(query)
        if seen and words in str(query) and "sent" not in seen:
            seen.append("sent")
            sender = threading.Thread(target=os.kill, args=(os.getpid(), int(number)))
            sender.start()
            self.connection.execute(query, *parameters)
            sender.join()
            return self.connection
        return self.connection.execute(query, *parameters)

duckdb.connect = Watched
cli(command)
"""
# DuckDB may notice Ctrl-C at once or only when the statement ends, so this one is short.
BUSY = """
from pathlib import Path
from evalsql import store

with store.writing(Path("results.duckdb")) as connection:
    connection.execute("delete from _results")
    print(flush=True)
    connection.execute("select max(md5(i::text)) from range(10_000_000) t(i)").fetchall()
    input()
"""
STATE = """
    select
        (select count(*) from results), (select sum(row_count) from _series), (select sum(row_count) from sources),
        (select count(*) from arms)
"""
ROWS = 130_000
OLD = (2, 2, 2, 1)
COMMANDS = {
    "ingest": (["ingest", "big.parquet"], (ROWS + 2, ROWS + 2, ROWS + 2, 2)),
    "replace": (["ingest", "big.parquet", "--arm", "old", "--replace"], (ROWS, ROWS, ROWS + 2, 1)),
    "rm": (["rm", "old", "--yes"], (0, None, None, 0)),
}


def state():
    with store.reading(Path("results.duckdb")) as connection:
        return connection.execute(STATE).fetchall()[0]


@pytest.fixture
def big(database):
    duckdb.sql(f"select i as id, hash(i) / 2e19 as score from range({ROWS}) t(i)").to_parquet("big.parquet")


@pytest.mark.parametrize(
    ("name", "during", "number"),
    [
        ("ingest", "insert into _results", signal.SIGKILL),
        ("ingest", "commit", signal.SIGKILL),
        ("ingest", "detach store", signal.SIGKILL),
        ("ingest", "insert into _results", signal.SIGINT),
        ("replace", "insert into _results", signal.SIGKILL),
        ("replace", "commit", signal.SIGKILL),
        ("replace", "commit", signal.SIGINT),
        ("rm", "copy from database", signal.SIGKILL),
        ("rm", "copy from database", signal.SIGINT),
        ("rm", "detach store", signal.SIGKILL),
    ],
)
def test_a_stopped_write_is_all_or_nothing(name, during, number, big, start, cli):
    command, new = COMMANDS[name]
    child = start("-c", SIGNALLED, int(number), during, schema.MIGRATIONS, *command)
    _, errors = child.communicate()
    assert child.returncode != 0
    assert "Traceback" not in errors
    assert state() in {"commit": (OLD, new), "detach store": (new,)}.get(during, (OLD,))
    cli("ingest", "old.csv", "--arm", "afterwards")
    assert sorted(path.name for path in Path().iterdir()) == ["big.parquet", "old.csv", "results.duckdb"]


def test_ctrl_c_within_a_statement_is_ctrl_c(database, start):
    child = start("-c", BUSY)
    child.stdout.readline()
    time.sleep(0.3)
    child.send_signal(signal.SIGINT)
    assert child.wait(30) == -signal.SIGINT
    assert state() == OLD


def test_a_killed_migration_leaves_the_old_format(database, start):
    folder = shutil.copytree(schema.MIGRATIONS, "migrations")
    Path(folder, "9000_next.sql").write_text("delete from _results; create table added (x integer);")
    child = start("-c", SIGNALLED, int(signal.SIGKILL), schema.LEDGER, folder, "ingest", "old.csv")
    assert child.wait() == -signal.SIGKILL
    assert state() == OLD


@pytest.mark.parametrize("is_first", [False, True])
def test_a_full_disk_is_explained_and_loses_nothing(is_first, big, database, process):
    room = database.stat().st_size + 300_000
    if is_first:
        database.unlink()
        room = 300_000
    result = process(
        "ingest", "big.parquet", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "Check the free space" in result.stderr
    assert not list(Path().glob("*.duckdb*")) if is_first else state() == OLD


def test_eight_ingests_into_a_new_database_all_land_though_others_fail(start):
    Path("good.csv").write_text("id,score\na,1\nb,0\n")
    Path("bad.csv").write_text("id,score\na,1\na,0\n")
    names = ["bad.csv", *["good.csv"] * 8, "bad.csv"]
    children = [start("-m", "evalsql", "ingest", name, "--arm", n) for n, name in enumerate(names)]
    assert [child.wait() for child in children] == [2, *[0] * 8, 2]
    assert state() == (16, 16, 16, 8)
