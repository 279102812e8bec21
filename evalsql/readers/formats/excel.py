"""Excel workbooks. A cell is read as its stored value, so 85% is 0.85, and an error such as #DIV/0! as its text."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import limits
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import headers
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import RowOrigin
from evalsql.text import note

UNCALCULATED = "(a formula with no saved value)"


def load(staging: Staging, file: InputFile, vocabulary: Vocabulary) -> None:
    sheets = _sheets(file)
    title, header = _choose_sheet(file, sheets, vocabulary)
    vocabulary.check(file, header.names)
    width = max(len(cells) for _, cells in sheets[title])
    header = header._replace(cells=_padded(header.cells, width))
    rows = list(headers.body(((number, _padded(cells, width)) for number, cells in sheets[title]), header, file.name))
    numbers = [number for number, _ in rows]
    origin = RowOrigin(file, "xlsx", lambda row: f"sheet '{title}', row {numbers[row]}")
    headers.loader(staging, file, header).add_rows(origin, (cells for _, cells in rows))


def _choose_sheet(
    file: InputFile, sheets: dict[str, list[headers.Numbered]], vocabulary: Vocabulary
) -> tuple[str, headers.Header]:
    found = {title: header for title, rows in sheets.items() if (header := headers.find_header(rows, vocabulary))}
    if not found:
        raise NoScores(f"{file.name} is empty. Export it again.")
    complete = [title for title, header in found.items() if vocabulary.is_complete(header.names)]
    if len(complete) > 1:
        raise EvalsqlError(
            f"{file.name} has such a table on several sheets: {listing(complete)}. Save each as a file of its own, "
            "or join them on one sheet."
        )
    title = complete[0] if complete else max(found, key=lambda title: found[title].likelihood)
    if len(found) > 1:
        note(f"{file.name}: read the sheet '{title}', and not {listing(set(found) - {title})}.")
    return title, found[title]


def _sheets(file: InputFile) -> dict[str, list[headers.Numbered]]:
    from openpyxl import load_workbook

    try:
        with file.on_disk.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            members = zipfile.ZipFile(stream).infolist()
            limits.check_unpacked(file.on_disk, file.on_disk.stat().st_size, sum(item.file_size for item in members))
            values, formulas = (load_workbook(stream, read_only=True, data_only=only) for only in (True, False))
            return {sheet.title: list(_rows(file, sheet, formulas[sheet.title])) for sheet in values.worksheets}
    except EvalsqlError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise EvalsqlError(
            f"{file.name} is damaged, or is not an .xlsx workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _rows(file: InputFile, values: Any, formulas: Any) -> Iterator[headers.Numbered]:
    # Some programs understate a sheet's size, and openpyxl would stop there.
    values.reset_dimensions()
    formulas.reset_dimensions()
    for number, (row, formula_row) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
        cells = [_text(cell, formula) for cell, formula in zip(row, formula_row, strict=True)]
        while cells and not cells[-1]:
            cells.pop()
        limits.check_columns(file.name, len(cells))
        if cells:
            yield number, cells


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        return UNCALCULATED if formula.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))
