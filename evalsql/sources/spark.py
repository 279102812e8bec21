"""Mounting results that stay on Spark, through the same mapping and checks as any others."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.query.files.project import find_project
from evalsql.readers.columns import matching
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.loading import temporary_name
from evalsql.readers.staging.staged_table import StagedTable
from evalsql.sources.in_place import Scanner, mount
from evalsql.sources.protocol import Opened, Request
from evalsql.sources.spark_tables import TableName, read, refuse_unreadable
from evalsql.spark.cluster import Cluster, reach
from evalsql.spark.running import READING, SparkEngine


@contextmanager
def open_spark(request: Request) -> Iterator[Opened]:
    location, sides = request.location, request.sides
    sources = [*location.sources, *([TableName(location.table)] if location.table else [])]
    if location.spark is None:
        raise EvalsqlError("--table needs --spark, to say which Spark holds it, as in --spark sc://HOST:15002.")
    if not sources and (request.names_arms or not sides):
        raise EvalsqlError("Spark does not scan the database's results. Give it --from Parquet files, or --table.")
    options = replace(find_project().reading(location.reading), arms_asked_for=request.arms)
    refuse_unreadable([*sources, *sides], options)
    with (
        reach(location.spark) as cluster,
        mount(location.beside_files(), sources, sides, options, scanner=partial(SparkScanner, cluster)) as mounted,
    ):
        yield Opened(request.prepare(SparkEngine(mounted.connection, cluster)), mounted.side_arms)


class SparkScanner(Scanner):
    can_hash = False

    def __init__(self, cluster: Cluster, connection: DuckDBPyConnection) -> None:
        super().__init__(connection)
        self.cluster, self.engine = cluster, SparkEngine(connection, cluster)

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.engine.fetch(query)

    def create_view(self, name: str, select: str) -> None:
        super().create_view(name, select)
        with self.cluster.explained(READING):
            self.engine.share(name, select)

    def read(self, given: Sequence[Any], options: ReadOptions) -> list[ResultTable]:
        vocabulary = Vocabulary.of_results(options)
        with self.cluster.explained(READING):
            tables = [self._shown(*each) for each in read(self, self.cluster.session, given, vocabulary)]
        return [matching.of_table(table, options) for table in tables]

    def _shown(self, table: StagedTable, frame: Any) -> StagedTable:
        """Give Spark the table's rows, and DuckDB its columns. A read in DuckDB fails, rather than find no rows."""
        table.relation, table.scanned_paths = temporary_name("scanned"), []
        self.cluster.define(table.relation, frame)
        columns = "".join(
            f", cast(null as {each.type}) as {each.sql}" for each in table.columns if not each.is_partition
        )
        self.connection.execute(
            f"create temp view {table.relation} as select 0 as _origin, 0::bigint as _row{columns} "
            "where error('The results are on Spark, where a query must name them as a table.')"
        )
        return table
