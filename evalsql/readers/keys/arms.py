"""Makes arms of rows that differ only by a date, a variant or their knobs."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.columns import casts, names, paths
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.keys.batch import KEY, Batch
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.staged_table import Column, by_origin
from evalsql.sqltext import literal
from evalsql.text import note

RUNS = f"{names.TIMES} run_id {names.COMMITS}"
PARAMETERS = ("hyperparams", "hyperparameters", "params")
# Dates, build numbers and commits.
NUMBER = re.compile(r"[0-9a-f]{7,}|\d+")
# Of each arm: how full the grid of its labels and cases is, and how many labels have a fair share of the cases.
FULLNESS = """
    with keys as (select * from {keys}),
    sizes as (
        select arm, count(*) as size, max(count(*)) over (partition by arm) as largest from keys group by arm, label
    ),
    cases as (
        select arm, count(*) as cases from (select distinct arm, dataset, metric, case_id, repeat from keys)
        group by arm
    )
    select sum(size) * 1e0 / count(*) / cases, count(case when size > 1 and 4 * size >= largest then 1 end)
    from sizes join cases using (arm)
    group by arm, cases
    having sum(size) > cases
"""
# A set of cases grows over the months. Times that are only seconds apart must each have nearly all of it.
PART, FULL = 0.3, 0.8


class Choice(NamedTuple):
    """The keys of the columns that may tell arms apart."""

    variants: tuple[str, ...]
    runs: tuple[str, ...]
    by_day: bool = False


def by_column(batch: Batch, options: ReadOptions, *, only_folders: bool = False) -> None:
    """`only_folders` tries only what key=value folders say, which outranks the rest."""
    if options.arm is not None or "arm" in options.map:
        return
    # With --duplicates, some rows may stay alike, and a later date replaces or repeats an earlier one.
    is_lenient = options.duplicates is not None
    choices = list(_choices(batch, only_folders=only_folders, with_runs=only_folders or not is_lenient))
    if not choices or not (only_folders or batch.opens_with_duplicates()):
        return
    for choice in choices:
        wanted = [*choice.variants, *choice.runs]
        own = batch.only([table for table in batch.tables if {*wanted} <= {each.key for each in table.others}])
        if own.tables and _fits(own, choice, is_folder=only_folders, is_lenient=is_lenient):
            for table in own.tables:
                _rename(table, choice)
            told = listing(_column(own.tables[0], key).name for key in wanted)
            note(f"{own.name}: rows of one case differ by {told}, so the arm is '{own.tables[0].fields['arm'].name}'.")
            return


def _choices(batch: Batch, *, only_folders: bool, with_runs: bool) -> Iterator[Choice]:
    """Of folders, all that are given. Of columns, as few as will do."""
    keys = {each.key for table in batch.tables for each in table.others if each.is_partition == only_folders}
    variants, runs = (tuple(key for key in listed.split() if key in keys) for listed in (names.VARIANTS, RUNS))
    if only_folders:
        yield from [Choice(variants, runs)] if variants or runs else []
        return
    tried = dict.fromkeys([(), *[variants] * any(key in PARAMETERS for key in variants), *zip(variants), variants])
    for own, run, by_day in product(tried, [(), *zip(runs if with_runs else ())], (False, True)):
        if (own or run) and (not by_day or (run and names.among(run[0], names.TIMES))):
            yield Choice(own, run, by_day)


def _column(table: ResultTable, key: str) -> Column:
    return next(column for column in table.others if column.key == key)


def _label(table: ResultTable, keys: Sequence[str], *, by_day: bool = False) -> str:
    if not keys:
        return casts.NO_TEXT
    # pandas keeps a date as its midnight.
    texts = [f"replace({casts.label(table, _column(table, key))}, ' 00:00:00', '')" for key in keys]
    if by_day:
        texts = [f"regexp_extract({text}, '^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}', 0)" for text in texts]
    return f"nullif(concat_ws('/', {', '.join(texts)}), '')"


def _fits(batch: Batch, choice: Choice, *, is_folder: bool, is_lenient: bool) -> bool:
    def label(table: ResultTable) -> str:
        return f"concat_ws('@', {_label(table, choice.variants)}, {_label(table, choice.runs, by_day=choice.by_day)})"

    keys = batch.keys(label)
    if is_folder:
        # What is still alike within one date's folder is refused as such.
        return batch.label_varies(label)
    if not is_lenient and batch.has_duplicates(label):
        return False
    has_clock = batch.fetch(f"select 1 from {keys} where regexp_matches(label, '[0-9]:[0-9]|[0-9]{{10}}') limit 1")
    least = FULL if choice.runs and has_clock else PART
    return _is_full(batch, keys, least)


def _is_full(batch: Batch, keys: str, least: float) -> bool:
    found = batch.fetch(FULLNESS.format(keys=f"(select distinct {KEY}, label from {keys})"))
    return bool(found) and all(full >= least and fair > 1 for full, fair in found)


def by_dated_files(batch: Batch, options: ReadOptions) -> None:
    """Files that name their arm in a column, and whose paths differ only by a date, are runs."""
    files = [origin.file for table in batch.tables for origin in table.origins]
    dates = {file.date_in_path() for file in files}
    is_named = all("arm" in table.fields and "arm" not in table.why for table in batch.tables)
    if options.arm is not None or "arm" in options.map or not is_named or None in dates or len(dates) < 2:
        return

    def date(table: ResultTable) -> str:
        return by_origin([literal(origin.file.date_in_path() or "") for origin in table.origins])

    def rest(table: ResultTable) -> str:
        return by_origin([literal(NUMBER.sub("", str(origin.file.path))) for origin in table.origins])

    if not batch.opens_with_duplicates() or batch.has_duplicates(date) or batch.label_varies(rest):
        return
    if _is_full(batch, batch.keys(date), PART):
        for table in batch.tables:
            name = f"{{{table.fields['arm'].name}}}@DATE"
            _set_arm(table, name, f"{table.value('arm')} || '@' || {date(table)}", "the files differ by a date")
        note(f"{batch.name}: the files hold the same cases and their paths differ by a date, so each date is a run.")


def _rename(table: ResultTable, choice: Choice) -> None:
    def spelled(keys: Sequence[str]) -> str:
        return "/".join(f"{{{_column(table, key).name}}}" for key in keys)

    own = table.fields.get("arm")
    name, sql = (f"{{{own.name}}}", table.value("arm")) if own else ("{file}", table.stem)
    if choice.variants:
        variant = _label(table, choice.variants)
        name = f"{name}/{spelled(choice.variants)}" if own else spelled(choice.variants)
        sql = f"concat_ws('/', {sql}, {variant})" if own else f"coalesce({variant}, {sql})"
    if choice.runs:
        name += f"@{spelled(choice.runs)}"
        sql = f"concat_ws('@', {sql}, {_label(table, choice.runs, by_day=choice.by_day)})"
    _set_arm(table, name, sql, "rows of one case differ only by this")


def _set_arm(table: ResultTable, name: str, sql: str, reason: str) -> None:
    # A row that lacks its own arm is still refused.
    guard = f"case when {table.value('arm')} <> '' then {sql} end" if "arm" in table.fields else sql
    table.refield("arm", Column(name, f"({guard})"), reason)


def by_knobs(batch: Batch, options: ReadOptions) -> None:
    """An arm has one configuration, so one with several is split, and named after them."""
    for table in batch.tables:
        table.knobs = [paths.reach(table, path) for path in options.knobs]
    if not batch.label_varies(_settings, within="arm"):
        return
    if options.arm is not None or "arm" in options.map:
        example = "-".join(f"{{{knob}}}" for knob in options.knobs)
        raise EvalsqlError(
            f"{batch.name}: rows of one arm differ in their knobs. Leave the arm's name out, or put the knobs in it, "
            f"as in '{example}'."
        )
    shared = f"select 1 from {batch.keys(_settings)} group by label having count(distinct arm) > 1 limit 1"
    needs_stem = bool(batch.fetch(shared))
    for table in batch.tables:
        parts = [f"{knob}={{{knob}}}" for knob in options.knobs]
        base = {f"{{{own.name}}}": table.value("arm")} if (own := table.fields.get("arm")) else {}
        base = base or ({"{file}": table.stem} if needs_stem else {})
        sql = f"concat_ws(',', {', '.join([*base.values(), _settings(table)])})"
        _set_arm(table, ",".join([*base, *parts]), sql, "its knobs differ")


def _settings(table: ResultTable) -> str:
    told = (f"{literal(f'{each.name}=')} || nullif({casts.label(table, each)}, '')" for each in table.knobs)
    return f"concat_ws(',', {', '.join(told)})"
