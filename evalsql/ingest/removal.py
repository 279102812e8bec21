"""Removes an arm from the store."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import unknown
from evalsql.ingest.statements import statement


def count_rows(database: Path, arm: str) -> int:
    with store.reading(database) as connection:
        return _rows(connection, arm)


def remove(database: Path, arm: str) -> int:
    """Remove an arm with all that describes it, and give how many rows it had. The ledger keeps its history."""
    count_rows(database, arm)  # Writing would create a database where there is none.
    with store.writing(database) as connection:
        rows = _rows(connection, arm)
        connection.execute(
            "create temp table _removed as select series_key, arm from (select ? as arm) left join _series using (arm)",
            [arm],
        )
        connection.execute(statement("remove_arm"))
    return rows


def _rows(connection: DuckDBPyConnection, arm: str) -> int:
    counts = "select arm, coalesce(sum(row_count), 0) from arms full join _series using (arm) group by arm"
    rows: dict[str, int] = dict(connection.execute(counts).fetchall())
    if arm not in rows:
        raise unknown("arm", arm, rows)
    return rows[arm]
