"""An analyst's SELECT over each file's `records`. It runs in a database of its own, which can reach no other file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import duckdb

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.columns import casts
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import any_format, columnar
from evalsql.readers.harness_run import NoScores
from evalsql.readers.lookup_tables import canonical_texts, typed
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable
from evalsql.sqltext import identifier, literal

CONFINED = """
    set autoload_known_extensions = false; set python_enable_replacements = false;
    set enable_external_access = false; set lock_configuration = true
"""


def read_tables(
    staging: Staging,
    files: Sequence[InputFile],
    vocabulary: Vocabulary,
    reader: str,
    pass_over: Callable[[InputFile, NoScores], None],
    encoding: str | None,
) -> list[StagedTable]:
    select = _select(reader)
    raw = Vocabulary((), (*vocabulary.required, *vocabulary.optional), guesses=True, rows=vocabulary.rows)
    (folder := staging.scratch()).mkdir()
    made: dict[InputFile, InputFile] = {}
    with duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": str(folder)}) as connection:
        connection.execute("set allowed_directories = ?", [[str(folder)]]).execute(CONFINED)
        for table in any_format.read_tables(staging, files, raw, None, pass_over, encoding):
            columns = _columns(table)
            listed = ", ".join(f"{sql} as {identifier(name)}" for name, sql in columns.items())
            for index, origin in enumerate(table.origins):
                records, rows = folder / "records", folder / f"rows{len(made)}"
                own = f"select {listed} from {table.relation} where _origin = {index} order by _row"
                staging.fetch(f"copy ({own}) to {literal(str(records))} (format parquet)")
                try:
                    scan = f"read_parquet({literal(str(records))}, hive_partitioning = false)"
                    connection.execute(f"create or replace view records as from {scan}")
                    connection.execute(f"copy (select * from (\n{select}\n)) to {literal(str(rows))} (format parquet)")
                except duckdb.Error as error:
                    reason = re.split(r"\n+LINE \d+:|\s+Candidate functions:", str(error))[0].strip()
                    where = f", from '{table.rows_path}'; --rows chooses others" if table.rows_path else ""
                    problem = f"{reader}, on {origin.file.name}: {reason}\n`records` has {listing(columns)}{where}."
                    if not isinstance(error, duckdb.BinderException):
                        raise EvalsqlError(problem) from None
                    pass_over(origin.file, NoScores(problem))
                else:
                    made[InputFile(origin.file.name, origin.file.stem, rows)] = origin.file
    tables = []
    for table in columnar.parquet_tables(staging, list(made)):
        table.origins = [
            RowOrigin(made[origin.file], "sql", lambda row: f"row {row + 1} of what {reader} gives")
            for origin in table.origins
        ]
        is_alike = len({tuple(origin.file.partitions()) for origin in table.origins}) == 1
        tables.append(any_format.with_partitions(table) if is_alike else table)
    return tables


def _select(reader: str) -> str:
    try:
        statements = duckdb.extract_statements(Path(reader).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise EvalsqlError(f"Cannot read {reader}: {error.strerror}. Check the path that --reader gives.") from None
    except (duckdb.Error, UnicodeError) as error:
        raise EvalsqlError(f"{reader}: {error}") from None
    if len(statements) != 1 or statements[0].type not in (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI):
        raise EvalsqlError(f"{reader} must be one SELECT from `records`. Remove anything else.")
    sql = statements[0].query.encode()
    ends = [
        at for at, kind in duckdb.tokenize(sql.decode()) if kind == duckdb.token_type.operator and sql[at] == ord(";")
    ]
    return sql[: min(ends, default=None)].decode()


def _columns(table: StagedTable) -> dict[str, str]:
    """Numbers are numbers, ids stay text, and nested JSON becomes structs and lists."""
    named = {column.name.lower(): column for column in reversed(table.columns) if column.name}
    columns = [
        each if named.get(each.name.lower()) is each else replace(each, name=f"{each.name or 'column'}_{n}")
        for n, each in enumerate(table.columns, 1)
    ]
    spelled = [column for column in columns if table.is_typed or column.is_json]
    texts = canonical_texts(table, spelled) if table.is_typed else {column: casts.text(column) for column in spelled}
    return {
        column.name: (_nested(table, column) or typed(table, column, texts[column])) if column in texts else column.sql
        for column in columns
    }


def _nested(table: StagedTable, column: Column) -> str | None:
    if not column.is_json or not table.has_row(f"json_type({column.sql}) in ('OBJECT', 'ARRAY')"):
        return None
    [(structure,)] = table.fetch(f"select json_group_structure({column.sql}) from {table.relation}")
    structure = structure.replace('"NULL"', '"VARCHAR"')
    sql = f"from_json({column.sql}, {literal(structure)})"
    try:
        table.fetch(f"select {sql} from {table.relation} limit 0")
    except duckdb.Error:  # Keys that differ only in case cannot be a struct's.
        return column.sql
    return sql
