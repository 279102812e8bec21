"""A query's parameters: how a header declares them, and how given values are checked."""

import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, Self

from evalsql.errors import EvalsqlError, unknown
from evalsql.metrics.fields import FIELDS, by_metric, choice_for, spelled
from evalsql.notebook import PARAMETER_NAMES

TYPES = ("text", "int", "float", "bool", "date", "timestamp", "choice", "column", "list", "table", "json")
NAME_KINDS = ("arm", "dataset", "metric", "slice")
_ARM_ROLES = {"baseline": "arm", "candidate": "arm", "null_arm": "arm"}
_BOOLEANS = {"true": True, "false": False}
# The shared options, and the words that templates use for themselves.
RESERVED = frozenset(
    {"db", "from", "spark", "table", "format", "o", "output", "params", "queries", "help"}
    | {"map", "score", "reader", "encoding", "exact_match", "contract"}
    | {"ref", "using", "has_rows"}
)


class Json(str):
    """The content of a json parameter, as against the path it was read from."""


@dataclass(frozen=True)
class Amount:
    """A delta typed in points (2pt) or as a share of the baseline's score (10%), which only the data can convert."""

    number: float
    unit: str

    def __str__(self) -> str:
        return f"{self.number:.15g}{self.unit}"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str = "text"
    help: str = ""
    default: Any = None
    required: bool = False
    min: float | None = None
    max: float | None = None
    choices: tuple[str, ...] = ()
    # Those that a table must have.
    columns: tuple[str, ...] = ()
    # What the value must be the name of, so that a slip is an error rather than an empty table.
    names: str = ""
    # Another parameter, whose value this one takes when it is left out.
    default_to: str = ""
    # A float that is a difference between scores, and so can be typed as an Amount.
    delta: bool = False
    # Left out, it has the value that the metric's definition gives.
    of_metric: bool = False
    # A text that can be given several times. The pieces are joined by this.
    joined_by: str = ""

    @classmethod
    def declare(cls, name: str, declared: object) -> Self:
        """Read one entry of a header's [params]."""
        if name in RESERVED:
            raise EvalsqlError(f"The parameter name '{name}' is reserved by evalsql. Choose another.")
        if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
            raise EvalsqlError(f"Write the parameter '{name}' in lower-case letters, digits and underscores.")
        if not isinstance(declared, dict):
            raise EvalsqlError(f'Declare {name} as a table, such as {name} = {{ type = "int", default = 20 }}.')
        _check_declaration(name, declared)
        PARAMETER_NAMES.add(name)
        type_name = declared.get("type", "text")
        kind = _ARM_ROLES.get(name, name)
        implied: dict[str, Any] = {
            "required": "default" not in declared and type_name != "bool",
            "default": False if type_name == "bool" else None,
            "names": kind if kind in NAME_KINDS and type_name == "text" else "",
        }
        settings: dict[str, Any] = implied | declared
        settings |= {key: tuple(map(str, declared.get(key, ()))) for key in ("choices", "columns")}
        parameter = cls(name, **settings)
        return replace(parameter, default=parameter.convert(parameter.default))

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def takes_arm(self) -> bool:
        """An arm can be given by name, or as the path or data frame that holds its results."""
        return (self.names == "arm" or (self.names, self.name) == ("runs", "arm")) and self.type == "text"

    @property
    def takes_file(self) -> bool:
        return self.type in ("table", "json")

    def convert(self, value: Any) -> Any:
        """The value as this parameter's type, whether it came as text, from TOML or from Python."""
        if value is None or self.type == "table" or (self.takes_arm and not isinstance(value, str | int | float)):
            return value
        if self.type == "json":
            return self._json(value)
        if self.delta and (typed := re.fullmatch(r"(.+?) *(%|pts?|points?|pp)", str(value).strip(), re.IGNORECASE)):
            return Amount(self._number(typed[1]), "%" if typed[2] == "%" else "pt")
        if self.type in ("int", "float"):
            return self._number(value)
        if self.type in ("date", "timestamp"):
            return self._moment(value)
        if self.type == "list":
            items = value.split(",") if isinstance(value, str) else value
            if not isinstance(items, Iterable):
                raise self._expected("a list", value)
            return tuple(self._text(item) for item in items)
        if self.joined_by and isinstance(value, list | tuple):
            return self.joined_by.join(map(self._text, value)) or None
        if self.type == "bool":
            if str(value).lower() not in _BOOLEANS:
                raise self._expected("true or false", value)
            return _BOOLEANS[str(value).lower()]
        if self.choices and choice_for(value, self.choices) is None:
            raise self._expected(f"one of {', '.join(spelled(self.choices))}", value)
        text = self._text(value)
        # A column's name is written into the SQL, where it may stand in a comment or in quotes.
        if self.type == "column" and not (text.isprintable() and re.fullmatch(r"((?!\*/|/\*)[^'$])+", text)):
            raise self._expected("a column's name, with no apostrophe, $ or comment mark", value)
        return text

    def _moment(self, value: object) -> date:
        """Only ISO 8601, since 01/02/2026 has two readings. Times are kept in UTC, as the database's are."""
        wanted = "a date, as 2026-03-09" if self.type == "date" else "a time, as 2026-03-09T14:30 or 2026-03-09"
        try:
            moment = datetime.fromisoformat(str(value).strip())
            if self.type == "timestamp":
                return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            raise self._expected(wanted, value) from None
        if moment.time() != time():
            raise self._expected(f"{wanted}, with no time of day", value)
        return moment.date()

    def _json(self, value: Any) -> "Json":
        import json

        if isinstance(value, Json):
            return value
        try:
            is_path = isinstance(value, str | os.PathLike)
            return Json(json.dumps(json.loads(Path(value).read_bytes()) if is_path else value))
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise EvalsqlError(f"{self.flag} takes a JSON file, and cannot read {value}: {error}.") from None

    def _text(self, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | os.PathLike):
            raise self._expected("text", value)
        return str(value).encode(errors="replace").decode()

    def _number(self, value: Any) -> float:
        wanted = "a whole number" if self.type == "int" else "a number"
        wanted += " (such as 0.02, 2pt or 10%)" * self.delta
        try:
            number = int(str(value)) if self.type == "int" else float(str(value))
        except ValueError:
            raise self._expected(wanted, value) from None
        if not abs(number) < (2**63 if self.type == "int" else math.inf):
            raise self._expected(wanted, value)
        if (self.min is not None and number < self.min) or (self.max is not None and number > self.max):
            raise self._expected(f"{wanted} {self.bounds}", value)
        return number

    @property
    def bounds(self) -> str:
        """The allowed range in words; empty when there is none."""
        if self.min is not None and self.max is not None:
            return f"from {self.min:g} to {self.max:g}"
        if self.min is not None:
            return f"of at least {self.min:g}"
        return f"of at most {self.max:g}" if self.max is not None else ""

    def _expected(self, wanted: str, value: object) -> EvalsqlError:
        return EvalsqlError(f"{self.flag} takes {wanted}, not {value!r}.")


class MetricOption(Parameter):
    """Defines metrics for a whole call. No template sees it, so a query's own parameter can have the same name."""

    def convert(self, value: Any) -> Any:
        return None if value is None else by_metric(self.name, value)


def with_metric_options(parameters: Mapping[str, Parameter]) -> dict[str, Parameter]:
    """These parameters and, if they are those of a query that reads scores, the options that define metrics."""
    if not any(each.of_metric for each in parameters.values()):
        return dict(parameters)
    free = [name for name in FIELDS if name not in (*parameters, "reduce", "cluster")]
    return {**parameters, **{name: MetricOption(name, help=FIELDS[name].help) for name in free}}


def _check_declaration(name: str, declared: dict[str, Any]) -> None:
    keys = [field.name for field in fields(Parameter) if field.name != "name"]
    types: dict[str, Any] = {"min": int | float, "max": int | float, "choices": list, "columns": list}
    types |= dict.fromkeys(("required", "delta", "of_metric"), bool)
    for key, value in declared.items():
        if key not in keys:
            raise unknown(f"key of parameter {name} called", key, keys)
        if key != "default" and not isinstance(value, types.get(key, str)):
            raise EvalsqlError(f"The parameter {name} cannot have {key} = {value!r}.")
    if declared.get("type", "text") not in TYPES:
        raise unknown("parameter type", declared["type"], TYPES)
    if declared.get("names", "") not in ("", "runs", "opponent", *NAME_KINDS):
        raise unknown("kind of name", declared["names"], NAME_KINDS)
    if declared.get("delta") and declared.get("type") != "float":
        raise EvalsqlError(f'The parameter {name} is a delta, so it needs type = "float".')
    choices = declared.get("choices", [])
    if declared.get("type") in ("date", "timestamp") and declared.keys() & {"min", "max"}:
        raise EvalsqlError(f"The parameter {name} is no number, so it takes no min or max.")
    is_fitting = declared.get("type") == "column" or (declared.get("type") == "choice") == bool(choices)
    if not is_fitting or not all(_is_word(item) for item in choices):
        raise EvalsqlError(f'The parameter {name} needs both type = "choice" and choices = ["a", "b"], or neither.')


def _is_word(choice: object) -> bool:
    return isinstance(choice, str) and choice.isprintable()


class Values(dict[str, Any]):
    """Parameters' values, which remember those that were given."""

    given: Collection[str] = ()


def resolve(parameters: Mapping[str, Parameter], given: Mapping[str, Any], *, complete: bool = True) -> dict[str, Any]:
    """Every parameter's value: the one given, else the default. `complete` insists on the required ones."""
    for name in given:
        if name not in parameters:
            raise unknown("parameter", name, parameters)
    values = Values(
        (name, parameter.default if given.get(name) is None else parameter.convert(given[name]))
        for name, parameter in parameters.items()
    )
    values.given = {name for name, value in given.items() if value is not None}
    for name, parameter in parameters.items():
        if parameter.default_to and values[name] is None:
            values[name] = values.get(parameter.default_to)
    flags = [parameter.flag for name, parameter in parameters.items() if parameter.required and values[name] is None]
    if flags and complete:
        raise EvalsqlError(f"Give {' and '.join(flags)}. --help lists the parameters.")
    return values


def read_values(path: Path, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Values from a TOML file."""
    import tomllib

    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        values = relative_to(path, {name.replace("-", "_"): value for name, value in document.items()}, parameters)
        resolve(parameters, values, complete=False)
    except RecursionError:
        raise EvalsqlError(f"Cannot take parameters from {path}: it is nested too deeply. Flatten it.") from None
    except (OSError, ValueError, EvalsqlError) as error:
        raise EvalsqlError(f"Cannot take parameters from {path}: {error}") from None
    return values


def relative_to(path: Path, values: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values written in a file, with each path among them starting from that file's folder."""
    files = {name for name, parameter in parameters.items() if parameter.takes_file}
    return {name: path.parent / str(value) if name in files else value for name, value in values.items()}
