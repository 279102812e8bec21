"""What would be read from some files and why, without storing or comparing anything."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import file_arms, run_arms, series
from evalsql.ingest.summaries import Summary, summarise
from evalsql.readers import harness_tables
from evalsql.readers.columns import doubts, unused
from evalsql.readers.columns.names import squashed
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import complete, read_results
from evalsql.readers.staging.loading import Staging
from evalsql.text import collecting_notes, counted, holding_notes, one_line, release_notes

MOST_LISTED = 20
OPTIONS = {
    "--map FIELD=COLUMN": "take a field from another column, a dotted path or a template",
    "--score COLUMN": "choose the metrics, one flag each",
    "--rows PATH": "read other rows of a JSON document",
    "--arm-columns A,B": "read columns as arms",
    "--knobs A,B": "read columns as the arm's configuration",
    "--duplicates repeats|last": "say what rows with one key are",
    "--reader NAME|FILE": "force a format, or reshape the records with SQL or a recipe",
}


@dataclass(frozen=True)
class PeekedTable:
    """Files with the same columns. Each of `fields` has a `field`, the `column` it is from, and `why`."""

    files: list[str]
    reader: str
    rows_path: str
    fields: list[dict[str, str]]
    # The columns that go to `meta`, and those of them that could be metrics.
    meta: list[str]
    unused: list[str]
    recipe: str | None = None


@dataclass(frozen=True)
class Peeked:
    """Each of `series` has an `arm`, `dataset`, `metric`, `rows` and `unscored`. `problem` is what would be refused."""

    tables: list[PeekedTable] = field(default_factory=list)
    series: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str | None = None

    def __str__(self) -> str:
        blocks = [list(_table_lines(table)) for table in self.tables[:MOST_LISTED]]
        blocks += [[f"... and {counted(len(self.tables) - MOST_LISTED, 'more table')}"]] * (
            len(self.tables) > MOST_LISTED
        )
        if self.series:
            rows = [
                [f"{value:,}" if isinstance(value, int) else value for value in each.values()] for each in self.series
            ]
            more = [f"  ... and {len(rows) - MOST_LISTED:,} more"] * (len(rows) > MOST_LISTED)
            blocks.append(["Would be read:", *_aligned([list(self.series[0]), *rows[:MOST_LISTED]]), *more])
        blocks += [[f"Note: {one_line(message)}" for message in self.notes]] * bool(self.notes)
        blocks.append(["To read it otherwise:", *_aligned([list(each) for each in OPTIONS.items()])])
        return "\n\n".join("\n".join(block) for block in blocks)


def peek(given: Sequence[Any], options: ReadOptions) -> Peeked:
    tables: list[ResultTable] = []
    summaries: list[Summary] = []
    problem = None
    with store.empty() as connection, Staging(connection) as staging, holding_notes(), collecting_notes() as notes:
        try:
            with options.explained():
                tables = read_results(staging, given, options)
                complete(staging, [tables], options)
                doubts.tell(tables, options)
                summaries = summarise(tables)
                run_arms.name_as_told(summaries, options)
            if options.arm is None:
                file_arms.tell_files_apart(summaries)
                run_arms.tell_runs_apart(summaries)
            series.Incoming(staging, summaries).check()
        except EvalsqlError as error:
            problem = str(error)
        release_notes(are_shown=True)
        described = []
        with suppress(EvalsqlError):
            described = [_described(table) for table in tables]
        return Peeked(described, _series(summaries), [*notes, *harness_tables.notes(tables)], problem)


def _described(table: ResultTable) -> PeekedTable:
    files, reader = list(dict.fromkeys(origin.file.name for origin in table.origins)), table.origins[0].reader
    if run := table.origins[0].run:
        # Every harness's and recipe's rows share one table.
        readers = ", ".join(dict.fromkeys(origin.reader for origin in table.origins))
        return PeekedTable(files, readers, "", [], [], [], run.recipe)
    taken = [(name, name, column) for name, column in table.fields.items()]
    taken += [("score", f"metric {each.metric}" if each.metric else "score", each.column) for each in table.scores]
    taken += [("knob", "knob", column) for column in table.knobs]
    fields = [
        {"field": label, "column": column.name, "why": _why(table, name, column.name)} for name, label, column in taken
    ]
    fields += [
        {"field": f"metric {each.metric}", "column": "expected, output", "why": "computed"} for each in table.computed
    ]
    if "arm" not in table.fields:
        fields.append({"field": "arm", "column": "{file}", "why": "no column names it"})
    meta = [column.name for column in table.others if column.name]
    numbers, recipe = [each.name for each in unused.numbers(table)], table.recipe.name if table.recipe else None
    return PeekedTable(files, reader, table.rows_path, fields, meta, numbers, recipe)


def _why(table: ResultTable, name: str, column: str) -> str:
    if name in table.why:
        return table.why[name]
    if name in table.mapped or name == "knob":
        return "an option says so"
    return "its own name" if squashed(column) == squashed(name) else "a usual name for it"


def _series(summaries: Sequence[Summary]) -> list[dict[str, Any]]:
    counts: dict[Any, Counter[str]] = defaultdict(Counter)
    for summary in summaries:
        counts[summary.names].update(rows=summary.counts.row_count, unscored=summary.counts.unscored)
    return [{**names._asdict(), **own} for names, own in sorted(counts.items())]


def _table_lines(table: PeekedTable) -> Iterator[str]:
    more = f" and {len(table.files) - 1:,} more like it" if len(table.files) > 1 else ""
    where = f", with the rows at '{table.rows_path}'" if table.rows_path else ""
    by = f"by the recipe '{table.recipe}'"
    how = by if table.recipe == table.reader else f"as {table.reader}{where}{f', {by}' if table.recipe else ''}"
    yield one_line(f"{table.files[0]}{more}: read {how}")
    if table.fields:
        yield from _aligned([["field", "from", "why"], *(list(each.values()) for each in table.fields)])
    if table.meta:
        yield one_line(f"  Kept in meta: {listing(table.meta)}")
    if table.unused:
        yield one_line(f"  Unused, but could be metrics: {listing(table.unused)}")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
