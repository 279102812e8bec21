"""Which arms were given as a file, a folder or a data frame rather than by name."""

import os
from collections.abc import Mapping
from glob import glob
from pathlib import Path
from typing import Any

import duckdb

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.location import Location
from evalsql.query.engines.engine import Engine
from evalsql.sqltext import literal
from evalsql.text import aside


def sides_among(location: Location, arms: Mapping[str, Any]) -> dict[str, Any]:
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
        aside(f"Using the stored arm '{name}'. For the path of that name, write ./{name}.")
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
            aside(f"{location.database} cannot be read now, so '{path}' is the folder. For a stored arm, add --db.")
            return False
