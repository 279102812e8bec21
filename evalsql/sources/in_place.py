"""Shows result files as a store, so that any query runs on them without an ingest."""

import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import contracts, descriptions, file_arms, homes, run_arms, series
from evalsql.ingest.lookalikes import note_lookalikes
from evalsql.ingest.progress import status_line
from evalsql.ingest.run_times import RunTimes
from evalsql.ingest.stored_cases import take_stored_ids
from evalsql.ingest.summaries import Summary, summarise
from evalsql.query.engines.engine import Engine
from evalsql.query.files.project import find_project
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.files.finding import absolute, label
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import complete, note_reading, read_results
from evalsql.readers.staging.loading import Staging
from evalsql.sources.protocol import Opened, Request
from evalsql.sources.shared_arms import arms_as_datasets
from evalsql.sqltext import identifier
from evalsql.store.exports import exports_in
from evalsql.store.own_tables import own_tables
from evalsql.text import note

# What describes stored results, and so must not be seen beside files that stand in for them.
OF_RESULTS = (
    *("_results", "_cases", "_series", "contracts", "_task_contracts", "_task_runs", "_arm_places", "sources"),
    *("_totals", "_run_notes"),
)
# Mounting adds to these, so they are copied where the others are only viewed.
EXTENDED = ("arms", "_series", "contracts", "_task_contracts", "_task_runs", "_totals")


class Mounted(NamedTuple):
    connection: DuckDBPyConnection
    # The files that the views still read.
    files: list[str]
    side_arms: list[str]


class Scanner(Staging):
    """How the mounted rows are reached: here, by DuckDB. Spark has another."""

    def read(self, given: Sequence[Any], options: ReadOptions) -> list[ResultTable]:
        return read_results(self, given, options)


@contextmanager
def open_in_place(request: Request) -> Iterator[Opened]:
    location, with_stored = request.location, request.names_arms
    database = location.beside_files(with_stored)
    with mount(
        database,
        location.sources,
        request.sides,
        replace(find_project().reading(location.reading), arms_asked_for=request.arms if location.sources else ()),
        with_stored=with_stored,
        fingerprint=request.ranks_arms,
    ) as mounted:
        yield Opened(request.prepare(Engine(mounted.connection), mounted.files), mounted.side_arms)


@contextmanager
def mount(
    database: Path | None,
    sources: Sequence[Any],
    sides: Sequence[Any],
    options: ReadOptions,
    *,
    with_stored: bool = False,
    fingerprint: bool = False,
    scanner: Callable[[DuckDBPyConnection], Scanner] = Scanner,
) -> Iterator[Mounted]:
    """An in-memory store whose results are `sources`, and one more arm for each of `sides`.

    The other tables come from `database`, if any. With no sources, `with_stored` keeps its results too.
    """
    with_stored = with_stored and not sources
    for export in chain(*map(exports_in, [*sources, *sides])):
        advice = "Merge it with `evalsql ingest`" if export.is_dir() else "Name it with --db"
        raise EvalsqlError(f"{export} is a whole database, not a file of results. {advice}, and give arms by name.")
    contract = contracts.checked_contract(options)
    with store.empty() as connection, scanner(connection) as staging:
        with status_line() as staging.progress, options.explained():
            summaries, *side_summaries = _read(staging, [sources, *([side] for side in sides)], options, fingerprint)
            run_arms.name_as_told(summaries, options)
            for own in side_summaries:
                run_arms.name_as_told(own, replace(options, arm=None))
            contracts.refuse_misdirected(options, contract, [*summaries, *chain(*side_summaries)])
        if options.arm is None:
            file_arms.tell_files_apart(summaries)
            run_arms.tell_runs_apart(summaries)
        with store.attached(connection, database) if database else nullcontext(False) as has_store:
            if has_store:
                _borrow_tables(connection, with_stored)
                if connection.execute("from _slice_labels limit 1").fetchall():
                    note(f"Cases that have a slice label in {database} take it from there, whatever their files say.")
            taken = {arm for (arm,) in staging.fetch("select arm from _series")} if sides else set()
            side_arms = _name_sides(sides, side_summaries, taken | {each.names.arm for each in summaries})
            summaries += chain(*side_summaries)
            if options.dataset is None:
                homes.join_other_arms(summaries, connection)
            if has_store and with_stored:
                take_stored_ids(staging, summaries, fingerprint=fingerprint)
            incoming = series.Incoming(staging, summaries)
            _show(incoming, contract, RunTimes(summaries, options), has_store and with_stored)
            tables = incoming.tables
            if origins := [origin for table in tables for origin in table.origins if origin.run]:
                from evalsql.ingest.totals import record_totals

                record_totals(incoming, origins)
            files = dict.fromkeys(file for table in tables for file in table.scanned_paths)
            yield Mounted(connection, list(files), side_arms)


def _read(
    staging: Scanner, batches: Sequence[Sequence[Any]], options: ReadOptions, fingerprint: bool
) -> list[list[Summary]]:
    """The summaries of each batch of sources."""
    tables = [staging.read(given, options) if given else [] for given in batches]
    complete(staging, tables, options)
    staging.progress("Checking rows")
    summaries = [summarise(batch, fingerprint=fingerprint) if batch else [] for batch in tables]
    note_reading(list(chain(*tables)), options)
    return summaries


def _borrow_tables(connection: DuckDBPyConnection, with_stored: bool) -> None:
    tables = "select table_name from duckdb_tables() where database_name = 'memory' and table_name <> '_results'"
    script = []
    for (name,) in connection.execute(tables).fetchall():
        if name in OF_RESULTS and not with_stored:
            continue
        table = identifier(name)
        viewed = f"drop table memory.{table}; create view memory.{table} as from store.{table}"
        script.append(f"insert into memory.{table} from store.{table}" if name in EXTENDED else viewed)
    script += [f"create view memory.{name} as from store.{name}" for name in map(identifier, own_tables(connection))]
    connection.execute("; ".join(script))


def _name_sides(sides: Sequence[Any], side_summaries: Sequence[Sequence[Summary]], taken: Collection[str]) -> list[str]:
    """Each side's arm: the first of what it says, its stem, and its path that no other side or arm shares."""
    for summaries in side_summaries:
        named = [summary for summary in summaries if summary.stated_arm]
        file_arms.tell_files_apart(named)
        run_arms.tell_runs_apart(named)
    is_shared = arms_as_datasets(side_summaries)
    choices = [_possible_names(side, [] if is_shared else own) for side, own in zip(sides, side_summaries, strict=True)]
    names: list[str] = []
    for position, (own, summaries) in enumerate(zip(choices, side_summaries, strict=True)):
        others = {name for other in choices[:position] + choices[position + 1 :] for name in other}
        free = (name for name in own if name not in taken and name not in others)
        names.append(file_arms.unique(next(free, own[0]), [*taken, *names]))
        for summary in summaries:
            summary.rename(arm=names[-1])
    return names


def _possible_names(side: Any, summaries: Sequence[Summary]) -> list[str]:
    stated = sorted({summary.names.arm for summary in summaries if summary.stated_arm})
    name = str(side) if isinstance(side, str | Path) else "The data frame"
    if len(stated) > 1:
        raise EvalsqlError(
            f"{name} holds {len(stated):,} arms, but a side of a comparison is one: {listing(stated)}. "
            f"Name two of them, as in `evalsql compare BASELINE CANDIDATE --from {shlex.quote(name)}`."
        )
    stem = label(side)
    if not isinstance(side, str | Path):
        return [stated[0] if stated else stem]
    path = absolute(side)
    return [stated[0] if stated else stem, *file_arms.tails(path.parent / stem), path.name]


def _show(incoming: series.Incoming, contract: contracts.Declared, times: RunTimes, with_stored: bool) -> None:
    connection = incoming.connection
    series.record(connection, incoming.names, incoming.counts, incoming.check())
    note_lookalikes(incoming)
    contracts.record_contracts(incoming, contract)
    descriptions.record_arms(incoming, times, overwrite=True)
    # Numbering the ids would cost more than it saves.
    rows = [
        f"select series_key, case_id as case_key, {series.COLUMNS}, "
        f"md5({series.KEYED_OUTPUT}) as output_key, {series.TEXT_BYTES} as text_bytes from {each}"
        for each in ("_incoming", "store._results")
    ]
    connection.execute(f"drop table _results; create view _results as {' union all '.join(rows[: 1 + with_stored])}")
