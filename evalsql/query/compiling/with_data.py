"""Compiling for the data at hand: to run a query, or to show the SQL that runs."""

from collections.abc import Hashable, Mapping
from typing import Any, Protocol

from evalsql.errors import EvalsqlError
from evalsql.query.compiling import refusals
from evalsql.query.compiling.choices import choices_as_columns
from evalsql.query.compiling.compiler import Compiler, Rows, Runner, defining
from evalsql.query.compiling.relations import Relation
from evalsql.query.facts.definitions import Definition, Definitions
from evalsql.query.facts.meaning import Meaning
from evalsql.query.facts.resolved import COMPARISONS, Resolved, staleness_check
from evalsql.query.files.catalog import Catalog, Step
from evalsql.readers.case_fields import FIELDS
from evalsql.text import note


class Reader(Runner, Protocol):
    def rows(self, relation: Relation) -> Rows: ...


class RunningCompiler(Compiler):
    """Renders queries for the data at hand, and enforces their guards on the way."""

    def __init__(self, catalog: Catalog, engine: Reader, definitions: Definitions | None = None) -> None:
        super().__init__(catalog, engine, definitions)
        self._engine = engine
        self._by_rows: dict[str, Relation] = {}
        self._defined: dict[Relation, list[Definition]] = {}
        self._meanings: dict[Hashable, Meaning] = {}
        self._resolutions: dict[Hashable, Resolved] = {}
        self._consulted: set[object] = set()
        self._noted: set[str] = set()

    def rows(self, step: Step, values: Mapping[str, Any]) -> Rows:
        return self._engine.rows(self.relation(step, values))

    def forget_guards(self) -> None:
        """After a refusal, make every guard and note speak again. What has been computed is kept."""
        for memory in (self._by_values, self._resolutions, self._consulted, self._noted):
            memory.clear()

    def comparisons(self) -> Rows:
        """All that have been listed so far."""
        return [row for relation in self._by_rows.values() for row in self._engine.rows(relation)]

    def _resolved(self, step: Step, values: Mapping[str, Any]) -> Resolved:
        key = (self.relation(step, values), *defining(values).values())
        if key not in self._resolutions:
            self.definitions.refuse_unnamed(rows := self.rows(step, values))
            if (pool := self.definitions.runs.pool) and any(row["candidate"] == pool for row in rows):
                raise EvalsqlError(f"'{pool}' is several runs, and this query reads its baseline alone. Name one run.")
            self._resolutions[key] = Resolved.of(rows, self._meaning(step, values))
        return self._resolutions[key]

    def _meaning(self, step: Step, values: Mapping[str, Any]) -> Meaning:
        key = (step, self.relation(step, values), *defining(values).values())
        if key not in self._meanings:
            self._meanings[key] = super()._meaning(step, values)
        return self._meanings[key]

    def _comparisons(self, step: Step, values: Mapping[str, Any]) -> tuple[Rows, list[Definition]]:
        rows = self._engine.rows(relation := self.relation(step, values))
        if relation not in self._defined:
            self._defined[relation] = self.definitions.of(rows)
        flags = defining(values)
        return rows, [each.given(flags) for each in self._defined[relation]]

    def _has_rows(self, relation: Relation) -> bool:
        return bool(self._engine.rows(relation))

    def _parts(self, step: Step, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        self.definitions.refuse_unnamed(self.rows(self._list(step, values), values))
        return super()._parts(step, values)

    def _build(self, step: Step, values: Mapping[str, Any], is_guard: bool, guards: list[Relation]) -> Relation:
        parameters = {} if step.query.builtin else step.query.parameters
        # `check` looks at every choice. Here only one among the results' own columns is worth the parsing.
        if suspects := {name: each for name, each in parameters.items() if FIELDS.keys() & set(each.choices)}:
            reads: list[Relation] = []
            sql = self._render(step, values, reads, [])
            unrun = Relation(step.query.name, step.query, sql, tuple(reads))
            for fault in choices_as_columns(unrun, suspects, FIELDS, self._catalog.jinja):
                raise fault
        return super()._build(step, values, is_guard, guards)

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
        def query(name: str = "", /, **given: Any) -> Rows:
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
        super().__init__(catalog, None, running.definitions, literals=True)
        self._running = running
        self._checks: dict[Relation, str] = {}

    def _resolved(self, step: Step, values: Mapping[str, Any]) -> Resolved:
        relation, rows = self.relation(step, values), self._running.rows(step, values)
        self._checks[relation] = staleness_check(relation.name, rows)
        return Resolved.of(rows, self._meaning(step, values))

    def _comparisons(self, step: Step, values: Mapping[str, Any]) -> tuple[Rows, list[Definition]]:
        return self._running._comparisons(step, values)

    def _more_guards(self) -> list[str]:
        return list(self._checks.values())
