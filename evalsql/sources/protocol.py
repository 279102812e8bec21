"""What every source is asked, and what it gives."""

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from evalsql.location import Location
from evalsql.query.engines.engine import Engine, confine
from evalsql.query.files.parameters import Parameter

MOST_BATCHES_OF_FILES = 16


@dataclass(frozen=True)
class Request:
    location: Location
    # The files, folders and frames that were given in place of an arm's name.
    sides: Sequence[Any] = ()
    # Some arm was given by name.
    names_arms: bool = False
    # Those names.
    arms: Sequence[str] = ()
    # A sweep with no baseline pairs every arm with one that has the usual cases, which takes their fingerprints.
    ranks_arms: bool = False
    # The values of the parameters of type table.
    tables: Sequence[tuple[Parameter, Any]] = ()
    needs_database: bool = True
    # Stands for the functions that may be defined. A connection is used again only for the same ones.
    functions: Hashable = None

    def prepare(self, engine: Engine, files: Sequence[str] = ()) -> Engine:
        """Load the tables, then confine the engine to these files."""
        for parameter, source in self.tables:
            engine.load_table(parameter, source)
        engine.most_batches = MOST_BATCHES_OF_FILES if files else None
        confine(engine.connection, files)
        return engine


@dataclass(frozen=True)
class Opened:
    # Confined, with the store's tables or views of the same names.
    engine: Engine
    # The arm that each side became.
    side_arms: Sequence[str] = ()


class Source(Protocol):
    def __call__(self, request: Request) -> AbstractContextManager[Opened]:
        """The results, which can be queried while the block lasts."""
