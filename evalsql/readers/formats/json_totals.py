"""What a JSON file says of its whole run. That is no case, and it shows when cases are missing."""

import re
import shlex
from collections.abc import Collection, Sequence
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.readers.columns import names
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import json_search
from evalsql.readers.formats.json_tables import TOTALS, Path, Record, spelled
from evalsql.readers.harness_run import NoScores
from evalsql.text import counted, note


def is_totals_line(keys: Collection[str], beside: Collection[str], vocabulary: Vocabulary) -> bool:
    """Whether the first or last record of JSON Lines, with these keys, sums up records such as the one beside it."""
    cases = {key for key in beside if json_search.is_id(key, vocabulary) or names.names_case(key)}
    figures = (names.is_size(key) or names.is_rate(key) or TOTALS.fullmatch(key) for key in keys if key not in beside)
    return vocabulary.guesses and bool(cases) and cases.isdisjoint(keys) and any(figures)


def check_totals_line(file: InputFile, place: str, totals: Record, rows: int) -> None:
    sizes = _sizes(totals)
    if sizes and min(sizes.values()) > rows:
        key = min(sizes, key=sizes.__getitem__)
        raise EvalsqlError(
            f"{file.name}, {place}: '{key}' is {sizes[key]:,}, but the file lists {counted(rows, 'case')}, "
            "perhaps only those that failed. Their scores are not the run's, so export every case."
        )
    note(f"{file.name}, {place}: left out, since it describes the run and not a case.")


def without_totals(file: InputFile, records: list[Record], vocabulary: Vocabulary) -> list[Record]:
    """An array may open or close with its totals, as JSON Lines may."""
    ends = {0: 1, len(records) - 1: len(records) - 2} if len(records) > 1 else {}
    totals = [at for at, beside in ends.items() if is_totals_line(records[at], records[beside], vocabulary)]
    for at in totals:
        check_totals_line(file, f"record {at + 1}", records[at], len(records) - len(totals))
    return [record for at, record in enumerate(records) if at not in totals]


def check_size(file: InputFile, document: Record, path: Path, rows: Sequence[Record]) -> None:
    """A file that says it has 500 cases may list only ten of them."""
    sizes = _sizes(document)
    if not sizes or min(sizes.values()) <= len(rows):
        return
    key = min(sizes, key=sizes.__getitem__)
    said = f"{file.name} gives '{key}' as {sizes[key]:,}, but '{spelled(path)}' has {counted(len(rows), 'row')}."
    verdicts = {
        value for row in rows for name, value in row.items() if isinstance(value, bool) and names.is_score(name)
    }
    if 2 * len(rows) <= sizes[key] or len(verdicts) == 1:
        raise NoScores(
            f"{said} Their scores are not the run's, so export every case. If '{key}' counts something else, add "
            f"--rows {shlex.quote(spelled(path))}."
        )
    note(f"{said} The scores are of those rows.")


def check_accuracy(file: InputFile, document: Record, path: Path, rows: Sequence[Record]) -> None:
    """Rows that all pass or all fail, in a file whose accuracy is in between, are a selection."""
    stated = [(key, rate) for key, rate in _stated(document) if names.among(key, "accuracy pass_rate")]
    if len(stated) != 1 or not (column := names.first_of("correct is_correct passed pass", rows[0])):
        return
    [(key, rate)] = stated
    is_uniform = rows[0][column] in (0, 1) and all(row.get(column) == rows[0][column] for row in rows)
    if is_uniform and re.fullmatch(r"\d+(\.\d+)?", str(rate)) and float(rate) not in (0, 1, 100):
        raise NoScores(
            f"{file.name} gives '{key}' as {rate}, but every row of '{spelled(path)}' has the same '{column}', so "
            f"cases are missing. Export every case. If they are all there, add --rows {shlex.quote(spelled(path))}."
        )


def _sizes(document: Record) -> dict[str, int]:
    return {key: size for key, size in _stated(document) if names.is_size(key) and type(size) is int}


def _stated(document: Record) -> list[tuple[str, Any]]:
    """What it says of the whole run, at its top or in an object of totals."""
    wrappers = [document, *(own for key, own in document.items() if isinstance(own, dict) and TOTALS.fullmatch(key))]
    return [item for own in wrappers for item in own.items()]
