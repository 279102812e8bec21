"""Telling an export, or any other whole database, from a file of results."""

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from evalsql.resources import MANIFEST


def is_database(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(12)[8:] == b"DUCK"
    return False


def is_export(path: Path) -> bool:
    return is_database(path) or os.path.exists(path / MANIFEST)  # noqa: PTH110  Path.exists raises on a long name.


def exports_in(given: Any) -> list[Path]:
    """What one path, glob or folder holds, if that is only exports."""
    if not isinstance(given, str | os.PathLike):
        return []
    path = Path(os.path.expanduser(given))  # noqa: PTH111  Path.expanduser raises on an unknown user.
    is_pattern = glob.has_magic(str(path)) and not os.path.exists(path)  # noqa: PTH110
    found: Iterable[str] = glob.iglob(str(path), recursive=True) if is_pattern else [str(path)]  # noqa: PTH207
    if os.path.isdir(path) and not is_export(path):  # noqa: PTH112
        found = glob.iglob(f"{glob.escape(str(path))}{os.sep}*")  # noqa: PTH207
    exports = []
    for each in map(Path, found):
        if not is_export(each):
            return []
        exports.append(each)
    return sorted(exports)
