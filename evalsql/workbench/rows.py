"""Tables as a data test writes them, and how expected rows differ from a query's."""

import csv
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, Self

from evalsql.errors import EvalsqlError
from evalsql.text import counted

# A number written with this many digits was rounded. A shorter one, such as 0.5, means exactly that.
ROUNDED_DIGITS = 4
DIFFERENCES_SHOWN = 10
Row = Sequence[Any]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[str]]

    @classmethod
    def parse(cls, text: str) -> Self:
        """CSV with a header. Spaces around a cell are for lining columns up."""
        try:
            records = csv.reader(text.strip().splitlines(keepends=True), skipinitialspace=True, strict=True)
            columns, *rows = [[cell.strip(" \t") for cell in record] for record in records if record] or [[]]
        except csv.Error as error:
            raise EvalsqlError(f"A table is not valid CSV: {error}.") from None
        if not columns or not all(columns) or len(set(columns)) < len(columns):
            raise EvalsqlError("A table starts with a line of column names, each given once.")
        for row in rows:
            if len(row) != len(columns):
                raise EvalsqlError(
                    f"The row `{', '.join(row)}` has {counted(len(row), 'cell')} under "
                    f"{counted(len(columns), 'column')}. Put a cell that holds a comma in double quotes."
                )
        return cls(columns, rows)


def differences(expected: Table, actual: Sequence[Row], *, ordered: bool) -> list[str]:
    """Lines that say how the rows differ; none if they agree."""
    if len(actual) == len(expected.rows) and all(map(_same_row, expected.rows, actual)):
        return []
    missing, unexpected = _unmatched(expected.rows, actual)
    if not (missing or unexpected):
        order = ["The rows are right, in another order. Give the query an order, or the test ordered = false."]
        return order if ordered else []
    if ordered and len(actual) == len(expected.rows):
        lines = [
            f"row {number}: {column} is {_shown(value) or 'null'}, expected {cell or 'null'}"
            for number, (cells, row) in enumerate(zip(expected.rows, actual, strict=True), 1)
            for column, cell, value in zip(expected.columns, cells, row, strict=True)
            if not _same(cell, value)
        ]
    else:
        lines = [f"columns:    {', '.join(expected.columns)}"]
        lines += [f"missing:    {', '.join(cells)}" for cells in missing]
        lines += [f"unexpected: {', '.join(map(_shown, row))}" for row in unexpected]
    return lines[:DIFFERENCES_SHOWN] + ["and more"] * (len(lines) > DIFFERENCES_SHOWN)


def _unmatched(expected: list[list[str]], actual: Sequence[Row]) -> tuple[list[list[str]], list[Row]]:
    missing, unexpected = [], list(actual)
    for cells in expected:
        position = next((position for position, row in enumerate(unexpected) if _same_row(cells, row)), None)
        if position is None:
            missing.append(cells)
        else:
            del unexpected[position]
    return missing, unexpected


def _same_row(cells: Sequence[str], row: Row) -> bool:
    return all(map(_same, cells, row))


def _same(cell: str, value: Any) -> bool:
    if isinstance(value, bool):
        return cell.lower() == _shown(value)
    if not isinstance(value, int | float | Decimal) or not math.isfinite(value):
        return cell == _shown(value) and (cell != "" or value is None or value == "")
    try:
        written = Decimal(cell)
    except InvalidOperation:
        return False
    if not written.is_finite() or isinstance(value, int):
        return written.is_finite() and written == value
    _, digits, exponent = written.as_tuple()
    rounding = 0.5 * 10.0 ** int(exponent) if len(digits) >= ROUNDED_DIGITS and int(exponent) < 0 else 0
    noise = 1e-9 * abs(float(written)) if written else 1e-12
    return abs(float(value) - float(written)) <= rounding + noise


def _shown(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
