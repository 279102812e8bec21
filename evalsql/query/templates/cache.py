"""Compiled templates are kept on disk, because compiling them would double a small query's time."""

import marshal
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import TypeVar, cast

import jinja2
from jinja2.bccache import Bucket

from evalsql.resources import PACKAGE

Value = TypeVar("Value")


def remembered(source: str, build: Callable[[], Value]) -> Value:
    """What `build` makes of this source text: plain values and code objects."""
    if kept := _read(source):
        return cast(Value, marshal.loads(kept))
    value = build()
    _write(source, marshal.dumps(value))  # type: ignore[arg-type]
    return value


class _BytecodeCache(jinja2.BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(_read(bucket.key))

    def dump_bytecode(self, bucket: Bucket) -> None:
        _write(bucket.key, bucket.bytecode_to_string())


def bytecode_cache() -> jinja2.BytecodeCache:
    """The same cache, for the templates that Jinja loads by itself."""
    return _BytecodeCache()


def _read(key: str) -> bytes:
    """Empty unless the entry is just as it was written. Damaged code can still load, and then runs as other code."""
    with suppress(OSError, RuntimeError):
        path = _path(key)
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == _checksum(path, content):
            return content
    return b""


def _write(key: str, content: bytes) -> None:
    with suppress(OSError, RuntimeError):
        path = _path(key)
        path.write_bytes(_checksum(path, content) + b"\n" + content)


def _checksum(path: Path, content: bytes) -> bytes:
    return sha256(path.name.encode() + content).hexdigest().encode()


def _path(key: str) -> Path:
    # Jinja makes a temporary folder that only this user can write. It is asked each time, as a cleaner may remove it.
    folder = jinja2.FileSystemBytecodeCache().directory
    return Path(folder, f"evalsql-{sha256(_compiler() + key.encode()).hexdigest()}.cache")


@cache
def _compiler() -> bytes:
    """Stands for all that decides what a template compiles to."""
    patterns = ("query/*/*.py", "metrics/*.py", "output/layouts.py")
    paths = [path for pattern in patterns for path in PACKAGE.glob(pattern)]
    code = (path.read_bytes() for path in sorted(paths))
    return sha256(b"".join([MAGIC_NUMBER, jinja2.__version__.encode(), *code])).digest()
