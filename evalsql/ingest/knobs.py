"""Arms' configuration knobs, which keep their types even when they come from a file of text cells."""

import json
from collections.abc import Sequence
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.ingest.summaries import Summary
from evalsql.nested_data import leaves
from evalsql.readers.columns import casts
from evalsql.readers.lookup_tables import canonical_texts, type_of_cells
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal


def of_results(summaries: Sequence[Summary]) -> dict[str, dict[str, Any]]:
    """Each arm's values of the columns that --knobs names."""
    arms = {(each.table, each.origin_index, each.written.arm): each.names.arm for each in summaries if each.table.knobs}
    found: dict[str, dict[str, Any]] = {}
    for table in dict.fromkeys(table for table, _, _ in arms):
        knobs = knobs_json(table, table.knobs)
        rows = table.fetch(f"select distinct _origin, {table.written_arm}, {knobs} from {table.relation}")
        found |= {arms[table, origin, written]: flattened(json.loads(own)) for origin, written, own in rows}
    return found


def knobs_json(table: StagedTable, columns: Sequence[Column]) -> str:
    """SQL for a row's knobs as one object."""
    if len({column.name for column in columns}) < len(columns):
        raise EvalsqlError(f"{table.name} has two columns with one name. Rename one of them.")
    return f"json_object({', '.join(f'{literal(each.name)}, {_value(table, each)}' for each in columns)})"


def flattened(knobs: dict[str, Any]) -> dict[str, Any]:
    """Nested knobs under dotted names, and those in a `config` object under their own. Null and NaN are unset."""
    flat: dict[str, Any] = {}
    for name, value in knobs.items():
        found = flattened(value).items() if name == "config" and isinstance(value, dict) else leaves({name: value})
        flat |= {path: leaf for path, leaf in found if leaf is not None and leaf == leaf}
    return flat


def _value(table: StagedTable, column: Column) -> str:
    if not table.is_typed:
        return casts.number(column) if column.type.id == "float" else column.sql
    # Only semicolons between cells say that 1,2 is a number and not a list.
    plain = f"nullif({casts.label(table, column)}, '')"
    cell = canonical_texts(table, [column])[column] if table.has_semicolons else plain
    return f"cast(lower({cell}) as json)" if type_of_cells(table, cell) else cell
