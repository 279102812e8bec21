"""As much of a file as it takes to tell which harness wrote it. Every file passes through here."""

import os
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from evalsql.errors import EvalsqlError
from evalsql.nested_data import parse_json
from evalsql.readers.files.unpacking import opened

HEAD_BYTES = 1 << 16
FIRST_RECORD_BYTES = 1 << 24


class Head:
    """What does not apply to the file's format is empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record: dict[str, Any] = {}
        self.text = self.line = self.zip_member = self._schema = b""
        # The table reader meets the same fault, and words it.
        with suppress(OSError, EvalsqlError), path.open("rb") as file:
            self._read(file)

    def has_keys(self, *keys: str) -> bool:
        """Of the first JSON record."""
        return self.record.keys() >= set(keys)

    def has_columns(self, *columns: str) -> bool:
        """Of Parquet, whose schema has each name after its length. A Parquet library takes 100 ms to load."""
        return all(bytes([0x18, len(column)]) + column.encode() in self._schema for column in columns)

    def _read(self, file: IO[bytes]) -> None:
        start = file.read(64)
        if start.startswith(b"PAR1"):
            # The footer opens with the schema.
            file.seek(-8, os.SEEK_END)
            file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
            self._schema = file.read(HEAD_BYTES)
        elif start.startswith(b"PK\x03\x04"):
            # The first member's name is enough, and is still there when the archive is cut short.
            self.zip_member = start[30:]
        else:
            with opened(self.path) as plain:
                text = plain.read(HEAD_BYTES).lstrip()
                self.record = _first_record(text, plain)
            self.text, self.line = text, text.partition(b"\n")[0] + b"\n"


def _first_record(head: bytes, file: IO[bytes]) -> dict[str, Any]:
    """The first row of JSON Lines or of an array, or as much of one large object as the head holds."""
    while head.startswith((b"{", b"[")):
        try:
            value = parse_json(head, partial_mode=True)
        except ValueError:
            break
        listed = isinstance(value, list)
        enough = len(value) > 1 if listed else b"\n" in head
        more = b"" if enough or len(head) >= FIRST_RECORD_BYTES else file.read(3 * len(head))
        if not more:
            record = value[0] if listed and value else value
            return record if isinstance(record, dict) else {}
        head += more
    return {}
