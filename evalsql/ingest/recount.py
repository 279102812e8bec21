"""Checks what was read against the totals that the harness itself reported."""

from collections.abc import Iterator, Sequence

from evalsql.ingest.sql_files import statement
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.harness_run import Total
from evalsql.text import counted, note

DIFFERENCES_LISTED = 10


def recount(tables: Sequence[ResultTable]) -> int:
    """Tell of each total that differs, and give how many agree. Owners shorten logs, so a difference is no refusal."""
    differences = [difference for table in tables for difference in _differences(table)]
    found = list(filter(None, differences))
    for difference in found[:DIFFERENCES_LISTED]:
        note(difference)
    if len(found) > DIFFERENCES_LISTED:
        note(f"{counted(len(found) - DIFFERENCES_LISTED, 'more total')} differ too.")
    return len(differences) - len(found)


def _differences(table: ResultTable) -> Iterator[str | None]:
    origins = table.origins
    totals = [(index, total) for index, origin in enumerate(origins) if origin.run for total in origin.run.totals]
    if not totals:
        return
    rows = table.fetch(statement("recount", rows=table.select))
    counts = {(index, metric, task): rest for index, metric, task, is_overall, *rest in rows if is_overall or task}
    for index, total in totals:
        cases, case_mean, row_mean = counts.get((index, total.metric, total.task), (0, None, None))
        yield _difference(origins[index].file.name, total, cases, row_mean if total.over_rows else case_mean)


def _difference(name: str, total: Total, cases: int, mean: float | None) -> str | None:
    agrees = mean is not None and abs(mean - total.mean) <= total.tolerance * max(1, abs(total.mean))
    if agrees and total.cases in (None, cases):
        return None
    task = f" on {total.task}" if total.task else ""
    theirs = f"{total.mean:.6g}" + (f" over {counted(total.cases, 'case')}" if total.cases is not None else "")
    ours = f"{'no score' if mean is None else format(mean, '.6g')} over {counted(cases, 'case')}"
    return f"{name}: the recount of {total.metric}{task} gives {ours}, but the harness reported {theirs}."
