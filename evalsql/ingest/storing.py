"""Stores results. Files are read and checked first, so the database is held only while rows are written."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import descriptions, file_arms, run_arms, series
from evalsql.ingest.memory import ROW_GROUP, sparing_memory
from evalsql.ingest.outcome import ArmCounts, Ingested
from evalsql.ingest.progress import status_line
from evalsql.ingest.recount import recount
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import statement
from evalsql.ingest.task_rows import FINGERPRINT, Group, Tally, shown, summarise
from evalsql.readers.files.finding import Source
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import note_reading, read_parts
from evalsql.readers.staging.loading import Staging, create_table
from evalsql.text import counted, note

SOURCE_TYPES = {**dict.fromkeys(("path", "digest", "reader", "arm"), "varchar"), "row_count": "bigint"}


def store_results(database: Path, sources: Sequence[Any], options: ReadOptions, *, replace: bool) -> Ingested:
    contract = descriptions.checked_contract(options.contract)
    with store.in_memory() as connection, status_line() as say, Staging(connection, say) as staging:
        # Each file is read a few times from end to end, so a cache of it would only take memory.
        connection.execute("set enable_external_file_cache = false")
        parts = read_parts(staging, sources, options)
        say("Checking rows")
        groups = summarise(staging.fetch, parts, FINGERPRINT)
        note_reading(parts)
        run_arms.name_as_told(groups, options)
        if agreed := recount(staging.fetch, parts):
            note(f"The recount agrees with {counted(agreed, 'total')} that the harness reported.")
        digests = {source: digest(source) for source in {group.origin.source for group in groups}}
        say(f"Storing {counted(sum(group.tally.row_count for group in groups), 'row')}")

        def write(row_group: int) -> Ingested:
            with store.writing(database, connection, row_group=row_group):
                if options.arm is None:
                    stored = file_arms.stored_places(connection, database, groups, digests)
                    file_arms.tell_files_apart(groups, stored, replace=replace)
                    run_arms.tell_runs_apart(groups, connection)
                file_arms.record_places(connection, database, groups)
                incoming = Incoming(connection, groups)
                added, dropped = _write_rows(incoming, replace=replace)
                descriptions.record_contracts(incoming, contract, replace=replace)
                descriptions.record_arms(incoming, overwrite=replace)
                record_sources(connection, _source_rows(added, digests))
            return _outcome(added, dropped)

        return sparing_memory(staging, groups, write)


def digest(source: Source) -> str | None:
    if source.path is None:
        return None
    with source.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_row(source: Source, **columns: Any) -> dict[str, Any]:
    return {"path": source.location, **columns}


def record_sources(connection: DuckDBPyConnection, rows: list[dict[str, Any]]) -> None:
    create_table(connection, "_new_sources", SOURCE_TYPES, rows)
    connection.execute(
        "insert into sources by name select *, make_timestamp(epoch_us(now())) as ingested_at from _new_sources"
    )


def _write_rows(incoming: Incoming, *, replace: bool) -> tuple[dict[Group, int], dict[int, int]]:
    """Gives the rows added from each group, and those dropped from each series."""
    repeated = incoming.check()
    is_replacing = replace and not incoming.stored_keys.isdisjoint(incoming.names)
    dropped = dict(incoming.fetch(statement("drop_replaced"))) if is_replacing else {}
    stored = incoming.fetch("select series_key, row_count from _series")
    extended = {key for key, rows in stored if key in incoming.names and rows > dropped.get(key, 0)}
    unchanged = _overlap(incoming) if extended else Counter()
    added = _added(incoming, unchanged)
    if new_rows := sum(added.values()):
        if (written := _insert(incoming, has_overlap=bool(unchanged))) != new_rows:
            raise EvalsqlError(
                f"Counted {counted(new_rows, 'new row')} but found {written:,} to store, so nothing was stored. "
                "If a file is still being written, let that finish. Then run the command again."
            )
        _record_series(incoming, extended, repeated)
    return added, dropped


def _source_rows(added: Mapping[Group, int], digests: Mapping[Source, str | None]) -> list[dict[str, Any]]:
    counts: Counter[tuple[Source, str, str]] = Counter()
    for group, rows in added.items():
        counts[group.origin.source, group.origin.reader, group.names.arm] += rows
    return [
        source_row(source, digest=digests[source], reader=reader, arm=arm, row_count=rows)
        for (source, reader, arm), rows in counts.items()
        if rows
    ]


def _outcome(added: Mapping[Group, int], dropped: Mapping[int, int]) -> Ingested:
    arms: dict[str, ArmCounts] = defaultdict(ArmCounts)
    for group, rows in added.items():
        counts = arms[group.names.arm]
        counts.added += rows
        counts.unchanged += group.tally.row_count - rows
        counts.unscored += group.tally.unscored
        counts.metrics.add(group.names.metric)
    for key, arm in {group.series_key: group.names.arm for group in added}.items():
        arms[arm].dropped += dropped.get(key, 0)
    return Ingested(sum(added.values()), sum(dropped.values()), dict(arms))


def _overlap(incoming: Incoming) -> Counter[tuple[int, int, int]]:
    """How many rows are stored already, by part, origin and series. Refuses any that is stored with other values."""
    incoming.connection.execute(statement("overlap"))
    differing = "select series_key, case_id, difference, count(*) over (), _part, _origin, _row from _overlap"
    for key, case_id, (field, old, new), total, *place in incoming.fetch(
        f"{differing} where difference is not null order by _part, _origin, _row limit 1"
    ):
        more = f" {total:,} rows differ in all." if total > 1 else ""
        raise EvalsqlError(
            f"{incoming.locate(*place)}: case {shown(case_id)} of {series.describe(incoming.names[key])} is already "
            f"stored with a different {field}: {shown(old)} there, {shown(new)} here.{more} "
            + _advice(incoming, incoming.names[key].arm)
        )
    counts = incoming.fetch("select _part, _origin, series_key, count(*) from _overlap group by all")
    return Counter({(part, origin, key): count for part, origin, key, count in counts})


def _advice(incoming: Incoming, arm: str) -> str:
    """--replace is offered only where all that it could drop came from the files of this call."""
    paths = incoming.connection.execute("select distinct path from sources where arm = ? order by 1", [arm]).fetchall()
    given = {group.origin.source.location for group in incoming.groups if group.origin.source.path}
    if others := [path for (path,) in paths if path not in given or not Path(path).is_absolute()]:
        return f"That arm holds rows from {listing(others)}. Keep both by giving this one a new name, with --arm NAME."
    return "If this is another run, keep both with --arm NAME. If it corrects what is stored, use --replace."


def _added(incoming: Incoming, unchanged: Counter[tuple[int, int, int]]) -> dict[Group, int]:
    """The new rows of each group. Tasks that share an origin and a series are only ever reported together."""
    numbers = {part: number for number, part in enumerate(incoming.parts)}
    left, added = unchanged.copy(), {}
    for group in incoming.groups:
        place = numbers[group.part], group.origin_index, group.series_key
        same = min(left[place], group.tally.row_count)
        left[place] -= same
        added[group] = group.tally.row_count - same
    return added


def _insert(incoming: Incoming, *, has_overlap: bool) -> int:
    """Gives how many rows were stored."""
    case_ids = f"select distinct case_id from {series.within('_incoming', series.representatives(incoming.tallies))}"
    incoming.connection.execute(statement("add_cases", case_ids=case_ids))
    new = "_incoming anti join _overlap using (series_key, case_id, repeat)" if has_overlap else "_incoming"
    order = "order by series_key" if _is_scattered(incoming) else ""
    [(written,)] = incoming.fetch(
        f"insert into _results by name select series_key, case_key, {series.STORED}, "
        f"md5_number({series.KEYED_OUTPUT}) as output_key, {series.TEXT_BYTES} as text_bytes "
        f"from {new} join _cases using (case_id) {order}"
    )
    return int(written)


def _is_scattered(incoming: Incoming) -> bool:
    """Whether some series' rows lie among many others, so that a query on it would have to read those too."""
    spans = sum(group.tally.last_row - group.tally.first_row + 1 for group in incoming.groups)
    rows = sum(group.tally.row_count for group in incoming.groups)
    # A file for each shard or task, with every arm in it, scatters the series too.
    is_in_pieces = len(incoming.names) > 2 and len(incoming.groups) > 8 * len(incoming.names)
    return rows > ROW_GROUP and (spans > 2 * rows or is_in_pieces)


def _record_series(incoming: Incoming, extended: set[int], repeated: set[int]) -> None:
    """A new series is summed up already. One that holds older rows too is summed up and checked afresh."""
    tallies = dict(incoming.tallies)
    if extended:
        rows = f"(select *, false as _is_bad, 0 as _row from {series.within('_results', extended)})"
        summary = incoming.fetch(statement("summary", keys="series_key", fingerprint=FINGERPRINT, rows=rows))
        whole = {key: [Tally(*tally)] for key, *tally in summary}
        tallies |= whole
        if now_repeated := series.repeated_series(incoming.fetch, "_results", whole):
            series.check_slices(incoming.fetch, series.within("_results", now_repeated), incoming.names)
        repeated = repeated | now_repeated
    series.record_series(incoming.connection, incoming.names, tallies, repeated)
