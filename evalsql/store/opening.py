"""Connections to the store.

Each is a DuckDB instance of its own with the file attached as `store`, so one caller's settings never reach another.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, raise_if_interrupt
from evalsql.store import database_files, packing, rewriting, schema
from evalsql.store.locking import Wait, attach, attach_reader, attach_writer, detach
from evalsql.text import aside

DAMAGED = re.compile("Corrupt database|Could not read enough bytes|Serialization Error")
# Of small row groups, after one write.
MERGES = 8
WRITE_FAULTS = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException, OSError)


@contextmanager
def in_memory() -> Iterator[DuckDBPyConnection]:
    """A connection with no tables, which spills to the system's temporary folder and downloads nothing."""
    spill = Path(tempfile.gettempdir(), f"evalsql-{os.urandom(8).hex()}")
    connection = duckdb.connect(config={"temp_directory": str(spill), "autoinstall_known_extensions": False})
    try:
        # A notebook without ipywidgets has no progress bar, and refuses to have it switched off.
        with suppress(duckdb.InvalidInputException):
            connection.execute("set enable_progress_bar = false")
        connection.execute("set python_enable_replacements = false")
        _limit_memory(connection)
        yield connection
    except duckdb.OutOfMemoryException as error:
        raise EvalsqlError(
            f"There is not enough memory ({str(error).splitlines()[0]}). Raise EVALSQL_MEMORY_LIMIT, or free some "
            "space in the temporary folder."
        ) from None
    except RuntimeError as error:
        raise_if_interrupt(error)
        raise
    finally:
        connection.close()
        shutil.rmtree(spill, ignore_errors=True)


@contextmanager
def empty() -> Iterator[DuckDBPyConnection]:
    """An in-memory store with the whole schema and no rows."""
    with in_memory() as connection:
        schema.define(connection)
        yield connection


@contextmanager
def reading(path: Path, connection: DuckDBPyConnection | None = None) -> Iterator[DuckDBPyConnection]:
    """A read-only connection. It waits for a writer to finish, and holds off writers until it closes."""
    with nullcontext(connection) if connection else in_memory() as reader, attached(reader, path) as found:
        if not found:
            raise EvalsqlError(
                f"There is no database at {path}. Load results with `evalsql ingest FILE`, query files in place "
                "with --from FILE, or name another database with --db."
            )
        reader.execute("use store")
        yield reader


@contextmanager
def attached(connection: DuckDBPyConnection, path: Path) -> Iterator[bool]:
    """Attach the database read-only as `store`, in the current format, while the block lasts. False if there is none.

    A confined connection needs `path.resolve()` and `log_path(path)` in its allowed_paths.
    """
    wait = Wait(path)
    with ExitStack() as cleanup, ExitStack() as attachment, _explaining_damage(path):
        found = attachment.enter_context(attach_reader(connection, path, wait))
        if found and (missing := schema.pending(connection, path)):
            attachment.close()
            found = missing != schema.migrations() and attachment.enter_context(
                attach_reader(connection, _upgraded(connection, path, cleanup), wait)
            )
        yield found


@contextmanager
def writing(
    path: Path, connection: DuckDBPyConnection | None = None, *, row_group: int = 0
) -> Iterator[DuckDBPyConnection]:
    """One transaction on the database, which is created or migrated first.

    Pass an `in_memory` connection to bring along temporary tables that were prepared without holding the file.
    `row_group` is how many rows DuckDB gathers in memory before it writes them. A small write leaves it at 0.
    """
    with holding(path, connection, row_group=row_group) as held, _transaction(held):
        yield held


@contextmanager
def holding(
    path: Path, connection: DuckDBPyConnection | None = None, *, row_group: int = 0
) -> Iterator[DuckDBPyConnection]:
    """Like `writing`, with no transaction."""
    with ExitStack() as cleanup, _explaining_damage(path):
        connection = connection or cleanup.enter_context(in_memory())
        try:
            is_first = not path.exists()
            missing = _attach_for_writing(connection, path, row_group)
            cleanup.enter_context(database_files.log_folder(path))
            cleanup.callback(detach, connection)
            is_first = is_first and missing == schema.migrations()
            try:
                rewriting.discard_draft(path)
                for migration in missing:
                    with _transaction(connection):
                        schema.apply(connection, migration)
                yield connection
            except BaseException:
                if is_first:
                    database_files.remove(path)
                raise
        except WRITE_FAULTS as error:
            if DAMAGED.search(str(error)):
                raise
            raise EvalsqlError(
                f"Could not write to {path}: {str(error).splitlines()[0]}. Check the free space and the permissions "
                "there, then run the command again."
            ) from None


def _limit_memory(connection: DuckDBPyConnection) -> None:
    if limit := os.environ.get("EVALSQL_MEMORY_LIMIT"):
        try:
            connection.execute("set memory_limit = ?", [limit])
        except duckdb.Error:
            raise EvalsqlError(f"EVALSQL_MEMORY_LIMIT is '{limit}'. Give a size, such as 2GB.") from None


def _attach_for_writing(connection: DuckDBPyConnection, path: Path, row_group: int) -> list[Path]:
    """Take the file, and give the migrations that it lacks."""
    wait = Wait(path)
    while True:
        if not attach(connection, path, wait, "read_only"):
            database_files.create(connection, path.resolve())
            continue
        # Opening for writing may checkpoint the file, so whose it is gets settled read-only.
        mergeable = 0 if schema.pending(connection, path) else packing.mergeable_rows(connection)
        size = row_group or mergeable or packing.ROW_GROUP
        connection.execute(f"detach store; set max_vacuum_tasks = {MERGES if size <= mergeable else 0}")
        if attach_writer(connection, path, wait, f"read_write, row_group_size {size}"):
            connection.execute("use store")
            return schema.pending(connection, path)


def _upgraded(connection: DuckDBPyConnection, path: Path, cleanup: ExitStack) -> Path:
    """Migrate an older database, or a temporary copy if it is read-only."""
    if os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK):
        aside(f"Upgrading {path} to this version's format.")
    else:
        # Even a confined connection may read its own temporary folder.
        [(spill,)] = connection.execute("select current_setting('temp_directory')").fetchall()
        Path(spill).mkdir(mode=0o700, exist_ok=True)
        path = database_files.copy(path, Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=spill))))
    with writing(path):
        return path


@contextmanager
def _transaction(connection: DuckDBPyConnection) -> Iterator[None]:
    connection.execute("begin")
    try:
        yield
    except BaseException:
        # Ctrl-C only stops the wait for a statement, and a rollback would queue behind it.
        connection.interrupt()
        # After a full disk DuckDB has rolled back already, and objects to being asked.
        with suppress(duckdb.Error):
            connection.execute("rollback")
        raise
    connection.execute("commit")


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        if not DAMAGED.search(str(error)):
            raise
        raise EvalsqlError(
            f"{path} is damaged ({str(error).splitlines()[0]}). Restore it from a copy, or ingest into a new file."
        ) from None
