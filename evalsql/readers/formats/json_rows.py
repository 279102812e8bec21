"""JSON Lines and JSON arrays. Every key is a column of JSON values, so no type is guessed.

As with CSV, Python defines what a file holds, and DuckDB is tried first on large files that it reads the same way.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb

from evalsql.errors import EvalsqlError
from evalsql.nested_data import parse_json
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import encodings, limits, unpacking
from evalsql.readers.files.finding import InputFile
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.loading import SMALL_FILE_BYTES, Loader, Staging
from evalsql.readers.staging.staged_table import Column, RowOrigin

# Counting brackets bounds the nesting without a recursive parse.
SURVEY = """
    select json_keys(json) as keys, count(*), bool_and(starts_with(json, '{') and (
        strlen(json) < 2 * $nesting or strlen(json) - strlen(replace(replace(json, '[', ''), '{', '')) < $nesting
    ))
    from read_json_objects($path, format = $layout, compression = 'uncompressed', hive_partitioning = false)
    group by keys
    order by keys
    limit $shapes
"""
READ_JSON = """
    from read_json(
        $path, columns = $columns, format = $layout, records = true, compression = 'uncompressed',
        hive_partitioning = false
    )
"""
SURVEYED_SHAPES = 10_000
# A record, and where it is.
Placed = tuple[str, dict[str, Any]]


def load(staging: Staging, file: InputFile, vocabulary: Vocabulary) -> None:
    records = partial(_records, file, vocabulary)
    origin = RowOrigin(file, "json", lambda row: next(islice(records(), row, None))[0])
    is_small = file.content.stat().st_size < SMALL_FILE_BYTES and unpacking.is_plain(file.content)
    if not is_small and _load_with_duckdb(staging, origin, vocabulary):
        return
    kept = list(records()) if is_small else None
    keys = _keys(file, (record for _, record in kept or records()))
    vocabulary.check(file, keys)
    verbatim = [position for position, key in enumerate(keys) if vocabulary.is_text(key)]
    rows = (_cells(record, keys, verbatim) for _, record in kept or records())
    _loader(staging, file, keys).add_rows(origin, rows)


def _keys(file: InputFile, records: Iterable[Iterable[str]]) -> list[str]:
    keys: set[str] = set()
    for record in records:
        keys.update(record)
        limits.check_columns(file.name, len(keys))
    if not keys:
        raise NoScores(f"{file.name} has no rows. Export it again.")
    return sorted(keys)


def _cells(record: dict[str, Any], keys: list[str], verbatim: list[int]) -> list[Any]:
    cells = list(map(record.get, keys))
    for position in verbatim:
        # An unquoted 1.10 or 1e3 that is an id or an answer keeps its spelling.
        if type(cells[position]).__name__ == "LosslessFloat":
            cells[position] = None if (text := str(cells[position])) == "NaN" else text
    return cells


def _loader(staging: Staging, file: InputFile, keys: list[str]) -> Loader:
    columns = [Column(key, f"c{position}", declared_json=True) for position, key in enumerate(keys)]
    return staging.loader(file, columns)


def _layout(file: InputFile) -> str:
    head = unpacking.head(file.content).lstrip()
    is_indented = re.match(rb"[^\n]*[\[{,:]\s*\n", head) and not re.match(rb"[^\n]*\n\{", head)
    return "array" if head.startswith(b"[") else "document" if is_indented else "newline_delimited"


def _records(file: InputFile, vocabulary: Vocabulary) -> Iterator[Placed]:
    values: Iterable[Placed] = ()
    if _layout(file) == "newline_delimited":
        values = (_line(file, number, line) for number, line in unpacking.lines(file.content) if line.strip())
        first = list(islice(values, 2))
    else:
        with unpacking.opened(file.content) as stream:
            first = [("record 1", _parse(file.name, stream.read()))]
    if len(first) == 1 and (rows := _rows_within(file, first[0][1], vocabulary)) is not None:
        first = [(f"record {number}", row) for number, row in enumerate(rows, 1)]
    for place, value in chain(first, values):
        if not isinstance(value, dict):
            problem = f"{file.name}, {place}: this is not a JSON object. Give one object for each row."
            raise NoScores(problem) if place == first[0][0] else EvalsqlError(problem)
        yield place, value


def _rows_within(file: InputFile, document: Any, vocabulary: Vocabulary) -> list[Any] | None:
    """The rows of an array, or of an object that wraps one, as in {"model": "v1", "results": [...]}."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    lists = [value for value in document.values() if value and isinstance(value, list) and isinstance(value[0], dict)]
    tables = [rows for rows in lists if vocabulary.is_complete(rows[0])]
    if len(tables) == 1 and not vocabulary.is_complete(document):
        # One arm or dataset, given once, stands for every row.
        named = (key for key in document if vocabulary.meanings(key) & {"arm", "dataset"})
        shared = {key: document[key] for key in named if isinstance(document[key], str)}
        return [shared | row if isinstance(row, dict) else row for row in tables[0]]
    if not vocabulary.is_complete(document) and not file.is_named:
        raise NoScores(f"{file.name} is one JSON object, not rows of results.")
    if len(document) > 1 and _is_by_column(list(document.values())):
        raise NoScores(
            f"{file.name} is one JSON object, not rows. Save one object for each row; in pandas, use "
            "to_json(orient='records')."
        )
    return None


def _is_by_column(values: list[Any]) -> bool:
    if all(isinstance(value, dict) for value in values):
        return all(value.keys() == values[0].keys() for value in values)
    return all(isinstance(value, list) for value in values)


def _line(file: InputFile, number: int, line: bytes) -> tuple[str, Any]:
    if len(line) > limits.FIELD_BYTES:
        raise EvalsqlError(
            f"{file.name}, line {number}: this row is over the limit of {limits.FIELD_BYTES >> 20} MB. Shorten it."
        )
    return f"line {number}", _parse(f"{file.name}, line {number}", line.rstrip())


def _parse(place: str, data: bytes) -> Any:
    try:
        return parse_json(data, float_mode="lossless-float", catch_duplicate_keys=True)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise EvalsqlError(
                f"{place}: JSON is nested past the limit of {limits.NESTING} levels. Flatten it."
            ) from None
        if data.decode(errors="ignore").encode() != data and "EOF" not in str(error):
            raise EvalsqlError(f"{place}: this is not UTF-8 text. {encodings.ADVICE}") from None
        reason = str(error) if b"\n" in data else str(error).replace("line 1 column", "column")
        raise EvalsqlError(
            f"{place}: this is not valid JSON ({reason}). Correct it, or export the file again if it was cut short."
        ) from None


def _is_closed(array: Path) -> bool:
    """DuckDB accepts an array that was cut short just after a comma."""
    with array.open("rb") as stream:
        stream.seek(max(0, array.stat().st_size - 1024))
        return stream.read().rstrip().endswith(b"]")


def _load_with_duckdb(staging: Staging, origin: RowOrigin, vocabulary: Vocabulary) -> bool:
    file, layout = origin.file, _layout(origin.file)
    if layout == "document":
        return False
    scan = {"path": staging.link(file.content), "layout": layout}
    if layout == "array" and not _is_closed(Path(scan["path"])):
        return False
    with suppress(duckdb.InvalidInputException, duckdb.BinderException):
        bounds = {"nesting": limits.NESTING, "shapes": SURVEYED_SHAPES}
        shapes = staging.connection.execute(SURVEY, scan | bounds).fetchall()
        # A lone record may be a wrapper around the rows.
        if sum(count for _, count, _ in shapes) < 2 or len(shapes) == SURVEYED_SHAPES:
            return False
        if not all(are_shallow_objects for *_, are_shallow_objects in shapes):
            return False
        keys = _keys(file, (keys for keys, *_ in shapes))
        if not vocabulary.is_complete(keys):
            return False
        loader = _loader(staging, file, keys)
        # DuckDB respells fractions, so 1.10 in a column of text sends the file to Python.
        texts = [f"#{position + 1}" for position, key in enumerate(keys) if vocabulary.is_text(key)]
        respelled = " or ".join(f"(not starts_with({text}, '\"') and json_type({text}) = 'DOUBLE')" for text in texts)
        query = f"{READ_JSON} where case when {respelled or 'false'} then error('respelled') else true end"
        loader.add_query(origin, query, scan | {"columns": dict.fromkeys(keys, "JSON")})
        return True
    return False
