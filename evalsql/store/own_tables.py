"""The analyst's own tables. They lie beside ours, so that any client finds them, under names that ours never take."""

import re

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.store import schema

# A table that a later migration adds starts with one of the first two. Running queries use the others.
RESERVED_PREFIXES = ("_", "evalsql_", "ref_", "given_")
LONGEST_NAME = 63
COLUMNS = """
    select table_name, list(column_name order by column_index), list(data_type order by column_index)
    from duckdb_columns()
    where database_name = $1 and schema_name = 'main'
        and table_name in (select table_name from duckdb_tables() where database_name = $1 and schema_name = 'main')
    group by table_name
    order by table_name
"""
# Column to SQL type.
Columns = dict[str, str]


def tables_in(connection: DuckDBPyConnection, database: str = "store") -> dict[str, Columns]:
    rows = connection.execute(COLUMNS, [database]).fetchall()
    return {table: dict(zip(names, types, strict=True)) for table, names, types in rows}


def own_tables(connection: DuckDBPyConnection, database: str = "store") -> dict[str, Columns]:
    return {name: columns for name, columns in tables_in(connection, database).items() if name not in schema.names()}


def checked_name(connection: DuckDBPyConnection, given: str) -> str:
    """The name in lower case, if a query can use it without quotes, now and after any upgrade."""
    name = given.lower()
    keyword = "from duckdb_keywords() where keyword_name = ? and keyword_category in ('reserved', 'type_function')"
    if name in schema.names():
        problem = "is one of evalsql's own tables"
    elif prefix := next((each for each in RESERVED_PREFIXES if name.startswith(each)), None):
        problem = f"starts with '{prefix}', which evalsql keeps for its own tables"
    elif not re.fullmatch(r"[a-z][a-z0-9_]*", name) or len(name) > LONGEST_NAME:
        problem = f"is not a letter followed by letters, digits and underscores, {LONGEST_NAME} at most"
    elif connection.execute(keyword, [name]).fetchall():
        problem = "is a word of SQL"
    else:
        return name
    stem = re.sub(r"[^a-z0-9]+", "_", name).strip("_")[: LONGEST_NAME - 3] or "table"
    results = " To store results, leave --into out." * (name == "results")
    raise EvalsqlError(f"The name '{given}' {problem}. Call your table something else, such as my_{stem}.{results}")
