"""Readers: each turns one kind of file into rows for the normalising step."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def read_table(connection: "DuckDBPyConnection", source: Any, name: str) -> None:
    """Load a small table as the temporary table `name`, with snake_case headers. Ids and names are text."""
    from evalsql.readers.lookup_tables import load_table

    load_table(connection, source, name)
