"""The one pass over incoming rows: it checks their values, and sums them up by origin, series and task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.sql_files import statement
from evalsql.readers.columns import casts, normalising
from evalsql.readers.columns.casts import Fetch
from evalsql.readers.result_tables import Part
from evalsql.readers.staging.staged_table import Origin, Table
from evalsql.sqltext import literal
from evalsql.text import counted, note

USAGE = ("tokens_in", "tokens_out", "latency_ms", "cost")
SHOWN_CHARACTERS = 60
TOTAL_WORDS = ("total", "totals", "total:", "grand total", "sum", "average", "avg", "mean", "overall")
# Each text follows its length, and a null has none, so different rows never read alike. hash() collides on plain ids.
ROW_DIGEST = """md5_number(concat(
    strlen(case_id), ':', case_id, strlen(input_digest), ':', input_digest,
    strlen(expected), ':', expected, strlen(slice), ':', slice
))"""
# Summed in halves, which cannot overflow.
FINGERPRINT = f"sum(({ROW_DIGEST} >> 64)::ubigint), sum(({ROW_DIGEST} & {2**64 - 1}::uhugeint)::ubigint)"
NO_FINGERPRINT = "cast(null as bigint) as fingerprint_high, cast(null as bigint) as fingerprint_low"


class Names(NamedTuple):
    arm: str
    dataset: str
    metric: str


class Tally(NamedTuple):
    """The columns of summary.sql."""

    row_count: int
    unscored: int
    bad_rows: int
    fingerprint_high: int | None
    fingerprint_low: int | None
    largest: float
    inputs: int
    outputs: int
    expected_answers: int
    graded: int
    tokens_in: int
    tokens_out: int
    latency_ms: int
    cost: int
    first_row: int
    last_row: int


@dataclass(eq=False)
class Group:
    """The rows of one task of one series in one origin."""

    part: Part
    origin_index: int
    # As the rows have them, and as they will be stored.
    written: Names
    names: Names
    task: str | None
    tally: Tally
    series_key: int = 0
    # Another file of a run that is stored already, which says less about that run.
    is_copy: bool = False

    @property
    def origin(self) -> Origin:
        return self.part.table.origins[self.origin_index]

    @property
    def stated_arm(self) -> str:
        """The arm according to the content, or ''."""
        return self.written.arm or (self.origin.run.arm if self.origin.run else "")

    def rename(self, **names: str) -> None:
        self.names = self.names._replace(**names)


def summarise(fetch: Fetch, parts: Sequence[Part], fingerprint: str = NO_FINGERPRINT) -> list[Group]:
    """Every part's groups, under their default names. Refuses bad values, and a call with no rows."""
    groups = []
    for part in parts:
        keys = "_origin, arm, dataset, metric, task"
        summary = statement("summary", keys=keys, fingerprint=fingerprint, rows=f"({part.select})")
        found = [_group(part, row) for row in fetch(summary)]
        if any(group.tally.bad_rows for group in found):
            raise _bad_value(fetch, part)
        if part.table.is_typed:
            _refuse_total_row(fetch, part, found)
        groups += sorted(found, key=lambda group: group.origin_index)
    origins = [origin for part in parts for origin in part.table.origins]
    filled = {group.origin.source for group in groups}
    empty = [origin.source.name for origin in origins if origin.source not in filled and not origin.run]
    if not groups:
        names = listing(dict.fromkeys(origin.source.name for origin in origins))
        notes = dict.fromkeys(message for origin in origins if origin.run for message in origin.run.notes)
        advice = " ".join(notes) or "Check what wrote them, and export again."
        raise EvalsqlError(f"There are no rows of results in {names}. {advice}")
    if empty:
        note(f"There are no rows in {listing(empty)}.")
    return groups


def locate(fetch: Fetch, table: Table, origin: int, row: int) -> str:
    """The file and line of a row, from its `_origin` and `_row`."""
    first = fetch(f"select min(_row) from {table.relation} where _origin = {origin}")[0][0]
    return table.origins[origin].locate(row - first)


def shown(value: str | None) -> str:
    if not value:
        return "empty"
    return f"'{value}'" if len(value) <= SHOWN_CHARACTERS else f"'{value[:SHOWN_CHARACTERS]}...'"


def refuse_first(fetch: Fetch, table: Table, checks: Sequence[normalising.Check]) -> None:
    """Raise for the first row that fails the first failing check."""
    for check in checks:
        failing = f"select _origin, _row, {casts.text(check.column)}, count(*) over () from {table.relation}"
        for origin, row, value, count in fetch(f"{failing} where {check.fails} order by _origin, _row limit 1"):
            column = "" if check.column.key == check.field else f" (column '{check.column.name}')"
            others = (
                f" There {'is' if count == 2 else 'are'} {counted(count - 1, 'more row')} like it." if count > 1 else ""
            )
            rule = (check.is_of_spelling and casts.ambiguity(value or "")) or check.rule
            raise EvalsqlError(
                f"{locate(fetch, table, origin, row)}: {check.field}{column} is {shown(value)}.{others} {rule}"
            )


def _group(part: Part, row: tuple[Any, ...]) -> Group:
    index, arm, dataset, metric, task, *tally = row
    origin = part.table.origins[index]
    run = origin.run
    names = Names(
        arm or (run.arm if run else origin.source.stem), dataset or (run and run.dataset) or "default", metric
    )
    return Group(part, index, Names(arm, dataset, metric), names, task, Tally(*tally))


def _refuse_total_row(fetch: Fetch, part: Part, groups: Sequence[Group]) -> None:
    """A spreadsheet's closing Total or Average row would otherwise count as a case."""
    last_rows = ", ".join(map(str, {-1, *(group.tally.last_row for group in groups)}))
    last_ids = (
        f"select {casts.text(part.layout.fields['case_id'])} from {part.table.relation} where _row in ({last_rows})"
    )
    if not any(case_id.strip().lower() in TOTAL_WORDS for (case_id,) in fetch(last_ids)):
        return
    words = ", ".join(map(literal, TOTAL_WORDS))
    for origin, row, name in fetch(statement("total_rows", rows=f"({part.select})", words=words)):
        raise EvalsqlError(
            f"{locate(fetch, part.table, origin, row)}: '{name}' is the total or mean of the rows above it, not a "
            "case. Remove that row."
        )


def _bad_value(fetch: Fetch, part: Part) -> EvalsqlError:
    refuse_first(fetch, part.table, normalising.checks(part.table, part.layout, part.layout.scores))
    return EvalsqlError(f"{part.table.name} changed while it was being read. Run the command again.")
