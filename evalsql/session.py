"""One look at the data: opening it, confining the connection, and answering queries that share their work."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from glob import glob
from pathlib import Path
from typing import Any

import duckdb

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.query.answer import Answer
from evalsql.query.catalog import Catalog, Step
from evalsql.query.compiler import Compiler
from evalsql.query.engine import Engine, explained
from evalsql.query.origin import Origin
from evalsql.query.parameters import Parameter
from evalsql.query.statements import single_select
from evalsql.readers.options import ReadOptions
from evalsql.sqltext import literal
from evalsql.text import note


@dataclass(frozen=True)
class Location:
    """Where the results are: in the database, or in files or a Spark table read in place."""

    database: Path
    sources: Sequence[Any] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    spark: Any = None
    table: str | None = None
    # False for the default database, which may have nothing to do with files read in place.
    is_named: bool = True

    def beside_files(self, with_stored: bool = False) -> Path | None:
        """The database, if files read in place use it. `with_stored` says that some arm was given by name."""
        return self.database if self.is_named or (with_stored and not self.sources) else None


class Session:
    def __init__(self, engine: Engine, origin: Origin) -> None:
        self.engine, self.origin, self.values = engine, origin, origin.values
        self._compiler = Compiler(origin.catalog, engine)

    def answer(self, step: Step) -> Answer:
        relation = self._compiler.relation(step, self.values)
        return Answer(self.engine.select(relation), step.query, self.origin)

    def rows(self, step: Step) -> list[dict[str, Any]]:
        return self.engine.rows(self._compiler.relation(step, self.values))

    def ad_hoc(self, sql: str) -> Answer:
        with explained("The SQL"):
            return Answer(self.engine.ad_hoc(f"select * from (\n{single_select(sql)}\n)"))


@contextmanager
def open_session(
    location: Location,
    catalog: Catalog,
    parameters: Mapping[str, Parameter],
    values: Mapping[str, Any],
    *,
    needs_database: bool = True,
) -> Iterator[Session]:
    """The database is locked, for reading, only while the session is open."""
    arms = {name: value for name, value in values.items() if parameters[name].takes_arm and value is not None}
    given, sides = values, _sides(location, arms)
    with_stored = any(
        parameters[name].names == "arm" and value is not None for name, value in values.items() if name not in sides
    )
    with ExitStack() as stack:
        engine: Engine
        files: Sequence[str] = ()
        side_arms: Sequence[str] = ()
        if location.spark is not None or location.table:
            from evalsql.spark import open_engine

            engine, side_arms = stack.enter_context(open_engine(location, [*sides.values()], with_stored=with_stored))
        elif location.sources or sides:
            from evalsql.ingest.in_place import mount

            database = location.beside_files(with_stored)
            mounted = stack.enter_context(
                mount(database, location.sources, [*sides.values()], location.reading, with_stored=with_stored)
            )
            engine, files, side_arms = Engine(mounted.connection), mounted.files, mounted.side_arms
        else:
            engine = Engine(stack.enter_context(_stored(location, needs_database)))
        values = {**values, **dict(zip(sides, side_arms, strict=True))}
        for name, value in values.items():
            if parameters[name].type == "table" and value is not None:
                engine.load_table(parameters[name], value)
        engine.confine(files)
        engine.check_names(parameters, values)
        yield Session(engine, Origin(location, catalog, given, values))


@contextmanager
def _stored(location: Location, needs_database: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    if location.reading != ReadOptions():
        raise EvalsqlError(
            "--map, --score, --reader, --exact-match and --contract say how to read files, and no file is being read. "
            "Add --from, or give them to `evalsql ingest`."
        )
    with store.reading(location.database) if needs_database or location.database.exists() else store.empty() as opened:
        yield opened


def _sides(location: Location, arms: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the arms that were given as a file, a folder or a data frame rather than by name."""
    sides = {name: value for name, value in arms.items() if not isinstance(value, str) or _is_path(value, location)}
    named = [value for name, value in arms.items() if name not in sides]
    if named and not (location.sources or location.table or location.database.exists()):
        raise EvalsqlError(
            f"There is no file or folder '{named[0]}', and no database {location.database} to hold such an arm. "
            "Check the path, or store results with `evalsql ingest`, or name the database with --db."
        )
    return sides


def _is_path(name: str, location: Location) -> bool:
    if location.spark is not None and "://" in name:
        return True
    if not (name == "-" or os.path.exists(name) or glob(name)):  # noqa: PTH110, PTH207 - any text may come here
        return False
    if location.sources or location.table:
        # A bare folder name is more likely an arm inside the files than one more side.
        return Path(name).name != name or not Path(name).is_dir()
    if location.database.exists() and _is_stored_arm(name, location):
        note(f"Using the stored arm '{name}'. For the path of that name, write ./{name}.")
        return False
    return True


def _is_stored_arm(path: str, location: Location) -> bool:
    """A database that was not named is asked only about a folder's name, and waited for only if that is a bare one."""
    if not location.is_named and (path.startswith((".", "/")) or path.endswith("/") or not Path(path).is_dir()):
        return False
    if location.is_named or Path(path).name == path:
        with store.reading(location.database) as connection:
            return path in Engine(connection).known_names("arm")
    with store.in_memory() as connection:
        try:
            connection.execute(f"attach {literal(str(location.database))} as store (type duckdb, read_only)")
            return bool(connection.execute("from store.arms where arm = ?", [path]).fetchall())
        except duckdb.Error:
            note(f"{location.database} cannot be read now, so '{path}' is the folder. For a stored arm, add --db.")
            return False
