"""Making sure that SQL a user wrote is one SELECT, with its placeholders outside quotes."""

import re
from collections.abc import Collection

import duckdb

from evalsql.errors import EvalsqlError

# DuckDB calls a PIVOT without an IN list MULTI.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)


def single_select(sql: str, placeholders: Collection[str] = ()) -> str:
    """The statement without its semicolon, safe to put in parentheses.

    DuckDB also calls `with a as (copy ...) select` a SELECT. It refuses that in a subquery, where every query runs.
    """
    statements = duckdb.extract_statements(sql)
    if len(statements) != 1:
        raise EvalsqlError(f"A query is one SELECT, and this has {len(statements)} statements.")
    if statements[0].type not in _READING:
        raise EvalsqlError(f"A query is one SELECT and cannot write, and this is {statements[0].type.name}.")
    encoded = sql.encode()
    tokens = duckdb.tokenize(sql)
    ends = [start for start, _ in tokens[1:]] + [len(encoded)]
    kept = encoded[: tokens[0][0]].decode()
    for (start, kind), end in zip(tokens, ends, strict=True):
        token = encoded[start:end].decode()
        if kind == duckdb.token_type.string_const or token.startswith('"'):
            _refuse_quoted(token, placeholders)
        kept += token.replace(";", " ") if kind == duckdb.token_type.operator else token
    return kept


def _refuse_quoted(token: str, placeholders: Collection[str]) -> None:
    for placeholder in re.findall(r"\$(\w+)", token):
        if placeholder in placeholders:
            name = placeholder.split("__")[0]
            raise EvalsqlError(
                f"{{{{ {name} }}}} is in quotes. It becomes a bound value, so write it without them; "
                f"for a pattern, write '%' || {{{{ {name} }}}} || '%'."
            )


def brief(error: duckdb.Error) -> str:
    """DuckDB's message without its copy of the SQL, whose line numbers are not the file's."""
    return re.split(r"\n+LINE \d+:", str(error))[0].strip()
