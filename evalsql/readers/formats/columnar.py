"""Parquet files, which are read where they lie, and data frames."""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import duckdb

from evalsql.errors import EvalsqlError
from evalsql.readers.files import limits
from evalsql.readers.files.finding import InputFile
from evalsql.readers.staging.loading import Staging, temporary_name
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable
from evalsql.sqltext import literal

# Up to this many files get a scan each, which a query on another arm can skip. More share one, to keep plans small.
SEPARATE_SCANS = 4
# Without can_have_nan, DuckDB trusts statistics that leave NaN out, and skips the check for it.
SCAN_OPTIONS = "hive_partitioning = false, binary_as_string = true, can_have_nan = true"
# DuckDB reads every file of a scan with the first one's types, so only files with equal schemas may share one.
SCHEMAS = """
    select
        file_name,
        list(name order by column_id),
        list((type, duckdb_type, repetition_type, num_children, logical_type) order by column_id)::varchar
    from parquet_schema(?)
    group by file_name
"""
SYMPTOMS = (
    duckdb.Error,
    duckdb.IOException,
    duckdb.InvalidInputException,
    duckdb.InternalException,
    duckdb.NotImplementedException,
    duckdb.OutOfRangeException,
    UnicodeDecodeError,
)


def parquet_tables(staging: Staging, files: Sequence[InputFile]) -> list[StagedTable]:
    paths = {staging.link(file.on_disk): file for file in files}
    staging.push(partial(_blame_damage, staging, paths))
    alike: dict[Any, list[str]] = defaultdict(list)
    schemas = _schemas(staging, paths) if paths else {}
    for path, file in paths.items():
        alike[path if len(paths) <= SEPARATE_SCANS else (schemas[path], tuple(file.partitions()))].append(path)
    return [_table(staging, {path: paths[path] for path in group}, schemas[group[0]][0]) for group in alike.values()]


def _damaged(name: str, error: Exception) -> EvalsqlError:
    reason = str(error).splitlines()[0]
    return EvalsqlError(f"{name} is damaged or cut short, or is not Parquet ({reason}). Copy or export it again.")


def _blame_damage(
    staging: Staging, paths: dict[str, InputFile], _kind: Any, error: BaseException | None, _at: Any
) -> None:
    """Damage inside a file shows only when some later query reads that part, and DuckDB does not say which file."""
    cause = error.__context__ if isinstance(error, EvalsqlError) else error
    if type(cause) not in SYMPTOMS:
        return
    for path, file in paths.items():
        try:
            staging.fetch(f"select max(hash(columns(*))) from read_parquet({literal(path)}, {SCAN_OPTIONS})")
        except SYMPTOMS as damage:
            raise _damaged(file.name, damage) from None


def _schemas(staging: Staging, paths: dict[str, InputFile]) -> dict[str, tuple[tuple[str, ...], str]]:
    try:
        rows = staging.connection.execute(SCHEMAS, [list(paths)]).fetchall()
    except (duckdb.Error, UnicodeDecodeError) as error:
        if len(paths) == 1:
            raise _damaged(next(iter(paths.values())).name, error) from None
        return {path: _schemas(staging, {path: file})[path] for path, file in paths.items()}
    return {path: (tuple(names), types) for path, names, types in rows}


def _table(staging: Staging, paths: dict[str, InputFile], stored_names: Sequence[str]) -> StagedTable:
    origins = [RowOrigin(file, "parquet") for file in paths.values()]
    scan = f"read_parquet([{', '.join(map(literal, paths))}], {SCAN_OPTIONS})"
    try:
        described = staging.connection.sql(f"from {scan}")
    except duckdb.Error as error:
        raise _damaged(origins[0].file.name, error) from None
    limits.check_columns(origins[0].file.name, len(described.columns))
    # DuckDB renames the second of 'Score' and 'score' to 'score_1', which would hide that there are two.
    names = [name if name in stored_names else re.sub(r"_\d+$", "", name) for name in described.columns]
    columns = [Column(name, f"c{n}", type_) for n, (name, type_) in enumerate(zip(names, described.types, strict=True))]
    aliases = ", ".join(column.sql for column in columns)
    origin = "cast(file_index as integer)" if len(paths) > 1 else "0"
    relation = f"(select {origin} as _origin, file_row_number as _row, {aliases} from {scan} as file({aliases}))"
    return StagedTable(fetch=staging.fetch, columns=columns, origins=origins, relation=relation, scanned_paths=[*paths])


def frame_table(staging: Staging, file: InputFile) -> StagedTable:
    arrow = _to_arrow(file.frame)
    limits.check_columns(file.name, arrow.num_columns)
    if not arrow.num_columns:
        raise EvalsqlError("The data frame has no columns. Give one with a row for each case.")
    name = temporary_name("frame")
    staging.connection.register(f"{name}_view", arrow.rename_columns([f"c{n}" for n in range(arrow.num_columns)]))
    staging.connection.execute(f"create temp table {name} as from {name}_view").unregister(f"{name}_view")
    rows = staging.connection.table(name)
    columns = [Column(*column) for column in zip(arrow.column_names, rows.columns, rows.types, strict=True)]
    relation = f"(select 0 as _origin, rowid as _row, * from {name})"
    return StagedTable(fetch=staging.fetch, columns=columns, origins=[RowOrigin(file, "frame")], relation=relation)


def _to_arrow(frame: Any) -> Any:
    import pyarrow

    try:
        if "pandas" in sys.modules and isinstance(frame, sys.modules["pandas"].DataFrame):
            return _from_pandas(frame)
        if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
            frame = frame.collect()
        return frame.to_arrow() if hasattr(frame, "to_arrow") else pyarrow.table(frame)
    except (pyarrow.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise EvalsqlError(
            f"Cannot read a {type(frame).__name__} as a table ({error}). "
            "Give a path, or an Arrow, pandas or Polars frame."
        ) from None


def _from_pandas(frame: Any) -> Any:
    """A named index becomes a column, and NaN, which is how pandas says missing, becomes null."""
    import pyarrow

    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    arrays = []
    for _, column in frame.items():
        try:
            arrays.append(pyarrow.array(column))
        except (pyarrow.ArrowException, OverflowError):  # Mixed types, or integers too large for Arrow.
            arrays.append(pyarrow.array(column.map(str, na_action="ignore"), pyarrow.string()))
    return pyarrow.table(arrays, names=[str(name) for name in frame.columns])
