"""Mounting results that stay on Spark, through the same mapping and checks as any others."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.ingest.series import Incoming
from evalsql.ingest.task_rows import Group
from evalsql.readers.columns.matching import lay_out
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import Part
from evalsql.readers.staging.loading import temporary_name
from evalsql.readers.staging.staged_table import Table
from evalsql.sources.in_place import Scanner, mount
from evalsql.sources.protocol import Opened, Request
from evalsql.sources.spark_tables import TableName, read, refuse_unreadable
from evalsql.spark.cluster import Cluster, reach
from evalsql.spark.engine import SparkEngine

READING = "Reading the results"


@contextmanager
def open_spark(request: Request) -> Iterator[Opened]:
    location, sides = request.location, request.sides
    sources = [*location.sources, *([TableName(location.table)] if location.table else [])]
    if location.spark is None:
        raise EvalsqlError("--table needs --spark, to say which Spark holds it, as in --spark sc://HOST:15002.")
    if not sources and (request.names_arms or not sides):
        raise EvalsqlError("Spark does not scan the database's results. Give it --from Parquet files, or --table.")
    refuse_unreadable([*sources, *sides], location.reading)
    with (
        reach(location.spark) as cluster,
        mount(
            location.beside_files(),
            sources,
            sides,
            location.reading,
            with_stored=False,
            scanner=lambda connection: SparkScanner(connection, cluster),
        ) as mounted,
    ):
        yield Opened(request.prepare(SparkEngine(mounted.connection, cluster)), mounted.side_arms)


class SparkScanner(Scanner):
    def __init__(self, connection: DuckDBPyConnection, cluster: Cluster) -> None:
        super().__init__(connection)
        self.cluster, self.engine = cluster, SparkEngine(connection, cluster)

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        with self.cluster.explained(READING):
            return self.engine.fetch(query)

    def parts(self, given: Sequence[Any], options: ReadOptions) -> list[Part]:
        vocabulary = Vocabulary.of_results(options)
        with self.cluster.explained(READING):
            tables = [self._shown(*each) for each in read(self, self.cluster.session, given, vocabulary)]
        return [Part(table, lay_out(self.fetch, table, vocabulary, is_wide=bool(options.score))) for table in tables]

    def incoming(self, groups: Sequence[Group]) -> Incoming:
        incoming = Incoming(self.connection, groups)
        incoming.fetch = self.fetch  # type: ignore[method-assign]
        with self.cluster.explained(READING):
            self.engine.share("_incoming", incoming.select)
        return incoming

    def _shown(self, table: Table, frame: Any) -> Table:
        """Give Spark the table's rows, and DuckDB its columns. A read in DuckDB fails, rather than find no rows."""
        table.relation, table.files = temporary_name("scanned"), []
        self.cluster.define(table.relation, frame)
        columns = "".join(
            f", cast(null as {each.type}) as {each.sql}" for each in table.columns if not each.is_partition
        )
        self.connection.execute(
            f"create temp view {table.relation} as select 0 as _origin, 0::bigint as _row{columns} "
            "where error('The results are on Spark, where a query must name them as a table.')"
        )
        return table
