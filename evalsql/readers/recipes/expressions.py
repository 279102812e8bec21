"""A recipe's expressions: Jinja's, over plain data, in which whatever is absent is none."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from statistics import fmean
from typing import Any

from jinja2 import TemplateError, Undefined, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from evalsql.readers.harnesses import convert, settings

Names = Mapping[str, Any]


class _OverData(ImmutableSandboxedEnvironment):
    """A dot reaches a key or a position, never a Python attribute."""

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, dict):
            return obj.get(argument)
        if isinstance(obj, list | tuple | str) and isinstance(argument, int) and -len(obj) <= argument < len(obj):
            return obj[argument]
        return None

    def getattr(self, obj: Any, attribute: str) -> Any:
        return obj.get(attribute) if isinstance(obj, dict) else None


def plain(value: Any) -> Any:
    return None if isinstance(value, Undefined) else list(value) if isinstance(value, Iterator) else value


def _flatten(value: Any) -> Iterator[Any]:
    if isinstance(value := plain(value), list | tuple):
        for item in value:
            yield from _flatten(item)
    elif value is not None:
        yield value


def _entries(mapping: Any) -> list[dict[str, Any]]:
    return [{"key": key, "value": mapping[key]} for key in mapping or ()]


def _match(text: Any, pattern: str) -> str | None:
    found = re.search(pattern, text, re.DOTALL) if isinstance(text, str) else None
    return found[found.lastindex or 0] if found else None


def _repeated(values: Iterable[Any]) -> set[Any]:
    return {value for value, count in Counter(values).items() if count > 1}


def _mean(values: Iterable[float] | None) -> float | None:
    return fmean(listed) if (listed := list(values or ())) else None


def _descendants(element: dict[str, Any], tag: str) -> Iterator[dict[str, Any]]:
    for child in element["children"]:
        yield from [child] if child["tag"] == tag else _descendants(child, tag)


FILTERS: dict[str, Callable[..., Any]] = {
    "flatten": lambda value: list(_flatten(value)),
    "entries": _entries,
    "by": lambda items, key: {str(item[key]): item for item in items or ()},
    "pairs": lambda items, key, value: {str(item.get(key)): item.get(value) for item in items or ()},
    "zip": lambda one, other: list(zip(one or (), other or (), strict=False)),
    "prefixed": lambda value, prefix: f"{prefix}{value}",
    "arguments": settings.arguments,
    "repeated": _repeated,
    "match": _match,
    "number": convert.spelled_number,
    "ms": lambda seconds: convert.milliseconds(convert.spelled_number(seconds)),
    "mean": _mean,
    "text": lambda value: convert.text(plain(value)),
    "digest": lambda value: convert.digest(convert.text(plain(value)) or "")[: convert.SHORT_DIGEST],
    "descendants": _descendants,
}
TESTS: dict[str, Callable[..., bool]] = {
    "matching": lambda text, pattern: _match(text, pattern) is not None,
    "starting": lambda text, start: str(text).startswith(start),
    "in_front_of": lambda start, text: str(text).startswith(start),
}


@cache
def _environment() -> _OverData:
    environment = _OverData(optimized=False)
    environment.globals.clear()
    environment.filters.update(FILTERS)
    environment.tests.update(TESTS)
    return environment


def names_in(source: str) -> set[str]:
    """The names that an expression reads. ValueError if it is no expression."""
    try:
        _environment().compile_expression(source)
        return meta.find_undeclared_variables(_environment().parse(f"{{{{ {source} }}}}"))
    except TemplateError as error:
        raise ValueError(error.message) from None


def compiled(sources: Mapping[str, str]) -> Callable[[Names], dict[str, Any]]:
    """Several expressions as one call, which costs little more than a call of one."""
    listed: Any = _environment().compile_expression(f"[{', '.join(f'({source})' for source in sources.values())}]")

    def evaluate(names: Names) -> dict[str, Any]:
        try:
            return dict(zip(sources, map(plain, listed(names)), strict=True))
        except (TemplateError, re.error) as error:
            raise ValueError(str(error)) from None

    return evaluate
