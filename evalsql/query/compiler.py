"""Rendering a query and all that it reads, each step once."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Protocol

from evalsql.errors import EvalsqlError
from evalsql.query import refusals
from evalsql.query.bindings import Absent, Bound, Placeholders, literal, unwrap
from evalsql.query.catalog import Catalog, Step
from evalsql.query.files import blamed_on
from evalsql.query.functions import called
from evalsql.query.relations import Relation
from evalsql.query.resolving import COMPARISONS, Resolved, staleness_check
from evalsql.query.statements import single_select
from evalsql.text import note

Rows = list[dict[str, Any]]


class Runner(Protocol):
    """What the compiler needs from an engine while it renders."""

    placeholders: Placeholders

    def materialize(self, relation: Relation) -> None: ...
    def table(self, name: str, source: Any) -> str: ...


class Compiler:
    """Renders queries as they are for any data. With a runner, it also runs the materialised steps as it goes."""

    def __init__(self, catalog: Catalog, runner: Runner | None = None, *, literals: bool = False) -> None:
        self._catalog, self._runner = catalog, runner
        self.placeholders = runner.placeholders if runner else Placeholders()
        self._write_value = literal if literals else self.placeholders
        self._by_values: dict[Hashable, Relation] = {}
        self._by_text: dict[tuple[object, ...], Relation] = {}
        self._names: set[str] = set()

    def relation(self, step: Step, values: Mapping[str, Any], *, is_guard: bool = False) -> Relation:
        parameters, query = self._catalog.parameters(step), step.query
        values = {name: values.get(name, parameter.default) for name, parameter in parameters.items()}
        key = (step, *(id(value) if parameters[name].type == "table" else value for name, value in values.items()))
        if key not in self._by_values:
            guards = self._guards(step, query.guards, values)
            self._consult_layout(step, values, key)
            relation = self._by_values[key] = self._build(step, values, is_guard)
            relation.guards.extend([*guards, *self._guards(step, query.refusals, values)])
        return self._by_values[key]

    def standalone(self, step: Step, values: Mapping[str, Any]) -> str:
        """The query as SQL for any DuckDB client. A required value that was not given stays a `$name`."""
        parameters = self._catalog.parameters(step)
        absent = {name: Absent(name) for name in parameters if parameters[name].required and values.get(name) is None}
        return self.relation(step, {**values, **absent}).standalone(self._more_guards())

    def _more_guards(self) -> list[str]:
        return []

    def _consult_layout(self, step: Step, values: Mapping[str, Any], key: Hashable) -> None:
        """A refusal layout needs data."""

    def _resolved(self, step: Step, values: Mapping[str, Any]) -> Resolved:
        return Resolved()

    def _guards(self, step: Step, names: Iterable[str], values: Mapping[str, Any]) -> list[Relation]:
        """A guard that renders as nothing has nothing to check."""
        guards = [guard for name in names if (guard := self._guard(step, name, values))]
        return [guard for guard in guards if guard.sql.strip()]

    def _guard(self, step: Step, name: str, values: Mapping[str, Any]) -> Relation | None:
        guard = self._catalog.child(step, name, {})
        if guard.query.refusal_layout:
            return self._guard(guard, guard.query.shown_as, values) if guard.query.shown_as else None
        return self.relation(guard, values, is_guard=True)

    def _build(self, step: Step, values: Mapping[str, Any], is_guard: bool) -> Relation:
        query = step.query
        reads: list[Relation] = []
        sql = self._render(step, values, reads)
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
        if self._runner and relation.query.materialize:
            self._runner.materialize(relation)
        return relation

    def _child(
        self, step: Step, values: Mapping[str, Any], /, name: str, using: Mapping[str, str] | None = None, **given: Any
    ) -> Relation:
        target = self._catalog.child(step, name, using or {})
        declared = self._catalog.parameters(target)
        changed = {
            key: unwrap(value) if isinstance(value, Bound) else declared[key].convert(value)
            for key, value in given.items()
        }
        return self.relation(target, {**values, **changed})

    def _render(self, step: Step, values: Mapping[str, Any], reads: list[Relation]) -> str:
        def ref(name: str, **arguments: Any) -> str:
            reads.append(self._child(step, values, name, **arguments))
            return reads[-1].name

        parameters = self._catalog.parameters(step)
        context: dict[str, Any] = {
            name: Bound(name, parameters[name].type, value, self._write) for name, value in values.items()
        }
        if "resolved" in step.query.variables and "resolved" not in context:
            context["resolved"] = self._resolved(self._catalog.child(step, COMPARISONS, {}), values)
        return step.query.template.render(context, ref=ref)

    def _write(self, name: str, type_name: str, value: Any) -> str:
        if isinstance(value, Absent):
            return f"${value}"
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


class Reader(Runner, Protocol):
    def rows(self, relation: Relation) -> Rows: ...


class RunningCompiler(Compiler):
    """Renders queries for the data at hand, and enforces their guards on the way."""

    def __init__(self, catalog: Catalog, engine: Reader) -> None:
        super().__init__(catalog, engine)
        self._engine = engine
        self._by_rows: dict[str, Relation] = {}
        self._resolutions: dict[Relation, Resolved] = {}
        self._consulted: set[object] = set()
        self._noted: set[str] = set()

    def rows(self, step: Step, values: Mapping[str, Any]) -> Rows:
        return self._engine.rows(self.relation(step, values))

    def comparisons(self) -> Rows:
        """All that have been listed so far."""
        return [row for relation in self._by_rows.values() for row in self._engine.rows(relation)]

    def _resolved(self, step: Step, values: Mapping[str, Any]) -> Resolved:
        relation = self.relation(step, values)
        if relation not in self._resolutions:
            self._resolutions[relation] = Resolved.of(self._engine.rows(relation))
        return self._resolutions[relation]

    def _made(self, relation: Relation) -> Relation:
        super()._made(relation)
        if relation.query.name != COMPARISONS:
            return relation
        # Two lists that turn out the same share one scan.
        return self._by_rows.setdefault(repr(sorted(map(repr, self._engine.rows(relation)))), relation)

    def _guard(self, step: Step, name: str, values: Mapping[str, Any]) -> Relation:
        guard = self._catalog.child(step, name, {})
        relation = self.relation(guard, values, is_guard=True)
        if relation.sql.strip() and not guard.query.refusal_layout:
            self._enforce(refusals.in_columns(self._engine.rows(relation)))
        return relation

    def _consult_layout(self, step: Step, values: Mapping[str, Any], key: Hashable) -> None:
        def query(name: str = "", **given: Any) -> Rows:
            return self._engine.rows(self._child(step, values, name, **given)) if name else self.rows(step, values)

        # The layout may ask for its own query's rows, and must not then be consulted again.
        if step.query.refusal_layout and key not in self._consulted:
            self._consulted.add(key)
            try:
                self._enforce(refusals.in_layout(step.query.refusal_layout, values, query))
            except EvalsqlError:
                self._by_values.pop(key, None)
                self._consulted.remove(key)
                raise

    def _enforce(self, found: refusals.Objections) -> None:
        if found.refusals:
            raise EvalsqlError("\n".join(found.refusals))
        for message in found.notes:
            if message not in self._noted:
                self._noted.add(message)
                note(message)


class ShowingCompiler(Compiler):
    """Writes out the SQL that `running` would run. It stops once the data is no longer what it was written for."""

    def __init__(self, catalog: Catalog, running: RunningCompiler) -> None:
        super().__init__(catalog, literals=True)
        self._running = running
        self._checks: dict[Relation, str] = {}

    def _resolved(self, step: Step, values: Mapping[str, Any]) -> Resolved:
        relation, rows = self.relation(step, values), self._running.rows(step, values)
        self._checks[relation] = staleness_check(relation.name, rows)
        return Resolved.of(rows)

    def _more_guards(self) -> list[str]:
        return list(self._checks.values())
