"""Gives an arm another name, in every table that has it."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, unknown
from evalsql.ingest.run_times import time_in
from evalsql.query.runs import ALIAS
from evalsql.sqltext import identifier
from evalsql.store import schema
from evalsql.store.own_tables import tables_in
from evalsql.text import note

KNOWN = "select arm from arms union select arm from _series"
DATE_BY_NAME = "update arms set started_at = ?, time_from = 'name' where arm = ? and time_from in ('name', 'ingest')"


def rename(database: Path, arm: str, new: str) -> None:
    if not new.strip() or not new.isprintable():
        raise EvalsqlError("The new name is blank, or holds a control character. Give another.")
    with store.reading(database):  # Writing would create a database where there is none.
        pass
    with store.writing(database) as connection:
        known = {name for (name,) in connection.execute(KNOWN).fetchall()}
        if arm not in known:
            raise unknown("arm", arm, known)
        if ALIAS.fullmatch(new):
            raise EvalsqlError(
                f"'{new}' is how a run is picked by its time, so no arm can take it. Choose another name."
            )
        if new in known:
            raise EvalsqlError(f"There is an arm '{new}' already. Choose another name, or rename that one first.")
        for name, columns in tables_in(connection).items():
            is_own = name not in schema.names()
            if any((column.lower(), kind) == ("arm", "VARCHAR") for column, kind in columns.items()):
                if is_own or name == "_ledger":
                    _refuse_taken(connection, name, arm, new)
                connection.execute(f"update {identifier(name)} set arm = ? where arm = ?", [new, arm])
            for column, kind in columns.items() if is_own else ():
                holding = f"from {identifier(name)} where {identifier(column)}::varchar = ? limit 1"
                if (kind == "VARCHAR" or column.lower() == "arm") and connection.execute(holding, [arm]).fetchall():
                    note(f"Your table {name} still says '{arm}' in {column}. Only a text column called arm follows.")
        if time := time_in(new.partition("@")[2]):
            connection.execute(DATE_BY_NAME, [time, new])


def _refuse_taken(connection: DuckDBPyConnection, table: str, arm: str, new: str) -> None:
    """`rm` leaves an arm's name in the ledger and in the analyst's tables, where two arms would become one."""
    names = f"select count(distinct arm) from {identifier(table)} where arm in (?, ?)"
    if connection.execute(names, [arm, new]).fetchall() == [(2,)]:
        place = "The ledger" if table == "_ledger" else f"Your table {table}"
        raise EvalsqlError(f"{place} speaks of both '{arm}' and '{new}', which would become one. Choose another name.")
