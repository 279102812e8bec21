"""CSV and its kin.

Python's strict reader defines what a file holds. DuckDB's parallel reader is tried first on large, tidy files, since it
either agrees or fails; its serial and multi-file modes are never used, because an unclosed quote makes them drop rows.
"""

import csv
import io
import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb

from evalsql.errors import EvalsqlError
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import limits, unpacking
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import headers
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.loading import SMALL_FILE_BYTES, Loader, Staging
from evalsql.readers.staging.staged_table import RowOrigin

DELIMITERS = ",\t;|"
HEAD_BYTES = 256 << 10
ADVICE = "Quote any cell that holds the separator or a line break, and remove notes that are not rows."
READ_CSV = """
    from read_csv(
        $path, columns = $columns, delim = $delimiter, header = true, auto_detect = false, strict_mode = true,
        quote = '"', escape = '"', comment = '', compression = 'none', hive_partitioning = false
    )
"""


class Dialect(NamedTuple):
    delimiter: str
    header: headers.Header
    # Spaces were put around the separators, as in "id, score".
    is_padded: bool


def load(staging: Staging, file: InputFile, vocabulary: Vocabulary) -> None:
    csv.field_size_limit(limits.FIELD_BYTES)
    dialect = _dialect(file, vocabulary)
    vocabulary.check(file, dialect.header.names)
    loader = headers.loader(staging, file, dialect.header, has_semicolons=dialect.delimiter == ";")
    origin = RowOrigin(file, "csv", lambda row: f"line {next(islice(_body(file, dialect), row, None))[0]}")
    if not _load_with_duckdb(loader, origin, dialect):
        loader.add_rows(origin, (cells for _, cells in _body(file, dialect)))


def _dialect(file: InputFile, vocabulary: Vocabulary) -> Dialect:
    head = _head(file)
    dialects = []
    for delimiter in [delimiter for delimiter in DELIMITERS if delimiter in head] or ",":
        if header := headers.find_header(_numbered(head, delimiter), vocabulary):
            line = next(islice(io.StringIO(head, newline=""), header.number - 1, None))
            is_padded = f"{delimiter} " in line or header.cells != header.names
            dialects.append(Dialect(delimiter, header._replace(cells=header.names), is_padded))
    if not dialects:
        raise NoScores(f"{file.name} is empty. Export it again.")
    return max(dialects, key=lambda dialect: dialect.header.likelihood)


def _head(file: InputFile) -> str:
    with unpacking.opened(file.content) as stream:
        return stream.read(HEAD_BYTES).decode(errors="ignore")


def _numbered(head: str, delimiter: str) -> Iterator[headers.Numbered]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    number = 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1


def _body(file: InputFile, dialect: Dialect) -> Iterator[headers.Numbered]:
    return headers.body(_rows(file, dialect), dialect.header, file.name, ADVICE)


def _rows(file: InputFile, dialect: Dialect) -> Iterator[headers.Numbered]:
    """The header's row and all beneath it, read strictly."""
    number = first = dialect.header.number
    is_padded = dialect.is_padded
    with unpacking.opened(file.content) as stream:
        lines = islice(io.TextIOWrapper(stream, "utf-8", newline=""), first - 1, None)
        reader = csv.reader(lines, delimiter=dialect.delimiter, strict=True, skipinitialspace=is_padded)
        try:
            for cells in reader:
                yield number, [cell.strip() for cell in cells] if is_padded else cells
                number = first + reader.line_num
        except csv.Error as error:
            raise EvalsqlError(f"{file.name}, line {number}: {_explained(error)}") from None
        except UnicodeDecodeError:
            raise EvalsqlError(
                f"{file.name}, at or after line {number}: the text is not UTF-8. Save the file as CSV UTF-8."
            ) from None


def _explained(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is over the limit of {limits.FIELD_BYTES >> 20} MB. Shorten it, or close its quote."
    if "end of data" in str(error):
        return "a quote opens in this row and never closes. Close it, or export the file again if it was cut short."
    return 'a quoted cell in this row has text after its closing quote. Write a quote inside a cell as "".'


def _has_loose_quote(path: Path, delimiter: str) -> bool:
    """DuckDB lets a space follow a closing quote, and then drops the quotes from "a" "b" without a word."""
    inside = f'[^"\n{delimiter}]'
    pattern = f'" (?:(?<={inside}" )|(?<={inside}""" ))'
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return re.search(pattern.encode(), content) is not None


def _load_with_duckdb(loader: Loader, origin: RowOrigin, dialect: Dialect) -> bool:
    path, header = origin.file.content, dialect.header
    is_tidy = header.number == 1 and header.filled > 1 and not dialect.is_padded
    if not is_tidy or path.stat().st_size < SMALL_FILE_BYTES:
        return False
    link = loader.staging.link(path)
    if _has_loose_quote(Path(link), dialect.delimiter):
        return False
    columns = {column.sql: "varchar" for column in loader.table.columns}
    blank = " and ".join(f"coalesce(trim({column}), '') = ''" for column in columns)
    repeated = " and ".join(f"coalesce({column}, '') = ($header)[{n + 1}]" for n, column in enumerate(columns))
    parameters = {"columns": columns, "delimiter": dialect.delimiter, "header": header.cells, "path": link}
    with suppress(duckdb.InvalidInputException, duckdb.ConversionException, duckdb.NotImplementedException):
        loader.add_query(origin, f"{READ_CSV} where not ({blank}) and not ({repeated})", parameters)
        return True
    return False
