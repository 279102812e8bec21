"""Compiled templates are kept on disk, because compiling them would double a small query's time."""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import TypeVar, cast

import jinja2

from evalsql import __version__

Value = TypeVar("Value")


@cache
def bytecode_cache() -> jinja2.FileSystemBytecodeCache | None:
    """Jinja's own cache, in a temporary folder that only this user can write."""
    # What a template compiles to depends on this package's code, which can change without a new version.
    installed = max(path.stat().st_mtime_ns for path in Path(__file__).parent.glob("*.py"))
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"evalsql-{__version__}-{installed}-%s.cache")
    except (OSError, RuntimeError):
        return None


def remembered(source: str, build: Callable[[], Value]) -> Value:
    """What `build` makes of this source text: plain values and code objects."""
    store = bytecode_cache()
    if store is None:
        return build()
    digest = sha256(MAGIC_NUMBER + f"{jinja2.__version__}\n{source}".encode()).hexdigest()
    path = Path(store.directory, store.pattern % digest)
    with suppress(OSError, EOFError, ValueError):
        return cast(Value, marshal.loads(path.read_bytes()))
    value = build()
    with suppress(OSError):
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(marshal.dumps(value))  # type: ignore[arg-type]
        partial.replace(path)
    return value
