"""Removes an arm from the store."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import unknown
from evalsql.ingest.sql_files import statement
from evalsql.sqltext import literal
from evalsql.store.rewriting import rewrite


def count_rows(database: Path, arm: str) -> int:
    with store.reading(database) as connection:
        return _rows(connection, arm)


def remove(database: Path, arm: str) -> int:
    """Remove an arm with all that describes it, and give how many rows it had. The ledger keeps its history."""
    count_rows(database, arm)  # Writing would create a database where there is none.
    # Any table that the user added to the file is theirs, and stays whole.
    with store.empty() as ours:
        keyed = ours.execute(statement("keyed_tables")).fetchall()
    with store.holding(database) as connection:
        rows = _rows(connection, arm)
        other_arm = f"arm is distinct from {literal(arm)}"
        other_series = f"series_key in (select series_key from store._series where {other_arm})"
        kept = {table: other_arm if column == "arm" else other_series for table, column in keyed}
        kept["_cases"] = f"case_key in (select case_key from store._results where {other_series})"
        rewrite(connection, database, kept)
    return rows


def _rows(connection: DuckDBPyConnection, arm: str) -> int:
    counts = "select arm, coalesce(sum(row_count), 0) from arms full join _series using (arm) group by arm"
    rows: dict[str, int] = dict(connection.execute(counts).fetchall())
    if arm not in rows:
        raise unknown("arm", arm, rows)
    return rows[arm]
