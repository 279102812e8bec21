"""A formula that is no stored metric is computed from the rows of one that is. This finds those rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from evalsql.errors import EvalsqlError, spelling_hint
from evalsql.metrics.formulas import ROW_COLUMNS, Formula
from evalsql.sqltext import literal


def carriers(
    fetch: Callable[[str], list[tuple[Any, ...]]], name: str, formula: Formula, arms: Sequence[str], *, insist: bool
) -> list[int]:
    """One series of each arm and dataset that has the formula's columns. `insist` refuses if there is none."""
    named = f"where arm in ({', '.join(map(literal, arms))})" if arms else ""
    held: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for arm, dataset, metric, key in fetch(
        f"select arm, dataset, metric, series_key from _series {named} order by metric"
    ):
        held[arm, dataset][metric] = key
    lacking: dict[int, set[str]] = {}
    for metrics in (each for each in held.values() if name not in each):
        # `score` is clear only if one metric has that name, or there is no other.
        usable = [*metrics][:1] if "score" not in formula.columns or len(metrics) == 1 else []
        if key := next((metrics[each] for each in (*formula.columns, *usable) if each in metrics), None):
            lacking[key] = set(formula.columns) - ROW_COLUMNS - metrics.keys()
    known = {metric for metrics in held.values() for metric in metrics}
    if doubtful := ", ".join(str(key) for key, columns in lacking.items() if columns):
        members = "select series_key, json_keys(any_value(meta)) from _results where series_key in ({}) group by 1"
        for key, keys in fetch(members.format(doubtful)):
            lacking[key] -= {*(keys or ())}
            known |= {*(keys or ())}
    found = [key for key, columns in lacking.items() if not columns]
    if insist and lacking and not found:
        column = min(next(iter(lacking.values())))
        raise EvalsqlError(f"The formula of {name} needs a column '{column}'. {spelling_hint(column, known)}")
    return found
