"""What ingest found out about an arm's results, told again with each result that rests on them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.text import counted, note

MOST_TOLD = 10
_STORED = """
select arm, dataset, metric, problem from _totals where problem is not null
union all select arm, dataset, null, note from _run_notes"""


class ArmNote(NamedTuple):
    arm: str
    dataset: str
    # None for a reader's note, which bears on every metric.
    metric: str | None
    text: str


def tell_stored(connection: DuckDBPyConnection, comparisons: Sequence[Mapping[str, Any]], *, in_place: bool) -> None:
    """Those on the compared results. Files in place had no ingest, so a query that compares nothing gets them all."""
    if not (comparisons or in_place):
        return
    stored = list(map(ArmNote._make, connection.execute(_STORED).fetchall()))
    if stored and comparisons:
        compared = {
            (row[side], row["dataset"], metric)
            for row in comparisons
            for side in ("baseline", "candidate")
            for metric in (row["metric"], None)
        }
        stored = [each for each in stored if each[:3] in compared]
    tell([each for each in stored if each.metric is not None])
    tell([each for each in stored if each.metric is None], rest="on how the files were read. --dataset narrows them")


def refuse_bare_figure(connection: DuckDBPyConnection, metric: str) -> None:
    """For a metric that has no rows, say so if a harness did report it."""
    if connection.execute("from _totals where metric = ? limit 1", [metric]).fetchall():
        raise EvalsqlError(
            f"The harness reported '{metric}' only as a total, which cannot be rebuilt from cases, so it has no "
            "interval and no verdict. `evalsql run harness_totals BASELINE CANDIDATE` shows both arms' figures."
        )


def tell(notes: Iterable[ArmNote], rest: str = "on recounts. `evalsql run harness_totals` lists each total") -> None:
    arms = defaultdict(set)
    for each in notes:
        arms[each.text].add(each.arm)
    sentences = sorted(f"{listing(sorted(names))}: {text}" for text, names in arms.items())
    for sentence in sentences[:MOST_TOLD]:
        note(sentence)
    if sentences[MOST_TOLD:]:
        note(f"And {counted(len(sentences) - MOST_TOLD, 'more note')} {rest}.")
