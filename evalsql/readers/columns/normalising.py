"""The one normalising step: SQL that gives any table's rows the columns of a result. It runs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalsql.readers.columns import casts
from evalsql.readers.columns.casts import NO_TEXT, Spelling
from evalsql.readers.columns.matching import NUMBER_FIELDS, Layout, Score
from evalsql.readers.staging.staged_table import Column, Table
from evalsql.sqltext import literal

WHOLE_TYPES = {"repeat": ("integer", 2**31), "tokens_in": ("bigint", 2**53), "tokens_out": ("bigint", 2**53)}
NO_ERROR = ("", "false", "0", "none", "null", "nan")


@dataclass(frozen=True)
class Check:
    """A condition under which a row is refused."""

    field: str
    column: Column
    fails: str
    rule: str
    # It fails on text that could not be read as one number.
    is_of_spelling: bool = False


def normalising_select(table: Table, layout: Layout) -> str:
    """A row for each score, with `_origin`, `_row`, and `_is_bad` for one that fails a check.

    `arm` and `dataset` are '' where the table does not say, as their defaults depend on the origin.
    """
    selects = [_select(table, layout, score) for score in layout.scores] or [_select(table, layout, None)]
    return "\nunion all\n".join(selects)


def checks(table: Table, layout: Layout, scores: Sequence[Score]) -> list[Check]:
    found = []
    for name in ("case_id", "arm", "metric"):
        if column := layout.fields.get(name):
            blank = f"coalesce({casts.label(table, column)}, '') = ''"
            found.append(Check(name, column, blank, f"Every row needs its {name}: fill it in, or remove the row."))
    for score in scores:
        rule = (
            "A score is a finite number, true or false, PASS or FAIL, or C or I. Leave it empty for an unscored case."
        )
        found.append(Check("score", score.column, _not_finite(_score(layout, score)), rule, is_of_spelling=True))
        if score.column in layout.percentages:
            unsigned = f"abs({_score(layout, score)}) > 1 and not contains({casts.text(score.column)}, '%')"
            found.append(
                Check("score", score.column, unsigned, "Other rows have a percent sign: give it to all or none.")
            )
    for name in NUMBER_FIELDS:
        if column := layout.fields.get(name):
            number = _number(layout, name)
            is_whole = name in WHOLE_TYPES
            fails = f"not ({_fits(number, name)})" if is_whole else _not_finite(number)
            kind = "whole" if is_whole else "finite"
            rule = f"It must be a {kind} number. If the column is something else, switch it off with --map {name}="
            found.append(Check(name, column, fails, rule, is_of_spelling=True))
    return found


def _select(table: Table, layout: Layout, score: Score | None) -> str:
    def label(name: str) -> str:
        return casts.label(table, layout.fields[name]) if name in layout.fields else NO_TEXT

    def text(name: str) -> str:
        if name not in layout.fields:
            return NO_TEXT
        written = casts.text(layout.fields[name])
        return f"nullif({written}, '')" if table.is_typed or name != "output" else written

    def number(name: str) -> str:
        sql = _number(layout, name) if name in layout.fields else "null"
        if name in WHOLE_TYPES:
            return f"cast(case when {_fits(sql, name)} then {sql} end as {WHOLE_TYPES[name][0]})"
        return f"cast({sql} as double)"

    error = f"case when not {casts.one_of('lower(' + text('error') + ')', NO_ERROR)} then {text('error')} end"
    output = f"coalesce({text('output')}, '')" if table.is_typed else text("output")
    exact_match = f"case when {error} is null then cast({output} = {text('expected')} as double) end"
    default_metric = literal(score.metric or "score") if score else "'exact_match'"
    columns = {
        "arm": label("arm") if "arm" in layout.fields else "''",
        "dataset": f"coalesce({label('dataset')}, '')",
        "metric": label("metric") if "metric" in layout.fields else default_metric,
        "case_id": casts.text(layout.fields["case_id"]),
        "repeat": f"coalesce({number('repeat')}, 0)",
        "score": _score(layout, score) if score else exact_match,
        "slice": f"nullif({label('slice')}, '')",
        "input": text("input"),
        "input_digest": f"coalesce({text('input_digest')}, sha256({text('input')}))",
        "expected": text("expected"),
        "output": text("output"),
        "error": error,
        **{name: number(name) for name in NUMBER_FIELDS if name != "repeat"},
        "meta": _meta(table, layout.others),
        "task": text("task"),
        "_is_bad": " or ".join(f"({check.fails})" for check in checks(table, layout, [score] if score else [])),
    }
    listed = ",\n".join(f"{sql} as {name}" for name, sql in columns.items())
    return f"select _origin, _row,\n{listed}\nfrom {table.relation}"


def _score(layout: Layout, score: Score) -> str:
    number = casts.number(score.column, layout.spellings.get(score.column, Spelling.UNSURE), is_score=True)
    if not score.nan_is_unscored:
        return number
    return f"case when lower({casts.text(score.column)}) <> 'nan' then {number} end"


def _number(layout: Layout, name: str) -> str:
    """NaN outside the score is a gap, as pandas writes one, and changes no result."""
    column = layout.fields[name]
    number = casts.number(column, layout.spellings.get(column, Spelling.UNSURE), is_count=name in WHOLE_TYPES)
    if casts.is_spelled(column):
        return f"case when lower({casts.text(column)}) <> 'nan' then {number} end"
    return f"nullif({number}, {casts.NOT_A_NUMBER})"


def _not_finite(number: str) -> str:
    return f"not abs({number}) < cast('inf' as double)"


def _fits(number: str, name: str) -> str:
    return f"abs({number}) < {WHOLE_TYPES[name][1]} and {number} = floor({number})"


def _meta(table: Table, columns: Sequence[Column]) -> str:
    """The other columns as one object. An object in a column called `meta`, as in our own exports, is opened up."""
    if len(columns) == 1 and columns[0].name == "meta" and table.origins[0].run:
        return columns[0].sql
    members: dict[str, str] = {}
    opened = None
    for position, column in enumerate(columns, 1):
        name = column.name if column.name not in ("", *members) else f"{column.name or 'column'}_{position}"
        members[name] = f"nullif({column.sql}, '')" if table.is_typed else column.sql
        if name == "meta":
            whole = f"try_cast({casts.text(column)} as json)"
            opened = f"case when json_type({whole}) = 'OBJECT' then {whole} else '{{}}' end"
            members[name] = f"case when json_type({whole}) is distinct from 'OBJECT' then {members[name]} end"
    if not members:
        return "cast(null as json)"
    meta = f"json_object({', '.join(f'{literal(name)}, {members[name]}' for name in sorted(members))})"
    if opened is None and all(column.name for column in columns):
        return meta
    # Merging drops null members, such as the nameless columns that trailing separators make.
    return f"cast(nullif(cast(json_merge_patch({opened or literal('{}')}, {meta}) as varchar), '{{}}') as json)"
