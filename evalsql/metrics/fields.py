"""The fields that define a metric, as flags, the project file and contracts all write them."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError, unknown

# A word in braces stands for a number.
REDUCERS = ("mean", "median", "mode", "max", "min", "pass@{K}", "pass^{K}", "at_least_{K}")
AGGREGATES = ("mean", "macro", "p{NN}", "auroc")
_NUMBERS = {"{K}": r"[1-9]\d{0,5}", "{NN}": r"(?:[1-9]\d?(?:\.\d{1,4})?)"}


def choice_for(value: object, choices: Iterable[str]) -> str | None:
    """The choice that a value spells: pass@{K} for pass@2."""
    for choice in choices:
        stem, brace, slot = choice.partition("{")
        number = _NUMBERS.get(brace + slot)
        if re.fullmatch(re.escape(stem) + number, str(value)) if number else value == choice:
            return choice
    return None


def spelled(choices: Iterable[str]) -> list[str]:
    return [re.sub(r"\{(K|NN)\}$", r"\1", choice) for choice in choices]


def _one_of(*choices: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if choice_for(word := str(value).strip().lower(), choices) is None:
            raise ValueError(f"one of {', '.join(spelled(choices))}")
        return word

    return check


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else str(value).strip("[] ").split(",")


def _numbers(items: Iterable[Any], wanted: str) -> list[float]:
    try:
        return [float(str(item)) + 0.0 for item in items]
    except ValueError:
        raise ValueError(wanted) from None


def _joined(numbers: Iterable[float]) -> str:
    return ",".join(repr(number).removesuffix(".0") for number in numbers)


def _range(value: Any) -> str:
    wanted = "the lowest and the highest score, such as 0,1 or 0,inf"
    ends = _numbers(_items(re.sub(r"\.\.|:| to ", ",", value) if isinstance(value, str) else value), wanted)
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise ValueError(wanted)
    return _joined(ends)


def _placeholders(value: Any) -> str:
    wanted = "the numbers that mean no score, such as -1"
    numbers = _numbers(_items(value), wanted)
    if not numbers or not all(map(math.isfinite, numbers)):
        raise ValueError(wanted)
    return _joined(sorted(set(numbers)))


def _name(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("a column's name")
    return value.strip()


def _formula(value: Any) -> str:
    from evalsql.metrics.formulas import parse

    return parse(str(value).strip()).text


class Field(NamedTuple):
    metavar: str
    help: str
    # Gives the value as it is stored, or raises ValueError with what was wanted.
    as_text: Callable[[Any], str]


FIELDS = {
    "direction": Field("higher|lower", "Which way is better.", _one_of("higher", "lower")),
    "range": Field("LOW,HIGH", "The lowest and highest score. Any other is refused.", _range),
    "unscored": Field("NUMBER,...", "Placeholders that mean no score, such as -1.", _placeholders),
    "errors": Field("unscored|scored", "Whether a row with an error keeps its score.", _one_of("unscored", "scored")),
    "aggregate": Field("mean|macro|pNN|auroc", "How cases become one score.", _one_of(*AGGREGATES)),
    "weigh": Field("KEY", "What a macro average weighs equally, in place of slices: task, or a meta key.", _name),
    "formula": Field("SQL", "The score as a formula over sums, such as sum(errors) / sum(words).", _formula),
    "controls": Field(
        "COLUMN,...",
        "Columns that define the metric, such as the judge. Arms must agree on them.",
        lambda value: ",".join(sorted({_name(item) for item in _items(value)})),
    ),
    "reduce": Field("NAME", "How repeats become one score per case.", _one_of(*REDUCERS)),
    "cluster": Field("KEY", "The meta key whose cases count as one draw.", _name),
}


def checked(field: str, value: Any) -> str:
    """A field's value in its one stored spelling."""
    if field not in FIELDS:
        raise unknown("field of a metric called", field, FIELDS)
    try:
        return FIELDS[field].as_text(value)
    except ValueError as wanted:
        raise EvalsqlError(f"A metric's {field} is {wanted}, not {value!r}.") from None


def by_metric(field: str, given: Any) -> dict[str | None, str]:
    """A flag's values: VALUE, which is filed under None, NAME=VALUE, several of those, or a mapping."""
    if isinstance(given, Mapping):
        return {name: checked(field, value) for name, value in given.items()}
    is_several = isinstance(given, list | tuple) and all(isinstance(item, str) for item in given)
    values: dict[str | None, str] = {}
    for item in given if is_several else [given]:
        # A metric's name may hold an equals sign, and so may a formula, but only inside a sum.
        named = re.fullmatch(r"([^(]+?)=(.*)" if field == "formula" else r"(.+)=(.*)", str(item), re.DOTALL)
        name, value = (named[1].strip(), checked(field, named[2])) if named else (None, checked(field, item))
        if name in values and field in ("unscored", "controls"):
            value = checked(field, f"{values[name]},{value}")
        elif values.get(name, value) != value:
            raise EvalsqlError(f"--{field} is given twice, as '{values[name]}' and '{value}'. Keep one.")
        values[name] = value
    return values
