"""The definition that some comparisons share, as templates read it from `resolved`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evalsql.errors import EvalsqlError
from evalsql.metrics.fields import FIELDS, checked
from evalsql.metrics.reducers import reducer_sql
from evalsql.query.conditions import exactly
from evalsql.query.facts.definitions import Definition
from evalsql.query.templates.bindings import literal

if TYPE_CHECKING:
    from evalsql.metrics.formulas import Formula

NO_CLUSTER = "none"
# No key of the cases: whole repeats are the draws.
OVER_REPEATS = "repeat"
DEFAULTS = {"reduce": "mean", "aggregate": "mean", "errors": "unscored"}


@dataclass(frozen=True)
class Meaning:
    definitions: tuple[Definition, ...] = ()
    parse: "Callable[[str], Formula] | None" = None
    # The metric is a formula that is not stored.
    is_derived: bool = False
    # The arms are runs over time, and then whether the baseline is several of them.
    compares_runs: bool = False
    pools_runs: bool = False

    def declared(self, field: str) -> str | None:
        """A field's stored spelling. Comparisons that are scanned together must agree on it."""
        values = {each.values.get(field, DEFAULTS.get(field)) for each in self.definitions}
        if len(values) > 1:
            raise EvalsqlError(
                f"These results do not share one {field}, so they cannot be read together. "
                f"Choose some with --metric and --dataset, or give --{field}."
            )
        value = next(iter(values), None)
        if value and self.origin(field) == "stored" and " | " in value:
            raise EvalsqlError(
                f"This metric's tasks do not agree on its {field}: {value}. Ingest them under different --dataset "
                f"names, or choose one with --{field}."
            )
        # The database may have been written by anyone, and these values become SQL.
        return value and checked(field, value)

    def text(self, field: str) -> str:
        """That value as SQL."""
        value = self.declared(field)
        return "null::varchar" if value is None else literal(field, value)

    def origin(self, field: str) -> str | None:
        """flag, project or stored."""
        return next((each.origins[field] for each in self.definitions if field in each.origins), None)

    @property
    def overridden(self) -> list[str]:
        """The fields for which what the arms stored does not count."""
        origins = (item for each in self.definitions for item in each.origins.items())
        told = {name for name, origin in origins if origin in ("flag", "project")}
        return sorted(told | ({"aggregate"} if "formula" in told else set()))

    @property
    def aggregate(self) -> str:
        """mean, macro, quantile, auroc or formula."""
        return "quantile" if self.aggregate_name[1].isdigit() else self.aggregate_name

    @property
    def aggregate_name(self) -> str:
        name = self.declared("aggregate") or "mean"
        if self.declared("formula") and name != "mean" and self.origin("aggregate") != "defaults":
            raise EvalsqlError(
                f"A metric here is a formula over all its cases, so it has no {name}. Leave the aggregate out, or give "
                f"it to another metric, as in --aggregate NAME={name}."
            )
        return "formula" if self.declared("formula") else name

    @property
    def directs_cases(self) -> bool:
        """Whether a case's own score always rises and falls with the metric."""
        return self.aggregate != "auroc" and not self.is_derived

    @property
    def over_repeats(self) -> bool:
        return self.declared("cluster") == OVER_REPEATS

    @property
    def weigh(self) -> str | None:
        """The key whose values a macro average weighs equally, if that is not the slice."""
        return self.declared("weigh") if self.aggregate == "macro" else None

    @property
    def weigh_by(self) -> str | None:
        """That key as a value for `by`. The score must not depend on how its values would be binned."""
        return self.weigh and exactly(self.weigh)

    @property
    def weigh_by_text(self) -> str:
        return literal("", self.weigh_by) if self.weigh_by else "null::varchar"

    @property
    def formula(self) -> "Formula | None":
        text = self.declared("formula")
        return self.parse(text) if text and self.parse else None

    @property
    def formula_metrics(self) -> list[str]:
        """The other metrics that the formula reads, as SQL."""
        return [literal("", name) for name in (self.formula.metrics if self.formula else ())]

    @property
    def formula_members(self) -> list[str]:
        """The members of `meta` that it reads, as SQL."""
        return [literal("", name) for name in (self.formula.members if self.formula else ())]

    @property
    def terms(self) -> list[int]:
        """The numbers of the formula's sums."""
        return [number for number, _ in enumerate(self.formula.terms if self.formula else (), 1)]

    @property
    def range(self) -> list[str]:
        """The lowest and highest score as SQL, if they are declared."""
        return self._numbers("range")

    @property
    def scale(self) -> str:
        """SQL over `metric`, `unit`, `lowest` and `highest`. A declared range says more than the scores seen."""
        if self.declared("range") == "0,100":
            return "scale_of(metric, coalesce(unit, 'percent'), 0, 100)"
        return f"scale_of(metric, unit, {', '.join(self.range or ['lowest', 'highest'])})"

    @property
    def span(self) -> str:
        """SQL for the widest possible delta, over `scale` and `highest`. Null if there is none."""
        return "finite({1} - {0})".format(*self.range) if self.range else "span_of(scale, highest)"

    @property
    def origins(self) -> str:
        """SQL for a text such as 'aggregate: stored, reduce: flag'."""
        found = [f"{name}: {self.origin(name)}" for name in FIELDS if name != "direction" and self.origin(name)]
        return literal("", ", ".join(found)) if found else "null::varchar"

    @property
    def placeholders(self) -> str:
        return ", ".join(self._numbers("unscored"))

    @property
    def controls(self) -> list[str]:
        """The columns' names, as SQL."""
        return [literal("", name) for name in (self.declared("controls") or "").split(",") if name]

    def reduced(self, score: str) -> str:
        """SQL for one case's score from those of its repeats."""
        return reducer_sql(self.declared("reduce") or "mean", score)

    def _numbers(self, field: str) -> list[str]:
        return [f"cast('{float(each)}' as double)" for each in (self.declared(field) or "").split(",") if each]
