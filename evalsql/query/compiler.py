"""Rendering a query and all that it reads, each step once."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from evalsql.query.bindings import Absent, Bound, Placeholders, literal, unwrap
from evalsql.query.catalog import Catalog, Step
from evalsql.query.files import blamed_on
from evalsql.query.relations import Relation
from evalsql.query.statements import single_select


class Runner(Protocol):
    """What the compiler needs from an engine while it renders."""

    placeholders: Placeholders

    def materialize(self, relation: Relation) -> None: ...
    def enforce(self, guard: Relation) -> None: ...
    def first_row(self, relation: Relation) -> Mapping[str, Any]: ...
    def table(self, name: str, source: Any) -> str: ...


class Hints:
    """A row of facts about the data that let a template skip work. With no data every hint is false, which is safe."""

    def __init__(self, row: Mapping[str, Any], write: Callable[[str, str, Any], str]) -> None:
        self._row, self._write = row, write

    def __getitem__(self, name: str) -> Bound:
        return Bound(name, "hint", self._row[name] if self._row else None, self._write)


class Compiler:
    """Renders queries. With a runner it also runs their guards and materialised steps, in order, as it goes."""

    def __init__(self, catalog: Catalog, runner: Runner | None = None, *, literals: bool = False) -> None:
        self._catalog, self._runner = catalog, runner
        self.placeholders = runner.placeholders if runner else Placeholders()
        self._write_value = literal if literals else self.placeholders
        self._by_values: dict[tuple[object, ...], Relation] = {}
        self._by_text: dict[tuple[object, ...], Relation] = {}
        self._names: set[str] = set()

    def relation(self, step: Step, values: Mapping[str, Any]) -> Relation:
        parameters = self._catalog.parameters(step)
        values = {name: values.get(name, parameter.default) for name, parameter in parameters.items()}
        key = (step, *(id(value) if parameters[name].type == "table" else value for name, value in values.items()))
        if key not in self._by_values:
            self._by_values[key] = self._build(step, values)
        return self._by_values[key]

    def standalone(self, step: Step, values: Mapping[str, Any]) -> str:
        """The query as one statement. A required value that was not given stays a `$name`."""
        parameters = self._catalog.parameters(step)
        absent = {name: Absent(name) for name in parameters if parameters[name].required and values.get(name) is None}
        return self.relation(step, {**values, **absent}).standalone()

    def _build(self, step: Step, values: Mapping[str, Any]) -> Relation:
        query = step.query
        guards = tuple(self.relation(self._catalog.child(step, name, {}), values) for name in query.guards)
        if self._runner:
            for guard in guards:
                self._runner.enforce(guard)
        reads: list[Relation] = []
        sql = self._render(step, values, reads)
        if not query.builtin:
            with blamed_on(query.path):
                sql = single_select(sql, self.placeholders.values)
        # Different routes often render the same SQL, which then runs once.
        key = (query, sql, guards)
        if key not in self._by_text:
            relation = Relation(self._unused_name(query.name), query, sql, tuple(dict.fromkeys(reads)), guards)
            if self._runner and query.materialize:
                self._runner.materialize(relation)
            self._by_text[key] = relation
        return self._by_text[key]

    def _render(self, step: Step, values: Mapping[str, Any], reads: list[Relation]) -> str:
        def child(name: str, using: Mapping[str, str] | None = None, **overrides: Any) -> Relation:
            target = self._catalog.child(step, name, using or {})
            declared = self._catalog.parameters(target)
            changed = {
                key: unwrap(value) if isinstance(value, Bound) else declared[key].convert(value)
                for key, value in overrides.items()
            }
            return self.relation(target, {**values, **changed})

        def ref(name: str, **arguments: Any) -> str:
            reads.append(child(name, **arguments))
            return reads[-1].name

        def hints(name: str, **arguments: Any) -> Hints:
            return Hints(self._runner.first_row(child(name, **arguments)) if self._runner else {}, self._write)

        parameters = self._catalog.parameters(step)
        bound = {name: Bound(name, parameters[name].type, value, self._write) for name, value in values.items()}
        return step.query.template.render(bound, ref=ref, hints=hints)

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
