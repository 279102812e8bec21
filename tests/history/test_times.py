"""Each arm's time and commit."""

import gzip
from datetime import datetime
from pathlib import Path

import duckdb
import pytest

import evalsql
from evalsql.ingest.run_times import time_in


def known(database):
    rows = database.sql("select arm, started_at::varchar, time_from, commit from arms").to_pylist()
    return {arm: tuple(rest) for arm, *rest in map(dict.values, rows)}


def write(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2026-12-17", "2026-12-17"),
        ("nightly_20261217", "2026-12-17"),
        ("2026-12-17T03-04-05.5_Ab3", "2026-12-17 03:04:05.5"),
        ("2026-12-17 03:04:05+02", "2026-12-17 01:04:05"),
        ("2026-12-17T23:04-05:00", "2026-12-18 04:04"),
        ("2026-12-17-2", "2026-12-17"),
        ("1797476400000", "2026-12-17 03:00"),
        ("a20261217f", None),
        ("2026-13-17", None),
        ("12/11/2026", None),
        ("17", None),
    ],
)
def test_times_in_texts(text, time):
    assert time_in(text) == (time and datetime.fromisoformat(time))


@pytest.mark.parametrize("in_place", [False, True])
def test_columns_and_names_give_the_time(in_place):
    files = [
        write(
            "a.csv",
            "arm,id,score,Timestamp,git_sha\na,1,1,2026-12-17T03:05Z,3f2a9c1\na,2,1,2026-12-17T03:00Z,3f2a9c1\n",
        ),
        write(
            "b.csv",
            "arm,id,score,date\nb@2026-12-18,1,1,2019-01-01\nb-2024-08-06,1,1,2019-01-01\nb-2024-08-06,2,1,2020-01-01\n",
        ),
        write("run_2026-12-19.csv", "id,score\n1,1\n"),
    ]
    database = evalsql.connect(source=files if in_place else None)
    if not in_place:
        database.ingest(files)
    arms = known(database)
    assert arms["a"] == ("2026-12-17 03:00:00", "column", "3f2a9c1")
    assert arms["b@2026-12-18"] == ("2026-12-18 00:00:00", "name", None)
    assert arms["run_2026-12-19"] == ("2026-12-19 00:00:00", "name", None)
    assert arms["b-2024-08-06"][1] == "ingest"


def test_a_time_is_kept_until_a_better_one_comes(cli):
    write("r.csv", "id,score\n1,1\n")
    cli("ingest", "r.csv", "--arm", "rag@abc")
    first = known(evalsql.connect())
    cli("ingest", "r.csv", "--arm", "rag@abc", "--replace")
    assert known(evalsql.connect()) == first
    cli("ingest", "r.csv", "--arm", "rag@abc", "--at", "2026-12-17T03:00+01:00", "--commit", "abc")
    cli("ingest", "r.csv", "--arm", "rag@abc", "--replace")
    assert known(evalsql.connect()) == {"rag@abc": ("2026-12-17 02:00:00", "given", "abc")}
    assert "year first" in cli("ingest", "r.csv", "--at", "yesterday", status=2).stderr


def test_a_table_of_arms_gives_times(cli):
    write("r.csv", "arm,id,score\nrag@a,1,1\nrag@b,1,0\n")
    assert "2 runs of 'rag'" in cli("ingest", "r.csv", "--at", "2026-12-17", status=2).stderr
    cli("ingest", "r.csv")
    cli("ingest", write("arms.csv", "arm,started_at,commit\nrag@a,2026-12-17,0012345\n"), "--into", "arms")
    assert known(evalsql.connect())["rag@a"] == ("2026-12-17 00:00:00", "given", "0012345")


def test_a_harness_gives_the_time(fixtures):
    arms = known(evalsql.connect(source=sorted((fixtures / "harnesses/lm-eval").iterdir())[0]))
    assert {source for _, source, _ in arms.values()} == {"harness"}


def test_an_old_database_gets_the_best_time_known(fixtures):
    Path("results.duckdb").write_bytes(gzip.decompress((fixtures / "store/0003_repairs.duckdb.gz").read_bytes()))
    with duckdb.connect("results.duckdb") as connection:
        connection.execute(
            """update _results set meta = '{"timestamp": "2026-12-17T03:00:00+01:00", "git_sha": "3f2a9c1"}'
            where series_key in (select series_key from _series where arm = 'v1');
            insert into arms (arm) values ('rag@20261218')"""
        )
    arms = known(evalsql.connect())
    assert arms["v1"] == ("2026-12-17 02:00:00", "column", "3f2a9c1")
    assert arms["rag@20261218"] == ("2026-12-18 00:00:00", "name", None)
    assert (arms["v2"][1], arms["harness"][1]) == ("ingest", "harness")
