"""Replaces the database with a copy of some of its rows. A deleted row's text would stay in the file's free space."""

import os
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql.sqltext import identifier, literal
from evalsql.store import database_files
from evalsql.store.packing import ROW_GROUP, WRITTEN_BYTES, rows_within

TABLES = "select schema_name, table_name from duckdb_tables() where database_name = 'store' order by table_oid"
VERSION = "select rtrim(tags['storage_version'], '+') from duckdb_databases() where database_name = 'store'"


def rewrite(connection: DuckDBPyConnection, path: Path, kept: Mapping[str, str], without: str | None = None) -> None:
    """Keep the rows that meet their table's condition, and the results of the series kept. Drop the table `without`.

    The caller holds the file. Until the copy takes its name, nothing has changed.
    """
    path = path.resolve()
    # The old file's log must not outlive it.
    connection.execute("checkpoint store; set max_vacuum_tasks = 0")
    database_files.beside(path, "new").mkdir(mode=0o700)
    draft = _draft(path)
    try:
        with database_files.log_folder(draft):
            _copy(connection, draft, kept, without)
        _copy_access(path, draft)
        if os.name == "nt":  # Windows cannot replace an open file.
            connection.execute("use memory; detach store")
        draft.replace(path)
    finally:
        discard_draft(path)


def discard_draft(path: Path) -> None:
    """Also what a killed rewrite left."""
    database_files.remove(_draft(path))
    shutil.rmtree(database_files.beside(path, "new"), ignore_errors=True)


def _draft(path: Path) -> Path:
    return database_files.beside(path, "new") / "draft.duckdb"


def _copy(connection: DuckDBPyConnection, draft: Path, kept: Mapping[str, str], without: str | None) -> None:
    [(version,)] = connection.execute(VERSION).fetchall()
    script = ["copy from database store to draft (schema)"]
    for schema, name in connection.execute(TABLES).fetchall():
        table = f"{identifier(schema)}.{identifier(name)}"
        if (schema, name) == ("main", without):
            script.append(f"drop table draft.{table}")
        elif (schema, name) != ("main", "_results"):
            condition = kept.get(name, "true") if schema == "main" else "true"
            script.append(f"insert into draft.{table} from store.{table} where {condition}")
    fill(connection, draft, version, script, kept.get("_series", "true"))


def fill(connection: DuckDBPyConnection, draft: Path, version: str, script: Sequence[str], series: str) -> None:
    """Run the script with the file attached as `draft`, then copy the results of the series that meet the condition."""
    # Series of long texts are written fewer rows at a time, which is fixed while a file is attached.
    keys = defaultdict(list)
    widths = f"select series_key, text_bytes // greatest(row_count, 1) from store._series where {series}"
    for key, width in connection.execute(widths).fetchall():
        keys[rows_within(WRITTEN_BYTES, 1 << width.bit_length())].append(key)
    scripts = [(ROW_GROUP, "; ".join(script))] + [
        (size, f"insert into draft._results from store._results where series_key in {each}")
        for size, each in keys.items()
    ]
    for size, statements in scripts:
        connection.execute(
            f"attach {literal(str(draft))} as draft (storage_version '{version}', row_group_size {size})"
        )
        connection.execute(f"{statements}; checkpoint draft; detach draft")


def _copy_access(path: Path, draft: Path) -> None:
    status = path.stat()
    # Only root can give a file away, but a member of its group can keep that.
    for owner in (-1, status.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, owner, status.st_gid)
    with suppress(PermissionError):  # Some file systems have no permissions.
        shutil.copystat(path, draft)
    draft.touch()
