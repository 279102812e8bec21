"""Making sure that SQL a user wrote is one SELECT, with its placeholders outside quotes."""

import re
from collections.abc import Collection, Mapping
from itertools import accumulate, pairwise
from typing import Any

import duckdb

from evalsql.query.templates.lines import LineError, Rendered, file_line
from evalsql.query.templates.pivots import bindable

# DuckDB calls a PIVOT without an IN list MULTI.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)
# A token's text with the space after it, its kind, and its line in the file.
Token = tuple[str, duckdb.token_type, int]


def single_select(sql: str, placeholders: Mapping[str, Any] | None = None) -> str:
    """The statement without its semicolon, safe to put in parentheses.

    DuckDB also calls `with a as (copy ...) select` a SELECT. It refuses that in a subquery, where every query runs.
    """
    tokens = _tokens(sql)
    for token, kind, line in tokens:
        if kind == duckdb.token_type.string_const or token.startswith('"'):
            _refuse_quoted(token, placeholders or (), line)
    try:
        statements = duckdb.extract_statements(bindable(sql, placeholders or {}))
    except duckdb.Error as error:
        line_in_sql = error_line(error)
        raise LineError(brief(error), file_line(sql, line_in_sql) if line_in_sql else None) from None
    starts = _statement_lines(tokens)
    if len(statements) != 1:
        raise LineError(
            f"A query is one SELECT, and this has {len(statements)} statements.", next(iter(starts[1:]), None)
        )
    if statements[0].type not in _READING:
        raise LineError(f"A query is one SELECT and cannot write, and this is {statements[0].type.name}.", starts[0])
    kept = (token.replace(";", " ") if kind == duckdb.token_type.operator else token for token, kind, _ in tokens)
    return Rendered.of("".join(kept), getattr(sql, "lines", ()))


def split_ctes(sql: str) -> tuple[list[tuple[str, bool, str]], str]:
    """Each leading CTE's name, whether it says `materialized`, and its SELECT; then the rest of the statement."""
    tokens = [token for token, kind, _ in _tokens(sql) if kind != duckdb.token_type.comment]
    words = [re.sub(r"\s*(--|/\*).*|\s+$", "", token, flags=re.DOTALL).lower() for token in tokens]
    ctes: list[tuple[str, bool, str]] = []
    position = 0
    while words[position] == ("," if ctes else "with"):
        opening = words.index("(", position)
        name, *between = words[position + 1 : opening]
        if between[:1] != ["as"]:
            return [], sql
        depths = accumulate((word == "(") - (word == ")") for word in words[opening:])
        position = opening + list(depths).index(0) + 1
        ctes.append((name, between == ["as", "materialized"], "".join(tokens[opening + 1 : position - 1])))
    return ctes, "".join(tokens[position:])


def _tokens(sql: str) -> list[Token]:
    """The whole text in pieces. What comes before the first token counts as a comment."""
    encoded = sql.encode()
    starts = [(0, duckdb.token_type.comment), *duckdb.tokenize(sql)]
    ends = [start for start, _ in starts[1:]] + [len(encoded)]
    tokens, line = [], 1
    for (start, kind), end in zip(starts, ends, strict=True):
        tokens.append((encoded[start:end].decode(), kind, file_line(sql, line)))
        line += encoded.count(b"\n", start, end)
    return tokens


def word_line(sql: str, *words: str) -> int | None:
    """The file's line where one of these words first stands outside a comment."""
    code = re.sub(r"(?s)--[^\n]*|/\*.*?\*/|'[^']*'", lambda found: "\n" * found[0].count("\n"), sql)
    found = words and re.search(rf"(?i)(?<![\w$])({'|'.join(map(re.escape, words))})(?!\w)", code)
    return file_line(sql, code.count("\n", 0, found.start()) + 1) if found else None


def _statement_lines(tokens: list[Token]) -> list[int]:
    code = [(";", 0), *((token.strip(), line) for token, kind, line in tokens if kind != duckdb.token_type.comment)]
    return [line for (before, _), (token, line) in pairwise(code) if before == ";" and token != ";"]


def _refuse_quoted(token: str, placeholders: Collection[str], line: int) -> None:
    for placeholder in re.findall(r"\$(\w+)", token):
        if placeholder in placeholders:
            name = placeholder.split("__")[0]
            raise LineError(
                f"{{{{ {name} }}}} is in quotes. It becomes a bound value, so write it without them; "
                f"for a pattern, write '%' || {{{{ {name} }}}} || '%'.",
                line,
            )


def brief(error: duckdb.Error) -> str:
    """DuckDB's message without its copy of the SQL, whose line numbers are not the file's."""
    return re.split(r"\n+LINE \d+:|\s+Candidate functions:", str(error))[0].strip()


def error_line(error: duckdb.Error) -> int | None:
    """The line of the SQL that DuckDB objects to, when it says."""
    found = re.search(r"\nLINE (\d+):", str(error))
    return int(found[1]) if found else None
