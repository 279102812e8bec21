"""Columns inside columns: structs, maps, JSON objects, and lists of named scores."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.readers.columns import casts, names
from evalsql.readers.columns.names import squashed
from evalsql.readers.files import limits
from evalsql.readers.read_options import map_flag
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal

# The keys of an item in a list of metrics, best first.
ITEM_NAMES = "name metric metric_name key evaluator scorer criterion check"
ITEM_SCORES = "score value passed pass success rating result"
ITEM_REASONS = "reason explanation rationale comment reasoning"


def reach(table: StagedTable, path: str) -> Column:
    """The column with this name, or what a dotted path leads to inside one."""
    steps = path.split(".")
    for length in range(len(steps), 0, -1):
        if column := _named(table, ".".join(steps[:length]), table.columns):
            for step in steps[length:]:
                column = _inside(table, column, step)
            return column
    if table.rows_path and path.startswith(f"{table.rows_path}."):
        return reach(table, path.removeprefix(f"{table.rows_path}."))
    raise EvalsqlError(f"{table.name}: {unknown('column', path, [column.name for column in table.columns])}")


def _named(table: StagedTable, name: str, columns: Sequence[Column], prefix: str = "") -> Column | None:
    found = [column for column in columns if column.name == prefix + name]
    found = found or [column for column in columns if squashed(column.name) == squashed(prefix + name)]
    if len(found) > 1:
        raise EvalsqlError(f"{table.name} has {len(found)} columns called '{name}'. Rename one of them.")
    return found[0] if found else None


def _inside(table: StagedTable, column: Column, step: str) -> Column:
    name = f"{column.name}.{step}"
    if step.isdecimal() and names.is_group(column.name) and (listed := named_scores(table, column)):
        raise EvalsqlError(
            f"{table.name}: '{column.name}' lists metrics by name, and their order can change: {listing(listed)}. "
            f"Read them all with {map_flag('score', column.name)}, or one with --score "
            f"{shlex.quote(next(iter(listed.values())).name)}."
        )
    if column.type.id in ("list", "array") and step.isdecimal():
        return Column(name, f"{column.sql}[{int(step) + 1}]", column.type.children[0][1])  # type: ignore[arg-type]
    found = list((members(table, column) or ({} if step.isdecimal() else named_scores(table, column))).values())
    if member := _named(table, step, found, f"{column.name}."):
        return member
    if step.isdecimal() and not found:
        return Column(name, f"json_extract({as_json(column)}, '$[{int(step)}]')", declared_json=True)
    raise EvalsqlError(f"{table.name}: {unknown('column', name, [member.name for member in found] or [column.name])}")


def members(table: StagedTable, column: Column) -> dict[str, Column]:
    """What a struct, a map or a column of JSON objects holds, by key."""
    if column.type.id == "struct":
        return {
            key: Column(f"{column.name}.{key}", f"struct_extract({column.sql}, {literal(key)})", type_)  # type: ignore[arg-type]
            for key, type_ in column.type.children
        }
    if column.type.id not in ("varchar", "map"):
        return {}
    objects = as_json(column)
    keys = f"select unnest(json_keys({objects})) as key from {table.relation} where {is_object(column)}"
    return {
        key: Column(f"{column.name}.{key}", f"json_extract({objects}, {pointer(key)})", declared_json=True)
        for key in _distinct(table, column, keys)
    }


def named_scores(table: StagedTable, column: Column, wanted: str = ITEM_SCORES) -> dict[str, Column]:
    """The scores in a column of lists such as [{"name": "tone", "score": 1}], by name."""
    is_list = column.type.id in ("list", "array")
    if not (is_list or (column.type.id == "varchar" and table.has_row(f"starts_with({column.sql}, '[')"))):
        return {}
    items = f"json_extract({as_json(column)}, '$[*]')"
    every = f"(select unnest({items}) as item from {table.relation})"
    keys = _distinct(table, column, f"select unnest(json_keys(item)) as key from {every}")
    name, score = names.first_of(ITEM_NAMES, keys), names.first_of(wanted, keys)
    if name is None or score is None:
        return {}
    label = f"json_extract_string(item, {pointer(name)})"
    labels = f"list_transform({items}, lambda item: {label})"
    table.refuse_where(
        f"list_unique({labels}) < len({items})",
        f"'{column.name}' has an item with no {name}, or two with the same. Give each its own.",
    )
    scores = f"list_transform({items}, lambda item: json_extract(item, {pointer(score)}))"
    return {
        key: Column(f"{column.name}.{key}", f"({scores})[list_position({labels}, {literal(key)})]", declared_json=True)
        for key in _distinct(table, column, f"select {label} as key from {every}")
    }


def beside(table: StagedTable, column: Column) -> list[Column]:
    """The other fields of the object that a dotted path ends in. Of an item in a list, its reason."""
    holder, _, key = column.name.rpartition(".")
    if column in table.columns or not any(f"{holder}.".startswith(f"{each.name}.") for each in table.columns):
        return []
    try:
        held = reach(table, holder)
    except EvalsqlError:  # The dot is in a key.
        return []
    reason = None if (found := members(table, held)) else named_scores(table, held, ITEM_REASONS).get(key)
    return [replace(reason, name=f"{column.name}.reason")] if reason else list(found.values())


def _distinct(table: StagedTable, column: Column, keys: str) -> list[str]:
    found = table.fetch(f"select distinct key from ({keys}) order by key limit {limits.COLUMNS + 1}")
    limits.check_columns(f"{table.name}, within '{column.name}',", len(found))
    return [key for (key,) in found]


def as_json(column: Column) -> str:
    if column.is_json:
        return column.sql
    return f"to_json({column.sql})" if column.is_nested else f"try_cast({casts.text(column)} as json)"


def is_object(column: Column) -> str:
    return f"{column.sql} is not null" if column.is_nested else f"starts_with({column.sql}, '{{')"


def pointer(key: str) -> str:
    return literal("/" + key.replace("~", "~0").replace("/", "~1"))
