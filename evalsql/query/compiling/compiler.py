"""Rendering a query and all that it reads, each step once."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, partial
from typing import Any, Protocol

from evalsql.query.compiling.relations import Relation
from evalsql.query.compiling.splitting import parts_of
from evalsql.query.facts.definitions import Definition, Definitions
from evalsql.query.facts.meaning import NO_CLUSTER, OVER_REPEATS, Meaning
from evalsql.query.facts.resolved import COMPARISONS, Resolved, stored_definition_check
from evalsql.query.facts.told import Told
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.functions import called
from evalsql.query.files.parameters import Amount, Parameter
from evalsql.query.files.query_files import blamed_on
from evalsql.query.templates.bindings import Absent, Bound, Placeholders, literal, unwrap
from evalsql.query.templates.statements import single_select
from evalsql.sqltext import identifier

Rows = list[dict[str, Any]]
# The parameters that are also fields of a metric's definition.
DEFINING = ("reduce", "cluster")


class Runner(Protocol):
    """What the compiler needs from an engine while it renders."""

    placeholders: Placeholders

    def materialize(self, relation: Relation) -> None: ...
    def table(self, name: str, source: Any) -> str: ...


class Compiler:
    """Renders queries as they are for any data. With a runner, it also runs the materialised steps as it goes."""

    def __init__(
        self,
        catalog: Catalog,
        runner: Runner | None = None,
        definitions: Definitions | None = None,
        *,
        literals: bool = False,
    ) -> None:
        self._catalog, self._runner = catalog, runner
        self.definitions = definitions or Definitions(catalog.project)
        self.placeholders = runner.placeholders if runner else Placeholders()
        self._write_value = literal if literals else self.placeholders
        self._by_values: dict[Hashable, Relation] = {}
        self._by_text: dict[tuple[object, ...], Relation] = {}
        self._names: set[str] = set()

    def relation(self, step: Step, values: Mapping[str, Any], *, is_guard: bool = False) -> Relation:
        parameters, query = self._catalog.parameters(step), step.query
        values = {name: values.get(name, parameter.default) for name, parameter in parameters.items()}
        key = (step, *(id(value) if parameters[name].type == "table" else value for name, value in values.items()))
        if key not in self._by_values and query.split and (parts := self._parts(step, values)):
            self._by_values[key] = self._union(step, [self.relation(step, values | part) for part in parts])
        if key not in self._by_values:
            guards = self._guards(step, query.guards, values)
            self._consult_layout(step, values, key)
            relation = self._by_values[key] = self._build(step, values, is_guard, guards)
            relation.guards.extend([*guards, *self._guards(step, query.refusals, values)])
        return self._by_values[key]

    def standalone(self, step: Step, values: Mapping[str, Any]) -> str:
        """The query as SQL for any DuckDB client. A required value that was not given stays a `$name`."""
        parameters = self._catalog.parameters(step)
        absent = {name: Absent(name) for name in parameters if parameters[name].required and values.get(name) is None}
        return self.relation(step, {**values, **absent}).standalone(self._more_guards())

    def _more_guards(self) -> list[str]:
        """SQL written for no data cannot follow a definition that is stored with the data."""
        lists = [each.name for each in self._by_text.values() if each.query.name == COMPARISONS]
        return [stored_definition_check(name) for name in lists[:1] if not self.definitions.seen]

    def _consult_layout(self, step: Step, values: Mapping[str, Any], key: Hashable) -> None:
        """A refusal layout needs data."""

    def _has_rows(self, relation: Relation) -> bool:
        """With no data, a step may have some. So a template asks only to skip work that would give nothing."""
        return True

    def _comparisons(self, step: Step, values: Mapping[str, Any]) -> tuple[Rows, list[Definition]]:
        """The rows of `_comparisons`, and what each one's metric means. With no data, those of an earlier session."""
        wanted = values.get("arm"), values.get("dataset"), values.get("metric")
        seen = {
            key: each
            for key, each in self.definitions.seen.items()
            if all(one in (None, other) for one, other in zip(wanted, key, strict=True))
            and (key[0] is None) == _is_paired(step)
            and key[2] in (values.get("metrics") or key[2:])
        } or {(None, None, wanted[2]): self.definitions.without_data(wanted[2])}
        rows = [dict(zip(("candidate", "dataset", "metric"), key, strict=True)) for key in seen]
        return rows, [each.given(defining(values)) for each in seen.values()]

    def _meaning(self, step: Step, values: Mapping[str, Any]) -> Meaning:
        rows, definitions = self._comparisons(step, values)
        is_derived = any(row["metric"] in self.definitions.derived for row in rows)
        runs = self.definitions.runs
        # The gate pairs what the baseline lacks with itself, beside the pooled comparisons.
        two_armed = [row for row in rows if row.get("baseline") != row.get("candidate")] or rows
        is_pooled = all(row.get("baseline", runs.pool) == runs.pool for row in two_armed)
        pools_runs = bool(runs.pool) and _is_paired(step) and is_pooled
        distinct = {(*each.values.items(), *each.origins.items()): each for each in definitions}
        return Meaning(tuple(distinct.values()), self.definitions.formula, is_derived, runs.are_compared, pools_runs)

    def _resolved(self, step: Step, values: Mapping[str, Any]) -> Resolved:
        return Resolved(**vars(self._meaning(step, values)), is_paired=_is_paired(step))

    def _list(self, step: Step, values: Mapping[str, Any]) -> Step:
        """The comparisons that a step is about. One that names no pair is about each arm alone."""
        if self._is_of_sweep(step):
            return self._catalog.child(step, COMPARISONS, {"_requested": "_entrants"})
        comparisons = self._catalog.child(
            step, COMPARISONS, {"_requested": step.query.split["list"]} if "list" in step.query.split else {}
        )
        needed = self._catalog.parameters(comparisons)
        if all(values.get(name) is not None for name in needed if needed[name].required):
            return comparisons
        return self._catalog.child(step, COMPARISONS, {"_requested": "_each_arm"})

    def _is_of_sweep(self, step: Step) -> bool:
        """Whether it reads a sweep's arms, and has not been handed a list."""
        return (
            "_requested" not in step.using and {"sweep", "reruns", "confirm"} <= self._catalog.parameters(step).keys()
        )

    def _parts(self, step: Step, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        rows, definitions = self._comparisons(self._list(step, values), values)
        return parts_of(rows, definitions, values, self.definitions.policy)

    def _union(self, step: Step, parts: list[Relation]) -> Relation:
        sql = "\nunion all ".join(f"from {part.name}" for part in parts)
        sql = f"select * from ({sql}) order by {step.query.split['order']}"
        return self._made(Relation(self._unused_name(step.query.name), step.query, sql, tuple(parts)))

    def _guards(self, step: Step, names: Iterable[str], values: Mapping[str, Any]) -> list[Relation]:
        """A guard that renders as nothing has nothing to check."""
        guards = [guard for name in names if (guard := self._guard(step, name, values))]
        return [guard for guard in guards if guard.sql.strip()]

    def _guard(self, step: Step, name: str, values: Mapping[str, Any]) -> Relation | None:
        guard = self._catalog.child(step, name, {})
        if guard.query.refusal_layout:
            return self._guard(guard, guard.query.shown_as, values) if guard.query.shown_as else None
        return self.relation(guard, values, is_guard=True)

    def _build(self, step: Step, values: Mapping[str, Any], is_guard: bool, guards: list[Relation]) -> Relation:
        query = step.query
        reads: list[Relation] = []
        sql = self._render(step, values, reads, guards)
        if not query.builtin and (sql.strip() or not is_guard):
            with blamed_on(query.path):
                sql = single_select(sql, self.placeholders.values)
        # Different routes often render the same SQL, which then runs once.
        if (query, sql) not in self._by_text:
            functions = called([sql], self._catalog.functions)
            relation = Relation(self._unused_name(query.name), query, sql, tuple(dict.fromkeys(reads)), functions)
            self._by_text[query, sql] = self._made(relation)
        return self._by_text[query, sql]

    def _made(self, relation: Relation) -> Relation:
        if self._runner and relation.query.materialize and relation.sql.strip():
            self._runner.materialize(relation)
        return relation

    def _child(
        self, step: Step, values: Mapping[str, Any], name: str, /, using: Mapping[str, str] | None = None, **given: Any
    ) -> Relation:
        target = self._catalog.child(step, name, using or {})
        declared = self._catalog.parameters(target)
        changed = {
            key: unwrap(value) if isinstance(value, Bound) else declared[key].convert(value)
            for key, value in given.items()
        }
        if changed.get("cluster", "") is None and declared["cluster"].of_metric:
            changed["cluster"] = NO_CLUSTER
        return self.relation(target, {**values, **changed})

    def _render(self, step: Step, values: Mapping[str, Any], reads: list[Relation], guards: list[Relation]) -> str:
        def ref(name: str, /, **arguments: Any) -> str:
            reads.append(self._child(step, values, name, **arguments))
            return reads[-1].name

        def has_rows(name: str) -> bool:
            return self._has_rows({read.name: read for read in reads}[name])

        parameters = self._catalog.parameters(step)
        context: dict[str, Any] = {
            name: Bound(name, parameters[name].type, value, self._write) for name, value in values.items()
        }
        for name in step.query.variables:
            if name not in parameters and name == "resolved":
                context[name] = self._resolved(self._list(step, values), values)
            elif name not in parameters and name == "definitions":
                context[name] = Told(self.definitions, self._write)
            elif name in parameters and parameters[name].of_metric:
                value = values[name] or self._meaning(self._list(step, values), values).declared(name)
                if name == "reduce":
                    value = value or "mean"
                elif value in (NO_CLUSTER, OVER_REPEATS):
                    value = None
                context[name] = Bound(name, parameters[name].type, value, self._write)
            elif name in parameters and parameters[name].delta and values[name] is not None:
                # Converting it takes a scan, which a template that only reads `as_typed` is spared.
                converted = cache(partial(self._delta, step, values, parameters[name], reads, guards))
                context[name] = Bound(name, "float", values[name], partial(_written, converted), typed=context[name])
        return step.query.template.render(context, ref=ref, has_rows=has_rows)

    def _delta(
        self, step: Step, values: Mapping[str, Any], parameter: Parameter, reads: list[Relation], guards: list[Relation]
    ) -> str:
        """A typed delta in the metric's unit. `_typed_delta` converts it, and refuses one that cannot be meant."""
        typed, listed = values[parameter.name], self._list(step, values)
        plain = self._write(parameter.name, "float", typed)
        amount = typed if isinstance(typed, Amount) else Amount(typed, "")
        definitions = self._meaning(listed, values).definitions
        is_doubtful = abs(amount.number) >= 1 or any("range" in each.values for each in definitions)
        if not amount.unit and not (is_doubtful and len({each.method for each in definitions}) == 1):
            return plain
        unset = {name: None for name, each in self._catalog.parameters(step).items() if each.delta}
        given = {"number": amount.number, "unit": amount.unit or "bare", "flag": parameter.flag}
        name = "_typed_delta" if listed is self._catalog.child(step, COMPARISONS, {}) else "_typed_delta_of_arms"
        name = "_typed_delta_of_sweep" if self._is_of_sweep(step) else name
        (converted,) = self._guards(step, [name], {**values, **unset, **given})
        guards.append(converted)
        if not amount.unit:
            return plain
        reads.append(converted)
        return f"(select min(amount) from {converted.name})"

    def _write(self, name: str, type_name: str, value: Any) -> str:
        if isinstance(value, Absent):
            return f"${value}"
        if isinstance(value, Amount):
            value = str(value)
        if type_name == "column":
            return identifier(value)
        if type_name != "table":
            return self._write_value(name, value)
        if self._runner:
            return self._runner.table(name, value)
        return f"(from {self._write_value(name, str(value))})"

    def _unused_name(self, query_name: str) -> str:
        # The prefix keeps a reference apart from the stored tables and from the query's own CTEs.
        stem = "ref_" + re.sub(r"[^a-z0-9_]", "_", query_name.lower().lstrip("_"))
        name = f"{stem}_{len(self._names)}" if stem in self._names else stem
        self._names.add(name)
        return name


def _written(sql: Callable[[], str], *_: object) -> str:
    return sql()


def _is_paired(step: Step) -> bool:
    """Whether its list holds pairs, as against arms that are each read alone."""
    return "_requested" not in step.using or step.using["_requested"].query.name != "_each_arm"


def defining(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values.get(name) for name in DEFINING}
