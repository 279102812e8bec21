"""Reads all that the user gave as results, whether a harness wrote it or not."""

from collections.abc import Callable, Sequence
from typing import Any

from evalsql.errors import listing
from evalsql.readers import harness_tables, keys, registry
from evalsql.readers.columns import casts, doubts, ids, matching, unused
from evalsql.readers.columns.names import squashed
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import InputFile, expand, nothing_in
from evalsql.readers.formats import any_format
from evalsql.readers.harness_run import LastResort, NoScores
from evalsql.readers.keys import fresh_ids
from evalsql.readers.keys.batch import Batch
from evalsql.readers.read_options import ReadOptions, is_sql, template_parts
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import StagedTable
from evalsql.sqltext import literal
from evalsql.text import counted, note

TABLE_READERS = ("table", *any_format.FORMATS)


def read_results(staging: Staging, given: Sequence[Any], options: ReadOptions) -> list[ResultTable]:
    if options.reader and options.reader not in TABLE_READERS and not is_sql(options.reader):
        registry.check(options.reader, TABLE_READERS)
    vocabulary = Vocabulary.of_results(options)
    passed_over: dict[InputFile, NoScores] = {}

    def pass_over(file: InputFile, reason: NoScores) -> None:
        """A file in a folder may hold no results. One that the user named must."""
        if file.is_named and not reason.quiet:
            raise reason
        passed_over[file] = reason

    files = expand(given, staging.scratch)
    others = harness_tables.load(staging, files, options, pass_over)
    tables = [matching.of_harness(table, options) for table in staging.take_tables()]
    for table in _staged(staging, others, vocabulary, options, pass_over):
        try:
            tables.append(matched := matching.of_table(table, options))
        except NoScores as reason:
            for origin in table.origins:
                pass_over(origin.file, reason)
            continue
        # A column that --arm or --dataset contradicts is kept like any other.
        for told, column in (
            (options.arm, matched.fields.get("arm")),
            (options.dataset, matched.fields.get("dataset")),
        ):
            if told and column and matched.has_row(f"{casts.label(matched, column)} not in ('', {literal(told)})"):
                matched.others.append(column)
    for table in _beside_plainer(tables):
        tables.remove(table)
        for file in (origin.file for origin in table.origins):
            pass_over(
                file, NoScores(f"{file.name} has no score column, unlike others in its folder. To read it, name it.")
            )
    if spare := _last_resorts(passed_over, tables):
        harness_tables.load(staging, spare, options, pass_over, takes_last_resorts=True)
        tables += [matching.of_harness(table, options) for table in staging.take_tables()]
    _report(passed_over, files, [origin.file for table in tables for origin in table.origins])
    return tables


def _staged(
    staging: Staging,
    files: Sequence[InputFile],
    vocabulary: Vocabulary,
    options: ReadOptions,
    pass_over: Callable[[InputFile, NoScores], None],
) -> list[StagedTable]:
    if not is_sql(options.reader):
        return any_format.read_tables(staging, files, vocabulary, options.reader, pass_over, options.encoding)
    from evalsql.readers import sql_reader

    return sql_reader.read_tables(staging, files, vocabulary, str(options.reader), pass_over, options.encoding)


def _beside_plainer(tables: Sequence[ResultTable]) -> list[ResultTable]:
    """Where a folder has tables with a score column, one with only a `similarity` is not taken for results."""
    plain = {
        name for table in tables if "score" not in table.why for each in table.origins for name in each.file.found_in
    }
    return [
        table
        for table in tables
        if "score" in table.why
        and all(not each.file.is_named and plain.intersection(each.file.found_in) for each in table.origins)
    ]


def _last_resorts(passed_over: dict[InputFile, NoScores], tables: Sequence[ResultTable]) -> list[InputFile]:
    """Takes back those whose folders gave nothing else."""
    fruitful = {folder for table in tables for origin in table.origins for folder in origin.file.found_in}
    spare = [
        file for file, why in passed_over.items() if isinstance(why, LastResort) and fruitful.isdisjoint(file.found_in)
    ]
    for file in spare:
        del passed_over[file]
    return spare


def complete(staging: Staging, batches: Sequence[Sequence[ResultTable]], options: ReadOptions) -> None:
    """Settle keys and compute metrics. The first batch is the call's files, and each other a side of a comparison."""
    own = [Batch(staging, tables, is_one_arm=n > 0 or options.arm is not None) for n, tables in enumerate(batches)]
    for batch in own:
        keys.tell_apart(batch, options)
    fresh_ids.pair_across(own)
    if options.compute:
        from evalsql.readers.computing import add_metrics

        add_metrics(staging, [table for tables in batches for table in tables], options)


def _report(passed_over: dict[InputFile, NoScores], files: Sequence[InputFile], read: Sequence[InputFile]) -> None:
    """Refuse a folder that gave nothing, and say what was left out of the others."""
    fruitful = {folder for file in read for folder in file.found_in}
    barren = [folder for file in files for folder in file.found_in if folder not in fruitful]
    for file, reason in sorted(passed_over.items(), key=lambda item: item[1].quiet):
        if not read or not set(file.found_in).isdisjoint(barren):
            raise reason
    if barren or not read:
        raise nothing_in(barren[0] if barren else files[0].name)
    told = {file: reason for file, reason in passed_over.items() if not reason.quiet}
    if len(told) > 3:
        note(f"Left out {counted(len(told), 'file')} with no results: {listing(file.name for file in told)}.")
    else:
        for reason in told.values():
            note(f"Left out: {reason}")


def note_reading(tables: Sequence[ResultTable], options: ReadOptions) -> None:
    """Say, once each, what the harness readers noted, and which column was taken unasked for another name."""
    for message in harness_tables.notes(tables):
        note(message)
    for table in tables:
        taken = [*table.fields.items(), *(("score", score.column) for score in table.scores if score.metric is None)]
        renamed = {name: column for name, column in taken if squashed(column.name) != squashed(name)}
        told = {*table.mapped, *(name for name in table.why if renamed.get(name) not in table.columns)}
        matching.note_taken(table, {name: column for name, column in renamed.items() if name not in told})
        if table.why.get("case_id") == ids.BY_INPUT:
            note(f"No column is an id, so cases pair on '{table.fields['input'].name}'.")
    chosen = bool(options.score or options.map.get("score") or options.exact_match)
    doubts.tell(tables, options)
    parts = [part for path in options.map.values() for part in template_parts(path)]
    unused.tell(tables, [*parts, *Vocabulary.of_results(options).kept_in_meta], were_chosen=chosen)
