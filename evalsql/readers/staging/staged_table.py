"""Rows as a file holds them, before any column is given a meaning."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from duckdb.sqltypes import VARCHAR, DuckDBPyType

from evalsql.readers.files.finding import Source
from evalsql.readers.harness_run import Run


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    type: DuckDBPyType = VARCHAR
    # Asking DuckDB for its JSON type would start a database just for that.
    declared_json: bool = False
    # It comes from a key=value folder, so it yields to the file's own columns.
    is_partition: bool = False

    @property
    def key(self) -> str:
        return snake_case(self.name)

    @property
    def is_json(self) -> bool:
        return self.declared_json or str(self.type) == "JSON"

    @property
    def is_nested(self) -> bool:
        return self.type.id in ("struct", "map", "list", "array")


@dataclass(frozen=True, eq=False)
class Origin:
    """Where rows came from: a file or a frame, or one run in a harness's file."""

    source: Source
    reader: str
    # Where the row with this position, from 0, is in the source.
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    run: Run | None = None

    def locate(self, row: int) -> str:
        return f"{self.source.name}, {self.place(row)}"


@dataclass
class Table:
    """The rows of one or more origins that have the same columns.

    `relation` has those columns, `_origin` (an index into `origins`) and `_row` (rising with the position there).
    """

    relation: str
    columns: list[Column]
    origins: list[Origin] = field(default_factory=list)
    # Cells are text as people type it, so padding around a name means nothing.
    is_typed: bool = False
    # Semicolons between cells suggest decimal commas.
    has_semicolons: bool = False
    # The files that `relation` still reads.
    files: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        others = len({origin.source.name for origin in self.origins}) - 1
        return self.origins[0].source.name + (f" and {others:,} more like it" if others else "")


def snake_case(name: str) -> str:
    """'Case ID', 'case-id' and 'caseId' are all 'case_id'."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()
