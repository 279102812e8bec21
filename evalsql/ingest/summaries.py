"""The one pass over incoming rows: it checks their values, and sums them up by origin, series and task."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.sql_files import statement
from evalsql.readers.case_fields import of_kind
from evalsql.readers.columns import casts
from evalsql.readers.columns.normalising import Check, ResultTable
from evalsql.readers.columns.scores import advice_on_lists
from evalsql.readers.harness_tables import notes
from evalsql.readers.staging.staged_table import RowOrigin, StagedTable
from evalsql.sqltext import literal
from evalsql.text import counted, note

SHOWN_CHARACTERS = 60
TOTAL = "totals?|grand total|sum|average|avg|mean|overall"
# These could also be the names of cases, so they count only among cases whose scores vary.
FIGURE = f"{TOTAL}|summary|final|all|accuracy|score|results?|median|std|stdev|min|max"
FIGURES = f"[^a-z0-9]*(({FIGURE})[^a-z0-9]*)+"
FAILURES = re.compile(r"(?i)(.*[-_. ])?(failures|failed|errors|mistakes|incorrect|wrong|misclassified)([-_. ].*)?")
# Each text follows its length, and a null has none, so different rows never read alike. hash() collides on plain ids.
ROW_DIGEST = """md5_number(concat(
    strlen(case_id), ':', case_id, strlen(input_digest), ':', input_digest,
    strlen(expected), ':', expected, strlen(slice), ':', slice
))"""
# Summed in halves, which cannot overflow.
FINGERPRINT = f"sum(({ROW_DIGEST} >> 64)::ubigint), sum(({ROW_DIGEST} & {2**64 - 1}::uhugeint)::ubigint)"
NO_FINGERPRINT = "cast(null as bigint) as high, cast(null as bigint) as low"
# The fields of which a series records whether any row has one.
WATCHED = ("input_digest", "output", "expected", *of_kind("usage"))


class Names(NamedTuple):
    arm: str
    dataset: str
    metric: str

    def __str__(self) -> str:
        dataset = "" if self.dataset == "default" else f", dataset '{self.dataset}'"
        return f"arm '{self.arm}'{dataset}, metric '{self.metric}'"


class Counts(NamedTuple):
    """The columns of summary.sql."""

    row_count: int
    unscored: int
    bad_rows: int
    largest: float
    graded: int
    first_row: int
    last_row: int
    # Of inputs and outputs. Like the fingerprint, they are worked out only if that is asked for.
    text_bytes: int
    widest: int
    fingerprint: int | None
    filled: set[str]


@dataclass(eq=False)
class Summary:
    """The rows of one task of one series in one origin."""

    table: ResultTable
    origin_index: int
    # As the rows have them, and as they will be stored.
    written: Names
    names: Names
    task: str | None
    counts: Counts
    series_key: int = 0
    # Another file of a run that is stored already, which says less about that run.
    is_copy: bool = False
    # Its arm is a whole run, in which each model has a dataset.
    is_beside_other_models: bool = False

    @property
    def origin(self) -> RowOrigin:
        return self.table.origins[self.origin_index]

    @property
    def dataset_task(self) -> tuple[str, str | None]:
        return self.names.dataset, self.task

    @property
    def stated_arm(self) -> str:
        """The arm according to the content, or ''."""
        return self.written.arm or (self.origin.run.arm if self.origin.run else "")

    def noting(self, text: str) -> dict[str, str | None]:
        """A row of `_run_notes` about these rows."""
        return {"arm": self.names.arm, "dataset": self.names.dataset, "task": self.task, "note": text}

    def rename(self, **names: str) -> None:
        self.names = self.names._replace(**names)


def count_by(
    fetch: Callable[[str], list[Any]], keys: Sequence[str], rows: str, fingerprint: bool
) -> dict[tuple[Any, ...], Counts]:
    sums = {
        "fingerprint": FINGERPRINT if fingerprint else NO_FINGERPRINT,
        "width": "coalesce(strlen(input), 0) + coalesce(strlen(output), 0)" if fingerprint else "0",
        "watched": ", ".join(f"count({name}) as {name}" for name in WATCHED),
    }
    found = {}
    for row in fetch(statement("summary", keys=", ".join(keys), rows=rows, **sums)):
        *counts, high, low = row[len(keys) : -len(WATCHED)]
        filled = {name for name, count in zip(WATCHED, row[-len(WATCHED) :], strict=True) if count}
        found[row[: len(keys)]] = Counts._make([*counts, (high << 64) + low if fingerprint else None, filled])
    return found


def summarise(tables: Sequence[ResultTable], *, fingerprint: bool = False) -> list[Summary]:
    """Under their default names. Refuses bad values, and a call with no rows."""
    summaries = []
    for table in tables:
        found = [_summary(table, counts, *key) for key, counts in _count(table, fingerprint).items()]
        if any(summary.counts.bad_rows for summary in found):
            refuse_first(table, table.checks(table.scores))
            raise EvalsqlError(f"{table.name} changed while it was being read. Run the command again.")
        if table.is_typed or table.origins[0].reader == "json":
            _refuse_total_row(table, found)
        summaries += sorted(found, key=lambda summary: summary.origin_index)
    origins = [origin for table in tables for origin in table.origins]
    if not summaries:
        names = listing(dict.fromkeys(origin.file.name for origin in origins))
        advice = " ".join(notes(tables)) or "Check what wrote them, and export again."
        raise EvalsqlError(f"There are no rows of results in {names}. {advice}")
    if all(_is_of_failures(summary) for summary in summaries):
        raise EvalsqlError(
            f"Every score in {origins[0].file.name} is 0 and, by its name, it lists only failures, so its scores are "
            "not the run's. Give the file that has every case. If this is that file, rename it."
        )
    filled = {summary.origin.file for summary in summaries}
    if empty := [origin.file.name for origin in origins if origin.file not in filled and not origin.run]:
        note(f"There are no rows in {listing(empty)}.")
    return summaries


def _is_of_failures(summary: Summary) -> bool:
    counts, is_named_so = summary.counts, FAILURES.fullmatch(summary.origin.file.stem)
    return bool(is_named_so) and not summary.origin.run and not counts.largest and counts.unscored < counts.row_count


def count_again(table: ResultTable, summaries: Sequence[Summary], fingerprint: bool) -> None:
    """Once the table's ids have changed."""
    found = _count(table, fingerprint)
    for summary in summaries:
        summary.counts = found[summary.origin_index, *summary.written, summary.task]


def _count(table: ResultTable, fingerprint: bool) -> dict[tuple[Any, ...], Counts]:
    return count_by(table.fetch, ("_origin", *Names._fields, "task"), f"({table.select})", fingerprint)


def shown(value: str | None) -> str:
    if not value:
        return "empty"
    return f"'{value}'" if len(value) <= SHOWN_CHARACTERS else f"'{value[:SHOWN_CHARACTERS]}...'"


def refuse_first(table: StagedTable, checks: Iterable[Check]) -> None:
    """Raise for the first row that fails the first failing check."""
    for check in checks:
        failing = f"select _origin, _row, {casts.text(check.column)}, count(*) over () - 1 from {table.relation}"
        for origin, row, value, more in table.fetch(f"{failing} where {check.fails} order by _origin, _row limit 1"):
            column = "" if check.column.key == check.field else f" (column '{check.column.name}')"
            others = f" There {'is' if more == 1 else 'are'} {counted(more, 'more row')} like it." if more else ""
            rule = (check.is_of_spelling and casts.ambiguity(value or "")) or check.rule
            if check.field == "score" and (value or "").startswith("["):
                rule = f"A score is one number. {advice_on_lists(check.column.name)}"
            raise EvalsqlError(f"{table.locate(origin, row)}: {check.field}{column} is {shown(value)}.{others} {rule}")


def _summary(table: ResultTable, counts: Counts, index: int, arm: str, dataset: str, metric: str, task: str) -> Summary:
    file, run = table.origins[index].file, table.origins[index].run
    stated = dataset or (run.datasets.get(metric, "") if run else "")
    names = Names(arm or (run.arm if run else file.stem), table.dataset_of(index, stated), metric)
    return Summary(table, index, Names(arm, dataset, metric), names, task, counts)


def _refuse_total_row(table: ResultTable, summaries: Sequence[Summary]) -> None:
    """A spreadsheet's opening or closing Total or Average row would otherwise count as a case."""
    ends = {row for summary in summaries for row in (summary.counts.first_row, summary.counts.last_row)}
    end_rows = ", ".join(map(str, {-1, *ends}))
    end_ids = f"select {casts.text(table.fields['case_id'])} from {table.relation} where _row in ({end_rows})"
    if not any(re.fullmatch(FIGURES, case_id.lower()) for (case_id,) in table.fetch(end_ids)):
        return
    patterns = {"figures": literal(f"^{FIGURES}$"), "total": literal(f"^({TOTAL}):?$")}
    for origin, row, name in table.fetch(statement("total_rows", rows=f"({table.select})", **patterns)):
        raise EvalsqlError(
            f"{table.locate(origin, row)}: '{name}' is the total or mean of the other rows, not a case. "
            "Remove that row."
        )
