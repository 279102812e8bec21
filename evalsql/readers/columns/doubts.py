"""A column can have a score's name and hold something else: an answer, a count, or the model's confidence."""

from collections import Counter
from collections.abc import Sequence

from evalsql.readers.case_fields import FIELDS
from evalsql.readers.columns import casts, kinds, names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.read_options import ReadOptions, map_flag
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.text import note

OUTPUTS = f"output {FIELDS['output'].synonyms} {names.OUTPUTS}"
LABELS = f"expected {FIELDS['expected'].synonyms} {names.LABELS}"
YES_OR_NO = ("correct", "is_correct", "passed", "pass")
MARKS = {"0", "1", "0.0", "1.0", *casts.RIGHT, *casts.WRONG, *casts.ABSENT}
# Fewer right answers than this show nothing about how they are scored.
FEW = 3


def answers(table: StagedTable) -> list[Column]:
    """A `correct` that often equals the output is the right answer. Likewise, a `result` may be the output."""
    found = []
    for name, partners in (("correct", OUTPUTS), ("result", LABELS)):
        column, other = (names.first_column(own, table.columns) for own in (name, f"{partners} answer"))
        if column and other:
            pairs = list(zip(*kinds.first_rows(table, [column, other]).values(), strict=True))
            equal = sum(one == two and (one or "").lower() not in MARKS for one, two in pairs)
            found += [column] if equal and 10 * equal >= len(pairs) else []
    return found


def is_vague(table: StagedTable, column: Column) -> bool:
    """Such a column hides no other metric: `success` may say only that the case ran, and `passed` may count tests."""
    if column.key in YES_OR_NO:
        return _beyond_yes_or_no(table, column) is not None
    is_number = column.key in ("value", "result", "grade", "outcome") and kinds.of_column(table, column) == "number"
    return is_number or column.key == "success"


def _beyond_yes_or_no(table: StagedTable, column: Column) -> str | None:
    values = kinds.first_values(table, column)
    return next((value for value in values if value.removeprefix("-").isdecimal() and int(value) not in (0, 1)), None)


def comparing(columns: Sequence[Column]) -> tuple[Column, Column, str] | None:
    """The output, what was expected, and the flags that score the one by the other."""
    output = names.first_column(f"{OUTPUTS} result answer", columns)
    expected = names.first_column(f"{LABELS} answer correct", [each for each in columns if each != output])
    if not (output and expected):
        return None
    fields = {"output": output, "expected": expected}
    unusual = (
        map_flag(name, column.name)
        for name, column in fields.items()
        if not names.among(column.name, f"{name} {FIELDS[name].synonyms}")
    )
    return output, expected, " ".join(["--exact-match", *unusual])


def tell(tables: Sequence[ResultTable], options: ReadOptions) -> None:
    """Of each score that was taken for its name alone."""
    if not (options.score or options.map.get("score") or options.exact_match or options.compute):
        for table in tables:
            _tell(table)


def _tell(table: ResultTable) -> None:
    if len(table.scores) != 1 or table.is_of_harness or table.recipe or table.declared or "metric" in table.fields:
        return
    column = table.scores[0].column
    if column.key in YES_OR_NO and (value := _beyond_yes_or_no(table, column)):
        as_mark = f"It counts in the mean unless it is declared to mean no verdict, as by --unscored={value}."
        as_count = "If it is no score, name the column that is with --score COLUMN."
        note(f"{table.name}: '{column.name}' has the value {value}. {as_mark if int(value) < 0 else as_count}")
    elif column.key in ("score", "value", "grade", "success") and (compared := comparing(table.columns)):
        output, expected, flags = compared
        rows = list(zip(*kinds.first_rows(table, [column, output, expected]).values(), strict=True))
        right = Counter(score for score, one, two in rows if one and one == two and len(one) < kinds.CHARACTERS)
        if not FEW <= right.total() < len(rows):
            return
        # A score gives right answers one mark, and some wrong answer another.
        if 2 * max(right.values()) <= right.total() or len({score for score, *_ in rows}) == 1:
            note(
                f"{table.name}: '{column.name}' is read as the score, but does not follow whether '{output.name}' "
                f"equals '{expected.name}'. To score by that instead, add {flags}."
            )
