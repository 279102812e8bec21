"""Makes one table of the lists that a path leads to, with what the objects and keys around them say."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from evalsql.errors import listing
from evalsql.readers.columns import names
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import json_search, json_tables
from evalsql.readers.formats.json_tables import KEY, Part, Record
from evalsql.text import note

REPEAT = re.compile(r"(?i)(trial|repeat|rep|seed|attempt|epoch|iteration|round|run|sample)[-_ ]?\d+")
SPLITS = "train test dev val valid validation holdout heldout"
PARTS = "categories tasks datasets subsets subjects suites benchmarks topics domains"
VERDICTS = re.compile(r"(?i).*(pass|fail|correct|wrong|right|success|error).*")
# No more keys than this may be models or categories, whatever they look like.
FEW = 9
Table = tuple[Part, list[Record]]


def joined(file: InputFile, tables: Sequence[Table], vocabulary: Vocabulary) -> list[Record]:
    tables = [(part, _with_context(part, rows, vocabulary)) for part, rows in tables]
    for level in reversed(range(min(len(part.keys) for part, _ in tables)) if vocabulary.guesses else ()):
        _use_keys(file, tables, level, vocabulary)
    return [row for _, rows in tables for row in rows]


def _with_context(part: Part, rows: list[Record], vocabulary: Vocabulary) -> list[Record]:
    own = {key for row in rows for key in row}
    meant = {name for key in own for name in vocabulary.meanings(key)}
    if vocabulary.guesses and json_tables.is_keyed(part.node, vocabulary) and KEY in own and "case_id" not in meant:
        rows = [{"case_id" if key == KEY else key: value for key, value in row.items()} for row in rows]
    shared = {
        key: value
        for wrapper, is_item in part.around
        for key, value in _context(wrapper, vocabulary, is_item=is_item, is_outermost=wrapper is part.around[0][0])
        if key not in own and value is not part.node and vocabulary.meanings(key).isdisjoint({*meant, "score"})
    }
    return [shared | row for row in rows] if shared else rows


def _context(
    wrapper: Record, vocabulary: Vocabulary, *, is_item: bool, is_outermost: bool
) -> Iterator[tuple[str, Any]]:
    """One arm, dataset or date, given once, stands for every row. So does all of a case that holds its tries."""
    is_one_of_many = is_item or not is_outermost
    is_case = is_one_of_many and json_search.describes_case(wrapper, vocabulary)
    named = {path.split(".")[0] for path in vocabulary.also_named}
    for key, value in wrapper.items():
        meanings = vocabulary.meanings(key)
        is_plain = not isinstance(value, dict | list)
        describes = meanings & {"arm", "dataset"} or names.among(key, f"{names.TIMES} {names.COMMITS}")
        is_label = is_plain and (is_case or (is_one_of_many and meanings & {"slice", "repeat"}))
        is_told = key in named or not (meanings - {"case_id"}).isdisjoint(vocabulary.mapped)
        if is_told or is_label or (describes and isinstance(value, str)):
            yield key, value
        elif is_item and isinstance(value, dict) and json_tables.TOTALS.fullmatch(key):
            yield from ((name, arm) for name, arm in value.items() if name == "model" and isinstance(arm, str))


def _use_keys(file: InputFile, tables: Sequence[Table], level: int, vocabulary: Vocabulary) -> None:
    """The keys at one level are ids, arms, repeats, datasets or slices, by how their rows' cases relate."""
    groups: dict[str, list[Record]] = defaultdict(list)
    labels = _labels([part for part, _ in tables], level)
    for part, rows in tables:
        groups[labels[part.keys[level]]] += rows
    fields = list(dict.fromkeys(key for rows in groups.values() for row in rows for key in row))
    meant = {name for key in fields for name in vocabulary.meanings(key)} | set(vocabulary.mapped)
    asked = names.first_of(names.INPUTS, fields)
    ids = [key for key in fields if "case_id" in vocabulary.meanings(key)] or list(filter(names.is_id, fields))
    case = next((key for key in ids if not key.startswith(KEY)), asked)
    is_listed = isinstance(tables[0][0].keys[level], int)
    apart = [key for key in fields if vocabulary.meanings(key) & {"arm", "dataset", "metric", "repeat"}]
    is_id = case is None and not is_listed and (json_tables.are_ids(list(groups)) or len(groups) > FEW)
    role = "case_id" if is_id else None
    cases = [{str(row.get(case)) for row in rows} for rows in groups.values() if rows] if case else []
    is_one_each = all(len(own) == 1 for own in cases) and len(set().union(*cases)) == len(cases) > 0
    if is_id or is_one_each:
        if "repeat" not in meant and level == len(tables[0][0].keys) - 1:
            _number_tries(file, tables, apart)
    elif case:
        apart += [key for key in fields if names.among(key, names.TIMES) and is_listed]
        role = _role(groups, case, asked, apart, is_listed)
        role = "dataset" if role == "arm" and _are_parts(tables[0][0], level) else role
    role = None if role in meant else role
    if role in ("arm", "repeat", "dataset"):
        note(f"{file.name}: each of {listing(groups)} is read as one {role}.")
    # The key stays, for --map and for the advice on rows that nothing else tells apart.
    column = KEY if KEY not in fields else f"{KEY}_{level + 1}"
    for position, (key, rows) in enumerate(groups.items()):
        added: Record = {} if is_id or len(groups) == 1 else {column: key}
        added |= {role: position if role == "repeat" else key} if role else {}
        for row in rows:
            row |= added


def _are_parts(part: Part, level: int) -> bool:
    """Whether the only `*` is under a key such as `categories`, whose ids may restart with no input to show it."""
    wrappers = [wrapper for wrapper, _ in part.around]
    inner = [*wrappers, part.node]
    return len(part.keys) == level + 1 == 1 and any(
        names.among(key, PARTS) and any(own is child or (isinstance(child, list) and own is child[0]) for own in inner)
        for wrapper in wrappers
        for key, child in wrapper.items()
        if child and child is not part.node
    )


def _count(rows: Sequence[Record], keys: Sequence[str]) -> int:
    return len({tuple(str(row.get(key)) for key in keys) for row in rows})


def _number_tries(file: InputFile, tables: Sequence[Table], apart: Sequence[str]) -> None:
    apart = [*apart, *(key for key in tables[0][1][0] if names.among(key, names.VARIANTS))] if tables[0][1] else apart
    if all(_count(rows, apart) == 1 for _, rows in tables if rows) and any(len(rows) > 1 for _, rows in tables):
        note(f"{file.name}: the records that are listed under one case are read as its repeats.")
        for _, rows in tables:
            for position, row in enumerate(rows):
                row["repeat"] = position


def _labels(parts: Sequence[Part], level: int) -> dict[str | int, str]:
    """An item of a list goes by its name, if each has one of its own."""
    items = {
        part.keys[level]: [wrapper for wrapper, is_item in part.around if is_item][-1:]
        for part in parts
        if isinstance(part.keys[level], int)
    }
    wrappers = {key: own[0] for key, own in items.items() if own}
    for name in f"name label {names.VARIANTS} run_id id".split() if wrappers else ():
        labels: dict[str | int, Any] = {key: wrapper.get(name) for key, wrapper in wrappers.items()}
        if all(isinstance(label, str) for label in labels.values()) and len(set(labels.values())) == len(items):
            return labels
    return {part.keys[level]: str(part.keys[level]) for part in parts}


def _role(
    groups: dict[str, list[Record]], case: str, asked: str | None, apart: Sequence[str], is_listed: bool
) -> str | None:
    holders: dict[tuple[str, ...], set[str]] = defaultdict(set)
    inputs: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for name, rows in groups.items():
        for row in rows:
            key = tuple(str(row.get(each)) for each in (case, *apart))
            holders[key].add(name)
            inputs[key].add(str(row.get(asked or case)))
    shared = [key for key, own in holders.items() if len(own) > 1]
    is_named = not all(name.isdecimal() for name in groups) or not is_listed
    if all(names.among(name, SPLITS) for name in groups):
        return "dataset"
    if not shared:
        is_told_apart = len({key[0] for key in holders}) < len(holders)
        return "slice" if is_named and not is_told_apart and not any(map(VERDICTS.fullmatch, groups)) else None
    if 2 * sum(len(inputs[key]) > 1 for key in shared) > len(shared):
        return "dataset" if is_named else None
    if 2 * len(shared) <= len(holders) or not is_named:
        return None
    return "repeat" if all(map(REPEAT.fullmatch, groups)) else "arm"
