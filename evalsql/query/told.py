"""What the steps before `resolved` know of definitions. Templates read it as `definitions`."""

from collections.abc import Callable
from typing import Any

from evalsql.query.bindings import Bound, literal
from evalsql.query.definitions import Definitions
from evalsql.query.metric_names import direction_sql


class Told:
    def __init__(self, definitions: Definitions, write: Callable[[str, str, Any], str]) -> None:
        def text(value: str | None) -> Bound:
            return Bound("told", "text", value, write)

        self._metrics = definitions.metrics
        self.runs = definitions.runs
        # A baseline such as NAME@last7 and its runs, as SQL.
        self.pool, self.pooled = text(self.runs.pool), Bound("pooled", "list", self.runs.pooled, write)
        # Each formula that is no stored metric, with the keys of the series that it is computed from.
        self.derived = [(text(name), ", ".join(map(str, keys))) for name, keys in definitions.derived.items()]
        self.controls = [literal("", name) for name in definitions.controls()]
        # Metric, direction and origin. A last row with no metric is for all the others.
        self.directions = [(text(name), *told) for name, told in definitions.directions().items()]
        self.default_direction = definitions.defaults.get("direction")

    def by_name(self, name: str, is_stored: bool = True) -> str:
        """SQL for the direction that a name implies, which need not be that of a stored metric."""
        return direction_sql(name, self._metrics if is_stored else None)
