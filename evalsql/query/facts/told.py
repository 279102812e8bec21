"""What the steps before `resolved` know of definitions. Templates read it as `definitions`."""

from collections.abc import Callable
from typing import Any

from evalsql.query.conditions import exactly
from evalsql.query.facts.definitions import Definitions
from evalsql.query.facts.lookups import Key, Lookup
from evalsql.query.facts.metric_names import direction_sql
from evalsql.query.templates.bindings import Bound, literal
from evalsql.sqltext import identifier


class Told:
    def __init__(self, definitions: Definitions, write: Callable[[str, str, Any], str]) -> None:
        def text(value: str | None) -> Bound:
            return Bound("told", "text", value, write)

        self._metrics = definitions.metrics
        self.runs = definitions.runs
        # A baseline such as NAME@last7 and its runs, as SQL.
        self.pool, self.pooled = text(self.runs.pool), Bound("pooled", "list", self.runs.pooled, write)
        self.run_name = text(self.runs.name)
        # Each formula that is no stored metric, with the keys of the series that it is computed from.
        self.derived = [(text(name), ", ".join(map(str, keys))) for name, keys in definitions.derived.items()]
        # Each of those formulas with each stored metric that it reads.
        formulas = {name: definitions.formula(definitions.told(name).values["formula"]) for name in definitions.derived}
        self.formula_columns = [
            (text(name), text(read)) for name in formulas for read in sorted(formulas[name].metrics)
        ]
        self.controls = [literal("", name) for name in definitions.controls()]
        # Metric, direction and origin. A last row with no metric is for all the others.
        self.directions = [(text(name), *told) for name, told in definitions.directions().items()]
        self.lookups = [_spelled(each, write) for each in definitions.lookups]
        # The value of `by` that tallies cases by their cost, unless each slice has one.
        self.cost_by = next((exactly(each.name) for each in definitions.lookups if each.is_cost), None)
        self.policy = definitions.policy
        # Metric, rule or option, and its value as typed.
        self.rules = [
            (text(metric), text(name), text(str(value).lower()))
            for metric, own in self.policy.by_metric.items()
            for name, value in own.items()
        ]
        self.default_direction = definitions.defaults.get("direction")

    def by_name(self, name: str, is_stored: bool = True) -> str:
        """SQL for the direction that a name implies, which need not be that of a stored metric."""
        return direction_sql(name, self._metrics if is_stored else None)


def _spelled(lookup: Lookup, write: Callable[[str, str, Any], str]) -> dict[str, Any]:
    """A lookup's parts as SQL. Keys meet as text, since SQL would take '007' and 7 for equal."""
    own = [_as_text(f"cast({identifier(key.column)} as varchar)", key) for key in lookup.keys]
    return {
        "name": literal("", lookup.name),
        "title": literal("", lookup.name if lookup.table else "The cost"),
        # Its schema keeps it apart from a CTE of the same name.
        "table": f"main.{identifier(lookup.table)}" if lookup.table else write("costs", "table", lookup.source),
        "value": f"(to_json({identifier(lookup.column)}) ->> '$')",
        "own_keys": own,
        "case_keys": [_as_text(_of_case(key), key) for key in lookup.keys],
        "terms": [f"term({literal('', key.column)}, '=', {sql})" for key, sql in zip(lookup.keys, own, strict=True)],
        "joined_on": literal("", " and ".join(key.column for key in lookup.keys)),
    }


def _of_case(key: Key) -> str:
    if not key.is_field:
        return f"case_label(stored.slice, stored.meta, {literal('', key.name)}, stored.task)"
    return f"own_{key.name}" if key.name in ("arm", "dataset", "metric") else f"cast(stored.{key.name} as varchar)"


def _as_text(text: str, key: Key) -> str:
    """A table's 2.0 and true may be 2 and True among the results."""
    if key.sql_type == "BOOLEAN":
        return f"lower({text})"
    return text if key.sql_type == "VARCHAR" else f"regexp_replace({text}, '[.]0$', '')"
