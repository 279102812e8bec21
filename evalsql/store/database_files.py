"""The database's files on disk."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.sqltext import literal

# DuckDB 2 writes files that 1.x cannot open unless it is told otherwise.
STORAGE_VERSION = "v1.0.0"


def log_path(path: Path) -> Path:
    """Where DuckDB keeps the write-ahead log. It takes a question mark for the start of a URL's query."""
    start, mark, rest = str(path.resolve()).partition("?")
    return Path(f"{start}.wal{mark}{rest}")


@contextmanager
def log_folder(path: Path) -> Iterator[None]:
    """The log of why?/results.duckdb is why.wal?/results.duckdb, whose folder DuckDB does not make."""
    folder = log_path(path).parent
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if folder != path.resolve().parent:
            with suppress(OSError):
                os.removedirs(folder)


def beside(path: Path, purpose: str) -> Path:
    """A hidden name next to the database, the same through any link to it."""
    path = path.resolve()
    return path.with_name(f".evalsql-{purpose}-{path.name}")


def create(connection: DuckDBPyConnection, path: Path) -> None:
    """Make a blank database appear in one step, unless another process does so first."""
    if not path.parent.is_dir():
        raise EvalsqlError(f"There is no folder {path.parent} to hold the database. Create it, or change --db.")
    with tempfile.TemporaryDirectory(prefix=".evalsql-", dir=path.parent) as folder:
        blank = Path(folder, "blank.duckdb")
        connection.execute(f"attach {literal(str(blank))} as blank (storage_version '{STORAGE_VERSION}'); detach blank")
        with suppress(FileExistsError):
            try:
                path.hardlink_to(blank)
            except OSError:  # File systems without hard links each give another reason.
                with path.open("xb") as file:
                    file.write(blank.read_bytes())
            # A log left beside a deleted database must not be replayed into this one.
            log_path(path).unlink(missing_ok=True)


def copy(path: Path, folder: Path) -> Path:
    copied = folder / "copy.duckdb"
    if log_path(path).exists():
        shutil.copyfile(log_path(path), log_path(copied))
    return shutil.copyfile(path, copied)


def remove(path: Path) -> None:
    with suppress(OSError):
        log_path(path).unlink(missing_ok=True)
        path.resolve().unlink()
