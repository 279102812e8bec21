"""Turns what the user gave (files, folders, globs, stdin, data frames) into a list of things to read."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from evalsql.credentials import masked_path
from evalsql.errors import EvalsqlError, listing
from evalsql.resources import MANIFEST

TABLE_SUFFIX = re.compile(r"(?i)\.(csv|tsv|jsonl?|ndjson|parquet|pq|xls[xm]?|ods)(\.gz|\.zst)?$")
ANY_SUFFIX = re.compile(r"(?i)(\.(snappy|zstd|gz))?(\.[a-z]+)?(\.gz|\.zst)?$")
# How Spark, DuckDB, Arrow and Hugging Face name the pieces of one table.
SHARD = re.compile(r"(?i)(part|shard)[-_.]?(\d{5,}-.*|\d+(-of-\d+|-[-0-9a-f]+)?)|[0-9a-f]{32}-\d+|chunk-\d+-of-\d+")
# Here the number may be a setting, as in chunk_256, so it marks a shard only where it counts the files.
NUMBERED = re.compile(r"(?i)(chunk[-_.]?|data_)(\d+)")
SHARD_SUFFIX = re.compile(r"-\d{5}-of-\d{5}$")
LITTER = ("_SUCCESS", "_metadata", "_common_metadata", "_temporary", "__MACOSX")
# Hidden files that hold results: DeepEval's two copies of its last run, of which the first is read.
HIDDEN_FOLDER, HIDDEN_RESULTS = ".deepeval", (".latest_run_full.json", ".latest_test_run.json")
DATE = re.compile(
    r"(?<![0-9a-f])20\d\d([-_.]?)(0[1-9]|1[0-2])\1[0-3]\d([T_-]?[0-2]\d([-_:]?[0-5]\d){1,2})?(?![0-9a-f])"
)
NULL_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")


@dataclass(frozen=True, eq=False)
class InputFile:
    # What messages call it.
    name: str
    # The arm, unless the user or the content names one.
    stem: str
    path: Path | None = None
    frame: Any = None
    # The folders and globs that turned it up. Unless the user also named it, it may have nothing to do with results.
    found_in: tuple[str, ...] = ()
    is_named: bool = True
    # `path` is a temporary copy of standard input or a pipe.
    is_stream: bool = False
    # A temporary copy in UTF-8, of a table that was saved in another encoding.
    recoded: Path | None = None

    @property
    def on_disk(self) -> Path:
        assert self.path is not None
        return self.path

    @property
    def content(self) -> Path:
        """Where to read its text."""
        return self.recoded or self.on_disk

    @property
    def location(self) -> str:
        """Its full path, or its name if it has none that lasts."""
        return masked_path(self.on_disk.resolve()) if self.path and not self.is_stream else self.name

    def date_in_path(self) -> str | None:
        """The date, with any time, in the file's name or in one of the two folders above it."""
        names = reversed(self.path.parts[-3:]) if self.path and not self.is_stream else ()
        return next((found[0] for name in names if (found := DATE.search(name))), None)

    def partitions(self) -> dict[str, str | None]:
        """What the key=value folders directly above the file say."""
        found: dict[str, str | None] = {}
        for folder in _folders(self.path) if self.path else ():
            key, equals, value = folder.partition("=")
            if not (key and equals):
                break
            found.setdefault(unquote(key), None if value in NULL_PARTITIONS else unquote(value))
        return found


def expand(given: Iterable[Any], scratch: Callable[[], Path]) -> list[InputFile]:
    """Every file once, in a stable order. `scratch` gives a folder to hold standard input."""
    files: dict[object, InputFile] = {}
    items = list(given)
    # A shell's *.xlsx matches the lock file of an open workbook too.
    locks = [item for item in items if isinstance(item, str | os.PathLike) and Path(item).name.startswith("~$")]
    if locks and len(locks) == len(items):
        raise EvalsqlError(f"{locks[0]} is the lock file that Office keeps beside an open workbook. Give the workbook.")
    for item in (item for item in items if not any(item is lock for lock in locks)):
        found = list(_expand(item, scratch))
        if not found:
            raise nothing_in(str(item))
        for file in found:
            key = os.path.realpath(file.path) if file.path else id(item)
            if known := files.get(key):
                file = replace(known, found_in=known.found_in + file.found_in, is_named=known.is_named or file.is_named)
            files[key] = file
    return list(files.values())


def expand_to(suffix: re.Pattern[str], given: Iterable[Any], scratch: Callable[[], Path]) -> list[InputFile]:
    """The files that were named, and those in folders that have this suffix."""
    return [file for file in expand(given, scratch) if file.is_named or suffix.search(file.name)]


def nothing_in(folder: str) -> EvalsqlError:
    return EvalsqlError(f"There are no result files in '{folder}'. Give tables, or a harness's per-case logs.")


def label(given: Any) -> str:
    """A short name for a file, folder, glob or frame as a whole."""
    if not isinstance(given, str | os.PathLike):
        return "frame"
    path = _at_home(given)
    while not path.exists() and glob.has_magic(str(path)):
        path = path.parent
    return "stdin" if given == "-" else path.resolve().name if path.is_dir() else _stem(path)


def _expand(item: Any, scratch: Callable[[], Path]) -> Iterator[InputFile]:
    if not isinstance(item, str | os.PathLike):
        yield InputFile("the data frame", label(item), frame=item)
    elif str(item) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise EvalsqlError("'-' reads standard input, but nothing is piped in. Pipe a table in, or name a file.")
        yield InputFile("standard input", "stdin", saved(sys.stdin.buffer, scratch()), is_stream=True)
    elif os.path.exists(path := _at_home(item)):  # noqa: PTH110  Path.exists raises on an over-long name.
        yield from _in_folder(path, str(item)) if path.is_dir() else [_file(path, scratch=scratch)]
    elif matches := sorted(_matches(path)):
        for match in (match for match in map(Path, matches) if _is_wanted(match.name)):
            yield from _in_folder(match, str(item)) if match.is_dir() else [_file(match, str(item))]
    else:
        raise _not_found(path)


def _at_home(given: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(given))  # noqa: PTH111  Path.expanduser raises on ~name where there is no such user.


def _matches(pattern: Path) -> list[str]:
    """Like a recursive glob, which would follow links round in circles."""
    if "**" not in pattern.parts:
        return glob.glob(str(pattern))  # noqa: PTH207
    at = pattern.parts.index("**")
    roots, rest = filter(os.path.isdir, _matches(Path(*pattern.parts[:at]))), pattern.parts[at + 1 :]
    folders = (folder for root in roots for folder, _ in _walk(Path(root)))
    return [match for folder in folders for match in _matches(Path(glob.escape(folder), *rest))] if rest else [*roots]


def _in_folder(folder: Path, found_in: str) -> Iterator[InputFile]:
    for parent, files in _walk(folder):
        if MANIFEST in files:
            raise EvalsqlError(
                f"{parent} is an export, not result files. Ingest it by itself, and name the others apart."
            )
        hidden = [name for name in HIDDEN_RESULTS if name in files][:1]
        for path in (Path(parent, name) for name in sorted(files) if name in hidden or not _is_litter(name)):
            if path.is_file() or TABLE_SUFFIX.search(path.name):
                yield _file(path, found_in)


def _walk(folder: Path) -> Iterator[tuple[str, list[str]]]:
    def refuse(error: OSError) -> None:
        raise EvalsqlError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(os.path.realpath(parent))
        wanted = sorted(name for name in folders if _is_wanted(name))
        folders[:] = [name for name in wanted if os.path.realpath(Path(parent, name)) not in seen]
        yield parent, files


def _is_wanted(name: str) -> bool:
    return name in (HIDDEN_FOLDER, *HIDDEN_RESULTS) or not _is_litter(name)


def _is_litter(name: str) -> bool:
    """Hidden files, Office's lock files, and what Spark and macOS leave behind."""
    return name.startswith((".", "~$")) or name in LITTER


def _file(path: Path, found_in: str | None = None, scratch: Callable[[], Path] | None = None) -> InputFile:
    if re.search("[\ud800-\udfff]", str(path)):
        raise EvalsqlError(f"The name of {str(path)!a} is not valid Unicode. Rename the file.")
    if scratch and not path.is_file():
        # A pipe, as from <(command), can be read only once.
        with path.open("rb") as pipe:
            return InputFile(str(path), _stem(path), saved(pipe, scratch()), is_stream=True)
    return InputFile(
        masked_path(path), _stem(path), path, found_in=(found_in,) if found_in else (), is_named=not found_in
    )


def saved(stream: IO[bytes], path: Path) -> Path:
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def _folders(path: Path) -> list[str]:
    return os.path.abspath(path).split(os.sep)[-2:0:-1]  # noqa: PTH100, PTH206  Links keep the names they were given.


def place_of(path: Path, fields: Collection[str]) -> Path:
    """What the files of one table have in common: their path, less the format, the shard and any FIELD=value folder."""
    folder = path.parent.resolve()
    if _is_shard(path):
        return next(each for each in (folder, *folder.parents) if "=" not in each.name)
    folders = (name for name in folder.parts if "=" not in name or unquote(name.partition("=")[0]) not in fields)
    return Path(*folders, _own_stem(path) if TABLE_SUFFIX.search(path.name) or path.suffix == ".txt" else path.name)


def _own_stem(path: Path) -> str:
    return SHARD_SUFFIX.sub("", ANY_SUFFIX.sub("", path.name, 1)) or path.name


def _is_shard(path: Path) -> bool:
    stem = _own_stem(path)
    if not (numbered := NUMBERED.fullmatch(stem)):
        return bool(SHARD.fullmatch(stem))
    word, digits = numbered.groups()
    previous = {path.name.replace(stem, f"{word}{int(digits) - 1:0{width}}") for width in (1, len(digits))}
    # What lies on a cluster cannot be looked for from here.
    return int(digits) <= 1 or not path.exists() or any(path.with_name(name).exists() for name in previous)


def _stem(path: Path) -> str:
    folders = _folders(path) if _is_shard(path) else []
    return next((folder for folder in folders if "=" not in folder), _own_stem(path))


def _not_found(path: Path) -> EvalsqlError:
    from difflib import get_close_matches

    if glob.has_magic(str(path)):
        return EvalsqlError(f"No file matches {path}. Check the pattern and the current folder.")
    near = get_close_matches(path.name, [other.name for other in path.parent.glob("*")])
    hint = f"Did you mean {listing(str(path.parent / name) for name in near)}?" if near else "Check the path."
    return EvalsqlError(f"There is no file or folder {path}. {hint}")


def absolute(path: str | Path) -> Path:
    """Unlike `resolve`, it leaves links the names that they were given."""
    return Path(os.path.abspath(path))  # noqa: PTH100
