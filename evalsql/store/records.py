"""A small result as Python rows."""

from typing import Any

from duckdb import DuckDBPyConnection


def records(connection: DuckDBPyConnection, sql: str, values: object) -> list[dict[str, Any]]:
    result = connection.execute(sql, values)
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
