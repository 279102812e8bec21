"""Stores what describes results from outside: slice costs, slice labels, and arms' configuration."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import descriptions, provenance
from evalsql.ingest.keyed_rows import changed, same_key
from evalsql.ingest.knobs import flattened, knobs_json
from evalsql.ingest.lookalikes import note_slices
from evalsql.ingest.outcome import Ingested
from evalsql.ingest.run_times import given_time
from evalsql.ingest.summaries import refuse_first, shown
from evalsql.readers.columns import casts
from evalsql.readers.columns.matching import match_fields, note_taken
from evalsql.readers.columns.normalising import Check
from evalsql.readers.columns.vocabulary import Vocabulary, checked_map
from evalsql.readers.lookup_tables import read_lookups
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import StagedTable
from evalsql.sqltext import literal
from evalsql.text import note

# The required fields, the optional ones, and those that identify a row.
FIELDS = {
    "slice_costs": (("slice", "cost"), (), ("slice",)),
    "slices": (("case_id", "slice"), ("dataset",), ("dataset", "case_id")),
    "arms": (("arm",), ("sweep", "cost_per_1k", "latency_ms", "note", "started_at", "commit"), ("arm",)),
}
NUMBERS = ("cost", "cost_per_1k", "latency_ms")


def store_side_table(database: Path, given: Sequence[Any], options: ReadOptions, into: str, replace: bool) -> Ingested:
    required, optional, key = FIELDS[into]
    of_results = (options.score, options.exact_match, options.compute, options.positive, options.contract)
    if any((*of_results, options.declared, options.arm, options.at, options.commit)) or (
        options.dataset and into != "slices"
    ):
        raise EvalsqlError(
            f"--into {into} takes none of the options that describe results, such as --arm. Leave them out."
        )
    vocabulary = Vocabulary(required, optional, checked_map(options.map, (*required, *optional)))
    with store.in_memory() as connection, Staging(connection) as staging:
        tables = read_lookups(staging, given, vocabulary, options.encoding)
        selects = [_select(number, table, vocabulary, into, options) for number, table in enumerate(tables)]
        connection.execute(f"create temp table _given as {' union all '.join(selects)}")
        _refuse_duplicates(staging, tables, key)
        rows = []
        for number, index, count in staging.fetch(
            "select _table, _origin, count(*) from _given group by all order by all"
        ):
            file, reader = tables[number].origins[index].file, tables[number].origins[index].reader
            rows.append(
                {"path": file.location, "digest": provenance.digest(file), "reader": reader, "row_count": count}
            )
        if not rows:
            raise EvalsqlError(f"There are no rows in {tables[0].name}. Check what wrote it, and export again.")
        with store.writing(database, connection):
            added, dropped = WRITERS[into](connection, replace)
            if into in ("slices", "slice_costs"):
                note_slices(staging.fetch, [("slice", "_given")])
            if added:
                provenance.record_sources(connection, rows)
    return Ingested(added, dropped, into=into)


def _select(number: int, table: StagedTable, vocabulary: Vocabulary, into: str, options: ReadOptions) -> str:
    fields = match_fields(table, vocabulary)
    note_taken(table, {name: column for name, column in fields.items() if column.key != name})
    spellings = casts.spellings(table, [fields[name] for name in NUMBERS if name in fields])
    columns = dict.fromkeys((*vocabulary.required, *vocabulary.optional), "null")
    checks = []
    for name, column in fields.items():
        if name in NUMBERS:
            columns[name] = casts.number(column, spellings[column])
            fails = f"not coalesce(isfinite({columns[name]}) and {columns[name]} >= 0, {name != 'cost'})"
            checks.append(Check(name, column, fails, "It must be a number, zero or more.", is_of_spelling=True))
            continue
        columns[name] = f"nullif({casts.text(column) if name == 'case_id' else casts.label(table, column)}, '')"
        # A cost with no slice prices the cases that have none.
        if name in vocabulary.required and into != "slice_costs":
            checks.append(Check(name, column, f"{columns[name]} is null", "Fill it in, or remove the row."))
    refuse_first(table, checks)
    if options.dataset:
        columns["dataset"] = literal(options.dataset)
    listed = [f"cast({sql} as {'double' if name in NUMBERS else 'varchar'}) as {name}" for name, sql in columns.items()]
    if into == "arms":
        knobs = [column for column in table.columns if column.name and column not in fields.values()]
        listed.append(f"{knobs_json(table, knobs)} as knobs")
    return f"select {number} as _table, _origin, _row, {', '.join(listed)} from {table.relation}"


def _refuse_duplicates(staging: Staging, tables: Sequence[StagedTable], key: Sequence[str]) -> None:
    """The same row twice is harmless, as when labels are cut from a file of results."""
    keys = ", ".join(key)
    for name, places in staging.fetch(
        f"select {key[-1]}, list(place order by place) from "
        f"(select * exclude (_table, _origin, _row), min([_table, _origin, _row]) as place from _given group by all) "
        f"group by {keys} having count(*) > 1 order by 2 limit 1"
    ):
        first, second = (tables[number].locate(origin, row) for number, origin, row in places[:2])
        raise EvalsqlError(
            f"Duplicate {key[-1]} {shown(name)} with different values: at {first} and at {second}. Keep one."
        )


def _merge(connection: DuckDBPyConnection, table: str, key: Sequence[str], value: str) -> int:
    pairs = f"_given as new join {table} as old on {same_key(key)}"
    differing = f"select new.{key[-1]}, old.{value}, new.{value} from {pairs} where old.{value} <> new.{value}"
    for name, old, new in connection.execute(f"{differing} order by 1 limit 1").fetchall():
        raise _conflict(f"{key[-1]} {shown(name)}", value, old, new)
    columns = ", ".join((*key, value))
    new_rows = f"select {columns} from _given except select {columns} from {table}"
    return changed(connection, f"insert into {table} ({columns}) {new_rows}")


def _conflict(subject: str, field: str, old: object, new: object) -> EvalsqlError:
    return EvalsqlError(
        f"The {field} of {subject} is stored as {old!r}, but is {new!r} here. Use --replace to change it."
    )


def _write_costs(connection: DuckDBPyConnection, replace: bool) -> tuple[int, int]:
    dropped = changed(connection, "delete from slice_costs") if replace else 0
    return _merge(connection, "slice_costs", ["slice"], "cost"), dropped


def _write_slices(connection: DuckDBPyConnection, replace: bool) -> tuple[int, int]:
    same_dataset = "coalesce(dataset, '') in (select coalesce(dataset, '') from _given)"
    dropped = changed(connection, f"delete from _slice_labels where {same_dataset}") if replace else 0
    strangers = (
        "select distinct case_id from _given anti join _cases using (case_id) where exists (from _cases) order by 1"
    )
    if unmatched := [case_id for (case_id,) in connection.execute(strangers).fetchall()]:
        note(f"No stored result has these case ids, so their labels apply to nothing yet: {listing(unmatched)}.")
    return _merge(connection, "_slice_labels", ["dataset", "case_id"], "slice"), dropped


def _write_arms(connection: DuckDBPyConnection, replace: bool) -> tuple[int, int]:
    """What a file says is added to what is known of the arm, as from its harness. Changing a value takes `replace`."""
    stored = descriptions.stored_arms(connection)
    learned = {}
    for (text,) in connection.execute("select to_json(_given) from _given").fetchall():
        row = json.loads(text)
        old = stored.get(row["arm"], {})
        fields = {name: row[name] for name in ("arm", *FIELDS["arms"][1]) if row[name] is not None}
        knobs = flattened(row["knobs"])
        if "started_at" in fields:
            time = given_time(fields["started_at"], f"The started_at of '{row['arm']}'")
            fields |= {"started_at": time.isoformat(" "), "time_from": "given"}
        # A time that was only inferred gives way without `replace`.
        settled = old if old.get("time_from") == "given" else old | {"started_at": None, "time_from": None}
        for before, after in ((settled, fields), (old.get("config") or {}, knobs)):
            for name, value in after.items():
                if not replace and before.get(name) not in (None, value):
                    raise _conflict(f"arm '{row['arm']}'", name, before[name], value)
        new = old | fields | {"config": (old.get("config") or {}) | knobs or None}
        if new != old:
            learned[row["arm"]] = new
    descriptions.save_arms(connection, list(learned.values()))
    return len(learned), 0


WRITERS = {"slice_costs": _write_costs, "slices": _write_slices, "arms": _write_arms}
