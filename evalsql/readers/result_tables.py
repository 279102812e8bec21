"""Reads every source of results into parts: tables whose columns have been given their meanings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalsql.errors import listing, unknown
from evalsql.readers import harnesses
from evalsql.readers.columns import casts
from evalsql.readers.columns.matching import Layout, lay_out
from evalsql.readers.columns.normalising import normalising_select
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import TABLE_SUFFIX, Source, expand, nothing_in
from evalsql.readers.formats.any_format import FORMATS, read_tables
from evalsql.readers.formats.harness_rows import load_run, run_layout
from evalsql.readers.harness_run import Harness, NoScores
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, Table
from evalsql.sqltext import literal
from evalsql.text import counted, note

READERS = ("table", *FORMATS, *harnesses.NAMES)


@dataclass(eq=False)
class Part:
    table: Table
    layout: Layout

    @cached_property
    def select(self) -> str:
        return normalising_select(self.table, self.layout)


@dataclass
class PassedOver:
    """The files in folders that hold no results. A file that the user named is never passed over."""

    reasons: dict[Source, NoScores] = field(default_factory=dict)

    def __call__(self, source: Source, reason: NoScores) -> None:
        if source.is_named and not reason.quiet:
            raise reason
        self.reasons[source] = reason

    def report(self, sources: Sequence[Source], read: Sequence[Source]) -> None:
        """Refuse a folder that gave nothing, and say what was left out of the others."""
        fruitful = {folder for source in read for folder in source.found_in}
        barren = [folder for source in sources for folder in source.found_in if folder not in fruitful]
        for source, reason in sorted(self.reasons.items(), key=lambda item: item[1].quiet):
            if not read or not set(source.found_in).isdisjoint(barren):
                raise reason
        if barren or not read:
            raise nothing_in(barren[0] if barren else sources[0].name)
        told = {source: reason for source, reason in self.reasons.items() if not reason.quiet}
        if len(told) > 3:
            note(f"Left out {counted(len(told), 'file')} with no results: {listing(source.name for source in told)}.")
        else:
            for reason in told.values():
                note(f"Left out: {reason}")


def read_parts(staging: Staging, given: Sequence[Any], options: ReadOptions) -> list[Part]:
    if options.reader and options.reader not in READERS:
        raise unknown("reader", options.reader, READERS)
    vocabulary = Vocabulary.of_results(options)
    passed_over = PassedOver()
    sources = expand(given, staging.scratch)
    others = _load_runs(staging, sources, options, passed_over)
    parts = [Part(table, run_layout(staging.fetch, table, options.map)) for table in staging.take_tables()]
    forced_format = options.reader if options.reader in FORMATS else None
    for table in read_tables(staging, others, vocabulary, forced_format, passed_over):
        layout = lay_out(staging.fetch, table, vocabulary, is_wide=bool(options.score))
        layout.others += _overridden(staging, table, layout, options)
        parts.append(Part(table, layout))
    passed_over.report(sources, [origin.source for part in parts for origin in part.table.origins])
    return parts


def _overridden(staging: Staging, table: Table, layout: Layout, options: ReadOptions) -> Iterator[Column]:
    """The columns that --arm or --dataset contradicts, which are kept like any other."""
    for name, told in (("arm", options.arm), ("dataset", options.dataset)):
        if told and (column := layout.fields.get(name)):
            differs = f"{casts.label(table, column)} not in ('', {literal(told)})"
            if staging.fetch(f"select 1 from {table.relation} where {differs} limit 1"):
                yield column


def note_reading(parts: Sequence[Part]) -> None:
    """Say, once each, what the harness readers noted, and which column was taken for a field of another name."""
    runs = [origin.run for part in parts for origin in part.table.origins if origin.run]
    for message in dict.fromkeys(message for run in runs for message in run.notes):
        note(message)
    for part in parts:
        if taken := [f"'{column}' as {name}" for name, column in part.layout.renamed().items()]:
            note(f"{part.table.name}: took {', '.join(taken)}.")


def _load_runs(staging: Staging, sources: list[Source], options: ReadOptions, passed_over: PassedOver) -> list[Source]:
    """Stage what harnesses wrote, and give the sources that may be ordinary tables. `sources` may grow."""
    others = []
    harness_folders = set()
    for source in sources:
        if harness := _harness(source, options):
            harness_folders.add(source.file.parent)
            try:
                runs = harness.read(source.file)
            except NoScores as reason:
                runs = []
                sources += _stand_ins(staging, source, reason, sources, passed_over)
            for run in runs:
                load_run(staging, source, harness.name, run)
        elif source.is_named or (TABLE_SUFFIX.search(source.name) and options.reader not in harnesses.NAMES):
            others.append(source)
    # What lies beside a harness's logs is its settings and totals.
    beside = [each for each in others if not each.is_named and each.file.parent in harness_folders]
    for source in beside:
        passed_over(source, NoScores(f"{source.name} is not one of the harness's files. To read it, name it."))
    return [source for source in others if source not in passed_over.reasons]


def _harness(source: Source, options: ReadOptions) -> Harness | None:
    if source.path is None or not may_be_harness(options):
        return None
    # --reader is forced only on files that the user named: a folder holds the harness's settings and logs too.
    found = harnesses.find(source.path, options.reader if source.is_named else None)
    return found if found and options.reader in (None, found.name) else None


def _stand_ins(
    staging: Staging, source: Source, reason: NoScores, sources: Sequence[Source], passed_over: PassedOver
) -> list[Source]:
    """The files to read in place of one that has no scores itself."""
    if not (source.is_named and reason.instead):
        passed_over(source, reason)
        return []
    known = {each.file.resolve() for each in sources if each.path}
    return expand([path for path in reason.instead if path.resolve() not in known], staging.scratch)


def may_be_harness(options: ReadOptions) -> bool:
    """Naming columns means an ordinary table, unless they are all keys of a harness's `meta`."""
    if options.reader:
        return options.reader in harnesses.NAMES
    return (
        not options.score and not options.exact_match and all(path.startswith("meta.") for path in options.map.values())
    )
