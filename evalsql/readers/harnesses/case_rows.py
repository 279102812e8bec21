"""What every harness's reader makes of a case: its id and question, a row for each metric, and their direction."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from evalsql.errors import listing
from evalsql.metrics.well_known import metric_words
from evalsql.readers.harness_run import Row
from evalsql.readers.harnesses.convert import text

# The direction of a metric whose name would mislead.
UNKNOWN = "unknown"
_HARMS = ("harm", "bias", "biased", "leak", "leakage", "refusal", "refused", "jailbroken", "asr")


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
    return UNKNOWN if any(f"_{word}_" in f"_{words}_" for word in (*metric_words()["lower"], *_HARMS)) else "higher"


def skipped_note(task: str | None, metrics: Iterable[str]) -> list[str]:
    """The note, if one is needed, that names the metrics left out."""
    names = listing(sorted(set(metrics)))
    return [f"Skipped {names}{f' in {task}' if task else ''}: no per-case number to average."] if names else []


def identity(task: str | None, case_id: object) -> dict[str, Any]:
    """Ids are unique only within a task, so the task goes in front. It is also the default slice."""
    if not isinstance(case_id, (str, int)):
        raise TypeError(f"the id is {text(case_id)!s:.40}")
    return {"case_id": f"{task}/{case_id}" if task else str(case_id), "task": task, "slice": task}


def question(stem: str, options: Iterable[object] | None = None) -> str:
    """A question with its options, one a line."""
    return "\n".join([stem.strip(), *(f"- {str(option).strip()}" for option in options or ())])
