"""Reads every source of results into parts: tables whose columns have been given their meanings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.readers import harnesses
from evalsql.readers.fields import Vocabulary
from evalsql.readers.layout import Layout, lay_out
from evalsql.readers.normalise import normalising_select
from evalsql.readers.options import ReadOptions
from evalsql.readers.run import NoScores
from evalsql.readers.runs import load_run, run_layout
from evalsql.readers.sources import TABLE_SUFFIX, Source, expand
from evalsql.readers.staging import Staging
from evalsql.readers.table import Table
from evalsql.readers.tables import FORMATS, read_tables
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
        if not source.found_in and not reason.quiet:
            raise reason
        self.reasons[source] = reason

    def report(self, read: Sequence[Source], given: Sequence[Any]) -> None:
        """Refuse a folder that gave nothing, and say what was left out of the others."""
        fruitful = {source.found_in for source in read}
        for source, reason in sorted(self.reasons.items(), key=lambda item: item[1].quiet):
            if not read or (source.found_in and source.found_in not in fruitful):
                raise reason
        if not read:
            raise EvalsqlError(
                f"There are no result files in {listing(map(str, given))}. Give tables or a harness's per-case logs."
            )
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
    others = _load_runs(staging, expand(given, staging.scratch), options, passed_over)
    parts = [Part(table, run_layout(staging.fetch, table, options.map)) for table in staging.take_tables()]
    forced_format = options.reader if options.reader in FORMATS else None
    for table in read_tables(staging, others, vocabulary, forced_format, passed_over):
        parts.append(Part(table, lay_out(staging.fetch, table, vocabulary, is_wide=bool(options.score))))
    passed_over.report([origin.source for part in parts for origin in part.table.origins], given)
    return parts


def note_columns(parts: Sequence[Part]) -> None:
    """Say which column was taken for what, where the names differ."""
    for part in parts:
        if taken := [f"'{column}' as {name}" for name, column in part.layout.renamed().items()]:
            note(f"{part.table.name}: took {', '.join(taken)}.")


def _load_runs(staging: Staging, sources: list[Source], options: ReadOptions, passed_over: PassedOver) -> list[Source]:
    """Stage what harnesses wrote, and give the sources that may be ordinary tables."""
    others = []
    harness_folders = defaultdict(set)
    for source in sources:
        harness = harnesses.find(source.path, options.reader) if source.path and may_be_harness(options) else None
        if harness and options.reader and source.found_in and not harnesses.find(source.file) and len(sources) > 1:
            passed_over(source, NoScores(f"{source.name} was not written by {options.reader}."))
        elif harness:
            harness_folders[source.found_in].add(source.file.parent)
            try:
                for run in harness.read(source.file):
                    load_run(staging, source, harness.name, run)
            except NoScores as reason:
                passed_over(source, reason)
        elif not source.found_in or TABLE_SUFFIX.search(source.name):
            others.append(source)
    # What lies beside a harness's logs is its settings and totals.
    beside = [each for each in others if each.found_in and each.file.parent in harness_folders[each.found_in]]
    for source in beside:
        passed_over(source, NoScores(f"{source.name} is not one of the harness's files. To read it, name it."))
    return [source for source in others if source not in passed_over.reasons]


def may_be_harness(options: ReadOptions) -> bool:
    """Naming columns means an ordinary table, unless they are all keys of a harness's `meta`."""
    if options.reader:
        return options.reader in harnesses.NAMES
    return (
        not options.score and not options.exact_match and all(path.startswith("meta.") for path in options.map.values())
    )
