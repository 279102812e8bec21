"""Limits on input, set well above real use. docs/inputs.md lists them."""

from pathlib import Path

from evalsql.errors import EvalsqlError

# One CSV cell, or one row of JSON Lines.
FIELD_BYTES = 64 << 20
COLUMNS = 2_000
# From A1 to the last row and column that hold something.
SHEET_CELLS = 50_000_000
# The JSON parser's own limit.
NESTING = 200
# A compressed file may unpack to whichever of these is larger.
UNPACKED_BYTES = 512 << 20
UNPACKED_RATIO = 200


def check_unpacked(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKED_BYTES, UNPACKED_RATIO * packed):
        raise EvalsqlError(
            f"{path} unpacks to over {UNPACKED_BYTES >> 20} MB and over {UNPACKED_RATIO} times its own size, which is "
            "the limit. If that is expected, unpack it yourself and give the plain file."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > COLUMNS:
        raise EvalsqlError(f"{name} has over {COLUMNS:,} columns, which is the limit. Give each case a row instead.")
