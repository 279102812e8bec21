"""lm-eval's groups. Its results give a group's figure but not `weight_by_size`, so the figure has to show that."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from evalsql.readers.harness_run import Total
from evalsql.readers.harnesses.convert import number
from evalsql.readers.harnesses.corpus import agree


@dataclass(frozen=True)
class Figure:
    """One group's figure for one `metric,filter`."""

    group: str
    value: float
    # Its tasks that have the metric, at any depth. lm-eval averages these, never the groups between.
    tasks: tuple[str, ...]
    # Their cases, or 0 where the file does not say.
    sizes: tuple[float, ...]
    # 'macro' if tasks weigh the same, 'mean' if cases do, and None where both give this figure.
    aggregate: str | None

    def total(self, metric: str) -> Total:
        weights = self.sizes if self.aggregate == "mean" else (1,) * len(self.tasks)
        # Without sizes, the cases themselves are pooled.
        return Total(metric, self.value, tasks=self.tasks, group=self.group, weights=weights if all(weights) else ())


# For each task and `metric,filter`, the figures that it is part of, with the outermost group first.
Figures = dict[tuple[str, str], list[Figure]]


def figures(results: dict[str, Any]) -> Figures:
    children = {group: tasks for group, tasks in (results.get("group_subtasks") or {}).items() if tasks}
    members = {group: list(dict.fromkeys(_below(group, children, {group}))) for group in children}
    found = defaultdict(list)
    for group in sorted(members, key=lambda group: (-len(members[group]), group)):
        for key, figure in _of_group(results, group, [task for task in members[group] if task not in children]).items():
            for task in figure.tasks:
                found[task, key].append(figure)
    return dict(found)


def _below(group: str, children: dict[str, list[str]], seen: set[str]) -> Iterator[str]:
    for child in children.get(group, ()):
        if child not in seen:
            seen.add(child)
            yield child
            yield from _below(child, children, seen)


def _of_group(results: dict[str, Any], group: str, tasks: list[str]) -> dict[str, Figure]:
    totals = results["results"]
    found = {}
    for key, value in totals_of((results.get("groups") or {}).get(group) or totals.get(group) or {}).items():
        if scores := {task: score for task in tasks if (score := number(totals.get(task, {}).get(key))) is not None}:
            sizes = tuple(_size(results, task) for task in scores)
            found[key] = Figure(group, value, tuple(scores), sizes, _weighing(value, list(scores.values()), sizes))
    return found


def _weighing(value: float, scores: list[float], sizes: tuple[float, ...]) -> str | None:
    if not agree(value, fmean(scores)):
        return "mean"
    if all(sizes):
        return None if agree(value, fmean(scores, sizes)) else "macro"
    return "macro" if len(set(scores)) > 1 else None


def _size(results: dict[str, Any], task: str) -> float:
    totals, counted = results["results"][task], (results.get("n-samples") or {}).get(task) or {}
    return number(totals.get("sample_len") or counted.get("effective") or totals.get("samples")) or 0


def totals_of(entry: dict[str, Any]) -> dict[str, float]:
    """The figures in a task's or a group's results, by `metric,filter`."""
    return {
        key: figure
        for key, value in entry.items()
        if "," in key and "_stderr," not in key and not key.startswith("bypass,")
        if (figure := number(value)) is not None
    }
