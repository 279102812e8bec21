"""Tables that describe results instead of holding them, such as a file of costs given to a query."""

from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.readers import values
from evalsql.readers.fields import Vocabulary
from evalsql.readers.sources import TABLE_SUFFIX, expand
from evalsql.readers.staging import Staging
from evalsql.readers.table import Column, Table
from evalsql.readers.tables import read_tables
from evalsql.sqltext import identifier

# Enough to find the header of the tables that built-in queries take.
ANY_TABLE = Vocabulary((), ("arm", "case_id", "slice", "cost"))


def read_small(staging: Staging, given: Sequence[Any], vocabulary: Vocabulary) -> list[Table]:
    sources = [each for each in expand(given, staging.scratch) if each.is_named or TABLE_SUFFIX.search(each.name)]
    if not sources:
        raise EvalsqlError(
            f"There is no table in {', '.join(map(str, given))}. Give a CSV, JSON, Parquet or .xlsx file."
        )
    return read_tables(staging, sources, vocabulary)


def load_as_text(connection: DuckDBPyConnection, source: Any, name: str) -> None:
    with Staging(connection) as staging:
        selects = []
        for table in read_small(staging, [source], ANY_TABLE):
            texts = canonical_texts(staging, table, [column for column in table.columns if column.key])
            if len({column.key for column in texts}) < len(texts) or not texts:
                raise EvalsqlError(f"{table.name} needs a different name for each column. Correct its header.")
            listed = ", ".join(f"{sql} as {identifier(column.key)}" for column, sql in texts.items())
            selects.append(f"select {listed} from {table.relation}")
        connection.execute(f"create or replace temp table {identifier(name)} as {' union all by name '.join(selects)}")


def canonical_texts(staging: Staging, table: Table, columns: Sequence[Column]) -> dict[Column, str]:
    """Each column as text, in which a number such as 0,5 or $1,200.50 is respelled so that a cast reads it."""
    spellings = values.spellings(staging.fetch, table, columns)
    texts = {}
    for column in columns:
        text = f"nullif({values.label(table, column)}, '')"
        spelling = spellings.get(column, values.Spelling.PLAIN)
        if spelling is not values.Spelling.PLAIN and not ANY_TABLE.is_text(column.name):
            number = values.number(column, spelling)
            # What a cast reads rightly stays as it is: 007 and 1.10 may be names.
            is_respelled = f"isfinite({number}) and {number} is distinct from try_cast({text} as double)"
            canonical = f"regexp_replace(cast({number} as varchar), '[.]0$', '')"
            text = f"case when {is_respelled} then {canonical} else {text} end"
        texts[column] = text
    return texts
