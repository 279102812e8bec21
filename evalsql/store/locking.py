"""Waiting for a database file. DuckDB allows many readers or one writer, and fails at once otherwise."""

import os
import random
import re
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.sqltext import literal
from evalsql.store.database_files import beside
from evalsql.text import aside

WAIT_SECONDS = 60.0
QUIET_SECONDS = 2.0
# A sign of another process's work that is older than this was left by a kill.
FRESH_SECONDS = 1.0
BLANK_BYTES = 12_288
# What DuckDB says when the file is held: on Unix, on Windows, and within this process.
HELD = re.compile("Could not set lock|File is already open|Unique file handle conflict")
# A thread's id, once for each read that it has open.
_readers: list[int] = []


class Unopenable(EvalsqlError):
    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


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
            aside(f"Waiting for {self.path}, which is in use by {holder}.")
            self.announced = True
        # Uneven pauses keep waiting processes from retrying in step.
        time.sleep(random.uniform(0.01, 0.06))


def attach(
    connection: DuckDBPyConnection,
    path: Path,
    wait: Wait,
    options: str,
    on_held: Callable[[], None] = lambda: None,
    name: str = "store",
) -> bool:
    """Attach the file once it is free. False if there is no such file, or it was removed meanwhile."""
    while before := _status(path):
        try:
            connection.execute(f"attach {literal(str(path.resolve()))} as {name} (type duckdb, {options})")
        except duckdb.Error as error:
            # Without hard links, a new file can be seen before it is whole.
            if HELD.search(str(error)) or (before.st_size < BLANK_BYTES and _is_fresh(before)):
                on_held()
                wait.pause(_holder(str(error)))
            elif _is_still(path, before):
                raise _unopenable(path, error) from None
            continue
        # A failed first write removes its file and `rm` replaces it, and a lock on the old one protects nothing.
        if _is_still(path, before):
            return True
        connection.execute(f"detach {name}")
    return False


def attach_writer(connection: DuckDBPyConnection, path: Path, wait: Wait, options: str) -> bool:
    """While it waits, a writer keeps a sign up that holds new readers back. Overlapping ones would never let it in."""
    sign = beside(path, "wait")

    def renew() -> None:
        with suppress(OSError):
            sign.mkdir(exist_ok=True)
            os.utime(sign)

    try:
        return attach(connection, path, wait, options, renew)
    finally:
        with suppress(OSError):
            sign.rmdir()


@contextmanager
def attach_reader(connection: DuckDBPyConnection, path: Path, wait: Wait) -> Iterator[bool]:
    """A waiting writer goes first, unless it is waiting for this very thread, or seems stuck behind an idle reader."""
    thread = threading.get_ident()
    with ExitStack() as cleanup:
        try:
            while thread not in _readers and _writer_waits(path) and time.monotonic() < wait.started + wait.limit / 2:
                wait.pause("readers that a writer is waiting for")
            if found := attach(connection, path, wait, "read_only"):
                cleanup.callback(detach, connection)
                _readers.append(thread)
                cleanup.callback(_readers.remove, thread)
                _keep_locked(path, cleanup)
        except OSError as error:
            raise EvalsqlError(f"Cannot open {path}: {error.strerror}. Name another database with --db.") from None
        yield found


def detach(connection: DuckDBPyConnection) -> None:
    # If a writer's closing checkpoint fails, what was committed is safe in the write-ahead log.
    with suppress(duckdb.Error):
        connection.execute("use memory; detach store")


def _keep_locked(path: Path, cleanup: ExitStack) -> None:
    """DuckDB's lock is the process's, so the first thread to finish reading drops it for all. This one is our own."""
    if sys.platform == "linux":
        import fcntl

        file = cleanup.enter_context(path.open("rb", buffering=0))
        with suppress(OSError):
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_RDLCK, 0, 0, 0, 0))


def _writer_waits(path: Path) -> bool:
    with suppress(OSError):
        return _is_fresh(beside(path, "wait").stat())
    return False


def _is_fresh(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) < FRESH_SECONDS


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _is_still(path: Path, before: os.stat_result) -> bool:
    return (now := _status(path)) is not None and os.path.samestat(before, now)


def _holder(message: str) -> str:
    if found := re.search(r"(?:held|open) in\s+(.*?PID \d+\)?)", message):
        return found[1]
    return "another connection in this process" if "handle conflict" in message else "another program"


def _unopenable(path: Path, error: duckdb.Error) -> EvalsqlError:
    reason = str(error).splitlines()[0]
    if re.search("Permission denied|Read-only file system", reason):
        return Unopenable(
            f"There is no permission to open {path} for this. Change that, or copy it and use --db.", reason
        )
    return Unopenable(
        f"{path} is damaged or is not an evalsql database, so it was left alone ({reason}). "
        "Restore it from a copy, or name another file with --db. To query a file of results, use --from.",
        reason,
    )
