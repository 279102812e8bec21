"""Merges per-case rows. A series that only they have comes with its summary, and a shared one is summed up afresh."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import listing
from evalsql.ingest import series, stored_rows
from evalsql.ingest.keyed_rows import Disagreement, changed
from evalsql.ingest.outcome import ArmCounts
from evalsql.ingest.sql_files import statement
from evalsql.ingest.summaries import Names, shown
from evalsql.readers.case_fields import STORED

COMPARED_AT_ONCE = 250_000
FIRST_DIFFERENCE = """
    select arm, dataset, metric, case_id, difference, count(*) over (), list(distinct arm) over ()
    from _overlap
    join _keys using (series_key)
    where difference is not null
    order by all
    limit 1
"""


def merge_results(connection: DuckDBPyConnection, theirs: str, arms: dict[str, ArmCounts], replace: bool) -> None:
    found = connection.execute(
        "select their_key, series_key, is_shared, their_rows, arm, dataset, metric from _keys"
    ).fetchall()
    shared = [their_key for their_key, _, is_shared, *_ in found if is_shared]
    dropped = (
        dict(connection.execute(statement("drop_replaced", "sharing", theirs=theirs)).fetchall())
        if replace and shared
        else {}
    )
    sizes = {their_key: (key, rows) for their_key, key, is_shared, rows, *_ in found if is_shared and not replace}
    same = _held_whole(connection, theirs, sizes)
    doubtful = [their_key for their_key, (key, _) in sizes.items() if key not in same]
    same |= _unchanged(connection, _rows(connection, theirs, doubtful)) if doubtful else {}
    new, extended = [], dict[int, Names]()
    for their_key, key, is_shared, rows, *names in found:
        counts = arms[names[0]]
        counts.added += rows - same.get(key, 0)
        counts.unchanged += same.get(key, 0)
        counts.dropped += dropped.get(key, 0)
        counts.metrics.add(names[2])
        if rows > same.get(key, 0):
            new.append(their_key)
            extended |= {key: Names(*names)} if is_shared else {}
    if new:
        unseen = " anti join _overlap using (series_key, case_id, repeat)" * bool(same.keys() & extended.keys())
        changed(
            connection,
            f"insert into _results by name from {_rows(connection, theirs, new)}{unseen} join _cases using (case_id)",
        )
    if extended:
        _sum_up(connection, extended)


def _rows(connection: DuckDBPyConnection, theirs: str, their_keys: Collection[int]) -> str:
    """Those of some of their series, under our keys."""
    columns = [name for name in connection.table("_results").columns if name not in ("series_key", "case_key")]
    return (
        f"(select _keys.series_key, {', '.join(f'new.{name}' for name in columns)} "
        f"from {series.within(f'{theirs}._results', their_keys)} as new join _keys on their_key = new.series_key)"
    )


def _held_whole(connection: DuckDBPyConnection, theirs: str, sizes: Mapping[int, tuple[int, int]]) -> dict[int, int]:
    """The series whose every row is stored already, as after an earlier merge. Batches keep memory flat."""
    batches: dict[int, list[int]] = defaultdict(list)
    for their_key, so_far in zip(sizes, accumulate(rows for _, rows in sizes.values()), strict=True):
        batches[so_far // COMPARED_AT_ONCE].append(their_key)
    differs = " or ".join(f"new.{name} is distinct from old.{name}" for name in STORED)
    equal: dict[int, int] = {}
    for batch in batches.values():
        ours = series.within("_results", (sizes[each][0] for each in batch))
        pairs = f"{_rows(connection, theirs, batch)} as new join {ours} as old using (series_key, case_id, repeat)"
        equal |= dict(
            connection.execute(f"select series_key, count(if({differs}, null, 1)) from {pairs} group by 1").fetchall()
        )
    return {key: rows for key, rows in sizes.values() if equal.get(key) == rows}


def _unchanged(connection: DuckDBPyConnection, rows: str) -> dict[int, int]:
    """How many rows of each series are stored already. Refuses any that is stored with other values."""
    connection.execute(
        f"create or replace temp view _incoming as select *, 0 as _table, 0 as _origin, 0 as _row from {rows}"
    )
    stored_rows.find_overlap(connection)
    for *names, case_id, (field, old, new), total, arms in connection.execute(FIRST_DIFFERENCE).fetchall():
        more = f" {total:,} rows differ, in {listing(sorted(arms))}." * (total > 1)
        raise Disagreement(
            f"Case {shown(case_id)} of {Names(*names)} is stored with a different {field}: {shown(old)} in yours, "
            f"{shown(new)} in theirs.{more}",
            names[0],
        )
    return dict(connection.execute("select series_key, count(*) from _overlap group by series_key").fetchall())


def _sum_up(connection: DuckDBPyConnection, extended: dict[int, Names]) -> None:
    def fetch(sql: str) -> list[tuple[Any, ...]]:
        return connection.execute(sql).fetchall()

    rows = series.within("_results", extended)
    repeated = {
        key for (key,) in fetch(f"select series_key from {rows} group by 1 having count(distinct case_key) < count(*)")
    }
    for key, case_id, one, other, _ in fetch(statement("torn_cases", rows=rows)) if repeated else ():
        problem = f"Case {shown(case_id)} of {extended[key]} would have two slices, {shown(one)} and {shown(other)}."
        raise Disagreement(problem, extended[key].arm)
    stored_rows.record_series(connection, extended, stored_rows.count_stored(fetch, extended), repeated)
