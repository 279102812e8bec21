"""An export as a folder: a Parquet file for each table, and a manifest that says what they are."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb
from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.ingest.provenance import sha256_of
from evalsql.ingest.series import KEYED_OUTPUT, TEXT_BYTES
from evalsql.readers.staging.loading import Staging
from evalsql.resources import MANIFEST
from evalsql.sqltext import identifier, literal
from evalsql.store import packing, schema
from evalsql.store.own_tables import Columns, tables_in

COMPRESSION = "compression zstd, compression_level 1"
# Parquet would round these, so they go as text.
AS_TEXT = ("HUGEINT", "INTERVAL", "BIT", "BIGNUM", "TIME WITH")
# The columns of `_results` that are worked out again on the way in.
DERIVED = {"output_key": f"md5_number({KEYED_OUTPUT})", "text_bytes": f"({TEXT_BYTES})::integer"}
# It is the `results` view, for any reader of Parquet. Only where they are needed does it have these columns too.
RESULTS = """
    select arm, series.dataset, metric, stored.* exclude (series_key, case_key, task, output_key, text_bytes)
        replace ({slice} as slice) {more}
    from (from store._results where {condition}) as stored
    join store._series as series using (series_key)
"""
LABELS = """
    left join store._slice_labels as own on own.case_id = stored.case_id and own.dataset = series.dataset
    left join store._slice_labels as anywhere on anywhere.case_id = stored.case_id and anywhere.dataset is null
"""


def file_name(table: str) -> str:
    return "results.parquet" if table == "_results" else f"{quote(table, safe='')}.parquet"


def write(connection: DuckDBPyConnection, folder: Path, kept: Mapping[str, str]) -> None:
    folder.mkdir()
    tables, described = tables_in(connection), {}
    for name, condition in kept.items():
        is_ours, rows = name in schema.names(), f"from store.{identifier(name)} where {condition}"
        if is_ours and not _has_rows(connection, rows):
            continue
        select, options = f"select {_columns(tables[name])} {rows}", ""
        if name == "_results":
            select, options = _results(connection, condition), f", row_group_size {packing.written_rows(connection)}"
        path = folder / file_name(name)
        connection.execute(f"copy ({select}) to {literal(str(path))} (format parquet, {COMPRESSION}{options})")
        described[name] = {"sha256": sha256_of(path)} | ({} if is_ours else {"columns": tables[name]})
    manifest = {"format": schema.migrations()[-1].stem, "tables": described}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def load(staging: Staging, folder: Path, alias: str) -> None:
    """Attach the folder as a store in the current format. Its results stay in their file, unless they are older."""
    connection, (applied, tables) = staging.connection, _manifest(folder)
    connection.execute(f"attach ':memory:' as {alias}; use {alias}")
    schema.define(connection, applied)
    ours, later = tables_in(connection, alias), schema.migrations()[len(applied) :]
    for name, described in sorted(tables.items(), key=lambda item: item[0] == "_results"):
        path = staging.link(_checked(folder, name, described))
        rows = f"read_parquet({literal(path)}, hive_partitioning = false, can_have_nan = true)"
        if name == "_results":
            select = _stored_results(connection, rows, alias)
            connection.execute(
                f"insert into _results by name from ({select}) join _cases using (case_id)"
                if later
                else f"drop table _results; create view _results as {select}"
            )
        elif name in ours:
            connection.execute(f"insert into {identifier(name)} by name from {rows}")
        else:
            types = {identifier(column): connection.sqltype(kind) for column, kind in described["columns"].items()}
            casts = ", ".join(f"cast({column} as {kind}) as {column}" for column, kind in types.items())
            connection.execute(f"create table {identifier(name)} as select {casts} from {rows}")
    for migration in later:
        schema.apply(connection, migration)
    connection.execute("use memory")


def listed_files(folder: Path) -> set[str]:
    return {MANIFEST, *map(file_name, _manifest(folder)[1])}


def _results(connection: DuckDBPyConnection, condition: str) -> str:
    has_labels = _has_rows(connection, "from store._slice_labels")
    has_tasks = _has_rows(connection, f"from store._results where task is not null and {condition}")
    return RESULTS.format(
        slice="coalesce(own.slice, anywhere.slice, stored.slice)" if has_labels else "stored.slice",
        more=", stored.slice as _slice" * has_labels + ", task as _task" * has_tasks,
        condition=condition,
    ) + (LABELS * has_labels)


def _stored_results(connection: DuckDBPyConnection, rows: str, alias: str) -> str:
    columns = connection.sql(f"from {rows}").columns
    made = {name: identifier(name) for name in columns if name not in ("arm", "dataset", "metric", "_slice", "_task")}
    made |= DERIVED | {"task": "null::varchar"} | {name[1:]: name for name in ("_slice", "_task") if name in columns}
    listed = ", ".join(f"{sql} as {identifier(name)}" for name, sql in made.items())
    keys = f"select series_key, arm, dataset, metric from {alias}._series"
    return f"select series_key, {listed} from {rows} join ({keys}) using (arm, dataset, metric)"


def _columns(columns: Columns) -> str:
    return ", ".join(
        f"{identifier(name)}{'::varchar' * any(word in kind for word in AS_TEXT)} as {identifier(name)}"
        for name, kind in columns.items()
    )


def _has_rows(connection: DuckDBPyConnection, rows: str) -> bool:
    return bool(connection.execute(f"select 1 {rows} limit 1").fetchall())


def _manifest(folder: Path) -> tuple[list[Path], dict[str, Any]]:
    """The migrations that the export has had, and its tables."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        format_, tables = str(manifest["format"]), dict(manifest["tables"])
        for name, described in tables.items():
            is_own = name not in schema.names()
            tables[name] = {"sha256": described["sha256"]} | {"columns": dict(described["columns"]) if is_own else {}}
            [duckdb.sqltype(kind) for kind in tables[name]["columns"].values()]
    except (ValueError, TypeError, KeyError, RecursionError, duckdb.Error):
        raise EvalsqlError(f"{folder / MANIFEST} is damaged. Copy or export the folder again.") from None
    known = [migration.stem for migration in schema.migrations()]
    if format_ not in known:
        raise EvalsqlError(f"{folder} was exported by a newer evalsql (format {format_}). Upgrade evalsql to use it.")
    return schema.migrations()[: known.index(format_) + 1], tables


def _checked(folder: Path, table: str, described: Mapping[str, Any]) -> Path:
    """The summaries that come with the rows are trusted, so the rows must be those that were summed up."""
    path = folder / file_name(table)
    if not path.is_file() or sha256_of(path) != described["sha256"]:
        problem = "has changed since it was exported" if path.exists() else "is missing"
        raise EvalsqlError(f"{path} {problem}, so nothing was merged. Copy or export the whole folder again.")
    return path
