"""Removes an arm, or a table of the analyst's, from the store."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, unknown
from evalsql.ingest.sql_files import statement
from evalsql.sqltext import identifier, literal
from evalsql.store import schema
from evalsql.store.own_tables import own_tables
from evalsql.store.rewriting import rewrite


def count_rows(database: Path, name: str, *, is_table: bool = False) -> int:
    with store.reading(database) as connection:
        return _own_table(connection, name)[1] if is_table else _rows(connection, name)


def remove(database: Path, arm: str) -> int:
    """Remove an arm with all that describes it, and give how many rows it had. The ledger keeps its history."""
    count_rows(database, arm)  # Writing would create a database where there is none.
    # Any table that the user added to the file is theirs, and stays whole.
    with store.empty() as ours:
        keyed = ours.execute(statement("keyed_tables", "editing")).fetchall()
    with store.holding(database) as connection:
        rows = _rows(connection, arm)
        other_arm = f"arm is distinct from {literal(arm)}"
        other_series = f"series_key in (select series_key from store._series where {other_arm})"
        kept = {table: other_arm if column == "arm" else other_series for table, column in keyed}
        kept["_cases"] = f"case_key in (select case_key from store._results where {other_series})"
        rewrite(connection, database, kept)
    return rows


def remove_table(database: Path, name: str) -> int:
    """Remove a table of the analyst's, and give how many rows it had."""
    count_rows(database, name, is_table=True)
    with store.holding(database) as connection:
        name, rows = _own_table(connection, name)
        rewrite(connection, database, {}, without=name)
    return rows


def _own_table(connection: DuckDBPyConnection, name: str) -> tuple[str, int]:
    tables = {each.lower(): each for each in own_tables(connection)}
    if name.lower() in schema.names():
        raise EvalsqlError(f"{name} is one of evalsql's own tables. Only a table of yours can be removed.")
    if name.lower() not in tables:
        raise unknown("table of yours called", name, tables.values())
    [(rows,)] = connection.execute(f"select count(*) from store.{identifier(name)}").fetchall()
    return tables[name.lower()], rows


def _rows(connection: DuckDBPyConnection, arm: str) -> int:
    counts = "select arm, coalesce(sum(row_count), 0) from arms full join _series using (arm) group by arm"
    rows: dict[str, int] = dict(connection.execute(counts).fetchall())
    if arm not in rows and arm in own_tables(connection):
        raise EvalsqlError(f"'{arm}' is a table of yours, not an arm. To remove it, add --table.")
    if arm not in rows:
        raise unknown("arm", arm, rows)
    return rows[arm]
