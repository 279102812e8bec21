"""Finds, among a table's other columns, why a case got its score and how much work an agent did."""

from collections.abc import Iterator, Sequence

from evalsql.readers.case_fields import EXPLAINING, is_reason
from evalsql.readers.columns.normalising import ResultTable, Score
from evalsql.readers.columns.paths import beside
from evalsql.readers.staging.staged_table import Column
from evalsql.text import snake_case


def add_reasons(table: ResultTable) -> None:
    """Give each score its columns for these keys of `meta`."""
    mapped = {key: table.fields.get(key) for key in EXPLAINING if key in table.mapped}
    # A column with the key's own name is in `meta` already.
    free = [key for key in EXPLAINING if key not in mapped and all(key != each.name for each in table.others)]
    shared = {key: _first(table.others, (key, *EXPLAINING[key])) for key in free if key != "reason"}
    if "reason" in free:
        shared["reason"] = next((column for column in _ranked(table.others) if is_reason(column.key)), None)
    for score in [*table.scores, None]:
        own = next(_own(table, score), None) if score else None
        chosen = shared | ({"reason": own} if own else {}) | mapped
        table.explaining[score] = {key: column for key, column in chosen.items() if column}


def _own(table: ResultTable, score: Score) -> Iterator[Column]:
    """As `tone_reason` is for `tone` or `tone_score`, and `tone.reason` for `tone.score`."""
    name = snake_case(score.metric or "").removesuffix("_score")
    for column in _ranked(table.others) if name else ():
        rest = f"_{column.key}_".replace(f"_{name}_", "_", 1).strip("_")
        if rest != column.key and is_reason(rest):
            yield column
    siblings = _ranked(beside(table, score.column))
    yield from (each for each in siblings if is_reason(snake_case(each.name.rpartition(".")[2])))


def _ranked(columns: Sequence[Column]) -> list[Column]:
    """A bare `reasoning` may be the model's own, so it comes last."""
    return sorted(columns, key=lambda column: (column.key == "reasoning", not column.key.endswith("reason")))


def _first(columns: Sequence[Column], keys: Sequence[str]) -> Column | None:
    return next((column for key in keys for column in columns if column.key == key), None)
