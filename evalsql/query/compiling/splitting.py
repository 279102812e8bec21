"""One scan serves comparisons that are defined and set alike. A list of others is read in parts."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from evalsql.query.facts.definitions import Definition
from evalsql.query.files.parameters import Amount
from evalsql.query.files.project import Policy
from evalsql.readers.case_fields import of_kind

Values = Mapping[str, Any]
# The gate applies these rules to each comparison's figures, so they have no bearing on the scan.
APPLIED_LATER = ("min_cases", "max_width", "min_lower", "min_score", "max_score", "max_regressions", "no_regression")


def parts_of(
    rows: Sequence[Values], definitions: Sequence[Definition], values: Values, policy: Policy
) -> list[dict[str, Any]]:
    """The values that choose each part, as few as will do. There are none if one scan serves all."""
    values = {name: value for name, value in values.items() if name not in APPLIED_LATER}

    def own(metric: str) -> dict[str, Any]:
        options = policy.by_metric.get(metric, {})
        return {name: value for name, value in options.items() if name in values and values[name] != value}

    methods: dict[str, set[Hashable]] = defaultdict(set)
    for row, definition in zip(rows, definitions, strict=True):
        # Each comparison converts a delta such as 10% by its own scores.
        has_amounts = any(isinstance(value, Amount) for value in {**values, **own(row["metric"])}.values())
        methods[row["metric"]].add(
            (row["dataset"], row["metric"], row["candidate"]) if has_amounts else definition.method
        )
    takes_several = "metrics" in values and values["metric"] is None
    # Tokens, latency and cost are listed only when named.
    beside = [
        name
        for name in (of_kind("usage") if takes_several else ())
        if name not in methods and name in (values["metrics"] or policy.by_metric)
    ]
    kinds = set().union(*methods.values())
    if len(kinds) < 2 and not beside and not any(map(own, methods)):
        return []
    parts: list[dict[str, Any]] = []
    alike: dict[Hashable, list[str]] = defaultdict(list)
    for metric, (method, *others) in methods.items():
        datasets = list({row["dataset"]: None for row in rows if row["metric"] == metric})
        if others and len(methods) == len(datasets) == 1 and not own(metric):
            return [{"arm": row["candidate"]} for row in rows]
        if others:
            parts += [{"dataset": dataset, "metric": metric, **own(metric)} for dataset in datasets]
        else:
            shares = takes_several and isinstance(method, frozenset) and metric not in of_kind("usage")
            alike[(method, *own(metric).items()) if shares else metric].append(metric)
    for first, *rest in alike.values():
        parts.append(({"metrics": (first, *rest)} if rest else {"metric": first}) | own(first))
    parts += [{"metric": name, **own(name)} for name in beside]
    return parts
