"""Fetching long texts a batch of cases at a time. In one statement, DuckDB would hold several copies of them all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

# DuckDB keeps every block that it reads until it reaches its limit. A batch needs far less than this.
MEMORY = "320MB"


def batch_filters(connection: duckdb.DuckDBPyConnection, table: str, most: int | None) -> list[str]:
    """A condition for each batch of the table's rows, in order. Beyond `most` batches, neighbours are joined."""
    numbers = [number for (number,) in connection.execute(f"select distinct batch from {table} order by 1").fetchall()]
    size = -(-len(numbers) // most) if most and numbers else 1
    return [
        f"batch between {numbers[start]:d} and {numbers[start : start + size][-1]:d}"
        for start in range(0, len(numbers), size)
    ]


@contextmanager
def little_memory(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Unless the user has set a limit."""
    if os.environ.get("EVALSQL_MEMORY_LIMIT"):
        yield
        return
    [(usual,)] = connection.execute("select current_setting('memory_limit')").fetchall()
    try:
        connection.execute(f"set memory_limit = '{MEMORY}'")
        yield
    finally:
        connection.execute(f"set memory_limit = '{usual}'")
