"""How many rows go in a row group.

Each write starts new groups, at a megabyte or so however few its rows. DuckDB can merge them, but holds a whole group
in memory to do it, so the size has to suit the text that is stored.
"""

from duckdb import DuckDBPyConnection

# DuckDB writes, and queries skip, rows in groups of this many. It works on vectors of the smaller number.
ROW_GROUP = 122_880
VECTOR = 2_048
WRITTEN_BYTES = 32 << 20
MERGED_BYTES = 8 << 20
# The bytes in a row of the widest series, passing over those too small to fill a group between them.
WIDTH = f"""
    select coalesce(max(width), 0)
    from (
        select text_bytes // row_count as width, sum(text_bytes) over (order by width desc) as wider_bytes
        from {{}}._series
        where row_count > 0
    )
    where wider_bytes > {MERGED_BYTES}
"""


def rows_within(budget: int, width: float) -> int:
    return min(ROW_GROUP, VECTOR * max(1, int(budget / max(width, 1)) // VECTOR))


def written_rows(connection: DuckDBPyConnection, database: str = "store") -> int:
    """How many of this database's rows to hold in memory while they are written elsewhere."""
    [(width,)] = connection.execute(WIDTH.format(database)).fetchall()
    return rows_within(WRITTEN_BYTES, width)


def mergeable_rows(connection: DuckDBPyConnection) -> int:
    """The size up to which the store's groups may be merged, or 0 if even the smallest takes too much memory."""
    [(width,)] = connection.execute(WIDTH.format("store")).fetchall()
    return rows_within(MERGED_BYTES, width) if width * VECTOR <= 2 * WRITTEN_BYTES else 0
