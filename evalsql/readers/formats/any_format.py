"""Reads ordinary tables in any format, which is recognised by content."""

from collections.abc import Callable, Iterable

from evalsql.errors import EvalsqlError
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import unpacking
from evalsql.readers.files.finding import TABLE_SUFFIX, Source
from evalsql.readers.formats import columnar, delimited, json_rows
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, Table
from evalsql.sqltext import literal

FORMATS = ("csv", "json", "parquet", "xlsx")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def refuse(source: Source, reason: NoScores) -> None:
    raise reason


def read_tables(
    staging: Staging,
    sources: Iterable[Source],
    vocabulary: Vocabulary,
    forced_format: str | None = None,
    pass_over: Callable[[Source, NoScores], None] = refuse,
) -> list[Table]:
    """One table for each set of columns. `pass_over` hears of sound files that are not the kind wanted."""
    frames, parquet = [], []
    for source in sources:
        staging.progress(f"Reading {source.name}")
        if source.path is None:
            frames.append(columnar.frame_table(staging, source))
            continue
        try:
            kind = forced_format or format_of(source)
            if kind == "parquet":
                parquet.append(source)
            else:
                _load(kind)(staging, source, vocabulary)
        except NoScores as reason:
            pass_over(source, reason)
    tables = staging.take_tables()
    for table in frames + columnar.parquet_tables(staging, parquet):
        try:
            vocabulary.check(table.origins[0].source, [column.name for column in table.columns])
            tables.append(table)
        except NoScores as reason:
            for origin in table.origins:
                pass_over(origin.source, reason)
    return [with_partitions(table) for table in tables]


def _load(kind: str) -> Callable[[Staging, Source, Vocabulary], None]:
    if kind == "xlsx":
        from evalsql.readers.formats import excel

        return excel.load
    return json_rows.load if kind == "json" else delimited.load


def format_of(source: Source) -> str:
    with unpacking.opened(source.file) as file:
        head = file.read(4096)
    match = TABLE_SUFFIX.search(source.name)
    suffix = match[1].lower() if match else ""
    if not head.strip() and len(head) < 4096:
        raise NoScores(f"{source.name} is empty. Export it again.")
    if head.startswith(OLD_EXCEL):
        raise EvalsqlError(f"{source.name} is an old or password-protected workbook. Save it as plain .xlsx or CSV.")
    if head.startswith(b"PK\3\4"):
        return "xlsx"
    if head.startswith(b"PAR1") or suffix in ("parquet", "pq"):
        return "parquet"
    opening = b"".join(head.split())[:2]
    return "json" if "json" in suffix or opening in (b'{"', b"{}", b"[{", b"[]") else "csv"


def with_partitions(table: Table) -> Table:
    partitions = [origin.source.partitions() for origin in table.origins]
    own = {column.key for column in table.columns}
    for name in partitions[0]:
        values = ["cast(null as varchar)" if (value := each[name]) is None else literal(value) for each in partitions]
        sql = values[0] if len(set(values)) == 1 else f"([{', '.join(values)}])[_origin + 1]"
        if (column := Column(name, sql, is_partition=True)).key not in own:
            table.columns.append(column)
    return table
