"""A recipe's file, parsed and checked."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.metrics import fields as definitions
from evalsql.nested_data import leaves
from evalsql.readers.case_fields import FIELDS, STORED
from evalsql.readers.recipes import expressions
from evalsql.readers.recipes.expressions import Names

OF_FILE = ("file", "first", "records", "beside")
_OF_ROW = [*(name for name in STORED if name not in ("meta", "task", "score")), "arm", "labels", "meta.*"]
# The expressions that each part may have, besides `each`, `let` and `when`.
_KEYS = {
    "refuse": ["message", "quiet", "instead"],
    "run": ["arm", "place", "id", "task", "dataset", "config", "commit", "companions", "repeats"],
    "cases": _OF_ROW,
    "scores": [*_OF_ROW, "metric", "score", "direction", "controls.*", "is_guess"],
    "totals": ["metric", "value", "cases", "tolerance", "over_rows", "errors_are_zero"],
}
_KINDS = {"dict": "a table", "list": "a list", "str": "text"}
_SIGNS = ("words", "keys", "root", "columns", "without", "when", "last_resort", "always")
_REQUIRED = {"refuse": ["message"], "cases": ["case_id"], "scores": ["score"], "totals": ["metric", "value"]}


@dataclass
class Part:
    """A table of expressions. It gives its values once, or once for each item of `each` that passes `when`."""

    values: dict[str, str] = field(default_factory=dict)
    each: str | None = None
    let: dict[str, str] = field(default_factory=dict)
    when: str | None = None
    # What the expressions call an item.
    item: str = "item"

    def over(self, names: Names) -> Iterator[tuple[Names, dict[str, Any]]]:
        """The names in reach at each item, and the values there."""
        each, lets, when, values = self._compiled
        items = each(names)["each"] if self.each else [None]
        if isinstance(items, str | dict):
            raise TypeError(f"{self.each} is not a list")
        for index, item in enumerate(items or ()):
            own = {**names, self.item: item, "index": index} if self.each else dict(names)
            for let in lets:
                own |= let(own)
            if not self.when or when(own)["when"]:
                yield own, values(own)

    @cached_property
    def _compiled(self) -> tuple[Any, list[Any], Any, Any]:
        each, when = (
            source and expressions.compiled({key: source}) for key, source in (("each", self.each), ("when", self.when))
        )
        lets = [expressions.compiled({name: source}) for name, source in self.let.items()]
        return each, lets, when, expressions.compiled(self.values)


@dataclass(frozen=True)
class Signs:
    words: list[str]
    keys: list[str]
    root: list[str]
    # Has `when`, and gives `last_resort`.
    test: Part
    always: bool
    # Patterns, each of which some column of a table must fit, and those that none may.
    columns: list[str]
    without: list[str]

    def fits(self, columns: Sequence[str]) -> bool:
        def has(pattern: str) -> bool:
            return any(re.fullmatch(pattern, column) for column in columns)

        return all(map(has, self.columns)) and not any(map(has, self.without))


@dataclass(frozen=True)
class Columns:
    """What the columns of an ordinary table are."""

    # By field, the names that its column may have, best first.
    fields: dict[str, list[str]]
    # A pattern of the columns that are metrics. Its first group, if it has one, is the metric's name.
    metrics: str | None
    # Names for the column that says why a case got its score.
    reason: list[str]
    # Columns that are named like any other metric count too.
    other_metrics: bool
    repeats: bool


@dataclass(frozen=True)
class Recipe:
    title: str
    recognise: Signs
    refuse: list[Part]
    let: Part
    run: Part
    cases: Part | None
    scores: dict[str, Part]
    totals: list[Part]
    columns: Columns | None
    # By a pattern of metrics' names.
    metrics: dict[str, dict[str, str]]

    def definition(self, metric: str) -> dict[str, str]:
        """A later pattern wins."""
        matching = (own for pattern, own in self.metrics.items() if pattern == metric or fnmatchcase(metric, pattern))
        return {name: value for own in matching for name, value in own.items()}


def parse(text: str, path: Path, *, checks_expressions: bool = True) -> Recipe:
    try:
        return _recipe(tomllib.loads(text), path, _check if checks_expressions else lambda *_: None)
    except (tomllib.TOMLDecodeError, RecursionError, EvalsqlError) as error:
        raise EvalsqlError(f"The recipe {path} is not valid: {error}") from None


def _recipe(document: dict[str, Any], path: Path, check: Callable[..., None]) -> Recipe:
    _known(document, "the top", ["title", "recognise", "let", "metrics", "columns", *_KEYS])

    def part(kind: str, table: Any, reach: Collection[str], place: str = "") -> Part:
        return _part(kind, table, f"[{place or kind}]", reach, check)

    let = _part("let", {"let": document.get("let", {})}, "[let]", OF_FILE, check)
    reach = [*OF_FILE, *let.let]
    cases = part("cases", document["cases"], reach) if "cases" in document else None
    of_case = [*reach, "case", "index", *(cases.let if cases else ())]
    scores = _typed(document.get("scores", {}), dict, "[scores]")
    if "columns" in document:
        _known(document, "the top of a recipe with [columns]", ["title", "recognise", "columns", "metrics"])
    elif not (cases and scores) and "refuse" not in document:
        raise EvalsqlError("it needs [columns], or else [cases] and a [scores.NAME] for each metric.")
    metrics = _typed(document.get("metrics", {}), dict, "[metrics]")
    return Recipe(
        title=_typed(document.get("title", path.stem), str, "title"),
        recognise=_signs(document.get("recognise", {}), check),
        refuse=[part("refuse", each, reach) for each in _typed(document.get("refuse", []), list, "[[refuse]]")],
        let=let,
        run=part("run", document.get("run", {}), reach),
        cases=cases,
        scores={name: part("scores", table, of_case, f"scores.{name}") for name, table in scores.items()},
        totals=[
            part("totals", each, [*reach, "arm"]) for each in _typed(document.get("totals", []), list, "[[totals]]")
        ],
        columns=_columns(document["columns"]) if "columns" in document else None,
        metrics={name: _definition(_typed(own, dict, f"[metrics.{name}]")) for name, own in metrics.items()},
    )


def _signs(table: Any, check: Callable[..., None]) -> Signs:
    _known(_typed(table, dict, "[recognise]"), "[recognise]", _SIGNS)
    words, keys, root, columns, without = (_texts(table.get(name, []), f"{name} in [recognise]") for name in _SIGNS[:5])
    if table and not words:
        raise EvalsqlError("[recognise] needs `words`: some text that each such file has near its start.")
    test = {name: table[name] for name in ("when", "last_resort") if name in table}
    part = _part("recognise", test, "[recognise]", OF_FILE, check)
    return Signs(words, keys, root, part, bool(table.get("always")), _patterns(columns), _patterns(without))


def _columns(table: Any) -> Columns:
    _known(_typed(table, dict, "[columns]"), "[columns]", [*FIELDS, "metrics", "reason", "other_metrics", "repeats"])
    names = {
        name: _texts([value] if isinstance(value, str) else value, f"{name} in [columns]")
        for name, value in table.items()
        if name in (*FIELDS, "reason", "metrics")
    }
    metrics, reason = "|".join(_patterns(names.pop("metrics", []))), names.pop("reason", [])
    return Columns(names, metrics or None, reason, bool(table.get("other_metrics")), bool(table.get("repeats")))


def _patterns(patterns: list[str]) -> list[str]:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise EvalsqlError(f"'{pattern}' is not a regular expression ({error}).") from None
    return patterns


def _part(kind: str, table: Any, place: str, reach: Collection[str], check: Callable[..., None]) -> Part:
    sources = {name: _source(value, f"{name} in {place}") for name, value in leaves(_typed(table, dict, place))}
    if kind in _KEYS:
        _known(sources, place, [*_KEYS[kind], "let.*", *(() if kind == "run" else ("each", "when"))])
    for name in _REQUIRED.get(kind, ()):
        if name not in sources:
            raise EvalsqlError(f"{place} needs `{name}`.")
    let = {name.removeprefix("let."): sources.pop(name) for name in list(sources) if name.startswith("let.")}
    each, when = sources.pop("each", None), sources.pop("when", None)
    part = Part(sources, each, let, when, "case" if kind == "cases" else "item")
    known = [*reach]
    for name, source in [("each", each), *let.items(), ("when", when), *sources.items()]:
        if source:
            check(source, f"{name} in {place}", known)
            known += [part.item, "index"] if name == "each" else [name] * (name in let)
    return part


def _check(source: str, place: str, known: Collection[str]) -> None:
    try:
        strangers = expressions.names_in(source).difference(known)
    except ValueError as error:
        raise EvalsqlError(f"{place} is not an expression ({error}).") from None
    for name in sorted(strangers):
        raise EvalsqlError(f"in {place}: {unknown('name', name, known)} Text goes in quotes of its own: \"'{name}'\".")


def _source(value: Any, place: str) -> str:
    if isinstance(value, bool | int | float):
        return repr(value)
    if not isinstance(value, str) or not value.strip():
        raise EvalsqlError(f"{place} must be an expression in quotes.")
    return value


def _definition(table: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: str(value)
        if name == "unit" or (name, value) == ("direction", "unknown")
        else definitions.checked(name, value)
        for name, value in table.items()
    }


def _known(table: Mapping[str, Any], place: str, known: Collection[str]) -> None:
    for name in table:
        if not any(fnmatchcase(name, pattern) for pattern in known):
            raise EvalsqlError(f"at {place}: {unknown('key', name, known)}")


def _texts(value: Any, place: str) -> list[str]:
    return [_typed(item, str, f"each of {place}") for item in _typed(value, list, place)]


def _typed(value: Any, kind: type, place: str) -> Any:
    if not isinstance(value, kind):
        raise EvalsqlError(f"{place} must be {_KINDS[kind.__name__]}.")
    return value
