"""`ingest` of exports: all that they hold is added in one transaction, unless it contradicts what is stored."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.ingest.keyed_rows import Disagreement, add_lacking, clash, drop_keys
from evalsql.ingest.outcome import ArmCounts, Ingested
from evalsql.ingest.own_tables import merge_own_table
from evalsql.ingest.progress import status_line
from evalsql.ingest.sql_files import statement
from evalsql.readers.staging.loading import Staging
from evalsql.sharing.arms import merge_arms
from evalsql.sharing.attaching import attach_theirs, refuse_damaged
from evalsql.sharing.ledgers import merge_ledger
from evalsql.sharing.results import merge_results
from evalsql.sharing.tables import PLAIN, Table
from evalsql.sqltext import identifier
from evalsql.store import packing
from evalsql.store.own_tables import own_tables
from evalsql.text import counted, note

RELABELLED = """
    select count(distinct case_id)
    from (from {theirs}._slice_labels except from _slice_labels) as new
    join results as old using (case_id)
    where coalesce(new.dataset, old.dataset) = old.dataset and new.slice is distinct from old.slice
        and old.arm not in (select arm from {theirs}._series)
"""


def merge(database: Path, exports: Sequence[Path], *, replace: bool = False, campaign: str | None = None) -> Ingested:
    given = {f"theirs_{n}": path for n, path in enumerate({path.resolve(): path for path in exports}.values())}
    for path in given.values():
        if database.exists() and path.samefile(database):
            raise EvalsqlError(f"{path} is the database itself. Name the one to merge it into with --db.")
    arms: dict[str, ArmCounts] = defaultdict(ArmCounts)
    others: Counter[str] = Counter()
    with store.in_memory() as connection, status_line() as say, Staging(connection) as staging:
        connection.execute("set enable_external_file_cache = false")
        for theirs, path in given.items():
            say(f"Reading {path}")
            attach_theirs(staging, path, theirs)
        try:
            with store.writing(database, connection, row_group=_row_group(connection, [*given])):
                for theirs, path in given.items():
                    say(f"Merging {path}")
                    try:
                        others += _merge_one(connection, theirs, arms, replace, campaign)
                    except Disagreement as error:
                        raise EvalsqlError(
                            f"Nothing was merged, since {path} conflicts. {error}{_advice(error)}"
                        ) from None
        except EvalsqlError as error:
            for theirs, path in given.items() if f"{database} is damaged" in str(error) else ():
                refuse_damaged(connection, path, theirs)
            raise
    added, dropped = (sum(getattr(each, name) for each in arms.values()) for name in ("added", "dropped"))
    return Ingested(added, dropped, dict(sorted(arms.items())), others=dict(others))


def _merge_one(
    connection: DuckDBPyConnection, theirs: str, arms: dict[str, ArmCounts], replace: bool, campaign: str | None
) -> Counter[str]:
    """Gives how many rows were added beside the results, by what they are."""
    added: Counter[str] = Counter()
    _note_relabelled(connection, theirs)
    connection.execute(statement("series", "sharing", theirs=theirs))
    added["ledger"] = merge_ledger(connection, theirs, campaign)
    added["arms"] = merge_arms(connection, theirs, replace)
    merge_results(connection, theirs, arms, replace)
    for name, table in PLAIN.items():
        added[table.title] += _merge_table(connection, theirs, name, table, replace)
    for arm, dataset, metric, one, other in connection.execute(
        statement("contracts", "sharing", theirs=theirs)
    ).fetchall():
        raise Disagreement(f"The metric '{metric}' of '{arm}' on '{dataset}' would have both {one} and {other}.", arm)
    for name in own_tables(connection, theirs):
        added[f"your table {name}"] += merge_own_table(connection, name, f"{theirs}.{identifier(name)}", wins=replace)
    del added[""]
    return added


def _merge_table(connection: DuckDBPyConnection, theirs: str, name: str, table: Table, replace: bool) -> int:
    columns, rows = connection.table(name).columns, f"{theirs}.{name}"
    if not connection.execute(f"from {rows} limit 1").fetchall():
        return 0
    if "series_key" in columns:
        joined = f"{rows} as new join _keys on their_key = new.series_key"
        rows = f"(select new.* replace (_keys.series_key as series_key) from {joined})"
    if replace and table.values:
        drop_keys(connection, name, rows, table.key)
    if "series_key" in table.key:
        ours, named = (f"(from {each} join _keys using (series_key))" for each in (name, rows))
        found = clash(connection, ours, named, ["arm", "dataset", "metric", *table.key[1:]], table.values)
    else:
        found = clash(connection, name, rows, table.key, table.values)
    if found:
        raise Disagreement(f"Among the {table.title}, {found}.", found.key.get("arm"))
    return add_lacking(connection, name, rows, table.key or columns)


def _note_relabelled(connection: DuckDBPyConnection, theirs: str) -> None:
    if connection.execute(f"from {theirs}._slice_labels except from _slice_labels limit 1").fetchall():
        [(cases,)] = connection.execute(RELABELLED.format(theirs=theirs)).fetchall()
        if cases:
            note(
                f"Slice labels hold for every arm, so the merged ones move {counted(cases, 'case')} of your other arms."
            )


def _advice(error: Disagreement) -> str:
    if error.is_final:
        return ""
    keep = f" To keep both, first rename yours with `evalsql mv {shlex.quote(error.arm)} NEW`." if error.arm else ""
    return f"{keep} To let theirs win, here and in every other conflict, add --replace."


def _row_group(connection: DuckDBPyConnection, aliases: Sequence[str]) -> int:
    """A small merge leaves the choice to the store, which then joins small groups up."""
    sizes = " union all ".join(f"select row_count, text_bytes from {each}._series" for each in aliases)
    [(rows, text)] = connection.execute(f"select sum(row_count), sum(text_bytes) from ({sizes})").fetchall()
    is_small = not rows or (rows < packing.ROW_GROUP and text < packing.WRITTEN_BYTES)
    return 0 if is_small else min(packing.written_rows(connection, each) for each in aliases)
