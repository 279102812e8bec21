"""Readers that other packages add, through the entry point `evalsql.readers`."""

import os
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Protocol, runtime_checkable

from evalsql.errors import EvalsqlError
from evalsql.readers.harness_run import Run
from evalsql.readers.harnesses.head import Head
from evalsql.readers.recipes.shelf import RecipeFile
from evalsql.text import note

GROUP = "evalsql.readers"


@runtime_checkable
class PythonReader(Protocol):
    def wrote(self, head: Head) -> bool: ...

    def read(self, path: Path) -> list[Run]: ...


@cache
def declared() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name)}


@cache
def working() -> dict[str, RecipeFile | PythonReader]:
    """One broken package must not stop every other file from being read."""
    found = {}
    for name in declared():
        try:
            found[name] = load(name)
        except EvalsqlError as error:
            note(str(error))
    return found


@cache
def load(name: str) -> RecipeFile | PythonReader:
    try:
        target = declared()[name].load()
        if isinstance(target, os.PathLike):
            file = RecipeFile(Path(target), name)
            _ = file.words
            return file
        if not isinstance(target, PythonReader):
            raise TypeError("it is neither a recipe's path nor something with `wrote` and `read`")
        return target
    except Exception as error:
        raise failure(name, "cannot be loaded", error) from None


def failure(name: str, problem: str, error: Exception) -> EvalsqlError:
    entry = declared()[name]
    package = entry.dist.name if entry.dist else entry.module
    return EvalsqlError(f"The reader '{name}' {problem} ({error}). Upgrade or uninstall the package {package}.")
