"""`ingest --into NAME`: a table of the analyst's own, with the types of its columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.keyed_rows import Disagreement, add_lacking, changed, clash, drop_keys, listed
from evalsql.ingest.outcome import Ingested
from evalsql.query.templates.statements import brief
from evalsql.readers.lookup_tables import read_table
from evalsql.readers.read_options import ReadOptions
from evalsql.sqltext import identifier
from evalsql.store.own_tables import Columns, checked_name, own_tables

# The columns that say what a row is about, where a table has them.
KEYS = ("arm", "dataset", "metric", "case_id", "repeat")


def store_own_table(database: Path, given: Sequence[Any], options: ReadOptions, into: str, replace: bool) -> Ingested:
    with store.in_memory() as connection:
        name = checked_name(connection, into)
        if options != ReadOptions(map=options.map, encoding=options.encoding):
            raise EvalsqlError(
                f"--into {name} stores a table as it is, and takes none of the options that describe results, such "
                "as --arm. Leave them out."
            )
        read_table(connection, list(given), "_given", renamed=options.map, with_dates=True, encoding=options.encoding)
        if not connection.execute("from _given limit 1").fetchall():
            raise EvalsqlError(f"There are no rows for {name}. Check what wrote them, and export again.")
        with store.writing(database, connection):
            try:
                added, dropped = (
                    _replace(connection, name, "_given")
                    if replace
                    else (merge_own_table(connection, name, "_given"), 0)
                )
            except Disagreement as error:
                raise EvalsqlError(
                    f"{error} To store these rows in place of all that it holds, use --replace. To keep both, give "
                    "--into another name."
                ) from None
            columns = own_tables(connection)[_stored_name(connection, name) or name]
    return Ingested(added, dropped, into=name, columns=columns)


def merge_own_table(connection: DuckDBPyConnection, name: str, rows: str, *, wins: bool = False) -> int:
    """Gives how many rows were added. If the given rows win, they take the place of those that they contradict."""
    table, stored = f"store.{identifier(name)}", _stored_name(connection, name)
    if stored is None:
        return _replace(connection, name, rows)[0]
    try:
        columns = _common_types(connection, name, rows, own_tables(connection)[stored])
    except Disagreement:
        if not wins:
            raise
        return _replace(connection, name, rows)[0]
    casts = ", ".join(f"cast({identifier(each)} as {kind}) as {identifier(each)}" for each, kind in columns.items())
    rows = f"(select {casts} from {rows})"
    key = [each for each in KEYS if each in columns] or [*columns][:1]
    if found := clash(connection, table, rows, key, [each for each in columns if each not in key]):
        if not wins:
            raise Disagreement(f"In your table {name}, {found}.")
        drop_keys(connection, table, rows, key)
    return add_lacking(connection, table, rows, [*columns])


def _replace(connection: DuckDBPyConnection, name: str, rows: str) -> tuple[int, int]:
    """Gives how many rows were added, and how many dropped first."""
    table, is_stored = f"store.{identifier(name)}", _stored_name(connection, name) is not None
    dropped = changed(connection, f"select count(*) from {table}") if is_stored else 0
    try:
        return changed(connection, f"create {'or replace ' * is_stored}table {table} as from {rows}"), dropped
    except (duckdb.InvalidInputException, duckdb.CatalogException, duckdb.BinderException) as error:
        raise EvalsqlError(f"Cannot store the table {name}: {brief(error)}") from None


def _stored_name(connection: DuckDBPyConnection, name: str) -> str | None:
    """Another client may have made it with capitals."""
    return next((each for each in own_tables(connection) if each.lower() == name.lower()), None)


def _common_types(connection: DuckDBPyConnection, name: str, rows: str, stored: Columns) -> Columns:
    """The types that hold both sides' values. A column of whole numbers widens to take a fraction."""
    table, described = f"store.{identifier(name)}", connection.sql(f"from {rows}")
    given = dict(zip(described.columns, map(str, described.types), strict=True))
    if given.keys() != stored.keys():
        raise Disagreement(f"Your table {name} has the columns {listing(stored)}, but here they are {listing(given)}.")

    def fits(relation: str, column: str, own: str, other: str) -> bool:
        there_and_back = f"try_cast(try_cast({column} as {other}) as {own})"
        is_lost = f"{column} is not null" if other == "VARCHAR" else f"{there_and_back} is distinct from {column}"
        return not connection.execute(f"from {relation} where {is_lost} limit 1").fetchall()

    widened = {}
    for column, kind in given.items():
        if kind == stored[column] or fits(rows, listed([column]), kind, stored[column]):
            continue
        if stored[column] == "VARCHAR" and kind in ("BIGINT", "BOOLEAN", "DATE"):  # Each has one spelling.
            continue
        if not fits(table, listed([column]), stored[column], kind):
            raise Disagreement(
                f"In your table {name}, the column {column} is {stored[column].lower()}, but here it is {kind.lower()}."
            )
        widened[column] = kind
    for column, kind in widened.items():
        connection.execute(f"alter table {table} alter {identifier(column)} type {kind}")
    return stored | widened
