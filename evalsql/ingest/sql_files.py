"""The longer statements that change the store. `{name}` in one stands for a piece of SQL; values are bound."""

from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.query.files.catalog import builtin_functions
from evalsql.query.files.functions import called
from evalsql.resources import PACKAGE


def statement(name: str, package: str = "ingest", /, **fragments: str) -> str:
    """The file of this name in the package's sql/ folder."""
    return (PACKAGE / package / "sql" / f"{name}.sql").read_text(encoding="utf-8").format(**fragments)


def fetch_with_functions(connection: DuckDBPyConnection, sql: str, values: object) -> list[Any]:
    """The rows of SQL that calls the queries' functions."""
    for function in called([sql], builtin_functions()):
        connection.execute(function.statement)
    return connection.execute(sql, values).fetchall()
