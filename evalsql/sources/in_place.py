"""Shows result files as a store, so that any query runs on them without an ingest."""

import os
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import descriptions, file_arms, run_arms, series
from evalsql.ingest.progress import status_line
from evalsql.ingest.recount import recount
from evalsql.ingest.task_rows import Group, summarise
from evalsql.query.engine import Engine
from evalsql.readers.files.finding import label
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import Part, note_reading, read_parts
from evalsql.readers.staging.loading import Staging
from evalsql.sources.protocol import Opened, Request
from evalsql.sqltext import identifier
from evalsql.text import note

# What describes stored results, and so must not be seen beside files that stand in for them.
OF_RESULTS = ("_results", "_cases", "_series", "contracts", "_task_contracts", "_task_runs", "_arm_places", "sources")
# Mounting adds to these, so they are copied where the others are only viewed.
EXTENDED = ("arms", "_series", "contracts", "_task_contracts", "_task_runs")


@dataclass(frozen=True)
class Mounted:
    connection: DuckDBPyConnection
    # The files that the views still read.
    files: list[str]
    side_arms: list[str]


class Scanner(Staging):
    """How the mounted rows are reached: here, by DuckDB. Spark has another."""

    def parts(self, given: Sequence[Any], options: ReadOptions) -> list[Part]:
        return read_parts(self, given, options)

    def incoming(self, groups: Sequence[Group]) -> series.Incoming:
        return series.Incoming(self.connection, groups)


@contextmanager
def open_in_place(request: Request) -> Iterator[Opened]:
    location, with_stored = request.location, request.names_arms
    database = location.beside_files(with_stored)
    with mount(database, location.sources, request.sides, location.reading, with_stored=with_stored) as mounted:
        yield Opened(request.prepare(Engine(mounted.connection), mounted.files), mounted.side_arms)


@contextmanager
def mount(
    database: Path | None,
    sources: Sequence[Any],
    sides: Sequence[Any],
    options: ReadOptions,
    *,
    with_stored: bool = False,
    scanner: Callable[[DuckDBPyConnection], Scanner] = Scanner,
) -> Iterator[Mounted]:
    """An in-memory store whose results are `sources`, and one more arm for each of `sides`.

    Costs, slice labels and arms come from `database`, if any. With no sources, `with_stored` keeps its results too.
    """
    with_stored = with_stored and not sources
    contract = descriptions.checked_contract(options.contract)
    with store.empty() as connection, scanner(connection) as staging:
        with status_line() as staging.progress:
            groups, *side_groups = _read(staging, [sources, *([side] for side in sides)], options)
        run_arms.name_as_told(groups, options)
        if options.arm is None:
            file_arms.tell_files_apart(groups)
            run_arms.tell_runs_apart(groups)
        with store.attached(connection, database) if database else nullcontext(False) as has_store:
            if has_store:
                _borrow_tables(connection, with_stored)
                if connection.execute("from _slice_labels limit 1").fetchall():
                    note(f"Cases that have a slice label in {database} take it from there, whatever their files say.")
            taken = {arm for (arm,) in staging.fetch("select arm from _series")} | {each.names.arm for each in groups}
            side_arms = _name_sides(sides, side_groups, taken)
            groups += [group for members in side_groups for group in members]
            _show(staging.incoming(groups), contract, has_store and with_stored)
            parts = dict.fromkeys(group.part for group in groups)
            files = dict.fromkeys(file for part in parts for file in part.table.files)
            yield Mounted(connection, list(files), side_arms)


def _read(staging: Scanner, batches: Sequence[Sequence[Any]], options: ReadOptions) -> list[list[Group]]:
    """The groups of each batch of sources."""
    parts = [staging.parts(given, options) if given else [] for given in batches]
    staging.progress("Checking rows")
    groups = [summarise(staging.fetch, batch) if batch else [] for batch in parts]
    note_reading(list(chain(*parts)))
    recount(staging.fetch, list(chain(*parts)))
    return groups


def _borrow_tables(connection: DuckDBPyConnection, with_stored: bool) -> None:
    tables = "select table_name from duckdb_tables() where database_name = 'memory' and table_name <> '_results'"
    script = []
    for (name,) in connection.execute(tables).fetchall():
        if name in OF_RESULTS and not with_stored:
            continue
        table = identifier(name)
        viewed = f"drop table memory.{table}; create view memory.{table} as from store.{table}"
        script.append(f"insert into memory.{table} from store.{table}" if name in EXTENDED else viewed)
    connection.execute("; ".join(script))


def _name_sides(sides: Sequence[Any], side_groups: Sequence[Sequence[Group]], taken: Collection[str]) -> list[str]:
    """Each side's arm: the first of what it says, its stem, and its path that no other side or arm shares."""
    choices = [_possible_names(side, groups) for side, groups in zip(sides, side_groups, strict=True)]
    names: list[str] = []
    for position, (own, groups) in enumerate(zip(choices, side_groups, strict=True)):
        others = {name for other in choices[:position] + choices[position + 1 :] for name in other}
        free = (name for name in own if name not in taken and name not in others)
        names.append(file_arms.unique(next(free, own[0]), [*taken, *names]))
        for group in groups:
            group.rename(arm=names[-1])
    return names


def _possible_names(side: Any, groups: Sequence[Group]) -> list[str]:
    named = [group for group in groups if group.stated_arm]
    file_arms.tell_files_apart(named)
    run_arms.tell_runs_apart(named)
    stated = sorted({group.names.arm for group in named})
    name = str(side) if isinstance(side, str | Path) else "The data frame"
    if len(stated) > 1:
        raise EvalsqlError(
            f"{name} holds {len(stated):,} arms, but a side of a comparison is one: {listing(stated)}. "
            f"Name two of them, as in `evalsql compare BASELINE CANDIDATE --from {shlex.quote(name)}`."
        )
    stem = label(side)
    if not isinstance(side, str | Path):
        return [stated[0] if stated else stem]
    path = Path(os.path.abspath(side))  # noqa: PTH100  Links keep the names they were given.
    return [stated[0] if stated else stem, *file_arms.tails(path.parent / stem), path.name]


def _show(incoming: series.Incoming, contract: dict[str, str], with_stored: bool) -> None:
    connection = incoming.connection
    repeated = incoming.check()
    series.record_series(connection, incoming.names, incoming.tallies, repeated)
    descriptions.record_contracts(incoming, contract)
    descriptions.record_arms(incoming, overwrite=True)
    # Numbering the ids would cost more than it saves.
    rows = [
        f"select series_key, case_id as case_key, {series.STORED}, "
        f"md5({series.KEYED_OUTPUT}) as output_key, {series.TEXT_BYTES} as text_bytes from {each}"
        for each in ("_incoming", "store._results")
    ]
    connection.execute(f"drop table _results; create view _results as {' union all '.join(rows[: 1 + with_stored])}")
