"""The columns of numbers that are no metric, so that a user who wanted one learns of it."""

import re
import shlex
from collections.abc import Collection, Sequence

from evalsql.errors import listing
from evalsql.readers.columns import kinds, names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.staging.staged_table import Column
from evalsql.text import aside, note

NOT_MEASURES = (
    f"{names.TIMES} {names.COMMITS} {names.LABELS} {names.OUTPUTS} answer seed turn turns tool_calls tstamp unnamed_0"
    " labelled_repeat"
)
TRAIT = re.compile(r"(?i:has|is|needs|requires|contains|uses)[-_ A-Z]")


def numbers(table: ResultTable, in_use: Collection[str] = ()) -> list[Column]:
    """Those that hold numbers or verdicts, or are named as if they held metrics."""
    if table.is_of_harness or table.declared:
        return []
    taken = {
        *table.knobs,
        *table.fields.values(),
        *table.explaining.get(None, {}).values(),
        *(score.column for score in table.scores),
    }
    opened = {score.column.name.partition(".")[0] for score in table.scores}
    found = []
    for column in table.others:
        name, kind = column.name, kinds.of_values(table.first_rows.get(column, ()))
        is_label = not name or column.is_partition or names.is_id(name) or names.among(name, NOT_MEASURES)
        # Where a column names each row's metric, other numbers describe the case.
        is_label = is_label or ("metric" in table.fields and not names.names_score(name))
        holds_scores = kind in ("object", "list") and names.is_group(name) and name not in opened
        is_free = column not in taken and name not in in_use and not is_label
        if is_free and (kind in kinds.SCORES or holds_scores) and not _describes_case(table, name, kind):
            found.append(column)
    return found


def _describes_case(table: ResultTable, name: str, kind: kinds.Kind) -> bool:
    """A table with a metric column has all its metrics there. Beside a score column, a yes or no is a trait."""
    if "metric" in table.fields:
        return True
    return kind == "verdict" and "score" not in table.why and bool(TRAIT.match(name)) and not names.names_score(name)


def tell(tables: Sequence[ResultTable], in_use: Collection[str], *, were_chosen: bool) -> None:
    """One that is named like a metric bears on the result, unless the user chose others."""
    unused = list(dict.fromkeys(column.name for table in tables for column in numbers(table, in_use)))
    if not unused:
        return
    likely = [name for name in unused if names.names_score(name)]
    example = f"--score {shlex.quote((likely or unused)[0])}"
    say = note if likely and not were_chosen else aside
    listed = listing(dict.fromkeys([*likely, *unused]))
    say(f"Not read as metrics: {listed}. To choose the metrics, name each, as in {example}.")
