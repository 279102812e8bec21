"""Someone else's database or export, attached beside ours. It is only ever read."""

from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.readers.staging.loading import Staging
from evalsql.sharing import folders
from evalsql.sharing.tables import TABLES
from evalsql.sqltext import identifier
from evalsql.store import database_files, schema
from evalsql.store.locking import Unopenable, Wait, attach
from evalsql.store.own_tables import tables_in


def attach_theirs(staging: Staging, path: Path, alias: str) -> None:
    try:
        if path.is_dir():
            folders.load(staging, path, alias)
        else:
            _attach_file(staging, path, alias)
    except (duckdb.Error, Unopenable) as error:
        raise damaged(path, error) from None


def damaged(path: Path, error: Exception) -> EvalsqlError:
    reason = error.reason if isinstance(error, Unopenable) else str(error).splitlines()[0]
    return EvalsqlError(f"{path} cannot be read ({reason}), so nothing was merged. Copy or export it again.")


def refuse_damaged(connection: DuckDBPyConnection, path: Path, alias: str) -> None:
    """DuckDB does not say which file it found damaged."""
    try:
        for name in tables_in(connection, alias):
            connection.execute(f"select max(hash(columns(*))) from {alias}.{identifier(name)}").fetchall()
    except duckdb.Error as error:
        raise damaged(path, error) from None


def _attach_file(staging: Staging, path: Path, alias: str) -> None:
    connection = staging.connection
    attach(connection, path, Wait(path), "read_only", name=alias)
    if schema.LEDGER not in tables_in(connection, alias):
        raise EvalsqlError(
            f"{path} is a DuckDB database, but not evalsql's. Copy its table of results to Parquet, and ingest that."
        )
    if schema.pending(connection, path, alias):
        (folder := staging.scratch()).mkdir()
        copied = database_files.copy(path, folder)
        with store.writing(copied):
            connection.execute(f"detach {alias}")
        attach(connection, copied, Wait(copied), "read_only", name=alias)
    # A view in a table's place would run its author's SQL here.
    if lacking := TABLES.keys() - tables_in(connection, alias).keys():
        raise EvalsqlError(f"{path} lacks evalsql's table {min(lacking)}, so nothing was merged. Export it again.")
