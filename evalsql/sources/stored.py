"""The results in the database. Its file is attached for one call, to a connection that is kept for the next."""

import atexit
import os
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import duckdb

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.query.engines.engine import Engine, confine
from evalsql.query.engines.kept_plans import PlanKeepingEngine, Plans
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.protocol import Opened, Request


class _Kept:
    """Starting DuckDB and defining the functions would be half of a small call. Idle, it holds no lock and no rows."""

    def __init__(self, key: Hashable, files: list[str]) -> None:
        self.key, self.closing = key, ExitStack()
        self.connection = self.closing.enter_context(store.in_memory())
        self.plans = Plans()
        confine(self.connection, files)


_idle: list[_Kept] = []


@contextmanager
def open_stored(request: Request) -> Iterator[Opened]:
    path = request.location.database
    if request.location.reading != ReadOptions():
        raise EvalsqlError(
            "--map, --score, --reader, --rows, --compute, --contract and their kin say how to read files, "
            "and no file is being read. Add --from, or give them to `evalsql ingest`."
        )
    if request.tables or not path.exists():
        with store.reading(path) if request.needs_database or path.exists() else store.empty() as connection:
            yield Opened(request.prepare(Engine(connection)))
        return
    files = [str(path.resolve()), str(store.log_path(path))]
    key = (*files, request.functions, os.environ.get("EVALSQL_MEMORY_LIMIT"))
    kept = _take(key) or _Kept(key, files)
    with ExitStack() as on_failure:
        on_failure.push(kept.closing)
        engine = PlanKeepingEngine(kept.connection, kept.plans)
        with store.reading(path, kept.connection):
            yield Opened(engine)
        # Rows that were left half read make this fail, and the connection is then closed.
        with suppress(duckdb.Error):
            engine.forget()
            if not kept.plans.are_many:
                _idle.append(kept)
                on_failure.pop_all()


def _take(key: Hashable) -> _Kept | None:
    """An idle connection for this key. Any other is closed. Each is popped first, so that threads never share one."""
    with suppress(IndexError):
        while (kept := _idle.pop()).key != key:
            kept.closing.close()
        return kept
    return None


def _close_idle() -> None:
    _take(None)


atexit.register(_close_idle)
if hasattr(os, "register_at_fork"):
    # A child would inherit the connection without its threads.
    os.register_at_fork(before=_close_idle)
