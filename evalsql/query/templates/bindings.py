"""How a value reaches SQL. A template holds `Bound` objects, which print as placeholders and hide their values."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from itertools import groupby
from typing import Any

from jinja2 import TemplateRuntimeError

from evalsql import sqltext
from evalsql.metrics.fields import choice_for
from evalsql.query import conditions
from evalsql.text import one_line

_NULLS = {"int": "bigint", "float": "double", "list": "varchar[]", "date": "date", "timestamp": "timestamp"}
_NULLS |= dict.fromkeys(("text", "choice", "json"), "varchar")
# Comments and quoted text come first, so that a `$name` inside them is passed over.
_PLACEHOLDER = r"""(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|(?<!\w)\$(\w+)(?![\w$])"""


class Absent(str):
    """The name of a required parameter that has no value, in a statement that is only shown."""


class Bound:
    """A value in a template: true when given (or a true boolean), and comparable only when it is a choice."""

    # The sandbox hides attributes that start with an underscore.
    def __init__(
        self, name: str, type_name: str, value: Any, write: Callable[[str, str, Any], str], typed: "Bound | None" = None
    ) -> None:
        # A delta as it was typed, such as 2pt, where the value itself prints in the metric's unit.
        self.as_typed = typed or self
        self._name, self._type, self._value, self._write = name, type_name, value, write

    def __str__(self) -> str:
        if self._value is None:
            return f"cast(null as {_NULLS[self._type]})" if self._type in _NULLS else "null"
        return self._write(self._name, self._type, self._value)

    def __bool__(self) -> bool:
        return self._value is not None and self._value is not False

    def __eq__(self, other: object) -> bool:
        if self._type not in ("choice", "column", "bool"):
            raise self._opaque()
        other = unwrap(other)
        return bool(self._value == other or (isinstance(other, str) and choice_for(self._value, [other])))

    @property
    def keys(self) -> list[dict[str, Any]]:
        """The keys in a text such as `lang,tier`, each with a bound `name` and its number of `bins`."""
        found = conditions.keys(self._value) if self else []
        return [{"name": self._part("key", name), "bins": bins} for name, bins in found]

    @property
    def regroups(self) -> bool:
        """Whether the groups that these keys make may be other than the values of one column."""
        return any(key["bins"] for key in self.keys)

    @property
    def terms(self) -> list[dict[str, Any]]:
        """The terms of a condition, each with a bound `name` and `value`, and an `operator`."""
        return [
            {"name": self._part("name", name), "operator": operator, "value": self._part("value", value)}
            for name, operator, value in conditions.terms(self._value or "")
        ]

    @property
    def without_run(self) -> "Bound":
        """The NAME of an arm called NAME@RUN."""
        if isinstance(self._value, Absent) or not self._value:
            return self
        return self._part("name", self._value.rpartition("@")[0] or self._value)

    def _part(self, role: str, value: Any) -> "Bound":
        return Bound(f"{self._name}_{role}", "text", value, self._write)

    def _opaque(self) -> TemplateRuntimeError:
        return TemplateRuntimeError(
            f"it can test whether {self._name} was given, but cannot see its value. "
            f"Use {{{{ {self._name} }}}} in the SQL, or declare it as a choice"
        )

    def _refuse(self, *_: object) -> Any:
        raise self._opaque()

    __lt__ = __le__ = __gt__ = __ge__ = __iter__ = __len__ = __add__ = __sub__ = __mul__ = __truediv__ = _refuse
    __int__ = __float__ = __index__ = _refuse


def unwrap(value: object) -> Any:
    return value._value if isinstance(value, Bound) else value


def each(value: object) -> str:
    """A list's items with commas between them, each a bound value."""
    if not (isinstance(value, Bound) and isinstance(value._value, tuple)):
        return str(value)
    return ", ".join(value._write(value._name, "text", item) for item in value._value) or "null"


def as_text(value: object) -> object:
    """A chosen column's name, as a bound value."""
    return Bound(value._name, "text", value._value, value._write) if isinstance(value, Bound) else value


class Placeholders:
    """Writes each value as a `$name`, and remembers what to bind to it."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._names: dict[tuple[str, str], str] = {}

    def __call__(self, name: str, value: Any) -> str:
        key = (name, repr(value))
        if key not in self._names:
            # `ref` can give one name several values in one run.
            self._names[key] = f"{name}__{len(self.values)}" if name in self.values else name
            self.values[self._names[key]] = list(value) if isinstance(value, tuple) else value
        return f"${self._names[key]}"


def literal(_name: str, value: Any) -> str:
    """Writes a value as quoted SQL, for a statement that is shown rather than run."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(literal(_name, item) for item in value)}]"
    if isinstance(value, date):
        return f"cast('{value}' as {'timestamp' if isinstance(value, datetime) else 'date'})"
    if isinstance(value, float):
        # As a decimal, the last of 17 digits could be rounded twice.
        return f"cast('{value!r}' as double)"
    if isinstance(value, int):
        # After a minus sign, a bare negative number would start a comment.
        return f"({value})" if value < 0 else str(value).upper()
    text = str(value)
    return _spelled_out(text) if one_line(text) != text or "*/" in text or "/*" in text else sqltext.literal(text)


def with_values(sql: str, values: Mapping[str, Any]) -> str:
    """The SQL, on the same lines, with each placeholder written as its value."""
    return re.sub(_PLACEHOLDER, lambda found: literal("", values[found[1]]) if found[1] in values else found[0], sql)


def _spelled_out(text: str) -> str:
    """Text with chr() for each character that could redraw a terminal, or end a comment that the value stands in."""
    pieces = []
    for is_plain, letters in groupby(text, lambda letter: letter != "*" and one_line(letter) == letter):
        run = "".join(letters)
        pieces += [sqltext.literal(run)] if is_plain else [f"chr({ord(letter)})" for letter in run]
    return f"({' || '.join(pieces)})"
