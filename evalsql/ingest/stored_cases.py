"""Gives a run whose ids are all new the ids that stored arms have for the same cases."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from evalsql.ingest.summaries import Summary, count_again
from evalsql.readers.columns import casts
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.columns.paths import pointer
from evalsql.readers.keys.fresh_ids import INPUT, alternatives
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column
from evalsql.sqltext import literal
from evalsql.text import note

# Each incoming case and the stored one that is the same, where neither side has two.
MATCHES = """
    with own as (select distinct {case_id} as own_id, {own_key} as key from {rows}),
    stored as (select distinct case_id, {stored_key} as key from store.results where {among})
    select own_id as _own_id, case_id as _stored_id
    from own join stored using (key)
    qualify count(*) over (partition by own_id) = 1 and count(*) over (partition by case_id) = 1
"""


def take_stored_ids(staging: Staging, summaries: Sequence[Summary], *, fingerprint: bool) -> None:
    for table in dict.fromkeys(summary.table for summary in summaries):
        own = [summary for summary in summaries if summary.table is table]
        if alternatives(table) and not table.computed and _are_all_new(staging.connection, table):
            among = _among(staging, own)
            if any(_adopted(staging, table, key, column, among) for key, column in alternatives(table).items()):
                count_again(table, own, fingerprint)


def _among(staging: Staging, summaries: Sequence[Summary]) -> str:
    """Only these arms and the newest are looked at, so that the work does not grow with the store."""
    datasets = ", ".join({literal(summary.names.dataset) for summary in summaries})
    newest = f"select arg_max(arm, series_key) from store._series where dataset in ({datasets}) group by dataset"
    arms = {*(summary.names.arm for summary in summaries), *(arm for (arm,) in staging.fetch(newest))}
    return f"dataset in ({datasets}) and arm in ({', '.join(map(literal, arms))})"


def _are_all_new(connection: DuckDBPyConnection, table: ResultTable) -> bool:
    if not connection.execute("from store._cases limit 1").fetchall():
        return False
    ids = f"select {table.value('case_id')} from {table.relation}"
    known = (f"from store._cases where case_id in ({rows}) limit 1" for rows in (f"{ids} limit 100", ids))
    return not any(map(table.fetch, known))


def _adopted(staging: Staging, table: ResultTable, key: str, column: Column, among: str) -> bool:
    text, case_id = casts.text(column), table.value("case_id")
    in_meta = f"json_extract_string(meta, {pointer(column.name)})"
    own_key, stored_key = (
        (f"sha256({text})", f"coalesce(input_digest, sha256({in_meta}))") if key == INPUT else (text, in_meta)
    )
    parts = {"case_id": case_id, "own_key": own_key, "stored_key": stored_key, "among": among}
    matches = MATCHES.format(rows=table.relation, **parts)
    # A file outlasts a transaction that is tried again.
    path = str(staging.scratch())
    [(matched,)] = staging.fetch(f"copy ({matches}) to {literal(path)} (format parquet)")
    if 2 * matched < table.fetch(f"select count(distinct {case_id}) from {table.relation}")[0][0] or not matched:
        return False
    note(f"{table.name}: no id is in the database, so its cases take the ids of those with the same '{column.name}'.")
    table.scanned_paths = [*table.scanned_paths, path]
    scan = f"read_parquet({literal(path)}, hive_partitioning = false)"
    table.relation = f"(select * from {table.relation} left join {scan} on _own_id = {case_id})"
    adopted = Column(table.fields["case_id"].name, f"coalesce(_stored_id, {case_id})")
    table.refield("case_id", adopted, "the stored cases have other ids")
    return True
