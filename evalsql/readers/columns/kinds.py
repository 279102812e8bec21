"""What a column mostly holds, judged on its first values. This only chooses columns: every row is checked later."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from evalsql.readers.columns import casts
from evalsql.readers.staging.staged_table import Column, StagedTable

Kind = Literal["empty", "number", "verdict", "object", "list", "text"]
SCORES = ("number", "verdict")
ROWS = 100
CHARACTERS = 40
_NUMBER = re.compile(r"[$€£¥]? ?[-+\u2212]?[\d.,]*\d(e[-+]?\d+)? ?%?")
# Alone, a letter is more often a multiple-choice answer.
_LETTERS = ({"c", "i"}, {"y", "n"}, {"t", "f"})


def first_rows(table: StagedTable, columns: Sequence[Column]) -> dict[Column, Sequence[str | None]]:
    if not columns:
        return {}
    listed = ", ".join(f"substr({casts.text(column)}, 1, {CHARACTERS})" for column in columns)
    rows = table.fetch(f"select {listed} from (select * from {table.relation} limit {ROWS})")
    return {column: [row[position] for row in rows] for position, column in enumerate(columns)}


def first_values(table: StagedTable, column: Column) -> list[str]:
    """However far down they are."""
    text = f"lower(trim(substr({casts.text(column)}, 1, {CHARACTERS})))"
    present = f"not {casts.one_of('word', (*casts.ABSENT, 'nan'))}"
    query = f"select word from (select {text} as word from {table.relation}) where {present} limit {ROWS}"
    return [word for (word,) in table.fetch(query)]


def of_column(table: StagedTable, column: Column) -> Kind:
    return of_values(first_values(table, column))


def of_values(values: Iterable[str | None]) -> Kind:
    words = [word for value in values if (word := (value or "").strip().lower()) not in (*casts.ABSENT, "nan")]
    if not words:
        return "empty"
    if set(words) in _LETTERS:
        return "verdict"
    kinds = list(map(_kind, words))
    scores: list[Kind] = [kind for kind in kinds if kind in SCORES]
    kinds = scores if 2 * len(scores) >= len(kinds) else kinds
    return max(sorted(set(kinds)), key=kinds.count)


def _kind(word: str) -> Kind:
    if word in casts.RIGHT + casts.WRONG and not (len(word) == 1 and word.isascii()):
        return "verdict"
    return "number" if _NUMBER.fullmatch(word) else "object" if word[0] == "{" else "list" if word[0] == "[" else "text"
