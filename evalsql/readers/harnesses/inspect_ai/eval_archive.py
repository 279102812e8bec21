"""Inspect's .eval files: ZIP archives whose members are deflated or, from 0.3.206, Zstandard."""

import copy
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalsql.credentials import masked_path
from evalsql.readers.files import json_text, limits
from evalsql.readers.harnesses import log_files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTANDARD = 93
_DAMAGE = (zipfile.BadZipFile, zlib.error, zstd.ZstdError, EOFError, OSError, RuntimeError, UnicodeError)


def header(path: Path) -> Any:
    """The log without its samples. An interrupted log has only the settings it started with."""
    with _opened(path) as archive:
        return _member(archive, path, "header.json" if "header.json" in archive.namelist() else "_journal/start.json")


def reductions(path: Path) -> Any:
    """Each case's score after its epochs were reduced, if the log has that."""
    with _opened(path) as archive:
        return _member(archive, path, "reductions.json") if "reductions.json" in archive.namelist() else None


def samples(path: Path) -> Iterator[tuple[str, Any]]:
    """Each sample with its member's name. Of two members with one name, the later is the re-run and counts."""
    with _opened(path) as archive:
        limits.check_unpacked(path, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        names = dict.fromkeys(name for name in archive.namelist() if name.startswith("samples/"))
        for name in names:
            if name.endswith("/sample.json"):
                metadata = name.removesuffix("sample.json") + "metadata.json"
                apart = {"metadata": _member(archive, path, metadata)} if metadata in names else {}
                yield name, _member(archive, path, name) | apart
            elif name.endswith(".json") and name.removesuffix(".json").rpartition("_epoch_")[2].isdigit():
                yield name, _member(archive, path, name)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _DAMAGE as error:
        raise log_files.damaged(path, "", error) from error


def _member(archive: zipfile.ZipFile, path: Path, name: str) -> Any:
    member = archive.getinfo(name)
    if member.file_size > log_files.DOCUMENT_BYTES:
        raise log_files.too_large(path, name)
    try:
        if member.compress_type == ZSTANDARD:
            data = _zstandard(archive, member)
        else:
            with archive.open(member) as file:
                data = file.read(member.file_size + 1)
    except _DAMAGE as error:
        raise log_files.damaged(path, name, error) from error
    return json_text.parse(data, f"{masked_path(path)}, {name}")


def _zstandard(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # zipfile has no Zstandard before 3.14, and then stops at the first frame; Inspect can write several.
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    with archive.open(stored) as raw, zstd.ZstdFile(raw) as file:
        data = file.read(member.file_size + 1)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile("bad checksum")
    return data
