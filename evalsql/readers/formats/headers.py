"""What CSV files and spreadsheets share: a header somewhere near the top, and rows of text cells beneath it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evalsql.errors import EvalsqlError
from evalsql.readers.columns.casts import VERDICTS
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import limits
from evalsql.readers.files.finding import InputFile
from evalsql.readers.staging.loading import Loader, Staging
from evalsql.readers.staging.staged_table import Column
from evalsql.text import aside, counted

HEADER_WITHIN = 50
# A row's cells, and the number of the line or row on which it starts.
Numbered = tuple[int, list[str]]


class Header(NamedTuple):
    number: int
    cells: list[str]
    # How many cells are column names that we know, and how many are filled.
    known: int
    filled: int
    titles_above: int

    @property
    def names(self) -> list[str]:
        return [cell.strip() for cell in self.cells]

    @property
    def likelihood(self) -> tuple[int, int]:
        return self.known, self.filled


def find_header(rows: Iterable[Numbered], vocabulary: Vocabulary) -> Header | None:
    """The first row with the most known column names or, if none has any, the first that is not a lone title."""
    candidates: list[Header] = []
    for number, cells in rows:
        if filled := [cell for cell in cells[: limits.COLUMNS + 1] if cell.strip()]:
            known = len({cell for cell in filled if vocabulary.meanings(cell)})
            candidates.append(Header(number, cells, known, len(filled), len(candidates)))
            if known > 1 and vocabulary.is_complete(filled):
                return max(candidates, key=lambda row: (row.filled > 1, row.known))
            if len(candidates) == HEADER_WITHIN:
                break
    # A cell such as PASS is a known name too, so a row of results could outdo a header of less usual names.
    candidates = [row._replace(known=_loosely_known(row.cells, vocabulary)) for row in candidates]
    return max(candidates, key=lambda row: (row.filled > 1, row.known), default=None)


def _loosely_known(cells: list[str], vocabulary: Vocabulary) -> int:
    words = {cell.strip() for cell in cells[: limits.COLUMNS + 1]}
    return sum(vocabulary.knows(word) for word in words if word.lower() not in (*VERDICTS, "ok"))


def body(rows: Iterable[Numbered], header: Header, name: str, advice: str = "") -> Iterator[Numbered]:
    """The rows beneath the header, less blank rows and the repeated headers of files joined end to end."""
    width = len(header.cells)
    named = max(position for position, cell in enumerate(header.names, 1) if cell)
    for number, cells in rows:
        if number <= header.number or not ((cells and cells[0].strip()) or "".join(cells).strip()):
            continue
        if cells[1:] == header.cells[1:] and cells[0].lstrip("\ufeff") == header.cells[0]:
            continue
        if len(cells) < named or (len(cells) > width and "".join(cells[width:]).strip()):
            raise EvalsqlError(
                f"{name}, line {number}: this row has {counted(len(cells), 'cell')}, but the header on line "
                f"{header.number} has {named}. {advice}"
            )
        yield number, cells


def loader(staging: Staging, file: InputFile, header: Header, *, has_semicolons: bool = False) -> Loader:
    limits.check_columns(file.name, len(header.cells))
    if header.titles_above and file.is_named:
        aside(f"{file.name}: took row {header.number} as the header, and what is above it as a title.")
    columns = [Column(name, f"c{position}") for position, name in enumerate(header.names)]
    return staging.loader(file, columns, is_typed=True, has_semicolons=has_semicolons)
