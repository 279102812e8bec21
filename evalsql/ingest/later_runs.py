"""Nights that are ingested one at a time are the same runs as if they had been ingested together."""

from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from evalsql.ingest.run_times import RunTimes
from evalsql.ingest.summaries import Summary
from evalsql.sqltext import literal
from evalsql.text import note

DATED = ("column", "name")
# A few cases that were tried again are no run.
REPEATS_THE_ARM = """
    with incoming as (select distinct case_id from ({rows})),
    stored as (select distinct case_id from results where arm = $arm and dataset in $datasets and metric in $metrics)
    select count(incoming.case_id) > 1 and 4 * count(incoming.case_id) >= count(*)
    from stored left join incoming using (case_id)
"""


def tell_nights_apart(
    connection: DuckDBPyConnection, summaries: Sequence[Summary], times: RunTimes, *, replace: bool
) -> None:
    """The first run has the plain name, as a harness's has, and each later one is NAME@DATE."""
    members = defaultdict(list)
    for summary in (each for each in summaries if not each.origin.run and "arm" not in each.table.mapped):
        members[summary.names.arm].append(summary)
    rows = connection.execute("select arm, time_from, started_at from arms").fetchall()
    stored = {arm: time if source in DATED else None for arm, source, time in rows}
    has_runs = {arm.rpartition("@")[0] for arm in stored}
    for arm, own in members.items() if stored else ():
        source, start = times.start(arm, own) or (None, None)
        if source not in DATED or stored.get(arm) == start:
            continue
        name, run = arm.rpartition("@")[0], f"{arm}@{times.label(arm, own)}"
        if "arm" in own[0].table.why and name:
            if arm not in stored and name not in members and stored.get(name) == start:
                _rename(own, name, f"The run '{arm}' is stored already as '{name}', and keeps that name.")
        elif run in stored:
            _rename(own, run, f"By their date, the rows of '{arm}' belong to the stored run '{run}'.")
        elif stored.get(arm) and (arm in has_runs or not replace) and _is_another_run(connection, arm, own):
            _rename(own, run, f"'{arm}' is stored with these cases from another date, so this is the run '{run}'.")


def _rename(own: Sequence[Summary], arm: str, why: str) -> None:
    note(why)
    for summary in own:
        summary.rename(arm=arm)


def _is_another_run(connection: DuckDBPyConnection, arm: str, own: Sequence[Summary]) -> bool:
    """A file that was written over may be a correction, which only the user knows."""
    paths = [summary.origin.file.location for summary in own if not summary.origin.file.is_stream]
    if any(path in paths for (path,) in connection.execute("select path from sources where arm = ?", [arm]).fetchall()):
        return False
    origins = defaultdict(set)
    for summary in own:
        origins[summary.table, summary.written.arm].add(str(summary.origin_index))
    rows = " union all ".join(
        f"select case_id from ({table.select}) where arm = {literal(written)} and _origin in ({', '.join(numbers)})"
        for (table, written), numbers in origins.items()
    )
    among = {"datasets": [each.names.dataset for each in own], "metrics": [each.names.metric for each in own]}
    return bool(connection.execute(REPEATS_THE_ARM.format(rows=rows), {"arm": arm, **among}).fetchall()[0][0])
