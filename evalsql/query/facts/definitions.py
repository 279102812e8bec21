"""What each metric means in one call: by a flag, else the project file, else what was stored with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evalsql.errors import EvalsqlError, listing, near_matches, unknown
from evalsql.metrics.fields import FIELDS, checked
from evalsql.query.facts.lookups import Lookup
from evalsql.query.files.parameters import MetricOption, Parameter
from evalsql.query.files.project import Project
from evalsql.sqltext import literal
from evalsql.text import note

if TYPE_CHECKING:
    from evalsql.metrics.formulas import Formula

Row = Mapping[str, Any]
Fetch = Callable[[str], list[tuple[Any, ...]]]
# One value for several metrics would be wrong for some of them.
OF_ONE_METRIC = ("direction", "range", "formula")
OTHER_WAY = {"aggregate": "formula", "formula": "aggregate"}


@dataclass(frozen=True)
class Definition:
    """A metric's declared fields, in their stored spelling, each with where it came from."""

    values: Mapping[str, str] = field(default_factory=dict)
    origins: Mapping[str, str] = field(default_factory=dict)

    def given(self, parameters: Mapping[str, str | None]) -> "Definition":
        """With these fields set by a query's parameters."""
        values = {name: value for name, value in parameters.items() if value is not None}
        return Definition({**self.values, **values}, {**self.origins, **dict.fromkeys(values, "flag")})

    @property
    def method(self) -> frozenset[tuple[str, str]]:
        """All that shapes the SQL. `_comparisons` resolves the direction, which one scan can mix."""
        return frozenset((name, value) for name, value in self.values.items() if name != "direction")


@dataclass(frozen=True)
class Runs:
    """What a call's names say about runs over time."""

    # A side was named as NAME@latest or its kin, so cases may have been added and retired.
    are_compared: bool = False
    # A baseline such as NAME@last7, and its runs, latest first.
    pool: str | None = None
    pooled: tuple[str, ...] = ()
    # With --new: the name whose runs show which cases are flaky.
    name: str | None = None
    # With --new: either side has runs that show it.
    show_flaky: bool = False
    # `flaky` was given a name with runs.
    stand_for_repeats: bool = False


class Definitions:
    def __init__(self, project: Project, flags: Mapping[str, Mapping[str | None, str]] | None = None) -> None:
        """`flags` gives each field's values by metric, and under None for any metric."""
        self._project, self._flags = project, flags or {}
        self.defaults = {name: checked(name, value) for name, value in project.defaults.items() if name in FIELDS}
        self.runs = Runs()
        self.policy = project.policy
        self._fetch: Fetch | None = None
        self._metrics: frozenset[str] = frozenset()
        # The formulas that are not stored metrics, each with the series whose rows it is computed from.
        self.derived: dict[str, list[int]] = {}
        # The columns of the analyst's tables that this call reads.
        self.lookups: Sequence[Lookup] = ()
        # What has been resolved, so that SQL written after the session still follows it.
        self.seen: dict[tuple[Any, ...], Definition] = {}

    def attach(self, fetch: Fetch, metrics: Iterable[str], arms: Sequence[str]) -> None:
        """Look at the data. `arms` are those that the call names."""
        self._fetch, self._metrics = fetch, frozenset(metrics)
        formulas = {name for name, own in self._project.metrics.items() if "formula" in own}
        for name in sorted(formulas.union(filter(None, self._flags.get("formula", ())))):
            if text := self.told(name).values.get("formula"):
                from evalsql.query.facts.derived_metrics import carriers

                if keys := carriers(fetch, name, self.formula(text), arms, insist=name not in formulas):
                    self.derived[name] = keys
        known = {*self._metrics, *self.derived}
        for name in sorted(self._project.metrics.keys() - known - formulas):
            if near := near_matches(name, known - self._project.metrics.keys()):
                note(
                    f"{self._project.path} defines '{name}', which is not a metric here. Did you mean {listing(near)}?"
                )
        for named in self._flags.values():
            for name in sorted(set(filter(None, named)) - known):
                raise unknown("metric", name, known)

    def formula(self, text: str) -> "Formula":
        from evalsql.metrics.formulas import parse

        return parse(text, self._metrics)

    def told(self, metric: str | None) -> Definition:
        """What flags and the project file say."""
        flagged = {name: named.get(metric, named.get(None)) for name, named in self._flags.items()}
        layers: list[tuple[str, Row]] = [("flag", flagged), ("project", self._project.metrics.get(metric or "", {}))]
        told = _layered(layers)
        if told.values.get("aggregate") != "auroc":
            return told
        # Whichever way the scores point, a higher AUROC is better, unless whoever asked for it says otherwise.
        layers.insert(1 if told.origins["aggregate"] == "flag" else 2, ("aggregate", {"direction": "higher"}))
        return _layered(layers)

    def without_data(self, metric: str | None) -> Definition:
        told = self.told(metric)
        return Definition({**self.defaults, **told.values}, dict.fromkeys(self.defaults, "defaults") | {**told.origins})

    @property
    def metrics(self) -> list[str] | None:
        """Every metric's name, if there is data."""
        return [*self._metrics, *self.derived] if self._fetch else None

    def directions(self) -> dict[str | None, tuple[str, str]]:
        """Each metric's told direction and its origin. Under None, that of any other metric."""
        flagged = (*self._flags.get("direction", ()), *self._flags.get("aggregate", ()))
        told = {name: self.told(name) for name in (*self._project.metrics, *flagged, None)}
        directed = {
            name: each
            for name, each in sorted(told.items(), key=lambda item: not item[0])
            if "direction" in each.values
        }
        return {name: (each.values["direction"], each.origins["direction"]) for name, each in directed.items()}

    def controls(self) -> list[str]:
        """The control columns that are told for any metric."""
        told = (self.told(name) for name in (*self._project.metrics, *self._flags.get("controls", ()), None))
        return sorted({name for each in told for name in each.values.get("controls", "").split(",") if name})

    def of(self, comparisons: Sequence[Row]) -> list[Definition]:
        """The definition of each comparison's metric."""
        arms = {row[side] for row in comparisons for side in ("baseline", "candidate")} - {None}
        may_declare = self.derived or self.runs.pool or any(row["declares_something"] for row in comparisons)
        stored = self._stored(arms if may_declare else set())
        # An arm that declares nothing goes by the others in its comparisons. An arm read alone goes by itself.
        shared: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for side in ("candidate", "baseline"):
            for row in comparisons:
                shared[row["dataset"], row["metric"]] |= stored[row[side], row["dataset"], row["metric"]]
        definitions = []
        for row in comparisons:
            key = (None if row["baseline"] else row["candidate"], row["dataset"], row["metric"])
            told = self.told(row["metric"])
            layers: list[tuple[str, Row]] = [(told.origins[name], {name: value}) for name, value in told.values.items()]
            layers += [("stored", stored[key] if key[0] else shared[key[1:]])]
            if row["metric"] in self.derived:
                layers += [("stored", {"unscored": self._placeholders_read_by(row, stored)})]
            layers += [("defaults", self.defaults)]
            definitions.append(_layered(layers))
            self.seen.setdefault(key, definitions[-1])
        return definitions

    def _placeholders_read_by(self, row: Row, stored: Mapping[tuple[Any, ...], Row]) -> str | None:
        """A formula must not add up the placeholders of the metrics that it reads."""
        formula = self.formula(self.told(row["metric"]).values["formula"])
        read = self._metrics if "score" in formula.columns else formula.metrics
        own = ({**stored.get((row["candidate"], row["dataset"], name), {}), **self.told(name).values} for name in read)
        return ",".join(sorted({each["unscored"] for each in own if "unscored" in each})) or None

    def refuse_unnamed(self, comparisons: Sequence[Row]) -> None:
        metrics = sorted({row["metric"] for row in comparisons})
        for name in OF_ONE_METRIC:
            if len(metrics) > 1 and (value := self._flags.get(name, {}).get(None)):
                raise EvalsqlError(
                    f"There are several metrics here: {listing(metrics)}. Say which one --{name} is for, as in "
                    f"--{name} NAME={value}, or choose one with --metric."
                )

    def _stored(self, arms: set[str]) -> Mapping[tuple[Any, ...], dict[str, str]]:
        stored: dict[tuple[Any, ...], dict[str, str]] = defaultdict(dict)
        if self._fetch and arms:
            arms = {*arms, *self.runs.pooled}
            wanted = f"arm in ({', '.join(map(literal, arms))}) and field in {tuple(FIELDS)}"
            for *key, name, value in self._fetch(
                f"select arm, dataset, metric, field, value from contracts where {wanted}"
            ):
                stored[tuple(key)][name] = value
        for run in reversed(self.runs.pooled):
            stored.update({(self.runs.pool, *key[1:]): own for key, own in stored.items() if key[0] == run})
        return stored


def definitions_in(project: Project, parameters: Mapping[str, Parameter], values: Row) -> Definitions:
    """The definitions of a call with these values. A flag that names no metric is for the one that --metric names."""
    flags = {
        name: values[name] for name, each in parameters.items() if isinstance(each, MetricOption) and values.get(name)
    }
    chosen = values.get("metric") if "metric" in parameters and parameters["metric"].names == "metric" else None
    flags = {field: {name or chosen: value for name, value in named.items()} for field, named in flags.items()}
    if flags.get("formula", {}).keys() & flags.get("aggregate", {}).keys():
        raise EvalsqlError("--formula and --aggregate both say how cases become one score. Keep one.")
    return Definitions(project, flags)


def _layered(layers: Iterable[tuple[str, Mapping[str, Any]]]) -> Definition:
    """Each field from the first layer that has it. A formula displaces an aggregate, but is never displaced by one."""
    values: dict[str, str] = {}
    origins: dict[str, str] = {}
    for origin, layer in layers:
        for name, value in layer.items():
            if value is not None and name not in values and not (name == "aggregate" and "formula" in values):
                values[name], origins[name] = value, origin
    return Definition(values, origins)
