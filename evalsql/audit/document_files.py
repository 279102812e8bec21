"""Telling a metric document from results, and reading one from a path or a git REV:path."""

import json
import os
import subprocess
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from evalsql.audit.documents import CONTRACT, Document, Number
from evalsql.errors import EvalsqlError
from evalsql.nested_data import parse

SUFFIXES = (".json", ".yaml", ".yml")
MAX_BYTES = 4_000_000


def read_pair(baseline: Any, candidate: Any) -> tuple[Document, Document] | None:
    """Both documents, or None when the sides are arms or results."""
    names = [os.fspath(side) if isinstance(side, str | os.PathLike) else "" for side in (baseline, candidate)]
    if not any(map(_is_document, names)):
        return None
    for name in names:
        if not name.lower().endswith(SUFFIXES):
            raise EvalsqlError(
                f"One side is a metric document and {name or 'the other'} is not. Give two documents "
                "(.json or .yaml, each a path or a git REV:path), or two arms."
            )
    return _read(names[0]), _read(names[1])


def _is_document(name: str) -> bool:
    if not name.lower().endswith(SUFFIXES):
        return False
    if not name.lower().endswith(".json") or _is_revision(name):
        return True
    # Results come as JSON too, and their readers explain a file that is neither.
    with suppress(OSError, ValueError, RecursionError), Path(name).open("rb") as file:
        head = file.read(MAX_BYTES)
        if f'"{CONTRACT}"'.encode() in head:
            return True
        content = json.loads(head)
        return isinstance(content, dict) and (
            CONTRACT in content
            or isinstance(content.get("metrics"), dict)
            or all(isinstance(value, int | float) for value in content.values())
        )
    return False


def _is_revision(name: str) -> bool:
    return ":" in name and not (os.path.exists(name) or Path(name).drive)  # noqa: PTH110 - any text may come here


def _read(name: str) -> Document:
    try:
        data = _from_git(name) if _is_revision(name) else _from_file(name)
        content = _parse(data, "json" if name.lower().endswith(".json") else "yaml")
    except OSError as error:
        raise EvalsqlError(f"Cannot read the metric document {name}: {error.strerror}. Check the path.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise EvalsqlError(f"Cannot read the metric document {name}: {error}") from None
    return Document(name, content)


def _from_file(name: str) -> bytes:
    _refuse_large(Path(name).stat().st_size)
    return Path(name).read_bytes()


def _from_git(name: str) -> bytes:
    _refuse_large(int(_git("cat-file", "-s", "--end-of-options", name)))
    return _git("cat-file", "blob", "--end-of-options", name)


def _git(*arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=False, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise ValueError("there is no such file, and reading it as REV:path needs git.") from None
    if done.returncode:
        raise ValueError(
            f"there is no such file, and git says: {done.stderr.decode(errors='replace').strip()}\n"
            "In REV:path the path starts at the root of the repository; REV:./path starts here."
        )
    return done.stdout


def _refuse_large(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES:,} bytes. Keep curves and per-case rows in files of their own.")


def _parse(data: bytes, kind: str) -> Any:
    content = parse(data, kind, fraction=Number, whole=Number)
    if kind == "yaml":
        # Aliases let a small file stand for a vast one.
        _refuse_large(sum(map(len, islice(json.JSONEncoder().iterencode(content), MAX_BYTES))))
    return content
