"""Keeping the plans of the statistics between calls, since planning them takes several times as long as running them.

DuckDB plans a prepared statement again if it reads any table, or if a table was made beside the functions that it
calls. So a step gets the few rows that it reads as parameters, and steps' tables lie apart from the functions.
No rows are kept: each call computes its own.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import duckdb

from evalsql.query.compiling.relations import Relation
from evalsql.query.engines.engine import Engine
from evalsql.query.engines.optimisers import lightly_optimised
from evalsql.query.files.functions import Function
from evalsql.query.templates.bindings import with_values
from evalsql.query.templates.pivots import has_pivot
from evalsql.sqltext import identifier, literal
from evalsql.store.records import records

# With more, handing the rows over takes longer than planning.
MOST_ROWS = 400
MOST_STATEMENTS = 500


@dataclass
class Plans:
    """What one connection has from earlier calls."""

    functions: set[Function] = field(default_factory=set)
    # Whether each statement that has run may be prepared. That waits for its second time, so a command pays nothing.
    seen: dict[str, bool] = field(default_factory=dict)
    # The prepared statements' names.
    names: dict[Hashable, str] = field(default_factory=dict)

    @property
    def are_many(self) -> bool:
        return len(self.seen) + len(self.names) > MOST_STATEMENTS

    def make_way_for(self, sql: str) -> None:
        """A PIVOT makes a temporary type, which outdates every plan."""
        if has_pivot(sql):
            self.seen.clear()
            self.names.clear()


class PlanKeepingEngine(Engine):
    """For a connection that serves one call after another, with the database attached as `store`."""

    steps, step_table = "memory", "table"

    def __init__(self, connection: duckdb.DuckDBPyConnection, plans: Plans) -> None:
        super().__init__(connection, plans.functions)
        self._plans = plans
        # The type of each variable that holds a step's rows.
        self._types: dict[str, str] = {}

    def forget(self) -> None:
        """Drop all rows, so that the connection can serve another engine."""
        tables = [f"drop table if exists memory.{name};" for name in self._materialized]
        variables = [f"reset variable {name};" for name in self._types]
        self.connection.execute("".join([*tables, *variables, "use memory"]))

    def materialize(self, relation: Relation) -> None:
        if not self._materialized:
            self.connection.execute(self._steps_first)
        if not (statement := self._prepared(relation)):
            return super().materialize(relation)
        with self._explained(relation):
            self.connection.sql(statement).create(f"memory.{relation.name}")
        # It is about as small as what it read.
        self._materialized[relation.name] = 0
        return None

    def ad_hoc(self, sql: str, functions: Sequence[Function] = ()) -> duckdb.DuckDBPyRelation:
        self._plans.make_way_for(sql)
        return super().ad_hoc(sql, functions)

    @cached_property
    def _steps_first(self) -> str:
        """DuckDB looks for a schema in the path's first catalog, so it must name those that an analyst made."""
        own = self.fetch("select schema_name from duckdb_schemas() where database_name = 'store' and not internal")
        path = ["memory.main", "store.main", *(f"store.{identifier(name)}" for (name,) in own)]
        return f"set search_path = {literal(','.join(path))}"

    def _statement(self, relation: Relation, *first: str) -> str:
        self._plans.make_way_for(sql := super()._statement(relation, *first))
        return sql

    def _selected(self, relation: Relation) -> list[dict[str, Any]]:
        if not (statement := self._prepared(relation)):
            return super()._selected(relation)
        with self._explained(relation):
            return records(self.connection, statement, None)

    def _prepared(self, relation: Relation) -> str | None:
        """The statement that runs a step's kept plan, if it should have one."""
        tables = relation.tables()
        if not (tables and relation.reads_sums and sum(self._materialized[each] for each in tables) <= MOST_ROWS):
            return None
        sql = with_values(self._statement(relation), self.placeholders.values)
        if not self._plans.seen.get(sql):
            self._plans.seen.setdefault(sql, True)
            return None
        # A new function outdates every plan.
        key = (sql, len(self._plans.functions), *map(self._as_variable, tables))
        if key not in self._plans.names:
            name = f"plan_{len(self._plans.names)}"
            self._plans.seen[sql] = self._prepare(name, relation, tables)
            if not self._plans.seen[sql]:
                return None
            self._plans.names[key] = name
        arguments = ", ".join(f"getvariable('{table}')" for table in tables)
        return f"execute {self._plans.names[key]}({arguments})"

    def _as_variable(self, table: str) -> str:
        """Put a step's rows in a variable of its name, and give their type."""
        if table not in self._types:
            self.connection.execute(f"set variable {table} = (select list(each) from {table} as each)")
            [(self._types[table],)] = self.fetch(f"select typeof(getvariable('{table}'))")
        return self._types[table]

    def _prepare(self, name: str, relation: Relation, tables: list[str]) -> bool:
        given = (
            f"{table} as not materialized (select unnest(${number}::{self._types[table]}, max_depth := 2))"
            for number, table in enumerate(tables, 1)
        )
        sql = with_values(relation.statement(*given), self.placeholders.values)
        try:
            # With the store out of sight, only a statement that reads nothing of it can be prepared.
            with lightly_optimised(self.connection):
                self.connection.execute(f"use memory; prepare {name} as {sql}")
        except duckdb.ProgrammingError:
            return False
        finally:
            self.connection.execute(self._steps_first)
        return True
