"""Columns of the analyst's tables that a call groups, chooses or prices cases by, and how each table joins to cases."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.query import conditions
from evalsql.readers.case_fields import FIELDS
from evalsql.sqltext import literal
from evalsql.store.own_tables import Columns, own_tables
from evalsql.text import snake_case

# These narrow a join. Any one of the next tells cases apart, as does a key of `meta`.
SCOPES = ("arm", "dataset", "metric", "repeat")
OF_CASES = ("case_id", "slice", "expected")
FILE_SUFFIXES = ("csv", "tsv", "json", "jsonl", "ndjson", "parquet", "pq", "xlsx", "gz", "zst")


@dataclass(frozen=True)
class Key:
    column: str
    sql_type: str
    # A field of `results`, or else a key of `meta`.
    name: str
    is_field: bool


@dataclass(frozen=True)
class Lookup:
    # What the cases know the value as, such as owners.tier.
    name: str
    # An own table's name. For the file or frame of --costs it is empty, and `source` is that.
    table: str
    column: str
    keys: tuple[Key, ...]
    is_cost: bool = False
    source: Any = None


def stored_column(connection: DuckDBPyConnection, given: Any) -> tuple[str, str] | None:
    """The own table that a table parameter's value names, and the column after its dot. A file comes first."""
    if not isinstance(given, str | os.PathLike) or os.path.exists(given):  # noqa: PTH110  Never raises.
        return None
    table, _, column = (given if isinstance(given, str) else Path(given).name).partition(".")
    if column.rpartition(".")[2].lower() in FILE_SUFFIXES:
        return None
    return next(((name, column) for name in own_tables(connection) if name.lower() == table.lower()), None)


def find_lookups(
    connection: DuckDBPyConnection,
    fetch: Callable[[str], list[Any]],
    texts: Mapping[str, str],
    costs: Any,
    arms: Sequence[str],
) -> list[Lookup]:
    """Those that --costs asks for, and the `texts` of --by, --where and --cluster. With no `arms`, all count."""

    @cache
    def meta_keys() -> list[str]:
        chosen = f"where arm in ({', '.join(map(literal, arms))})" if arms else ""
        keys = f"select distinct name from (select unnest(json_keys(meta)) as name from results {chosen}) as named"
        return sorted(name for (name,) in fetch(keys))

    found = []
    names = [name for name in dict.fromkeys(_names(**texts)) if "." in name and "," not in name]
    tables = {name.lower(): (name, columns) for name, columns in own_tables(connection).items()} if names else {}
    for name in names:
        head, _, column = name.partition(".")
        # The results' own columns come first.
        if head.lower() in tables and not {name, head} & set(meta_keys()):
            found.append(_lookup(name, *tables[head.lower()], column, meta_keys))
    if costs is None:
        return found
    if stored := stored_column(connection, costs):
        table, column = stored[0], stored[1] or "cost"
        return [*found, _lookup(f"{table}.{column}", table, own_tables(connection)[table], column, meta_keys, costs)]
    given = connection.table("given_costs")
    priced = _lookup(
        "--costs", "", dict(zip(given.columns, map(str, given.types), strict=True)), "cost", meta_keys, costs
    )
    # Costs by slice are weighed from the usual tallies, with no scan of their own.
    return found if [key.column for key in priced.keys] == ["slice"] else [*found, priced]


def _names(by: str = "", where: str = "", cluster: str = "") -> Iterator[str]:
    keys = conditions.keys(by) if by else []
    yield from (key.name for key in keys[1:] or keys)
    yield from (term.name for term in conditions.terms(where))
    yield cluster


def _lookup(
    name: str, table: str, columns: Columns, wanted: str, meta_keys: Callable[[], list[str]], costs: Any = None
) -> Lookup:
    column = next((each for each in columns if snake_case(each) == snake_case(wanted)), None)
    if column is None:
        choice = f" To take the costs from another, give --costs {table}.COLUMN." * (costs is not None)
        raise EvalsqlError(f"{unknown(f'column of {table} called', wanted, columns)}{choice}")
    others = {each: kind for each, kind in columns.items() if each != column}
    keys = [Key(each, kind, each.lower(), True) for each, kind in others.items() if each.lower() in SCOPES]
    keys += _case_keys(others, meta_keys)
    if not keys:
        raise EvalsqlError(
            f"Nothing joins {table or 'the table of --costs'} to the cases: its other columns are "
            f"{listing(others) or 'none'}. It needs one called {listing([*OF_CASES, 'dataset', *meta_keys()])}. "
            + (
                "Ingest it again with --replace --map case_id=COLUMN, or another of those."
                if table
                else "Correct its header."
            )
        )
    return Lookup(name, table, column, tuple(keys), costs is not None, None if table else costs)


def _case_keys(columns: Columns, meta_keys: Callable[[], list[str]]) -> list[Key]:
    """The case's id alone. Else every column that the cases have too, and failing that, one named like a field."""
    fields = [Key(each, kind, each.lower(), True) for each, kind in columns.items() if each.lower() in OF_CASES]
    if ids := [key for key in fields if key.name == "case_id"]:
        return ids
    rest = {each: kind for each, kind in columns.items() if each.lower() not in (*SCOPES, *OF_CASES)}
    members = {snake_case(key): key for key in meta_keys()} if rest else {}
    named = {each: members.get(snake_case(each), "task" if each == "task" else None) for each in rest}
    if keys := fields + [Key(each, rest[each], name, False) for each, name in named.items() if name]:
        return keys
    for field in ("case_id", "slice"):
        for synonym in f"{FIELDS[field].synonyms} {FIELDS[field].last_resorts}".split():
            if synonym in rest:
                return [Key(synonym, rest[synonym], field, True)]
    return []
