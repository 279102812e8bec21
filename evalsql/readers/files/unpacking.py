"""A file's plain content, whatever compression and Unicode encoding it was saved in."""

import codecs
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, Any

from evalsql.credentials import masked_path
from evalsql.errors import EvalsqlError
from evalsql.readers.files import limits

COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
HEAD_BYTES = 4096
CHUNK_BYTES = 1 << 16


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed, without a byte-order mark, and as UTF-8 if they were UTF-16 or UTF-32."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(io.BufferedReader(io.FileIO(path), 4 * CHUNK_BYTES))
        except OSError as error:
            raise EvalsqlError(
                f"Cannot read {masked_path(path)}: {error.strerror}. Check the path and its permissions."
            ) from None
        yield file if _is_plain(file.peek(4)) else io.BufferedReader(_Chunks(_plain_chunks(path, file)), CHUNK_BYTES)


def head(path: Path) -> bytes:
    with opened(path) as file:
        return file.read(HEAD_BYTES)


def is_plain(path: Path) -> bool:
    """Whether the bytes on disk are what `opened` gives."""
    with path.open("rb") as file:
        return _is_plain(file.read(4))


def declares_unicode(path: Path) -> bool:
    """Whether the file starts with a byte-order mark, or with the zero bytes of UTF-16 or UTF-32."""
    with path.open("rb") as file:
        start = file.peek(4)[:4]
        unpacker = next((name for magic, name in COMPRESSIONS.items() if start.startswith(magic)), None)
        return json.detect_encoding(import_module(unpacker).open(file).read(4) if unpacker else start) != "utf-8"


def _is_plain(start: bytes) -> bool:
    return not start.startswith(tuple(COMPRESSIONS)) and json.detect_encoding(start) == "utf-8"


def _plain_chunks(path: Path, file: Any) -> Iterator[bytes]:
    faults: tuple[type[Exception], ...] = (OSError, EOFError, UnicodeError, zlib.error)
    for magic, name in COMPRESSIONS.items():
        if file.peek(4).startswith(magic):
            module = import_module(name)
            faults += (getattr(module, "ZstdError", OSError),)
            file = module.open(file)
            break
    try:
        chunks = _within_limit(path, file)
        first = next(chunks, b"")
        if (encoding := json.detect_encoding(first)).startswith("utf-8"):
            yield from chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
        else:
            yield from map(str.encode, codecs.iterdecode(chain([first], chunks), encoding))
    except faults as error:
        raise EvalsqlError(f"{masked_path(path)} is damaged or cut short ({error}). Copy or export it again.") from None


def _within_limit(path: Path, file: IO[bytes]) -> Iterator[bytes]:
    packed, unpacked = path.stat().st_size, 0
    while chunk := file.read(CHUNK_BYTES):
        unpacked += len(chunk)
        limits.check_unpacked(path, packed, unpacked)
        yield chunk


class _Chunks(io.RawIOBase):
    """Chunks of bytes as a stream."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = filter(None, chunks)
        self.rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.rest or next(self.chunks, b"")
        size = min(len(buffer), len(chunk))
        buffer[:size], self.rest = chunk[:size], chunk[size:]
        return size
