"""One SELECT that is not in a file, with the values and data frames that go with it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import duckdb

from evalsql.errors import EvalsqlError, listing
from evalsql.query.files.parameters import Parameter
from evalsql.query.templates.statements import single_select
from evalsql.sqltext import identifier

# What pandas, Polars and Arrow tables have, and their columns do not.
OF_A_FRAME = ("columns", "collect_schema", "read_next_batch")


def frames_and_values(
    params: Mapping[str, Any] | Sequence[Any], named: Mapping[str, Any]
) -> tuple[dict[str, Parameter], dict[str, Any], dict[str, Any]]:
    """The frames as table parameters, the frames themselves, and the other values. Those of a list are numbered."""
    if not isinstance(params, Mapping | list | tuple):
        raise EvalsqlError("Give values as keyword arguments, a dict or a list, and a data frame as NAME=frame.")
    given = {**(params if isinstance(params, Mapping) else {str(n): each for n, each in enumerate(params, 1)}), **named}
    frames = {name: each for name, each in given.items() if any(hasattr(type(each), mark) for mark in OF_A_FRAME)}
    if unnamed := [name for name in frames if not (name.isidentifier() and name.isascii())]:
        raise EvalsqlError(
            f"A data frame needs a name that SQL can use, not {listing(unnamed)}. Give it as NAME=frame."
        )
    values = {name: _plain(each) for name, each in given.items() if name not in frames}
    return {name: Parameter(name, "table") for name in frames}, frames, values


def statement(sql: str, frames: Collection[str], values: Collection[str]) -> str:
    select = single_select(sql)
    used = {name.lower() for each in duckdb.extract_statements(select) for name in each.named_parameters}
    given = {name.lower() for name in values}
    if absent := used - given:
        raise EvalsqlError(
            f"The SQL has no value for {_spelled(absent)}. In Python, give it to db.sql as a keyword argument, or in "
            "a list for ?. Else write it into the SQL."
        )
    if unused := given - used:
        raise EvalsqlError(
            f"The SQL does not use {_spelled(unused)}. Write that where the value goes, or leave it out."
        )
    tables = ", ".join(f"{identifier(name)} as (select * from given_{name})" for name in frames)
    return f"{tables and f'with {tables} '}select * from (\n{select}\n)"


def _spelled(names: Collection[str]) -> str:
    return ", ".join(f"? number {name}" if name.isdecimal() else f"${name}" for name in sorted(names))


def _plain(value: Any) -> Any:
    """A set, or a column or scalar of NumPy, pandas, Polars or Arrow, as a list or a value."""
    for method in ("to_pylist", "as_py", "tolist", "to_list"):
        if hasattr(value, method):
            return getattr(value, method)()
    return list(value) if isinstance(value, tuple | set | frozenset | range) else value
