"""Numbers repeats that have names or no number at all, and applies --duplicates."""

import re
from collections.abc import Iterable

from duckdb.sqltypes import BIGINT

from evalsql.readers.columns import casts, kinds, names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.keys.batch import KEY, Batch
from evalsql.readers.staging.loading import temporary_name
from evalsql.readers.staging.staged_table import Column
from evalsql.sqltext import literal
from evalsql.text import counted, note

MOST_LABELS = 2_000
NUMBERING = "run seed run_idx run_index run_number sample_id sample_idx sample_index completion_id"
COPIES = """
    select
        _table, _origin, _row,
        row_number() over (partition by {key} order by _table, _origin, _row) - 1 as earlier,
        count(*) over (partition by {key}) as copies,
        max(repeat) over () + 1 as numbered
    from {keys}
"""


def natural(text: str) -> list[str]:
    """A sort key by which run2 comes before run10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]


def number_labels(batch: Batch) -> None:
    """--map repeat= may name a column of labels, such as run1 and run2."""
    mapped = [table for table in batch.tables if "repeat" in table.fields and "repeat" in table.mapped]
    if not any(kinds.of_column(table, table.fields["repeat"]) == "text" for table in mapped):
        return
    texts = {table: casts.label(table, table.fields["repeat"]) for table in mapped}
    found = (
        table.fetch(f"select distinct {text} from {table.relation} where {text} <> '' limit {MOST_LABELS + 1}")
        for table, text in texts.items()
    )
    labels = {label for rows in found for (label,) in rows}
    if len(labels) > MOST_LABELS:
        return
    cases = " ".join(f"when {literal(label)} then {number}" for label, number in _numbers(labels).items())
    for table, text in texts.items():
        column = table.fields["repeat"]
        table.others += [column] if column in table.columns else []
        table.fields["repeat"] = Column(column.name, f"(case {text} {cases} end)", BIGINT)


def _numbers(labels: Iterable[str]) -> dict[str, int]:
    """A label's own number, if each has one, is the same in a later call."""
    own = {label: re.findall(r"\d+", label) for label in sorted(labels, key=natural)}
    numbers = {label: int(digits[-1]) for label, digits in own.items() if digits and len(digits[-1]) < 10}
    return numbers if len(set(numbers.values())) == len(own) else {label: n for n, label in enumerate(own)}


def settle(batch: Batch, choice: str) -> None:
    """Keep the last of the rows that have one key, or make them repeats."""
    if not batch.has_duplicates():
        return
    extra = _count_copies(batch)
    for table in batch.tables:
        if choice == "last":
            table.unfiltered, table.relation = table.relation, f"(select * from {table.relation} where _is_last)"
        else:
            _number(table, "--duplicates repeats")
    rows = counted(extra, "row")
    told = f"left out {rows} that a later one replaces" if choice == "last" else f"read {rows} as further repeats"
    note(f"{batch.name}: {told} (--duplicates {choice}).")


def _count_copies(batch: Batch) -> int:
    """Adds `_earlier` and `_is_last` to each table, and gives how many rows are not the first with their key."""
    name = temporary_name("copies")
    copies = COPIES.format(key=KEY, keys=batch.keys())
    kept = "_table, _origin, _row, earlier * numbered as _earlier, earlier + 1 = copies as _is_last"
    batch.fetch(f"create temp table {name} as select {kept} from ({copies})")
    for number, table in enumerate(batch.tables):
        # With a column for each arm, a row is here once for each.
        own = f"(select distinct * exclude (_table) from {name} where _table = {number})"
        table.relation = f"(select * from {table.relation} join {own} using (_origin, _row))"
    return int(batch.fetch(f"select count(*) from {name} where _earlier > 0")[0][0])


def _number(table: ResultTable, reason: str) -> None:
    sql = f"(coalesce({table.value('repeat')}, 0) + _earlier)"
    table.refield("repeat", Column("the order of the rows", sql, BIGINT), reason)


def by_column(batch: Batch) -> None:
    """Rows of one case that differ only by a seed, or by the number of a run or a sample, are repeats."""
    # Runs cannot be arms within one side of a comparison, or where several files have the same numbers.
    has_runs = any("arm" in table.fields and table.fields["arm"].key == "run" for table in batch.tables)
    are_no_arms = has_runs and (batch.is_one_arm or batch.opens_with_duplicates())
    for table in batch.tables:
        arm = table.fields.get("arm") if are_no_arms and "arm" not in table.mapped else None
        column = names.first_column(NUMBERING, [*table.others, *filter(None, [arm])])
        if not column or "repeat" in {*table.fields, *table.mapped}:
            continue
        if not ((column == arm or batch.only([table]).opens_with_duplicates()) and _numbers_repeats(table, column)):
            continue
        if column == arm:
            del table.fields["arm"]
        table.refield("repeat", column, "rows of one case differ by this number")
        note(f"{table.name}: rows of one case differ by '{column.name}', so they are read as its repeats.")


def _numbers_repeats(table: ResultTable, column: Column) -> bool:
    """Some case has several of its values, on one input, and they tell all of a file's rows apart."""
    text = casts.text(column)
    # A run with a longer number is a build or a date.
    pattern = literal("^[0-9][0-9]?$" if column.key == "run" else "^[0-9]{1,9}([.]0)?$")
    if table.has_row(f"not coalesce(regexp_matches({text}, {pattern}), false)"):
        return False
    fields = [name for name in ("arm", "dataset", "metric", "case_id") if table.fields.get(name, column) != column]
    asked = f"count(distinct {casts.text(table.asked)})" if table.asked else "1"
    cases = f"""
        select count(*) as copies, count(distinct {text}) as numbers, {asked} as inputs
        from {table.relation} group by _origin, {", ".join(map(table.value, fields))}
    """
    [(fits,)] = table.fetch(f"select max(copies) > 1 and bool_and(copies = numbers and inputs < 2) from ({cases})")
    return bool(fits)


def by_recipe(batch: Batch) -> None:
    """Some tools write a row for each sample, with no number."""
    for table in batch.tables if batch.staging.can_hash else ():
        columns = table.recipe and table.recipe.recipe.columns
        if (
            columns
            and columns.repeats
            and "repeat" not in table.fields
            and (own := batch.only([table])).has_duplicates()
        ):
            _count_copies(own)
            _number(table, "the recipe says so")


def of_samples(batch: Batch) -> None:
    """Several outputs in a row for every case, with nothing else to tell them apart, are samples."""
    for table in batch.tables if batch.staging.can_hash else ():
        first = table.first_rows.get(table.fields["case_id"], ())
        arms = table.first_rows.get(table.fields["arm"], ()) if "arm" in table.fields else ()
        opens_alike = len(first) > 3 and first[0] == first[1] and len(set(arms[:2])) < 2
        if "output" in table.fields and "repeat" not in table.fields and opens_alike:
            own = batch.only([table])
            if samples := _samples(own, table):
                _count_copies(own)
                _number(table, "every case has as many outputs, one after another")
                note(f"{table.name}: every case has {samples} outputs, which are read as its repeats.")


def _samples(batch: Batch, table: ResultTable) -> int | None:
    texts = [casts.text(table.asked) if table.asked else casts.NO_TEXT, table.value("expected"), table.value("slice")]
    described = f"concat_ws('|', {', '.join(texts)})"
    shape = f"""
        select min(copies), max(copies), bool_and(copies = span and labels = 1)
        from (
            select count(*) as copies, max(_row) - min(_row) + 1 as span, count(distinct label) as labels
            from {batch.keys(lambda _: described)}
            group by _origin, {KEY}
        )
    """
    [(least, most, are_alike)] = batch.fetch(shape)
    if least != most or most < 2 or not are_alike:
        return None
    if not batch.label_varies(lambda _: table.value("output")):
        return None
    # A column with a value for each copy, such as a turn or a judge, says that they are something else.
    for column in table.others:
        [(values,)] = table.fetch(f"select count(distinct {casts.text(column)}) from {table.relation}")
        if values == most and not batch.has_duplicates(lambda _, column=column: casts.text(column)):  # type: ignore[misc]
            return None
    return int(most)
