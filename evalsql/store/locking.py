"""Waiting for a database file. DuckDB allows many readers or one writer, and fails at once otherwise."""

import os
import random
import re
import time
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.sqltext import literal
from evalsql.text import note

WAIT_SECONDS = 60.0
QUIET_SECONDS = 2.0
# What DuckDB says when the file is held: on Unix, on Windows, and within this process.
HELD = re.compile("Could not set lock|File is already open|Unique file handle conflict")


class Wait:
    """A bounded wait, shared by every attempt to open one file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.started = time.monotonic()
        self.announced = False
        try:
            self.limit = float(os.environ.get("EVALSQL_WAIT") or WAIT_SECONDS)
        except ValueError:
            raise EvalsqlError("EVALSQL_WAIT must be a number of seconds, such as 300.") from None

    def pause(self, holder: str) -> None:
        waited = time.monotonic() - self.started
        if waited >= self.limit:
            raise EvalsqlError(
                f"{self.path} is still in use by {holder} after {self.limit:g} s. Let that finish or close it, "
                "then try again. EVALSQL_WAIT sets how many seconds to wait."
            )
        if waited > QUIET_SECONDS and not self.announced:
            note(f"Waiting for {self.path}, which is in use by {holder}.")
            self.announced = True
        # Uneven pauses keep waiting processes from retrying in step.
        time.sleep(random.uniform(0.01, 0.06))


def attach(connection: DuckDBPyConnection, path: Path, wait: Wait, options: str) -> bool:
    """Attach the file as `store` once it is free. False if there is no such file, or it was removed meanwhile."""
    while identity := _identity(path):
        try:
            connection.execute(f"attach {literal(str(path.resolve()))} as store (type duckdb, {options})")
        except duckdb.Error as error:
            if HELD.search(str(error)):
                wait.pause(_holder(str(error)))
            elif _identity(path) == identity:
                raise _unopenable(path, error) from None
            continue
        # A failed first write removes its file, and a lock on a removed file protects nothing.
        if _identity(path) == identity:
            return True
        connection.execute("detach store")
    return False


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino


def _holder(message: str) -> str:
    if found := re.search(r"(?:held|open) in\s+(.*?PID \d+\)?)", message):
        return found[1]
    return "another connection in this process" if "handle conflict" in message else "another program"


def _unopenable(path: Path, error: duckdb.Error) -> EvalsqlError:
    reason = str(error).splitlines()[0]
    if re.search("Permission denied|Read-only file system", reason):
        return EvalsqlError(f"There is no permission to open {path} for this. Change that, or copy it and use --db.")
    return EvalsqlError(
        f"{path} is damaged or is not an evalsql database, so it was left alone ({reason}). "
        "Restore it from a copy, or name another file with --db. To query a file of results, use --from."
    )
