"""Parameter values that lead a template down each of its branches."""

import random
import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.query.facts.definitions import Runs
from evalsql.query.facts.resolved import Resolved
from evalsql.query.files.parameters import Parameter
from evalsql.query.files.query_files import Query
from evalsql.query.templates.bindings import Bound

# Stands for text that only the user knows. An error that quotes it is about the value, not the query.
SAMPLE = "evalsql_sample"
MAX_COMBINATIONS = 256
NO_DEFINITIONS = {"runs": Runs(), "lookups": (), "cost_by": None}


class _Named(Bound):
    """Prints the same whatever its value, so that only a branch changes the text."""

    def __str__(self) -> str:
        return self._name


def branches(query: Query, parameters: Mapping[str, Parameter]) -> list[dict[str, Any]]:
    """One set of values for each different text that the query's own template can write."""
    usual = {name: _given(each) if each.required else each.default for name, each in parameters.items()}
    choices = {name: _values(parameters[name]) for name in query.variables if name in parameters}
    by_text: dict[str, dict[str, Any]] = {}
    for chosen in _combinations(choices):
        by_text.setdefault(_text(query, parameters, usual | chosen), usual | chosen)
    return list(by_text.values())


def _combinations(choices: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """All of them or, if too many, each value with all else given and with all else left out, then a seeded sample."""
    if prod(map(len, choices.values())) <= MAX_COMBINATIONS:
        yield from (dict(zip(choices, each, strict=True)) for each in product(*choices.values()))
        return
    for end in (0, -1):
        others = {name: values[end] for name, values in choices.items()}
        yield from (others | {name: value} for name, values in choices.items() for value in values)
    chance = random.Random(0)
    for _ in range(MAX_COMBINATIONS):
        yield {name: chance.choice(values) for name, values in choices.items()}


def _text(query: Query, parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> str:
    """The template alone, without rendering what it reads. A fault is left for the real rendering to report."""

    def write(name: str, *_: object) -> str:
        return name

    def ref(name: str, /, **arguments: Any) -> str:
        return f"{name} {[f'{key} {value}' for key, value in arguments.items()]}"

    named = {name: _Named(name, parameters[name].type, value, write) for name, value in values.items()}
    try:
        return query.template.render(
            {"resolved": Resolved(), "definitions": NO_DEFINITIONS, **named}, ref=ref, has_rows=bool
        )
    except EvalsqlError as error:
        return str(error)


def _values(parameter: Parameter) -> list[Any]:
    """All that a template can tell apart. Given comes first, since only a given value has a placeholder to misuse."""
    choices = [re.sub(r"\{(K|NN)}$", "2", each) for each in parameter.choices]
    given: list[Any] = [True, False] if parameter.type == "bool" else choices or [_given(parameter)]
    return list(dict.fromkeys([*given, *([] if parameter.required else [parameter.default])]))


def _given(parameter: Parameter) -> Any:
    if parameter.default is not None:
        return parameter.default
    if parameter.type in ("int", "float"):
        least = parameter.min if parameter.min is not None else 1
        number = least if parameter.max is None else min(least, parameter.max)
        return int(number) if parameter.type == "int" else float(number)
    if parameter.type in ("date", "timestamp"):
        return parameter.convert("2026-01-01")
    return {"list": (SAMPLE,), "json": "{}"}.get(parameter.type, next(iter(parameter.choices), SAMPLE))
