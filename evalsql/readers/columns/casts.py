"""SQL that turns a column of any type into text or a number, the way people write them."""

import re
from collections.abc import Sequence
from typing import Literal

from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal

NO_TEXT = "cast(null as varchar)"
NOT_A_NUMBER = "cast('nan' as double)"
EXACT_TYPES = ("double", "boolean", "tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger")
GOOD = ("pass", "passed", "correct", "success", *"c✓✔✅", "✅ pass", "✓ pass", "✅ correct", "✓ correct")
BAD = ("fail", "failed", "incorrect", "wrong", "failure", *"i✗✘❌", "❌ fail", "✗ fail", "❌ incorrect", "✗ incorrect")
# Some tools keep even one sample's verdict in a list.
RIGHT = ("true", "t", "yes", "y", "wahr", "vrai", "[true]", *GOOD)
WRONG = ("false", "f", "no", "n", "falsch", "faux", "[false]", *BAD)
# Unlike true and yes, these say which of the two is good.
VERDICTS = (*GOOD, *BAD)
# In a column of statuses, these cases got no verdict.
NOT_JUDGED = ("error", "errored", "skip", "skipped", "timeout", "cancelled", "canceled", "pending", "not run")
ABSENT = ("", "na", "n/a", "<na>", "null", "none", "-")

# 1,234 and 1.234 can each be read two ways. Every other spelling shows which mark is the decimal one.
EITHER = "^[-+]?[1-9][0-9]{0,2}[MARK][0-9]{3}$"
DECIMAL = "^[-+]?([0-9]*|[1-9][0-9]{0,2}([GROUP][0-9]{3})+)[MARK][0-9]+(e[-+]?[0-9]+)?$"
WITH_MARKS = DECIMAL + "|^[-+]?[1-9][0-9]{0,2}([GROUP][0-9]{3})+$"
# Currency and percent signs at either end, and spaces or apostrophes between thousands.
ORNAMENTS = "^[$€£¥][ \u00a0]?|[ \u00a0\u202f]?[%$€£¥]$"
SPACES = "[ '\u2019\u00a0\u202f]([0-9]{3})"
# How a column of text writes its numbers: as a cast reads them, or with which decimal mark.
Spelling = Literal["plain", "point", "comma", "unsure"]


def text(column: Column) -> str:
    if column.is_json:
        return f"json_extract_string({column.sql}, '$')"
    if column.is_nested:
        return f"cast(to_json({column.sql}) as varchar)"
    if column.type.id in ("double", "float"):
        # A column of whole numbers with a gap in it reaches us from pandas as floats.
        return f"regexp_replace(cast({column.sql} as varchar), '[.]0$', '')"
    return column.sql if column.type.id == "varchar" else f"cast({column.sql} as varchar)"


def label(table: StagedTable, column: Column) -> str:
    """A name, without the spaces that stray around one that is typed."""
    return f"trim({text(column)})" if table.is_typed else text(column)


def one_of(sql: str, words: Sequence[str]) -> str:
    return f"{sql} in ({', '.join(map(literal, words))})"


def number(column: Column, spelling: Spelling = "unsure", *, is_score: bool = False, is_count: bool = False) -> str:
    """A double: null for a blank, and NaN for text that is not a number or could be either of two."""
    if column.type.id in EXACT_TYPES:
        return f"cast({column.sql} as double)"
    if not is_spelled(column):
        # Through text, a FLOAT 0.1 stays 0.1.
        return f"cast(cast({column.sql} as varchar) as double)"
    written = text(column)
    if spelling == "plain":
        return f"try_cast({written} as double)"
    word = word_of(written)
    cases = [f"when {written} is null then null"]
    if spelling != "comma" and not is_count:
        cases.append(f"when {castable(written)} then cast({written} as double)")
    if is_score:
        cases += [f"when {one_of(word, RIGHT)} then 1", f"when {one_of(word, WRONG)} then 0"]
    cases.append(f"when {one_of(word, ABSENT)} then null")
    digits = _digits(_bare(written), _in_doubt(spelling, is_score, is_count))
    # An exponent divides by 100 exactly, where 85.3 / 100 is off in the last digit.
    scaled = f"({digits}) || case when contains({written}, '%') then 'e-2' else '' end"
    return f"case {' '.join(cases)} else coalesce(try_cast({scaled} as double), {NOT_A_NUMBER}) end"


def is_spelled(column: Column) -> bool:
    """Whether the column's numbers, if it has any, are text."""
    return column.type.id not in (*EXACT_TYPES, "float", "decimal", "ubigint", "hugeint", "uhugeint")


def spellings(table: StagedTable, columns: Sequence[Column]) -> dict[Column, Spelling]:
    """How each column of text writes numbers, judged on every row."""
    found: dict[Column, Spelling] = dict.fromkeys(columns, "plain")
    texts = list(filter(is_spelled, found))
    if not texts:
        return found
    odd = [f"count(*) filter (where {text(each)} <> '' and not ({castable(text(each))}))" for each in texts]
    [counts] = table.fetch(f"select {', '.join(odd)} from {table.relation}")
    if not any(counts) and not table.has_semicolons:
        return found
    evidence = {column: _marks_shown(table, column) for column in texts}
    overall = set().union(*evidence.values()) or ({","} if table.has_semicolons and any(counts) else set())
    for column, count in zip(texts, counts, strict=True):
        marks = evidence[column] or overall
        if count or marks == {","}:
            found[column] = "comma" if marks == {","} else "point" if marks == {"."} else "unsure"
    return found


def _marks_shown(table: StagedTable, column: Column) -> set[str]:
    shown = [
        f"count(*) filter (where {_matches('bare', DECIMAL, mark)} and not {_matches('bare', EITHER, mark)})"
        for mark in ".,"
    ]
    marked = f"select distinct {text(column)} as written from {table.relation}"
    counts = table.fetch(f"select {', '.join(shown)} from (select {_bare('written')} as bare from ({marked}))")[0]
    return {mark for mark, count in zip(".,", counts, strict=True) if count}


def _in_doubt(spelling: Spelling, is_score: bool, is_count: bool) -> dict[str, str]:
    """What the mark in 1,234 and in 1.234 becomes: a point, or nothing. A mark that is left out is refused."""
    if is_count:
        return {",": "", ".": ""} if spelling == "comma" else {",": "", ".": "."}
    if spelling == "unsure":
        return {".": "."}
    decimal, grouping = ",." if spelling == "comma" else ".,"
    # One stray 1,234 among scores is likelier a slip than a thousand.
    return {decimal: "."} if is_score else {decimal: ".", grouping: ""}


def _digits(bare: str, in_doubt: dict[str, str]) -> str:
    """The number respelled with a decimal point and no separators, or null."""
    cases = []
    for mark in ",.":
        respelled = f"replace({bare}, '{mark}', '{in_doubt[mark]}')" if mark in in_doubt else "null"
        cases.append(f"when {_matches(bare, EITHER, mark)} then {respelled}")
    for mark, grouping in (".,", ",."):
        respelled = f"replace(replace({bare}, '{grouping}', ''), '{mark}', '.')"
        cases.append(f"when {_matches(bare, WITH_MARKS, mark)} then {respelled}")
    return f"case {' '.join(cases)} when not contains({bare}, '_') then {bare} end"


def castable(written: str) -> str:
    """DuckDB's cast takes 1_0 for ten."""
    return f"try_cast({written} as double) is not null and not contains({written}, '_')"


def word_of(written: str) -> str:
    return f"lower(trim({written}))"


def _bare(written: str) -> str:
    plain = f"regexp_replace(replace({word_of(written)}, '\u2212', '-'), {literal(ORNAMENTS)}, '', 'g')"
    return f"regexp_replace({plain}, {literal(SPACES)}, '\\1', 'g')"


def _matches(sql: str, pattern: str, mark: str) -> str:
    pattern = pattern.replace("MARK", mark).replace("GROUP", "," if mark == "." else ".")
    return f"regexp_matches({sql}, {literal(pattern)})"


def ambiguity(written: str) -> str | None:
    """What to say of a number that was refused because it could be either of two."""
    if not re.fullmatch(EITHER.replace("MARK", ".,"), written.strip()):
        return None
    decimal, whole = (re.sub("[.,]", mark, written.strip()) for mark in (".", ""))
    return f"That could be {decimal} or {whole}. Write the column's numbers with a decimal point and no separators."
