"""Excel workbooks. A cell is read as its stored value, so 85% is 0.85, and an error such as #DIV/0! as its text."""

import zipfile
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import limits
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import headers
from evalsql.readers.formats.excel_markup import Markup, worksheets
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import RowOrigin
from evalsql.text import note

UNCALCULATED = "(a formula with no saved value)"


def load(staging: Staging, file: InputFile, vocabulary: Vocabulary) -> None:
    sheets = _sheets(file)
    title, header = _choose_sheet(file, sheets, vocabulary)
    vocabulary.check(file, header.names)
    rows = list(headers.body(sheets[title], header, file.name))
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
    try:
        with file.on_disk.open("rb") as stream, zipfile.ZipFile(stream) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.check_unpacked(file.on_disk, file.on_disk.stat().st_size, unpacked)
            markup = dict(worksheets(archive, file.name))
            stream.seek(0)
            book = CalamineWorkbook.from_filelike(stream)
            return {
                title: list(_rows(book.get_sheet_by_name(title, load_merged_cells=False), own))
                for title, own in markup.items()
            }
    except (EvalsqlError, KeyboardInterrupt):
        raise
    except BaseException as error:  # The ZIP and XML parsers raise all sorts, and a panic in Rust is no Exception.
        raise EvalsqlError(
            f"{file.name} is damaged, or is not an .xlsx workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _rows(sheet: CalamineSheet, markup: Markup) -> Iterator[headers.Numbered]:
    """The rows that hold something, all of one width."""
    values: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = {number: list(map(_text, row)) for number, row in enumerate(values, 1) if row.count("") < len(row)}
    width = max([len(values[0]) if values else 0, *(column + 1 for _, column in markup.uncalculated)])
    for number, column in markup.uncalculated:
        cells = rows.setdefault(number, [])
        cells += [""] * (width - len(cells))
        cells[column] = UNCALCULATED
    for (number, column), digits in markup.zero_padded.items():
        if isinstance(value := values[number - 1][column], float) and value.is_integer():
            rows[number][column] = rows[number][column].zfill(digits)
    for number, cells in sorted(rows.items()):
        yield number, cells if len(cells) == width else cells + [""] * (width - len(cells))


def _text(value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is float:
        return str(value).removesuffix(".0")
    if isinstance(value, CellError):
        return value.value
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(" 00:00:00")
