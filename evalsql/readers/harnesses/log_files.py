"""Reads the JSON and Parquet that harnesses write, and words what goes wrong with the file and the place."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from evalsql.credentials import masked_path
from evalsql.errors import EvalsqlError
from evalsql.readers.files import json_text, unpacking

# JSON that is parsed in one piece: a whole file, a line, or one member of an archive.
DOCUMENT_BYTES = 1 << 30
_REDO = "Copy the file again, or rerun the harness."


@contextmanager
def at(path: Path, place: str = "") -> Iterator[None]:
    """Blame this place for a field that is absent or of the wrong type."""
    try:
        yield
    except KeyError as error:
        raise fault(path, place, f"the field {error} is missing. {_REDO}") from error
    except (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise fault(path, place, f"this is not the shape that the harness writes ({error}). {_REDO}") from error


def fault(path: Path, place: str, problem: str) -> EvalsqlError:
    return EvalsqlError(f"{masked_path(path)}{', ' if place else ''}{place}: {problem}")


def damaged(path: Path, place: str, cause: object) -> EvalsqlError:
    return fault(path, place, f"the file is damaged or cut short ({cause}). {_REDO}")


def too_large(path: Path, place: str) -> EvalsqlError:
    return fault(path, place, f"over the limit of {DOCUMENT_BYTES >> 20:,} MB of JSON in one piece. Split the run.")


def load(path: Path) -> Any:
    """A file that is one JSON document."""
    data = bytearray()
    with unpacking.opened(path) as file:
        # In chunks, because one large read reserves its whole size up front.
        while chunk := file.read(1 << 20):
            data += chunk
            if len(data) > DOCUMENT_BYTES:
                raise too_large(path, "")
    return json_text.parse(bytes(data), masked_path(path))


def records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each row of JSON Lines or of one JSON array, with its place. An indented object is a single record."""
    if not unpacking.head(path).strip():
        raise damaged(path, "", "it is empty")
    if (layout := json_text.layout(path)) == "array":
        yield from numbered(load(path), "record")
    elif layout == "document":
        yield "", load(path)
    else:
        name = masked_path(path)
        for place, line in json_text.lines(path, name, DOCUMENT_BYTES):
            yield place, json_text.parse(line, f"{name}, {place}")


def numbered(items: Any, noun: str) -> Iterator[tuple[str, Any]]:
    return ((f"{noun} {number}", item) for number, item in enumerate(items, 1))


def parquet_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each row of a Parquet file, with its place."""
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(batch_size=256, use_threads=False)
            yield from numbered((row for batch in batches for row in batch.to_pylist()), "row")
    except (pyarrow.ArrowException, OSError) as error:
        raise damaged(path, "", str(error).strip()) from error


def plain_name(path: Path) -> str:
    """The file's name without the extensions that say how it is stored."""
    return re.sub(r"(?i)(\.(jsonl?|ndjson|parquet|tsv|txt|eval))?(\.gz|\.zst)?$", "", path.name)


def time_in_name(path: Path) -> str:
    """What follows the last underscore, ready for a glob: the time that ties a results file to its samples."""
    return glob.escape(plain_name(path).rpartition("_")[2])


def existing(*paths: Path) -> Path | None:
    """The first of these companion files that exists, as it is or compressed."""
    copies = (path.with_name(path.name + suffix) for path in paths for suffix in ("", ".gz", ".zst"))
    return next(filter(Path.is_file, copies), None)


def load_shared(path: Path) -> Any:
    """A companion that serves a run's every task, of which there can be thousands. Not to be modified."""
    status = path.stat()
    return _load_version(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=2)
def _load_version(path: Path, version: tuple[int, ...]) -> Any:
    return load(path)
