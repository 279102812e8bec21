"""Makes arms of rows that differ only by a date, a variant or their knobs."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from evalsql.errors import EvalsqlError
from evalsql.readers.columns import casts, names, paths
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.keys.batch import Batch, by_origin
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.staged_table import Column
from evalsql.sqltext import literal
from evalsql.text import note

RUNS = f"{names.TIMES} run_id {names.COMMITS}"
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
FULL_BY_DAY, FULL = 0.3, 0.8


class Choice(NamedTuple):
    """The keys of the columns that may tell arms apart."""

    variant: str | None
    run: str | None
    by_day: bool = False


def by_column(batch: Batch, options: ReadOptions, *, only_folders: bool = False) -> None:
    """`only_folders` tries only what key=value folders say, which outranks the rest."""
    if options.arm is not None or "arm" in options.map:
        return
    choices = list(_choices(batch, only_folders))
    if not choices or not batch.has_duplicates():
        return
    for choice in choices:
        wanted = {choice.variant, choice.run} - {None}
        own = batch.only([table for table in batch.tables if wanted <= {each.key for each in table.others}])
        if own.tables and _fits(own, choice, only_folders):
            for table in own.tables:
                _rename(table, choice)
            told = " and ".join(f"'{_column(own.tables[0], key).name}'" for key in choice[:2] if isinstance(key, str))
            note(f"{own.name}: rows of one case differ by {told}, so the arm is '{own.tables[0].fields['arm'].name}'.")
            return


def _choices(batch: Batch, only_folders: bool) -> Iterator[Choice]:
    keys = {each.key for table in batch.tables for each in table.others if each.is_partition or not only_folders}
    variants, runs = ([key for key in listed.split() if key in keys] for listed in (names.VARIANTS, RUNS))
    for variant, run, by_day in product([None, *variants], [None, *runs], (False, True)):
        if (variant or run) and (not by_day or (run and names.among(run, names.TIMES) and not only_folders)):
            yield Choice(variant, run, by_day)


def _column(table: ResultTable, key: str) -> Column:
    return next(column for column in table.others if column.key == key)


def _labels(table: ResultTable, choice: Choice) -> tuple[str, str]:
    variant, run = (
        f"nullif({casts.label(table, _column(table, key))}, '')" if key else casts.NO_TEXT for key in choice[:2]
    )
    if choice.by_day:
        run = f"nullif(regexp_extract({run}, '^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}', 0), '')"
    return variant, run


def _fits(batch: Batch, choice: Choice, is_folder: bool) -> bool:
    def label(table: ResultTable) -> str:
        return "concat_ws('@', {}, {})".format(*_labels(table, choice))

    if not batch.has_duplicates():
        return False
    if is_folder:
        # What is still alike within one date's folder is refused as such.
        return bool(batch.fetch(f"select count(distinct label) > 1 from {batch.keys(label)}")[0][0])
    if batch.has_duplicates(label):
        return False
    has_clock = bool(
        batch.fetch(f"select 1 from {batch.keys(label)} where regexp_matches(label, '[0-9]:[0-9]|[0-9]{{10}}') limit 1")
    )
    least = FULL_BY_DAY if choice.run and not has_clock else FULL
    return all(full >= least and fair > 1 for full, fair in batch.fetch(FULLNESS.format(keys=batch.keys(label))))


def _rename(table: ResultTable, choice: Choice) -> None:
    variant, run = _labels(table, choice)
    own = table.fields.get("arm")
    name, sql = f"{{{own.name if own else 'file'}}}", table.value("arm") if own else _stems(table)
    if choice.variant:
        label = f"{{{_column(table, choice.variant).name}}}"
        name, sql = (
            (f"{name}/{label}", f"concat_ws('/', {sql}, {variant})") if own else (label, f"coalesce({variant}, {sql})")
        )
    if choice.run:
        name += f"@{{{_column(table, choice.run).name}}}"
        sql = f"concat_ws('@', {sql}, {run})"
    _set_arm(table, name, sql, "rows of one case differ only by this")


def _stems(table: ResultTable) -> str:
    return by_origin([literal(origin.file.stem) for origin in table.origins])


def _set_arm(table: ResultTable, name: str, sql: str, reason: str) -> None:
    # A row that lacks its own arm is still refused.
    guard = f"case when {table.value('arm')} <> '' then {sql} end" if "arm" in table.fields else sql
    table.refield("arm", Column(name, f"({guard})"), reason)


def by_knobs(batch: Batch, options: ReadOptions) -> None:
    """An arm has one configuration, so one with several is split, and named after them."""
    for table in batch.tables:
        table.knobs = [paths.reach(table, path) for path in options.knobs]
    mixed = f"select 1 from {batch.keys(_settings)} group by arm having count(distinct label) > 1 limit 1"
    if not batch.fetch(mixed):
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
        base = base or ({"{file}": _stems(table)} if needs_stem else {})
        sql = f"concat_ws(',', {', '.join([*base.values(), _settings(table)])})"
        _set_arm(table, ",".join([*base, *parts]), sql, "its knobs differ")


def _settings(table: ResultTable) -> str:
    told = (f"{literal(f'{each.name}=')} || nullif({casts.label(table, each)}, '')" for each in table.knobs)
    return f"concat_ws(',', {', '.join(told)})"
