"""Numbered migrations, and the ledger that says which of them a database has had."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql.credentials import pattern_texts
from evalsql.errors import EvalsqlError
from evalsql.resources import MIGRATIONS
from evalsql.sqltext import literal
from evalsql.text import note

LEDGER = "_evalsql_migrations"


def migrations() -> list[Path]:
    return sorted(MIGRATIONS.glob("[0-9]*.sql"))


@cache
def names() -> frozenset[str]:
    """Of our tables and views."""
    script = "".join(migration.read_text(encoding="utf-8") for migration in migrations())
    return frozenset(re.findall(r"create (?:or replace )?(?:table|view) (\w+)", script))


def names_a_table(sql: str) -> bool:
    return not names().isdisjoint(re.findall(r"\w+", sql.lower()))


def pending(connection: DuckDBPyConnection, path: Path, name: str = "store") -> list[Path]:
    """The migrations that the attached store lacks. Refuses a database that this version must not touch."""
    try:
        applied = {each for (each,) in connection.execute(f"select name from {name}.{LEDGER}").fetchall()}
    except duckdb.CatalogException:
        applied = set()
        if connection.execute("from information_schema.tables where table_catalog = 'store'").fetchall():
            raise EvalsqlError(
                f"{path} is a DuckDB database, but not evalsql's, so it was left alone. Name another file with --db."
            ) from None
    known = migrations()
    if newer := applied - {migration.stem for migration in known}:
        raise EvalsqlError(
            f"{path} was written by a newer evalsql (it has migration {max(newer)}), so it was left alone. "
            "Upgrade evalsql to use it."
        )
    return [migration for migration in known if migration.stem not in applied]


def define(connection: DuckDBPyConnection, applied: Sequence[Path] = (), *, comments: bool = False) -> None:
    """Create the schema alone. Planning the statements that convert rows would double the time, as would comments."""
    script = ";\n".join(migration.read_text(encoding="utf-8") for migration in applied or migrations())
    script = script if comments else re.sub(r"(?m)^comment on .*;$", "", script)
    for statement in connection.extract_statements(script):
        if statement.type.name in ("CREATE", "ALTER", "DROP"):
            connection.execute(statement)


def apply(connection: DuckDBPyConnection, migration: Path) -> None:
    """Run a migration, tell the user what it selects, and enter it in the ledger. The caller holds the transaction."""
    patterns = ", ".join(f"{literal(text)} as {name}" for name, text in pattern_texts().items())
    connection.execute(f"create or replace temp view _setting_patterns as select {patterns}")
    for statement in connection.extract_statements(migration.read_text(encoding="utf-8")):
        rows = connection.execute(statement).fetchall()
        for (message,) in rows if statement.type == duckdb.StatementType.SELECT else ():
            note(message)
    connection.execute(f"insert into {LEDGER} values (?, make_timestamp(epoch_us(now())))", [migration.stem])
