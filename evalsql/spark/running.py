"""An engine that runs the statements over per-case rows on Spark, and all others in DuckDB."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import count
from typing import Any

import duckdb

from evalsql.errors import EvalsqlError
from evalsql.query.compiling.relations import Relation
from evalsql.query.engines.engine import Engine
from evalsql.query.files.functions import Function
from evalsql.query.files.query_files import QueryFileError
from evalsql.spark.cluster import Cluster
from evalsql.spark.translate import PER_CASE, scans, stages, tables
from evalsql.sqltext import identifier

READING = "Reading the results"


class SparkEngine(Engine):
    """The connection holds the small tables, and only the columns of the per-case ones, whose rows Spark has."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, cluster: Cluster) -> None:
        super().__init__(connection)
        self._cluster = cluster
        self._numbers = count()
        self._answers: dict[Relation, str] = {}

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        """The few rows of one of the readers' statements."""
        if not scans(sql):
            return self.connection.execute(sql).fetchall()
        with self._cluster.explained(READING):
            rows = self._cluster.fetch(self._frame(sql, (), builtin=True)).to_pylist()
        return [tuple(int(value) if isinstance(value, Decimal) else value for value in row.values()) for row in rows]

    def share(self, view: str, sql: str) -> None:
        """Give Spark a view of per-case rows that DuckDB has too."""
        self._cluster.define(view, self._frame(sql, (), builtin=True))

    def ad_hoc(self, sql: str, functions: Sequence[Function] = ()) -> duckdb.DuckDBPyRelation:
        if not scans(sql):
            return super().ad_hoc(sql, functions)
        self.define(functions)
        answer = self._empty_table(sql, self.placeholders.values)
        with self._cluster.explained("The SQL"):
            self._fill(answer, self._frame(sql, (), functions, builtin=False))
        return self.connection.table(answer)

    def batches(self, relation: Relation) -> Iterator[duckdb.DuckDBPyRelation]:
        yield self.select(relation)

    def _statement(self, relation: Relation, *first: str) -> str:
        if relation not in self._answers:
            *earlier, last = stages(relation)
            for stage in earlier:
                if stage.query.materialize:
                    self.materialize(stage)
            sql = super()._statement(last)
            if scans(last.sql, last.reads):
                with self._explained(relation), self._cluster.explained(relation.query.path):
                    answer = self._empty_table(sql, self._values_for(last, sql))
                    self._fill(answer, self._frame_of(last))
                sql = f"from {answer}"
            self._answers[relation] = sql
        return self._answers[relation]

    def _empty_table(self, sql: str, values: dict[str, Any]) -> str:
        """DuckDB judges the statement first, and names and types its columns, as it would without Spark."""
        name = f"_from_spark_{next(self._numbers)}"
        self.connection.execute(f"create temp table {name} as select * from ({sql}) limit 0", values)
        return name

    def _fill(self, table: str, frame: Any) -> None:
        self.connection.from_arrow(self._cluster.fetch(frame)).insert_into(table)

    def _frame_of(self, relation: Relation) -> Any:
        try:
            return self._frame(relation.sql, relation.reads, relation.functions, builtin=relation.query.builtin)
        except QueryFileError:
            raise
        except EvalsqlError as error:
            raise QueryFileError(relation.query.path, str(error)) from None

    def _frame(self, sql: str, reads: Sequence[Relation], functions: Sequence[Function] = (), *, builtin: bool) -> Any:
        steps = {read.name: read for read in reads}
        for name in sorted(tables(sql)):
            if name not in self._cluster.columns:
                self._provide(name, steps.get(name))
        values = {name: value for name, value in self.placeholders.values.items() if re.search(rf"\${name}\b", sql)}
        return self._cluster.frame(sql, values, functions, builtin=builtin)

    def _provide(self, name: str, step: Relation | None) -> None:
        """Make a table or step readable on Spark: as a view if it holds per-case rows, else as a copy."""
        if PER_CASE.fullmatch(name):
            self.share(name, self._definition(name))
        elif step and not step.query.materialize and scans(step.sql, step.reads):
            self._cluster.define(name, self._frame_of(step))
        else:
            rows = self.select(step) if step else self.connection.sql(f"from {identifier(name)}")
            self._cluster.upload(name, rows.to_arrow_table())

    def _definition(self, view: str) -> str:
        query = "select sql from duckdb_views() where view_name = ? and database_name = current_database()"
        ((created,),) = self.connection.execute(query, [view]).fetchall()
        return str(created).partition(" AS ")[2]
