"""Keeps memory flat when results hold a great deal of text, which DuckDB's defaults would buffer whole."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import duckdb

from evalsql.ingest.outcome import Ingested
from evalsql.ingest.summaries import Summary
from evalsql.readers.staging.loading import Staging
from evalsql.store.packing import ROW_GROUP, VECTOR, WRITTEN_BYTES, rows_within

MUCH_TEXT_BYTES = 128 << 20
STREAMED_TEXT_BYTES = 16 << 20
BASE_MEMORY = 384 << 20
MEMORY_PER_ROW = 100
# Past this, DuckDB's own limit is as good.
MOST_MEMORY = 4 << 30


def sparing_memory(staging: Staging, summaries: Sequence[Summary], write: Callable[[int], Ingested]) -> Ingested:
    """Call `write` with how many rows to write at a time, under a memory limit where that is of use."""
    total = sum(summary.counts.text_bytes for summary in summaries)
    rows = sum(summary.counts.row_count for summary in summaries)
    if total < MUCH_TEXT_BYTES:
        return write(ROW_GROUP if rows >= ROW_GROUP else 0)
    widest_vector = min(total, VECTOR * max(summary.counts.widest for summary in summaries))
    memory = BASE_MEMORY + MEMORY_PER_ROW * rows + 4 * widest_vector
    row_group = rows_within(WRITTEN_BYTES, total / rows)
    # Reading Parquet takes as much memory as its writer put in one row group, so no limit would hold.
    has_parquet = any(summary.origin.reader == "parquet" for summary in summaries)
    if memory < MOST_MEMORY and not has_parquet and not os.environ.get("EVALSQL_MEMORY_LIMIT"):
        [(usual,)] = staging.fetch("select current_setting('memory_limit')")
        staging.fetch(f"set threads = 2; set write_buffer_row_group_count = 1; set memory_limit = '{memory}B'")
        # The limit is an estimate, and must never be why an ingest fails.
        with suppress(duckdb.OutOfMemoryException):
            return write(row_group)
        staging.fetch(f"set memory_limit = '{usual}'")
    return write(row_group)


@contextmanager
def streaming_text(connection: duckdb.DuckDBPyConnection, summaries: Sequence[Summary]) -> Iterator[None]:
    """Keep each join's sides as written. DuckDB goes by rows, not bytes, and would put the texts in a hash table."""
    if sum(summary.counts.text_bytes for summary in summaries) < STREAMED_TEXT_BYTES:
        yield
        return
    [(usual,)] = connection.execute("select current_setting('disabled_optimizers')").fetchall()
    connection.execute("set disabled_optimizers = 'join_order,build_side_probe_side'")
    try:
        yield
    finally:
        # A failed transaction takes no more statements.
        with suppress(duckdb.Error):
            connection.execute("set disabled_optimizers = ?", [usual])
