"""Any query's rows as a table for people."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, compress, islice
from typing import Any

from evalsql.output.media import ROWS_MEASURED, Medium, Terminal

# In the terminal, longer text in a table of many rows is cut, with a mark. The other formats keep it whole.
LONGEST_CELL = 120
MOST_TEXT_HELD = 50_000_000


def plain_table(
    medium: Medium, columns: Sequence[str], rows: Iterable[Sequence[Any]], hide_empty: Sequence[str] = ()
) -> Iterator[str]:
    rows = iter(rows)
    first = first_rows(rows, ROWS_MEASURED)
    # Only when all the rows are at hand is a column known to be empty.
    if hide_empty and (following := next(rows, None)) is not None:
        rows = chain([following], rows)
    elif hide_empty:
        kept = [name not in hide_empty or any(row[at] is not None for row in first) for at, name in enumerate(columns)]
        columns, first = list(compress(columns, kept)), [list(compress(row, kept)) for row in first]
    numeric = [any(_is_number(row[position]) for row in first) for position in range(len(columns))]
    cells = (list(map(_cell, row)) for row in chain(first, rows))
    if not isinstance(medium, Terminal):
        return medium.table(columns, cells, numeric)
    if len(first) == 1:
        lines = list(medium.table(columns, [only := next(cells)], numeric))
        fits = max(map(len, lines)) <= shutil.get_terminal_size((120, 24)).columns
        return iter(lines) if fits else medium.table([], zip(columns, only, strict=True), [False, False])
    return medium.table(
        columns, (row if max(map(len, row)) <= LONGEST_CELL else list(map(_cut, row)) for row in cells), numeric
    )


def first_rows(rows: Iterator[Sequence[Any]], most: int) -> list[Sequence[Any]]:
    """Fewer than `most` if their texts are long, but two if there are two."""
    first, room = [], MOST_TEXT_HELD
    for row in islice(rows, most):
        first.append(row)
        if (room := room - sum(len(value) for value in row if isinstance(value, str))) < 0 and len(first) > 1:
            break
    return first


def shown_cell(value: object) -> str:
    return _cut(_cell(value))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value + 0:.6g}" if not 1e5 <= abs(value) < 1e15 else f"{value:.1f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 3] + "..."
