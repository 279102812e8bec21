"""A formula that is no stored metric is computed from the rows of one that is. This finds those rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError, listing, spelling_hint
from evalsql.metrics.formulas import ROW_COLUMNS, Formula
from evalsql.readers.case_fields import of_kind
from evalsql.sqltext import literal

Fetch = Callable[[str], list[tuple[Any, ...]]]


class Series(NamedTuple):
    key: int
    metric: str
    fingerprint: str | None
    usage: list[str]


def carriers(fetch: Fetch, name: str, formula: Formula, arms: Sequence[str], *, insist: bool) -> list[int]:
    """One series of each arm and dataset that has the formula's columns. `insist` refuses if there is none."""
    named = f"where arm in ({', '.join(map(literal, arms))})" if arms else ""
    held: dict[tuple[str, str], list[Series]] = defaultdict(list)
    stored = f"select arm, dataset, series_key, metric, fingerprint, usage from _series {named}"
    for arm, dataset, *series in fetch(f"{stored} order by row_count desc, metric"):
        held[arm, dataset].append(Series(*series))
    lacking: dict[int, set[str]] = {}
    others: dict[int, list[Series]] = {}
    for own in held.values():
        metrics = {each.metric for each in own}
        read = [each for each in own if each.metric in formula.columns]
        # `score` is clear only if one metric has that name, or there is no other.
        if name in metrics or ("score" in formula.columns and "score" not in metrics and len(own) > 1):
            continue
        first = next((each for each in read if each.metric == "score"), (read or own)[0])
        absent = set(of_kind("usage")) - {*first.usage}
        lacking[first.key] = set(formula.columns) - (ROW_COLUMNS - absent) - metrics
        others[first.key] = [each for each in read or own if each != first and not _same_cases(each, first)]
    known = {each.metric for own in held.values() for each in own}
    if doubtful := ", ".join(str(key) for key, columns in lacking.items() if columns):
        members = "select series_key, json_keys(any_value(meta)) from _results where series_key in ({}) group by 1"
        for key, keys in fetch(members.format(doubtful)):
            lacking[key] -= {*(keys or ())}
            known |= {*(keys or ())}
    found = [key for key, columns in lacking.items() if not columns]
    if insist and lacking and not found:
        column = min(next(iter(lacking.values())))
        raise EvalsqlError(f"The formula of {name} needs a column '{column}'. {spelling_hint(column, known)}")
    for key in found:
        _refuse_cases_beyond(fetch, name, key, others[key])
    return found


def _same_cases(one: Series, other: Series) -> bool:
    return one.fingerprint is not None and one.fingerprint == other.fingerprint


def _refuse_cases_beyond(fetch: Fetch, name: str, key: int, others: Sequence[Series]) -> None:
    """A case that only another metric has would be left out of the formula unseen."""
    keys = ", ".join(str(each.key) for each in others)
    cases = "select case_key from _results where series_key in ({})"
    if keys and fetch(f"select 1 from ({cases.format(keys)} except {cases.format(key)}) as beyond limit 1"):
        raise EvalsqlError(
            f"The formula of {name} needs a metric that every case has, and {listing(each.metric for each in others)} "
            "and the others each cover only some. Ingest one of its columns as a metric, with --score."
        )
