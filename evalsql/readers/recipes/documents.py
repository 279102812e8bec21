"""What a recipe's expressions can see of a file, and of those beside it."""

import csv
import glob
import io
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from evalsql.readers.files import unpacking
from evalsql.readers.files.finding import ANY_SUFFIX, absolute
from evalsql.readers.harnesses import log_files


class Records:
    """The lines of JSON Lines, the items of an array, or one object. They are read again each time, not held."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[Any]:
        return iter(self.start) if len(self.start) < 2 else _records(self.path)

    @cached_property
    def start(self) -> list[Any]:
        return list(islice(_records(self.path), 2))


def names(path: Path, first: Any = None) -> dict[str, Any]:
    """`first` spares reading the file, where a part of its first record is enough."""
    records = Records(path)
    folder = absolute(path.parent)
    stem = ANY_SUFFIX.sub("", path.name, 1) or path.name
    return {
        "file": {"name": path.name, "stem": stem, "folder": folder.name, "folders": folder.parts[:0:-1]},
        "first": next(iter(records.start), None) if first is None else first,
        "records": records,
        "beside": partial(_beside, folder),
    }


def matches(folder: Path, pattern: str) -> list[Path]:
    """The file of this name, compressed or not, or else the files that match it as a glob."""
    if named := log_files.existing(folder / pattern):
        return [named]
    return [folder / match for match in sorted(glob.glob(pattern, root_dir=folder))]  # noqa: PTH207


def _beside(folder: Path, pattern: str) -> Iterator[Any]:
    for path in filter(Path.is_file, matches(folder, pattern)):
        yield from _table(path) if ".csv" in path.suffixes else _records(path)


def _records(path: Path) -> Iterator[Any]:
    if unpacking.head(path).lstrip().startswith(b"<"):
        from evalsql.readers.recipes import xml_tree

        return iter([xml_tree.load(path)])
    return (record for _, record in log_files.records(path))


def _table(path: Path) -> Iterator[dict[str, str]]:
    with unpacking.opened(path) as file:
        try:
            yield from csv.DictReader(io.TextIOWrapper(file, "utf-8", "replace", newline=""))
        except csv.Error as error:
            raise log_files.damaged(path, "", error) from None
