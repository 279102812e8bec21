"""Adds rows to a small table, unless it says something else under the same key."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.ingest.summaries import shown
from evalsql.readers.staging.loading import write_rows
from evalsql.sqltext import identifier
from evalsql.store.records import records
from evalsql.text import counted


class Disagreement(EvalsqlError):
    """What is stored and what is given cannot both hold. Unless it `is_final`, the caller knows the ways out."""

    def __init__(self, message: str, arm: str | None = None, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.arm, self.is_final = arm, is_final


class Clash(NamedTuple):
    """The first key that two tables disagree on, and how many there are."""

    key: dict[str, str | None]
    column: str
    stored: str | None
    given: str | None
    total: int

    def __str__(self) -> str:
        subject = ", ".join(f"{name} {shown(value)}" for name, value in self.key.items() if value is not None)
        more = f" ({counted(self.total, 'key')} in all)" * (self.total > 1)
        values = f"stored as {shown(self.stored)}, but is {shown(self.given)} here"
        return f"the {self.column} of {subject or 'the row with no key'} is {values}{more}"


def listed(columns: Sequence[str]) -> str:
    return ", ".join(map(identifier, columns))


def same_key(key: Sequence[str]) -> str:
    return " and ".join(f"old.{name} is not distinct from new.{name}" for name in map(identifier, key))


def clash(
    connection: DuckDBPyConnection, table: str, rows: str, key: Sequence[str], compared: Sequence[str]
) -> Clash | None:
    """A key under which each side has a row that the other lacks."""
    if not compared:
        return None
    ours, theirs = (f"select {listed([*key, *compared])} from {each}" for each in (table, rows))
    differences = " ".join(
        f"when old.{name} is distinct from new.{name} then ['{position}', old.{name}::varchar, new.{name}::varchar]"
        for position, name in enumerate(map(identifier, compared))
    )
    names = ", ".join(f"new.{identifier(name)}::varchar" for name in key)
    sql = (
        f"select [{names}] as key, min(case {differences} end) as difference, count(*) over () as total "
        f"from ({theirs} except {ours}) as new join ({ours} except {theirs}) as old on {same_key(key)} "
        "group by 1 order by 1 limit 1"
    )
    for row in records(connection, sql, None):
        position, stored, given = row["difference"]
        return Clash(dict(zip(key, row["key"], strict=True)), compared[int(position)], stored, given, row["total"])
    return None


def add_lacking(connection: DuckDBPyConnection, table: str, rows: str, columns: Sequence[str]) -> int:
    """Insert the rows that the table lacks in these columns, in their order. Equal rows are counted."""
    new, old = (
        f"(select *, row_number() over (partition by {listed(columns)} order by _position) as _copy "
        f"from (select *, row_number() over () as _position from {each}))"
        for each in (rows, table)
    )
    lacking = f"from {new} as new anti join {old} as old on {same_key([*columns, '_copy'])} order by _position"
    return changed(connection, f"insert into {table} by name select * exclude (_position, _copy) {lacking}")


def add_new(connection: DuckDBPyConnection, table: str, rows: list[Any]) -> None:
    """Insert those of a few dicts that the table lacks."""
    if rows:
        write_rows(connection, f"insert into {table} from {{}} except from {table}", rows, like=table)


def drop_keys(connection: DuckDBPyConnection, table: str, rows: str, key: Sequence[str]) -> int:
    return changed(connection, f"delete from {table} as old where exists (from {rows} as new where {same_key(key)})")


def changed(connection: DuckDBPyConnection, change: str) -> int:
    return int(connection.execute(change).fetchall()[0][0])
