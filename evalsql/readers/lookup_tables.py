"""Tables that describe results instead of holding them, such as a file of costs given to a query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, unknown
from evalsql.readers.case_fields import VERBATIM
from evalsql.readers.columns import casts
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import TABLE_SUFFIX, expand_to
from evalsql.readers.formats.any_format import read_tables
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import identifier
from evalsql.text import snake_case

# Enough to find the header of the tables that built-in queries take.
ANY_TABLE = Vocabulary((), ("arm", "case_id", "slice", "cost"))
# A column is of numbers only if none is written like a name (007), and no two spellings are one number (1.1, 1.10).
TYPE_OF_CELLS = """
    select case
        when bool_and(lower(cell) in ('true', 'false')) then 'boolean'
        when bool_and(regexp_full_match(cell, 'WHOLE')) then 'bigint'
        when count(distinct regexp_replace(cell, '[.]0$', '')) <> count(distinct try_cast(cell as double)) then null
        when bool_and(regexp_full_match(cell, 'WHOLE([.][0-9]+)?([eE](-[0-9]|[-+])?[0-9]{1,2})?')) then 'double'
    end
""".replace("WHOLE", "-?(0|[1-9][0-9]{0,17})")
# Only the ISO spellings, since 01/02/2026 can be read two ways.
TYPE_OF_DATES = """
    select case
        when bool_or(try_cast(cell as timestamptz) is null) then null
        when bool_and(regexp_full_match(cell, 'DAY')) then 'date'
        when bool_and(regexp_full_match(cell, 'DAY(TIME)?')) then 'timestamp'
        when bool_and(regexp_full_match(cell, 'DAYTIME(Z|[-+][0-9]{2}(:?[0-9]{2})?)')) then 'timestamptz'
    end
""".replace("DAY", "[0-9]{4}-[0-9]{2}-[0-9]{2}").replace("TIME", "[ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,6})?)?")


def read_lookups(
    staging: Staging, given: Sequence[Any], vocabulary: Vocabulary, encoding: str | None
) -> list[StagedTable]:
    files = expand_to(TABLE_SUFFIX, given, staging.scratch)
    if not files:
        raise EvalsqlError(
            f"There is no table in {', '.join(map(str, given))}. Give a CSV, JSON, Parquet or .xlsx file."
        )
    return read_tables(staging, files, vocabulary, encoding=encoding)


def read_table(
    connection: DuckDBPyConnection,
    given: Any,
    name: str,
    *,
    renamed: Mapping[str, str] | None = None,
    with_dates: bool = False,
    encoding: str | None = None,
) -> None:
    """Load a small table as the temporary table `name`, with snake_case headers. Ids and names are text.

    `renamed` gives the column that each new name is for.
    """
    with Staging(connection) as staging:
        selects = []
        for table in read_lookups(staging, given if isinstance(given, list) else [given], ANY_TABLE, encoding):
            table.columns = _renamed(table.columns, renamed or {})
            texts = canonical_texts(table, [column for column in table.columns if column.key])
            if len({column.key for column in texts}) < len(texts) or not texts:
                raise EvalsqlError(f"{table.name} needs a different name for each column. Correct its header.")
            values = {each: typed(table, each, text) for each, text in texts.items()}
            if with_dates:
                values = {each: _dated(table, each, sql) for each, sql in values.items()}
            listed = (f"{sql} as {identifier(each.key)}" for each, sql in values.items())
            selects.append(f"select {', '.join(listed)} from {table.relation}")
        connection.execute(f"create or replace temp table {identifier(name)} as {' union all by name '.join(selects)}")


def _renamed(columns: Sequence[Column], renamed: Mapping[str, str]) -> list[Column]:
    names = {snake_case(old): new for new, old in renamed.items()}
    for old in names.keys() - {column.key for column in columns}:
        raise unknown("column", old, [column.key for column in columns])
    return [replace(column, name=names.get(column.key, column.name)) for column in columns]


def _dated(table: StagedTable, column: Column, sql: str) -> str:
    """Text that spells dates, from a format that has no type for them. A time with a zone becomes UTC."""
    if column.key in VERBATIM or ANY_TABLE.is_text(column.name) or not (table.is_typed or column.is_json):
        return sql
    cell = f"if({casts.one_of(f'lower(({sql})::varchar)', casts.ABSENT)}, null, ({sql})::varchar)"
    kind = type_of_cells(table, cell, TYPE_OF_DATES)
    if kind == "timestamptz":
        return f"make_timestamp(epoch_us(cast({cell} as timestamptz)))"
    return f"cast({cell} as {kind})" if kind else sql


def type_of_cells(table: StagedTable, cell: str, rule: str = TYPE_OF_CELLS) -> str | None:
    """The SQL type that every one of these text cells spells, if there is one."""
    cells = f"select cell from (select {cell} as cell from {table.relation}) where cell is not null"
    # In a column of words, the first cells rule out every type.
    for limit in ("limit 1000", ""):
        [(found,)] = table.fetch(f"{rule} from ({cells} {limit})")
        if not found:
            return None
    return str(found)


def typed(table: StagedTable, column: Column, text: str) -> str:
    # These are joined with the results' text, and SQL would take '007' and 7 for equal.
    if column.key in VERBATIM or ANY_TABLE.is_text(column.name):
        return text
    if column.is_json:
        found = table.fetch(f"select distinct json_type({column.sql}) from {table.relation} where {text} is not null")
        kinds = {kind for (kind,) in found}
        if "DOUBLE" in kinds and kinds <= {"DOUBLE", "BIGINT", "UBIGINT"}:
            return f"cast({text} as double)"
        kind = None if "VARCHAR" in kinds else type_of_cells(table, text)
        return f"cast({text} as {kind or 'varchar'})"
    if table.is_typed:
        # Statistics packages write NA for a gap, and .5 for 0.5.
        is_gap = casts.one_of(f"lower({text})", (*casts.ABSENT, "nan"))
        cell = f"if({is_gap}, null, regexp_replace({text}, '^(-?)[.]', '\\10.'))"
        return f"cast({cell} as {kind})" if (kind := type_of_cells(table, cell)) else text
    if column.type.id in ("varchar", "enum"):
        return text
    return casts.number(column) if column.type.id == "float" else column.sql


def canonical_texts(table: StagedTable, columns: Sequence[Column]) -> dict[Column, str]:
    """Each column as text, in which a number such as 0,5 or $1,200.50 is respelled so that a cast reads it."""
    texts = {}
    for column, spelling in casts.spellings(table, columns).items():
        text = f"nullif({casts.label(table, column)}, '')"
        if spelling != "plain" and not ANY_TABLE.is_text(column.name):
            number = casts.number(column, spelling)
            # What a cast reads rightly stays as it is: 007 and 1.10 may be names.
            is_respelled = f"isfinite({number}) and {number} is distinct from try_cast({text} as double)"
            canonical = f"regexp_replace(cast({number} as varchar), '[.]0$', '')"
            text = f"case when {is_respelled} then {canonical} else {text} end"
        texts[column] = text
    return texts
