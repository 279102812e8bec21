"""JSON Lines and JSON arrays. Every key is a column of JSON values, so no type is guessed.

As with CSV, Python defines what a file holds, and DuckDB is tried first on large files that it reads the same way.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import duckdb

from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import encodings, json_text, limits, unpacking
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import json_documents, json_search, json_totals
from evalsql.readers.harness_run import NoScores
from evalsql.readers.harnesses.head import Head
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
_parse = partial(
    json_text.parse, encoding_advice=encodings.ADVICE, float_mode="lossless-float", catch_duplicate_keys=True
)


def load(staging: Staging, file: InputFile, vocabulary: Vocabulary) -> None:
    is_small = file.content.stat().st_size < SMALL_FILE_BYTES and unpacking.is_plain(file.content)
    if not is_small and vocabulary.rows is None and _load_with_duckdb(staging, _origin(file, vocabulary), vocabulary):
        return
    origin, kept = _origin(file, vocabulary), None
    if within := _within(file, vocabulary):
        origin, kept = RowOrigin(file, "json", lambda row: f"record {row + 1}"), within.rows
    elif is_small:
        kept = [record for _, record in _records(file, vocabulary, tells=True)]
    keys = _keys(file, (record for _, record in _records(file, vocabulary, tells=True)) if kept is None else kept)
    # What is lacking may be nested.
    if not (vocabulary.guesses and file.is_named):
        vocabulary.check(file, keys)
    verbatim = [position for position, key in enumerate(keys) if vocabulary.is_text(key)]
    rows = (_cells(record, keys, verbatim) for record in kept or (record for _, record in _records(file, vocabulary)))
    _loader(staging, file, keys, within.path if within else "").add_rows(origin, rows)


def _origin(file: InputFile, vocabulary: Vocabulary) -> RowOrigin:
    is_lines = json_text.layout(file.content) == "newline_delimited"
    return RowOrigin(
        file,
        "json",
        lambda row: next(islice(_records(file, vocabulary), row, None))[0] if is_lines else f"record {row + 1}",
    )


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


def _loader(staging: Staging, file: InputFile, keys: list[str], rows_path: str = "") -> Loader:
    columns = [Column(key, f"c{position}", declared_json=True) for position, key in enumerate(keys)]
    return staging.loader(file, columns, rows_path=rows_path)


def _lines(file: InputFile) -> Iterator[tuple[str, Any]]:
    for place, line in json_text.lines(file.content, file.name, limits.FIELD_BYTES):
        yield place, _parse(line, f"{file.name}, {place}")


def _objects(file: InputFile) -> Iterator[Placed]:
    for position, (place, value) in enumerate(_lines(file)):
        if not isinstance(value, dict):
            raise json_documents.not_an_object(file, place, is_first=not position)
        yield place, value


def _records(file: InputFile, vocabulary: Vocabulary, *, tells: bool = False) -> Iterator[Placed]:
    """Of JSON Lines, less a first or last line of totals."""
    totals, rows = [], 0
    before = None
    for current, after in pairwise(chain(_objects(file), [None])):
        assert current is not None
        beside = None if before and after else before or after
        if beside and json_totals.is_totals_line(current[1], beside[1], vocabulary):
            totals.append(current)
        else:
            rows += 1
            yield current
        before = current
    for place, record in totals if tells else ():
        json_totals.check_totals_line(file, place, record, rows)


def _within(file: InputFile, vocabulary: Vocabulary) -> json_documents.Rows | None:
    """The rows, unless they are simply the lines."""
    if json_text.layout(file.content) != "newline_delimited":
        with unpacking.opened(file.content) as stream:
            return json_documents.rows_of(file, _parse(stream.read(), file.name), vocabulary)
    first = [value for _, value in islice(_lines(file), 2)]
    if len(first) == 1 and isinstance(first[0], dict):
        is_a_line = ".jsonl" in file.name.lower() and vocabulary.is_complete(first[0]) and not vocabulary.rows
        return None if is_a_line else json_documents.rows_of(file, first[0], vocabulary)
    if first and (vocabulary.rows or json_search.holds_rows(first[0], vocabulary)):
        return json_documents.rows_of(file, [value for _, value in _lines(file)], vocabulary)
    return None


def _is_closed(array: Path) -> bool:
    """DuckDB accepts an array that was cut short just after a comma."""
    with array.open("rb") as stream:
        stream.seek(max(0, array.stat().st_size - 1024))
        return stream.read().rstrip().endswith(b"]")


def _load_with_duckdb(staging: Staging, origin: RowOrigin, vocabulary: Vocabulary) -> bool:
    file, layout = origin.file, json_text.layout(origin.file.content)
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
        usual = max(shapes, key=lambda shape: shape[1])[0]
        if any(count == 1 and json_totals.is_totals_line(own, usual, vocabulary) for own, count, _ in shapes):
            return False
        keys = _keys(file, (keys for keys, *_ in shapes))
        if not (vocabulary.is_complete(keys) or (vocabulary.guesses and file.is_named)):
            return False
        if json_search.holds_rows(Head(file.content).record, vocabulary):
            return False
        loader = _loader(staging, file, keys)
        # DuckDB respells fractions, so 1.10 in a column of text sends the file to Python.
        texts = [f"#{position + 1}" for position, key in enumerate(keys) if vocabulary.is_text(key)]
        respelled = " or ".join(f"(not starts_with({text}, '\"') and json_type({text}) = 'DOUBLE')" for text in texts)
        query = f"{READ_JSON} where case when {respelled or 'false'} then error('respelled') else true end"
        loader.add_query(origin, query, scan | {"columns": dict.fromkeys(keys, "JSON")})
        return True
    return False
