"""Turns a harness's loosely typed values into the fields of rows."""

import hashlib
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from evalsql.errors import listing
from evalsql.nested_data import parse_json
from evalsql.readers.harness_run import Row
from evalsql.resources import QUERIES

SHORT_DIGEST = 12
# The direction of a metric whose name would mislead.
UNKNOWN = "unknown"


@dataclass
class Case:
    """One repeat of one case: the fields that its rows share, and its score under each metric."""

    fields: dict[str, Any]
    scores: dict[str, float | None]


def row(fields: Mapping[str, Any], metric: str, score: float | None) -> Row:
    return {**fields, "metric": metric, "score": score}


def rows(cases: Iterable[Case], metrics: Collection[str]) -> Iterator[Row]:
    """A row for each of these metrics that a case has."""
    return (row(case.fields, name, score) for case in cases for name, score in case.scores.items() if name in metrics)


def scored_metrics(cases: Iterable[Case]) -> dict[str, None]:
    """The metrics under which some case has a number, in the order met."""
    return {name: None for case in cases for name, score in case.scores.items() if score is not None}


def direction_of_grade(metric: str) -> str:
    """More of a grade is better. But under a name such as toxicity it may count the harm, or its absence."""
    words = re.sub(r"[^a-z]+", "_", re.sub(r"([a-z])([A-Z])", r"\1_\2", metric).lower())
    return UNKNOWN if any(f"_{word}_" in f"_{words}_" for word in _harms()) else "higher"


@cache
def _harms() -> list[str]:
    import tomllib

    lower = tomllib.loads((QUERIES / "metric_names.toml").read_text(encoding="utf-8"))["lower"]
    return [*lower, "harm", "bias", "biased", "leak", "leakage", "refusal", "refused", "jailbroken", "asr"]


def skipped_note(task: str | None, metrics: Iterable[str]) -> list[str]:
    """The note, if one is needed, that names the metrics left out."""
    names = listing(sorted(set(metrics)))
    return [f"Skipped {names}{f' in {task}' if task else ''}: no per-case number to average."] if names else []


def identity(task: str | None, case_id: object) -> dict[str, Any]:
    """Ids are unique only within a task, so the task goes in front. It is also the default slice."""
    if not isinstance(case_id, (str, int)):
        raise TypeError(f"the id is {text(case_id)!s:.40}")
    return {"case_id": f"{task}/{case_id}" if task else str(case_id), "task": task, "slice": task}


def number(value: object) -> float | None:
    """A finite number or a boolean as a float. Anything else is missing."""
    return float(value) if isinstance(value, (int, float)) and math.isfinite(value) else None


def spelled_number(value: object) -> float | None:
    """As `number`, also reading text such as '0.5' and 'False'."""
    if not isinstance(value, str):
        return number(value)
    try:
        return number(float({"true": "1", "false": "0"}.get(value.lower(), value)))
    except ValueError:
        return None


def count(value: object) -> int | None:
    return None if (amount := number(value)) is None else round(amount)


def milliseconds(seconds: object) -> float | None:
    return None if (amount := number(seconds)) is None else amount * 1000


def text(value: object) -> str | None:
    """Text as it is, a list of one as its item, and anything else as JSON."""
    if isinstance(value, list) and len(value) == 1:
        return text(value[0])
    return value if value is None or isinstance(value, str) else canonical(value)


def unpacked(value: Any) -> Any:
    """The object or list that was saved as this JSON text. Any other value stays as it is."""
    try:
        return parse_json(value.encode()) if isinstance(value, str) and value.startswith(("{", "[")) else value
    except ValueError:
        return value


def canonical(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def digest(content: str) -> str:
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def question(stem: str, options: Iterable[object] | None = None) -> str:
    """A question with its options, one a line."""
    return "\n".join([stem.strip(), *(f"- {str(option).strip()}" for option in options or ())])
