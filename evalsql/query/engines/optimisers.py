"""A step that reads only sums takes longer to optimise than to run, so it gets only a few of DuckDB's optimisers."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

# These work out constants once, and keep joins and subqueries from growing with the square of their rows.
ESSENTIAL = {
    *("expression_rewriter", "filter_pushdown", "join_order", "build_side_probe_side", "unused_columns"),
    *("deliminator", "top_n", "in_clause", "cte_inlining", "unnest_rewriter", "empty_result_pullup"),
}
_others: set[str] = set()


@contextmanager
def lightly_optimised(connection: DuckDBPyConnection) -> Iterator[None]:
    if not _others:
        _others.update({name for (name,) in connection.execute("from duckdb_optimizers()").fetchall()} - ESSENTIAL)
    connection.execute(f"set disabled_optimizers = '{','.join(_others)}'")
    try:
        yield
    finally:
        connection.execute("reset disabled_optimizers")
