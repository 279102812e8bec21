"""Reads ordinary tables in any format, which is recognised by content."""

from collections.abc import Callable, Iterable
from importlib import import_module

from evalsql.errors import EvalsqlError
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files import encodings, unpacking
from evalsql.readers.files.finding import TABLE_SUFFIX, InputFile
from evalsql.readers.formats import columnar
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, StagedTable, by_origin
from evalsql.sqltext import literal

# Each format's module, which is imported only for a file of that format.
FORMATS = {"csv": "delimited", "json": "json_rows", "parquet": "columnar", "xlsx": "excel"}
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def refuse(file: InputFile, reason: NoScores) -> None:
    raise reason


def read_tables(
    staging: Staging,
    files: Iterable[InputFile],
    vocabulary: Vocabulary,
    reader: str | None = None,
    pass_over: Callable[[InputFile, NoScores], None] = refuse,
    encoding: str | None = None,
) -> list[StagedTable]:
    """One table for each set of columns. `pass_over` hears of sound files that are not the kind wanted."""
    frames, parquet = [], []
    for file in files:
        staging.progress(f"Reading {file.name}")
        if file.path is None:
            frames.append(columnar.frame_table(staging, file))
            continue
        try:
            kind = reader if reader in FORMATS else format_of(file)
            # JSON is UTF-8 unless the user says otherwise.
            if kind == "csv" or (kind == "json" and encoding):
                file = encodings.as_utf8(file, encoding, staging.scratch)
            if kind == "parquet":
                parquet.append(file)
            else:
                import_module(f"{__package__}.{FORMATS[kind]}").load(staging, file, vocabulary)
        except NoScores as reason:
            pass_over(file, reason)
    tables = staging.take_tables()
    for table in frames + columnar.parquet_tables(staging, parquet):
        try:
            vocabulary.check(table.origins[0].file, [column.name for column in table.columns])
            tables.append(table)
        except NoScores as reason:
            for origin in table.origins:
                pass_over(origin.file, reason)
    return [with_partitions(table) for table in tables]


def format_of(file: InputFile) -> str:
    head = unpacking.head(file.on_disk)
    match = TABLE_SUFFIX.search(file.name)
    suffix = match[1].lower() if match else ""
    if not head.strip() and len(head) < unpacking.HEAD_BYTES:
        raise NoScores(f"{file.name} is empty. Export it again.")
    if head.startswith(OLD_EXCEL):
        raise EvalsqlError(f"{file.name} is an old or password-protected workbook. Save it as plain .xlsx or CSV.")
    if head.startswith(b"PK\3\4"):
        return "xlsx"
    if head.startswith(b"PAR1") or suffix in ("parquet", "pq"):
        return "parquet"
    if head.lstrip().startswith((b"<?xml", b"<testsuite")):
        raise NoScores(f"{file.name} is XML. Of that, only JUnit's is read, and with no option that names a column.")
    opening = b"".join(head.split())[:2]
    return "json" if "json" in suffix or opening in (b'{"', b"{}", b"[{", b"[]") else "csv"


def with_partitions(table: StagedTable) -> StagedTable:
    partitions = [origin.file.partitions() for origin in table.origins]
    own = {column.key for column in table.columns}
    for name in partitions[0]:
        values = ["cast(null as varchar)" if (value := each[name]) is None else literal(value) for each in partitions]
        if (column := Column(name, by_origin(values), is_partition=True)).key not in own:
            table.columns.append(column)
    return table
