"""Writing an output file whole or not at all, and never over an input."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evalsql.errors import EvalsqlError

EXTENSIONS = {
    ".txt": "table",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".md": "markdown",
    ".parquet": "parquet",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".html": "html",
    ".svg": "svg",
    ".xml": "junit",
}
# No reader takes these, so one inside an input folder is an earlier output.
_NEVER_RESULTS = (".html", ".svg", ".md", ".yaml", ".yml")


def choose_format(named: str | None, path: Path | None, offered: Sequence[str]) -> str:
    """The format named, else the one the file's extension stands for, else the first offered."""
    implied = EXTENSIONS.get(path.suffix.lower()) if path else offered[0]
    if path and named and implied not in (None, named):
        raise EvalsqlError(f"--format {named} does not match {path}. Change one of them.")
    if (chosen := named or implied) not in offered:
        extensions = ", ".join(extension for extension, name in EXTENSIONS.items() if name in offered)
        raise EvalsqlError(f"Cannot write {named or path} here. Use one of {extensions}, or the matching --format.")
    return str(chosen)


def refuse_overwrite(path: Path, inputs: Iterable[object]) -> None:
    """`inputs` are the paths, folders and globs that the command reads; anything else among them is ignored."""
    from glob import glob

    for given in inputs:
        if isinstance(given, str | os.PathLike):
            for found in map(Path, [given, *glob(str(given), recursive=True)]):  # noqa: PTH207 - patterns may be absolute
                if _would_replace(path, found):
                    raise EvalsqlError(
                        f"-o {path} would overwrite {found}, which this command reads. Choose another name."
                    )
    if path.is_file():
        with path.open("rb") as existing:
            if existing.read(12)[8:] == b"DUCK":
                raise EvalsqlError(f"-o {path} would overwrite a database. Choose another name.")


def _would_replace(path: Path, found: Path) -> bool:
    if not (path.exists() and os.path.exists(found)):  # noqa: PTH110 - an arm's name may be too long for a path
        return False
    inside = path.resolve().is_relative_to(found.resolve()) and path.suffix.lower() not in _NEVER_RESULTS
    return inside or path.samefile(found)


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file and rename, so that a failure leaves what was there."""
    try:
        mode = None
        with suppress(FileNotFoundError):
            mode = path.stat().st_mode
        if mode and not stat.S_ISREG(mode):
            with path.open("wb") as device:
                yield device
            return
        target = path.resolve()
        # A name for each write, since threads and containers share process ids.
        partial = target.with_name(f".{os.urandom(8).hex()}.evalsql-partial")
        try:
            with partial.open("xb") as out:
                if mode:
                    partial.chmod(stat.S_IMODE(mode))
                yield out
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise EvalsqlError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from None
