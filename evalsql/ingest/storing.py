"""Stores results. Files are read and checked first, so the database is held only while rows are written."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import (
    contracts,
    descriptions,
    file_arms,
    homes,
    later_runs,
    provenance,
    run_arms,
    series,
    stored_rows,
    totals,
)
from evalsql.ingest.lookalikes import note_lookalikes
from evalsql.ingest.memory import sparing_memory, streaming_text
from evalsql.ingest.outcome import ArmCounts, Ingested
from evalsql.ingest.progress import status_line
from evalsql.ingest.run_times import RunTimes
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import statement
from evalsql.ingest.stored_cases import take_stored_ids
from evalsql.ingest.summaries import Summary, shown, summarise
from evalsql.readers.keys.advice import of_runs
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import complete, note_reading, read_results
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import RowOrigin
from evalsql.store.packing import ROW_GROUP
from evalsql.text import counted


def store_results(database: Path, given: Sequence[Any], options: ReadOptions, *, replace: bool) -> Ingested:
    contract = contracts.checked_contract(options)
    with store.in_memory() as connection, status_line() as say, Staging(connection, say) as staging:
        # Each file is read a few times from end to end, so a cache of it would only take memory.
        connection.execute("set enable_external_file_cache = false")
        digests_of = provenance.digesting(staging)
        with options.explained():
            tables = read_results(staging, given, options)
            complete(staging, [tables], options)
            say("Checking rows")
            summaries = summarise(tables, fingerprint=True)
            note_reading(tables, options)
            run_arms.name_as_told(summaries, options)
            contracts.refuse_misdirected(options, contract, summaries)
        times = RunTimes(summaries, options)
        origins = [origin for table in tables for origin in table.origins]
        digests = digests_of({summary.origin.file for summary in summaries})
        say(f"Storing {counted(sum(summary.counts.row_count for summary in summaries), 'row')}")

        def write(row_group: int) -> Ingested:
            with store.writing(database, connection, row_group=row_group):
                if options.dataset is None:
                    homes.join_other_arms(summaries, connection)
                if options.arm is None:
                    stored = file_arms.stored_places(connection, database, summaries, digests)
                    file_arms.tell_files_apart(summaries, stored, replace=replace)
                    run_arms.tell_runs_apart(summaries, connection)
                    later_runs.tell_nights_apart(connection, summaries, times, replace=replace)
                run_arms.refuse_renamed_scenarios(summaries, connection)
                take_stored_ids(staging, summaries, fingerprint=True)
                file_arms.record_places(connection, database, summaries)
                incoming = Incoming(staging, summaries)
                added, dropped = _store_rows(incoming, replace=replace)
                contracts.record_contracts(incoming, contract, replace=replace)
                descriptions.record_arms(incoming, times, overwrite=replace)
                figures = totals.record_totals(incoming, origins, replace=replace)
                descriptions.record_notes(incoming)
                note_lookalikes(incoming, keep=True)
                provenance.record_sources(connection, provenance.source_rows(added, digests))
            totals.tell_recount(figures)
            return _outcome(added, dropped)

        return sparing_memory(staging, summaries, write)


def _store_rows(incoming: Incoming, *, replace: bool) -> tuple[dict[Summary, int], dict[int, int]]:
    """Gives the rows added from each summary, and those dropped from each series."""
    repeated = incoming.check()
    is_replacing = replace and not incoming.stored_keys.isdisjoint(incoming.names)
    dropped = dict(incoming.fetch(statement("drop_replaced"))) if is_replacing else {}
    stored = incoming.fetch("select series_key, row_count from _series")
    extended = {key for key, rows in stored if key in incoming.names and rows > dropped.get(key, 0)}
    unchanged = _overlap(incoming) if extended else Counter()
    has_overlap, added = bool(unchanged), {}
    # Tasks that share an origin and a series are only ever reported together.
    for summary in incoming.summaries:
        same = min(unchanged[summary.origin, summary.series_key], summary.counts.row_count)
        unchanged[summary.origin, summary.series_key] -= same
        added[summary] = summary.counts.row_count - same
    if new_rows := sum(added.values()):
        with streaming_text(incoming.connection, incoming.summaries):
            written = _insert(incoming, has_overlap=has_overlap)
        if written != new_rows:
            raise EvalsqlError(
                f"Counted {counted(new_rows, 'new row')} but found {written:,} to store, so nothing was stored. "
                "If a file is still being written, let that finish. Then run the command again."
            )
        _record_series(incoming, extended, repeated)
    return added, dropped


def _outcome(added: Mapping[Summary, int], dropped: Mapping[int, int]) -> Ingested:
    arms: dict[str, ArmCounts] = defaultdict(ArmCounts)
    for summary, rows in added.items():
        counts = arms[summary.names.arm]
        counts.added += rows
        counts.unchanged += summary.counts.row_count - rows
        counts.unscored += summary.counts.unscored
        counts.metrics.add(summary.names.metric)
    for key, arm in {summary.series_key: summary.names.arm for summary in added}.items():
        arms[arm].dropped += dropped.get(key, 0)
    return Ingested(sum(added.values()), sum(dropped.values()), dict(arms))


def _overlap(incoming: Incoming) -> Counter[tuple[RowOrigin, int]]:
    """How many rows are stored already, by origin and series. Refuses any that is stored with other values."""
    stored_rows.find_overlap(incoming.connection)
    differing = "select series_key, case_id, difference, count(*) over (), _table, _origin, _row from _overlap"
    for key, case_id, (field, old, new), total, *place in incoming.fetch(
        f"{differing} where difference is not null order by _table, _origin, _row limit 1"
    ):
        more = f" {total:,} rows differ in all." if total > 1 else ""
        raise EvalsqlError(
            f"{incoming.locate(*place)}: case {shown(case_id)} of {incoming.describe(key)} is already "
            f"stored with a different {field}: {shown(old)} there, {shown(new)} here.{more} "
            + _advice(incoming, incoming.names[key].arm)
        )
    counts = incoming.fetch("select _table, _origin, series_key, count(*) from _overlap group by all")
    return Counter({(incoming.tables[table].origins[origin], key): count for table, origin, key, count in counts})


def _advice(incoming: Incoming, arm: str) -> str:
    """--replace is offered only where all that it could drop came from the files of this call."""
    paths = incoming.connection.execute("select distinct path from sources where arm = ? order by 1", [arm]).fetchall()
    given = {summary.origin.file.location for summary in incoming.summaries if summary.origin.file.path}
    name = of_runs(incoming.tables[0]) or "NAME"
    if others := [path for (path,) in paths if path not in given or not Path(path).is_absolute()]:
        return (
            f"That arm holds rows from {listing(others)}. Keep both by giving this one a new name, with --arm {name}."
        )
    return f"If this is another run, keep both with --arm {name}. If it corrects what is stored, use --replace."


def _insert(incoming: Incoming, *, has_overlap: bool) -> int:
    """Gives how many rows were stored."""
    case_ids = f"select distinct case_id from {series.within('_incoming', series.representatives(incoming.counts))}"
    incoming.connection.execute(statement("add_cases", case_ids=case_ids))
    new = "_incoming anti join _overlap using (series_key, case_id, repeat)" if has_overlap else "_incoming"
    order = "order by series_key" if _is_scattered(incoming) else ""
    [(written,)] = incoming.fetch(
        f"insert into _results by name select series_key, case_key, {series.COLUMNS}, "
        f"md5_number({series.KEYED_OUTPUT}) as output_key, {series.TEXT_BYTES} as text_bytes "
        f"from {new} join _cases using (case_id) {order}"
    )
    return int(written)


def _is_scattered(incoming: Incoming) -> bool:
    """Whether some series' rows lie among many others, so that a query on it would have to read those too."""
    spans = sum(summary.counts.last_row - summary.counts.first_row + 1 for summary in incoming.summaries)
    rows = sum(summary.counts.row_count for summary in incoming.summaries)
    # A file for each shard or task, with every arm in it, scatters the series too.
    is_in_pieces = len(incoming.names) > 2 and len(incoming.summaries) > 8 * len(incoming.names)
    return rows > ROW_GROUP and (spans > 2 * rows or is_in_pieces)


def _record_series(incoming: Incoming, extended: set[int], repeated: set[int]) -> None:
    """A new series is summed up already. One that holds older rows too is summed up and checked afresh."""
    counts = dict(incoming.counts)
    if extended:
        whole = stored_rows.count_stored(incoming.fetch, extended)
        counts |= whole
        if now_repeated := incoming.repeated("_results", whole):
            incoming.refuse_torn_cases(series.within("_results", now_repeated))
        repeated = repeated | now_repeated
    stored_rows.record_series(incoming.connection, incoming.names, counts, repeated)
