"""The ways in which JSON holds a table, and paths to them. In a path, `*` is each key or item."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from evalsql.readers.columns import names
from evalsql.readers.columns.vocabulary import Vocabulary

Record = dict[str, Any]
Path = tuple[str, ...]
EACH = "*"
# The column that keeps an object's keys.
KEY = "key"
SAMPLE = 20
TOTALS = re.compile(
    r"(?i)(.*[_ ])?(summary|summaries|totals?|overall|aggregate[sd]?|averages?|avg|mean|stats|statistics|breakdown|"
    r"meta|metadata|config|leaderboard|history)|(.*_)?(by|per)_(?!(q|case|sample|ex|item|task|test|inst|prob|id|row)).*"
)


class Part(NamedTuple):
    """One of the places that a path leads to."""

    node: Any
    # What each `*` stood for.
    keys: tuple[str | int, ...] = ()
    # The objects on the way there, outermost first, and whether each is an item of a list.
    around: tuple[tuple[Record, bool], ...] = ()


def follow(part: Part, path: Path, is_item: bool = False) -> Iterator[Part]:
    node, keys, around = part
    if not path:
        yield part
        return
    step, rest = path[0], path[1:]
    if isinstance(node, dict):
        around = (*around, (node, is_item))
        if step in node:
            yield from follow(Part(node[step], keys, around), rest)
        elif step == EACH:
            for key, child in node.items():
                if not TOTALS.fullmatch(key):
                    yield from follow(Part(child, (*keys, key), around), rest)
        elif rest:
            # A key may have a dot in it.
            yield from follow(part, (f"{step}.{rest[0]}", *rest[1:]), is_item)
    elif isinstance(node, list):
        if step.isdecimal() and int(step) < len(node):
            yield from follow(Part(node[int(step)], keys, around), rest, is_item=True)
        else:
            for position, child in enumerate(node):
                yield from follow(Part(child, (*keys, position), around), rest if step == EACH else path, is_item=True)


def rows_in(node: Any, vocabulary: Vocabulary, most: int | None = None) -> list[Any] | None:
    """The rows, if the node is a table of any shape."""
    if isinstance(node, list):
        return node[:most]
    if not isinstance(node, dict):
        return None
    header, data = node.get("columns"), node.get("data")
    if isinstance(header, list) and isinstance(data, list) and all(isinstance(name, str) for name in header):
        is_sound = len(set(header)) == len(header)
        return [
            dict(zip(header, row, strict=True)) if is_sound and isinstance(row, list) and len(row) == len(header) else 0
            for row in data[:most]
        ]
    if (columns := _columns(node, vocabulary)) is not None:
        return [dict(zip(node, row, strict=True)) for row in islice(zip(*columns, strict=True), most)]
    return _keyed(node, vocabulary, most)


def is_keyed(node: Any, vocabulary: Vocabulary) -> bool:
    return isinstance(node, dict) and not has_columns(node, vocabulary)


def has_columns(node: Any, vocabulary: Vocabulary) -> bool:
    return node.keys() >= {"columns", "data"} or _columns(node, vocabulary) is not None


def _columns(node: Record, vocabulary: Vocabulary) -> list[Any] | None:
    """A list or an object for each column, as pandas writes by default."""
    values = list(node.values())
    is_case = any(vocabulary.meanings(key) & {"case_id", "input"} or names.among(key, names.INPUTS) for key in node)
    if len(values) < 2 or not is_case:
        return None
    if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        return [[value[key] for key in values[0]] for value in values]
    is_even = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    return values if is_even and not all(value and isinstance(value[0], dict) for value in values) else None


def _keyed(node: Record, vocabulary: Vocabulary, most: int | None) -> list[Any] | None:
    entries = [(key, value) for key, value in islice(node.items(), most) if not TOTALS.fullmatch(key)]
    records = {key: value for key, value in entries if isinstance(value, dict)}
    if not records:
        return _keyed_scores(dict(entries), vocabulary)
    uses = Counter(name for record in records.values() for name in record)
    if len(records) < 2 or 2 * max(uses.values(), default=0) <= len(records):
        return None
    # A case that crashed may have null or a message in place of its record.
    shapes = set(map(_shape, records))
    return [
        {KEY: key} | (value if isinstance(value, dict) else {"error": value})
        for key, value in entries
        if key in records or _shape(key) in shapes
    ]


def _keyed_scores(scores: Record, vocabulary: Vocabulary) -> list[Any] | None:
    """A score for each id, or a list of verdicts, which are its repeats."""
    # Among a few keys, an accuracy shows that the others are figures too.
    if len(scores) > SAMPLE // 2:
        scores = {key: value for key, value in scores.items() if not names.among(key, "accuracy acc pass_rate")}
    if len(scores) < 2 or not are_ids(list(scores)) or any(map(vocabulary.knows, scores)):
        return None
    if not any(isinstance(value, list) for value in scores.values()):
        return [{KEY: key, "score": value} for key, value in scores.items()]
    if not all(
        own and isinstance(own, list) and all(isinstance(each, bool) for each in own) for own in scores.values()
    ):
        return None
    return [{KEY: key, "repeat": n, "score": each} for key, own in scores.items() for n, each in enumerate(own)]


def are_ids(keys: Sequence[str]) -> bool:
    """Such as q1 and q2, digests, or questions. Not names of models, metrics or categories."""
    is_numbered = len(set(map(_shape, keys))) * 2 <= len(keys) or all(re.search(r"[0-9a-f]{8}", key) for key in keys)
    return is_numbered or all(key.count(" ") > 2 for key in keys)


def _shape(key: str) -> str:
    return re.sub(r"\d+", "#", key)


def spelled(path: Path) -> str:
    return ".".join(path) or "."
