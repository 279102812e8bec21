"""Finds the places in a JSON document that could hold its cases."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from evalsql.readers.columns import kinds, names
from evalsql.readers.columns.casts import VERDICTS
from evalsql.readers.columns.paths import ITEM_NAMES
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.formats import json_tables
from evalsql.readers.formats.json_tables import EACH, KEY, SAMPLE, TOTALS, Path, Record

# An object with more keys is taken to hold one kind of thing.
MOST_KEYS = 50
RESULTS = re.compile(
    r"(?i).*(results?|cases|samples|examples|records|rows|details|items|questions|trials|attempts|runs|tests)"
)
TEXTS = f"{names.INPUTS} {names.OUTPUTS} answer"


class Place(NamedTuple):
    path: Path
    fields: frozenset[str]
    # 3: scored cases. 2: cases. 1: scores. 0: some other table.
    grade: int


def places(node: Any, vocabulary: Vocabulary, path: Path = (), *, in_case: bool = False) -> Iterator[Place]:
    """`in_case` says that the node is part of a case that has no score of its own."""
    if not isinstance(node, dict | list) or (path and TOTALS.fullmatch(path[-1]) and path[-1] != "history"):
        return
    rows = [row for row in json_tables.rows_in(node, vocabulary, SAMPLE) or () if isinstance(row, dict)]
    grade = _grade(rows, node, path, vocabulary, in_case) if rows else None
    if isinstance(node, list):
        inner = [place for item in node[:3] for place in _inside(item, vocabulary, (*path, EACH))]
    elif grade == 3 and not any(holds_rows(row, vocabulary) for row in rows[:3]):
        inner = []
    elif len(node) > MOST_KEYS or (rows and all(has_text(row, vocabulary) for row in rows)):
        inner = [place for item in islice(node.values(), 3) for place in _below(item, vocabulary, (*path, EACH))]
    else:
        inner = [
            place for key, child in node.items() for place in places(child, vocabulary, (*path, key), in_case=in_case)
        ]
    yield from inner
    if grade is not None and not any(place.grade == 3 for place in inner):
        yield Place(path, frozenset(key for row in rows for key in row), grade)


def holds_rows(record: Any, vocabulary: Vocabulary) -> bool:
    """Whether a record is a run, or some other wrapper, with the cases inside it."""
    return vocabulary.guesses and any(place.grade == 3 for place in _inside(record, vocabulary, (EACH,)))


def _below(item: Any, vocabulary: Vocabulary, path: Path) -> Iterator[Place]:
    is_record = isinstance(item, dict) and (has_text(item, vocabulary) or is_scored(item, vocabulary))
    return _inside(item, vocabulary, path) if is_record else places(item, vocabulary, path)


def _inside(record: Any, vocabulary: Vocabulary, path: Path) -> Iterator[Place]:
    if not isinstance(record, dict):
        yield from places(record, vocabulary, path)
        return
    children = {key: child for key, child in record.items() if isinstance(child, dict | list)}
    is_case = describes_case(record, vocabulary)
    if children and not (is_scored(record, vocabulary) and (is_case or not is_run(record, vocabulary))):
        for key, child in islice(children.items(), MOST_KEYS):
            if isinstance(child, list) or not is_case:
                yield from places(child, vocabulary, (*path, key), in_case=is_case)


def _grade(rows: Sequence[Record], node: Any, path: Path, vocabulary: Vocabulary, in_case: bool) -> int | None:
    fields = {key for row in rows for key in row}
    is_keyed = json_tables.is_keyed(node, vocabulary)
    has_id = any(is_id(key, vocabulary) for key in fields - ({KEY} if is_keyed else set()))
    is_told = any(has_text(row, vocabulary) for row in rows)
    has_scores = any(is_scored(row, vocabulary) for row in rows)
    if in_case:
        # Tries at the case, or arms' answers to it. Not the documents that it retrieved.
        is_keyed_row = any(vocabulary.meanings(key) & {"arm", "repeat"} for key in fields)
        is_try = is_keyed_row or (not has_id and names.among(path[-1], "trials attempts runs samples repeats"))
        return 3 if has_scores and is_try else None
    if not is_told and all(is_totals(row) for row in rows):
        return None
    if not is_told and path and names.is_group(path[-1]) and names.first_of(ITEM_NAMES, fields):
        return None
    if is_keyed and not (has_id or is_told):
        are_verdicts = all(_has_verdict(row) for row in rows if row.keys() != {KEY, "error"})
        are_rates = all(any(map(names.is_rate, row)) for row in rows) and len(node) < SAMPLE
        has_id = (json_tables.are_ids([str(row[KEY]) for row in rows]) and not are_rates) or are_verdicts
        if not has_id:
            return None
    return 2 * (has_id or is_told) + has_scores


def _has_verdict(row: Record) -> bool:
    return any(
        isinstance(value, bool) or (names.names_score(key) and str(value).lower() in ("0", "1", *VERDICTS))
        for key, value in row.items()
    )


def is_id(key: str, vocabulary: Vocabulary) -> bool:
    return "case_id" in vocabulary.meanings(key) or names.is_id(key)


def has_text(record: Record, vocabulary: Vocabulary) -> bool:
    """A question or an answer, which only a case has. A run may have a prompt or a task."""
    return any(
        isinstance(value, str)
        and (vocabulary.meanings(key) & {"input", "output", "expected"} or names.among(key, TEXTS))
        and not (names.among(key, "prompt task") and any(_is_table(child) for child in record.values()))
        for key, value in record.items()
    )


def describes_case(record: Record, vocabulary: Vocabulary) -> bool:
    """It has a case's text, or an id and a list of what each arm scored."""
    if has_text(record, vocabulary):
        return True
    items = (child[0] for child in record.values() if _is_table(child))
    return any("case_id" in vocabulary.meanings(key) for key in record) and any(
        any("arm" in vocabulary.meanings(key) for key in item)
        and not any(is_id(key, vocabulary) or names.names_case(key) or names.is_rate(key) for key in item)
        and not any(map(_is_table, item.values()))
        for item in items
    )


def _is_table(node: Any) -> bool:
    return isinstance(node, list) and len(node) > 1 and isinstance(node[0], dict) and "role" not in node[0]


def is_scored(record: Record, vocabulary: Vocabulary, depth: int = 0) -> bool:
    if "score" not in vocabulary.required and vocabulary.is_complete([*record, "case_id"]):
        return bool(vocabulary.required)
    for key, value in islice(record.items(), 10 * MOST_KEYS):
        is_named = "score" in vocabulary.meanings(key) or names.names_score(key) or key in vocabulary.also_named
        if isinstance(value, dict):
            if depth < 2 and ((is_named and any(map(_is_score, value.values()))) or is_scored(value, vocabulary, 2)):
                return True
        elif isinstance(value, list):
            if names.is_group(key) and value and isinstance(value[0], dict) and names.first_of(ITEM_NAMES, value[0]):
                return True
        elif (is_named or "a defined metric" in vocabulary.meanings(key)) and _is_score(value):
            return True
    return False


def _is_score(value: Any) -> bool:
    return not isinstance(value, dict | list) and kinds.of_values([str(value)[: kinds.CHARACTERS]]) in kinds.SCORES


def is_totals(record: Record) -> bool:
    """It counts cases, and gives no verdict on one."""
    counts = any(names.is_size(key) and type(value) is int for key, value in record.items())
    is_judged = any(isinstance(value, bool) for value in record.values())
    return counts and not is_judged and not any(names.is_id(key) and key not in (KEY, "name") for key in record)


def is_run(record: Record, vocabulary: Vocabulary) -> bool:
    """Its score is a figure over cases."""
    if any(isinstance(value, bool) and "score" in vocabulary.meanings(key) for key, value in record.items()):
        return False
    has_id = any("case_id" in vocabulary.meanings(key) for key in record)
    is_figure = any(
        names.is_rate(key) or names.is_size(key) or TOTALS.fullmatch(key) for key in record if "meta" not in key
    )
    has_results = any(RESULTS.fullmatch(key) and isinstance(value, dict | list) for key, value in record.items())
    return has_results and (is_figure or not has_id)
