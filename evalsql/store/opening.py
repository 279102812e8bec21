"""Connections to the store.

Each is a DuckDB instance of its own with the file attached as `store`, so one caller's settings never reach another.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.sqltext import literal
from evalsql.store import schema
from evalsql.store.locking import Wait, attach
from evalsql.text import note

# DuckDB 2 writes files that 1.x cannot open unless it is told otherwise.
STORAGE_VERSION = "v1.0.0"
DAMAGED = re.compile("Corrupt database|Could not read enough bytes|Serialization Error")
WRITE_FAULTS = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException, OSError)


@contextmanager
def in_memory() -> Iterator[DuckDBPyConnection]:
    """A connection with no tables, which spills to the system's temporary folder and downloads nothing."""
    spill = Path(tempfile.gettempdir(), f"evalsql-{os.urandom(8).hex()}")
    connection = duckdb.connect(config={"temp_directory": str(spill), "autoinstall_known_extensions": False})
    try:
        connection.execute("set enable_progress_bar = false; set python_enable_replacements = false")
        _limit_memory(connection)
        yield connection
    except duckdb.OutOfMemoryException as error:
        raise EvalsqlError(
            f"There is not enough memory ({str(error).splitlines()[0]}). Raise EVALSQL_MEMORY_LIMIT, or free some "
            "space in the temporary folder."
        ) from None
    except RuntimeError as error:
        # This is how DuckDB reports Ctrl-C.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
    finally:
        connection.close()


@contextmanager
def empty() -> Iterator[DuckDBPyConnection]:
    """An in-memory store with the whole schema and no rows."""
    with in_memory() as connection:
        schema.define(connection)
        yield connection


@contextmanager
def reading(path: Path) -> Iterator[DuckDBPyConnection]:
    """A read-only connection. It waits for a writer to finish, and holds off writers until it closes."""
    with in_memory() as connection, attached(connection, path) as found:
        if not found:
            raise EvalsqlError(
                f"There is no database at {path}. Load results with `evalsql ingest FILE`, query files in place "
                "with --from FILE, or name another database with --db."
            )
        connection.execute("use store")
        yield connection


@contextmanager
def attached(connection: DuckDBPyConnection, path: Path) -> Iterator[bool]:
    """Attach the database read-only as `store`, in the current format. Gives False if there is none."""
    wait = Wait(path)
    with ExitStack() as cleanup, _explaining_damage(path):
        found = _attach_read_only(connection, path, wait)
        if found and (missing := schema.pending(connection, path)):
            connection.execute("detach store")
            found = missing != schema.migrations() and _attach_read_only(connection, _upgraded(path, cleanup), wait)
        yield found


@contextmanager
def writing(
    path: Path, connection: DuckDBPyConnection | None = None, *, row_group: int | None = None
) -> Iterator[DuckDBPyConnection]:
    """One transaction on the database, which is created or migrated first.

    Pass an `in_memory` connection to bring along temporary tables that were prepared without holding the file.
    `row_group` is how many rows DuckDB gathers in memory before it writes them.
    """
    with ExitStack() as cleanup, _explaining_damage(path):
        connection = connection or cleanup.enter_context(in_memory())
        try:
            is_first = not path.exists()
            missing = _attach_for_writing(connection, path, row_group)
            cleanup.callback(_detach, connection)
            is_first = is_first and missing == schema.migrations()
            try:
                for migration in missing:
                    with _transaction(connection):
                        schema.apply(connection, migration)
                with _transaction(connection):
                    yield connection
            except BaseException:
                if is_first:
                    _remove(path)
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


def _attach_read_only(connection: DuckDBPyConnection, path: Path, wait: Wait) -> bool:
    try:
        return attach(connection, path, wait, "read_only")
    except OSError as error:
        raise EvalsqlError(f"Cannot open {path}: {error.strerror}. Name another database with --db.") from None


def _attach_for_writing(connection: DuckDBPyConnection, path: Path, row_group: int | None) -> list[Path]:
    """Take the file, and give the migrations that it lacks."""
    wait = Wait(path)
    while True:
        if not attach(connection, path, wait, "read_only"):
            _create(connection, path.resolve())
            continue
        # Opening for writing may checkpoint the file, so whose it is gets settled read-only.
        schema.pending(connection, path)
        connection.execute("detach store")
        if attach(connection, path, wait, f"read_write, row_group_size {row_group}" if row_group else "read_write"):
            # Merging row groups would make a small write rewrite an earlier one's long outputs.
            connection.execute("use store; set max_vacuum_tasks = 0")
            return schema.pending(connection, path)


def _create(connection: DuckDBPyConnection, path: Path) -> None:
    """Make a blank database appear in one step, unless another process does so first."""
    if not path.parent.is_dir():
        raise EvalsqlError(f"There is no folder {path.parent} to hold the database. Create it, or change --db.")
    with tempfile.TemporaryDirectory(prefix=".evalsql-", dir=path.parent) as folder:
        blank = Path(folder, "blank.duckdb")
        connection.execute(f"attach {literal(str(blank))} as blank (storage_version '{STORAGE_VERSION}'); detach blank")
        with suppress(FileExistsError):
            try:
                path.hardlink_to(blank)
            except PermissionError:  # The file system has no hard links.
                with path.open("xb") as file:
                    file.write(blank.read_bytes())
            # A log left beside a deleted database must not be replayed into this one.
            _log(path).unlink(missing_ok=True)


def _upgraded(path: Path, cleanup: ExitStack) -> Path:
    """Migrate an older database, or a temporary copy if it is read-only."""
    if os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK):
        note(f"Upgrading {path} to this version's format.")
    else:
        copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), path.name)
        if _log(path).exists():
            shutil.copyfile(_log(path), _log(copy))
        path = shutil.copyfile(path, copy)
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


def _detach(connection: DuckDBPyConnection) -> None:
    # If the closing checkpoint fails, what was committed is safe in the write-ahead log.
    with suppress(duckdb.Error):
        connection.execute("use memory; detach store")


def _remove(path: Path) -> None:
    with suppress(OSError):
        _log(path).unlink(missing_ok=True)
        path.resolve().unlink()


def _log(path: Path) -> Path:
    return Path(f"{path.resolve()}.wal")
