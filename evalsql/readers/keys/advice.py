"""What to do about two rows with one key, judged by how they differ."""

import shlex
from typing import NamedTuple

from evalsql.readers.columns import casts, names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.read_options import map_flag
from evalsql.readers.staging.staged_table import Column

MOST_TRIED = 30
REPEATS = (
    "seed sample sample_idx sample_index sample_no iteration iter round try run_idx run_index run_number completion_id"
)
PARTS = "turn step part question_index subtask task topic subject category domain language lang source"
METRICS = "criterion criteria aspect dimension evaluator scorer measure check judge"
CHOICES = (
    "If they are repeats, add --duplicates repeats, or number them in a column and add --map repeat=COLUMN. "
    "If the later corrects the earlier, add --duplicates last."
)
OTHER_RUNS = "If these are different runs, ingest each with an --arm of its own"


class Row(NamedTuple):
    table: ResultTable
    origin: int
    row: int

    def text(self, column: Column) -> str | None:
        where = f"_origin = {self.origin} and _row = {self.row}"
        return self.table.fetch(f"select min({casts.text(column)}) from {self.table.relation} where {where}")[0][0]  # type: ignore[no-any-return]


def on_duplicates(first: Row, second: Row) -> str:
    table, is_one_file = first.table, first[:2] == second[:2]
    if is_one_file and (run := table.origins[first.origin].run) and run.recipe:
        return CHOICES
    if table.is_of_harness or second.table.is_of_harness:
        return "Remove one of them." if is_one_file else f"{OTHER_RUNS}; else give only one of them."
    case = _part(table.fields["case_id"])
    asked, other_asked = table.asked, second.table.asked
    if not (asked and other_asked and first.text(asked) != second.text(other_asked)):
        asked = None
    column = _telling(first, second) if table is second.table else None
    if column and (advice := _by_column(table, column, case, has_other_input=bool(asked))):
        return advice
    if is_one_file:
        return f"Their inputs differ, so pair on those with {map_flag('case_id', asked.name)}." if asked else CHOICES
    one, other = (each.table.origins[each.origin].file for each in (first, second))
    place = "{folder}" if one.stem == other.stem else "{file}"
    tasks = f"add {map_flag('case_id', f'{place}/{case}')}."
    if asked:
        return f"Their inputs differ, so the ids restart in each file: {tasks}"
    restarted = "" if table.asked else f" If the ids restart in each file, {tasks}"
    return (
        f"{OTHER_RUNS}. If they are repeats, add --duplicates repeats. If the later corrects the earlier, add "
        f"--duplicates last.{restarted}"
    )


def of_runs(table: ResultTable) -> str | None:
    """The template that makes each date's rows a run, if there are dates."""
    time, arm = names.first_column(names.TIMES, table.others), table.fields.get("arm")
    if time is None or table.is_of_harness or "arm" in table.why:
        return None
    text = casts.text(time)
    each_file = f"select 1 from {table.relation} group by _origin having count(distinct {text}) <> 1 limit 1"
    return None if table.fetch(each_file) else shlex.quote(f"{_part(arm) if arm else '{file}'}@{{{time.name}}}")


def _telling(first: Row, second: Row) -> Column | None:
    """The column with the fewest values that tells most of the duplicates apart."""
    table = first.table
    columns = [*table.others[:MOST_TRIED], *filter(None, [table.fields.get("slice")])]
    key = ", ".join(
        table.value(name) for name in ("arm", "dataset", "metric", "case_id", "repeat") if name in table.fields
    )
    key += ", _origin" * (first.origin == second.origin)
    [(rows, keys)] = table.fetch(
        f"select sum(n), count(*) from (select count(*) as n from {table.relation} group by {key})"
    )
    found = {}
    for column in (each for each in columns if first.text(each) != second.text(each) and not names.is_score(each.name)):
        text = casts.text(column)
        apart = (
            f"select count(*), count(distinct own) from (select distinct {key}, {text} as own from {table.relation})"
        )
        [(told_apart, values)] = table.fetch(apart)
        if 2 * values <= rows and rows - told_apart <= (rows - keys) // 3:
            found[column] = values
    return min(found, key=found.__getitem__, default=None)


def _by_column(table: ResultTable, column: Column, case: str, *, has_other_input: bool) -> str:
    name, arm = column.name, table.fields.get("arm")
    told = f"They differ by '{name}'"
    as_case, as_repeat = map_flag("case_id", f"{{{name}}}/{case}"), map_flag("repeat", name)
    if names.among(name, names.TIMES):
        as_run = map_flag("arm", f"{_part(arm) if arm else '{file}'}@{{{name}}}")
        return f"{told}. If each of its values is a run, add {as_run}. {CHOICES}"
    if names.among(name, REPEATS):
        return f"{told}, so add {as_repeat}."
    if names.among(name, PARTS) or column == table.fields.get("slice"):
        return f"{told}, so add {as_case}."
    if names.among(name, METRICS) and "metric" not in table.fields and len(table.scores) == 1:
        return f"{told}. To compare on each, add {map_flag('metric', name)}; to average them, {as_repeat}."
    as_arm = map_flag("arm", f"{_part(arm)}/{{{name}}}" if arm else name)
    repeated = "" if has_other_input else f" If it numbers repeats, add {as_repeat}."
    return f"{told}. If that is what was evaluated, add {as_arm}. If it is part of the case, add {as_case}.{repeated}"


def _part(column: Column) -> str:
    return column.name if "{" in column.name else f"{{{column.name}}}"
