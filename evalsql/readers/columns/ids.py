"""What says which case a row is, in a table with no column called id."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.columns import casts, kinds, names, paths
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.harness_run import NoScores
from evalsql.readers.read_options import map_flag
from evalsql.readers.staging.staged_table import Column, StagedTable

# A longer input is known by its start and its digest.
WHOLE_INPUT = 200
INPUT_SHOWN = 60
BY_INPUT = "no column is an id, so cases pair on their input"
TOTALS_ADVICE = "evalsql needs a row for each case: give the per-case results that these were computed from."


def find(
    table: StagedTable, vocabulary: Vocabulary, fields: Mapping[str, Column], free: Sequence[Column]
) -> tuple[dict[str, Column], str]:
    """The id, with the input if that is what it is made of, and the reason."""
    plain = [column for column in free if not column.is_partition]
    if found := _among(table, fields, {column.name: column for column in plain}, vocabulary):
        if found[0]["case_id"].key in ("name", "task", "key") and (figure := _figure(table, fields)):
            example = map_flag("case_id", found[0]["case_id"].name)
            raise NoScores(f"{_totals(table, figure)} If each row is a case, add {example}.")
        return found
    nested: dict[str, Column] = {}
    for column, values in kinds.first_rows(table, plain).items():
        if kinds.of_values(values) == "object" and names.among(column.name, "doc item sample case test_case example"):
            with suppress(EvalsqlError):
                nested = paths.members(table, column) | nested
    if found := _among(table, fields, nested, vocabulary):
        return found
    # The index that pandas writes.
    is_indexed = plain and plain[0].key in ("", "unnamed_0") and kinds.of_column(table, plain[0]) == "number"
    if is_indexed and "arm" not in fields and not _figure(table, fields) and is_unique(table, fields, plain[0]):
        return {"case_id": plain[0]}, "the unnamed first column"
    raise _none_found(table, fields, plain)


def _among(
    table: StagedTable, fields: Mapping[str, Column], columns: Mapping[str, Column], vocabulary: Vocabulary
) -> tuple[dict[str, Column], str] | None:
    like_ids = [each for key, each in columns.items() if names.is_id(key) or "case_id" in vocabulary.meanings(key)]
    unique = [column for column in like_ids if is_unique(table, fields, column)]
    if len(unique) == 1:
        return {"case_id": unique[0]}, "the only unique column that is named like an id"
    name = names.first_of(names.INPUTS, columns)
    if asked := fields.get("input") or (columns[name] if name else None):
        return {"case_id": from_input(asked), "input": asked}, BY_INPUT
    if len(unique) > 1:
        raise EvalsqlError(
            f"{table.described} has {len(unique)} columns that could be case_id: "
            f"{listing(column.name for column in unique)}. Choose one that is the same in every run, as in "
            f"{map_flag('case_id', unique[0].name)}."
        )
    if len(like_ids) == 1 and _is_even(table, like_ids[0]):
        return {"case_id": like_ids[0]}, "the only column that is named like an id"
    return None


def from_input(column: Column) -> Column:
    text = casts.text(column)
    cut = f"substr({text}, 1, {INPUT_SHOWN}) || '... ' || substr(sha256({text}), 1, 16)"
    return Column(column.name, f"(case when length({text}) <= {WHOLE_INPUT} then {text} else {cut} end)")


def is_unique(table: StagedTable, fields: Mapping[str, Column], column: Column) -> bool:
    """No row lacks it, and none shares it with another row of its file, arm, dataset, metric, repeat and run."""
    apart = [fields[name] for name in ("arm", "dataset", "metric", "repeat") if name in fields]
    apart += [each for each in table.columns if names.among(each.name, names.VARIANTS)]
    key = ", ".join(["_origin", *map(casts.text, [*apart, column])])
    shared = f"count(*) > 1 or coalesce(min({casts.text(column)}), '') = ''"
    return not table.fetch(f"select 1 from {table.relation} group by {key} having {shared} limit 1")


def _is_even(table: StagedTable, column: Column) -> bool:
    """As ids are where each case was tried several times, and as those of customers or documents are not."""
    counts = f"select count(*) as uses from {table.relation} group by {casts.text(column)}"
    [(values, least, most)] = table.fetch(f"select count(*), min(uses), max(uses) from ({counts})")
    return bool(values > 1 and most - least <= max(1, most // 2))


def _figure(table: StagedTable, fields: Mapping[str, Column]) -> Column | None:
    """A count of cases or a figure over them, in a table that has no answers."""
    if "output" in fields or any(names.among(each.name, f"{names.OUTPUTS} answer") for each in table.columns):
        return None
    for column in (each for each in table.columns if names.is_size(each.name) or names.is_rate(each.name)):
        values = kinds.first_values(table, column)
        if kinds.of_values(values) == "number" and not {*values} <= {"0", "1", "0.0", "1.0"}:
            return column
    return None


def _totals(table: StagedTable, figure: Column) -> str:
    columns = listing(column.name for column in table.columns if column.name)
    told = f"{table.described} has no case_id column, and by its '{figure.name}' it holds totals"
    return f"{told}; its columns are {columns}. {TOTALS_ADVICE}"


def _none_found(table: StagedTable, fields: Mapping[str, Column], free: Sequence[Column]) -> EvalsqlError:
    problem = f"{table.described} has no case_id column; its columns are "
    problem += f"{listing(column.name for column in table.columns if column.name)}."
    arms = [fields["arm"]] if "arm" in fields else [each for each in free if names.among(each.name, names.VARIANTS)]
    for arm in arms[:1]:
        apart = ", ".join(map(casts.text, [arm, *(fields[name] for name in ("dataset", "metric") if name in fields)]))
        if not table.fetch(f"select 1 from {table.relation} group by {apart} having count(*) > 1 limit 1"):
            return NoScores(f"{problem} It has one row for each '{arm.name}', so it holds totals. {TOTALS_ADVICE}")
    if figure := _figure(table, fields):
        return NoScores(f"{_totals(table, figure)} If each row is a case, say which with --map case_id=COLUMN.")
    texts = [each for each, values in kinds.first_rows(table, free).items() if kinds.of_values(values) == "text"]
    is_answer = f"{names.OUTPUTS} {names.LABELS} answer reason explanation {names.TIMES}"
    unique = [each for each in texts if not names.among(each.name, is_answer) and is_unique(table, fields, each)]
    if unique:
        example = map_flag("case_id", unique[0].name)
        return EvalsqlError(f"{problem} Say which is the same for a case in every run, as in {example}.")
    by_place = " If every file lists the same cases in the same order, use --map 'case_id={row}'."
    return EvalsqlError(f"{problem} Say which it is with --map case_id=COLUMN.{'' if arms else by_place}")
