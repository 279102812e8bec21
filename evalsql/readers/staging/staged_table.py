"""Rows as a file holds them, before any column is given a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from duckdb.sqltypes import VARCHAR, DuckDBPyType

from evalsql.errors import EvalsqlError
from evalsql.readers.files.finding import InputFile
from evalsql.readers.harness_run import Run
from evalsql.sqltext import literal
from evalsql.text import snake_case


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
class RowOrigin:
    """Where rows came from: a file or a frame, or one run in a harness's file."""

    file: InputFile
    reader: str
    # Where the row with this position, from 0, is in the file.
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    run: Run | None = None


@dataclass(eq=False, kw_only=True)
class StagedTable:
    """The rows of one or more origins that have the same columns.

    `relation` has those columns, `_origin` (an index into `origins`) and `_row` (rising with the position there).
    """

    # Runs a SELECT with a small result. This is all that matching and checking need from an engine.
    fetch: Callable[[str], list[tuple[Any, ...]]]
    columns: list[Column]
    origins: list[RowOrigin] = field(default_factory=list)
    relation: str = ""
    # The files that `relation` still reads.
    scanned_paths: list[str] = field(default_factory=list)
    # Cells are text as people type it, so padding around a name means nothing.
    is_typed: bool = False
    # Semicolons between cells suggest decimal commas.
    has_semicolons: bool = False
    # Where the rows are in a JSON document, as --rows takes it.
    rows_path: str = ""
    # What `relation` was before rows were left out of it.
    unfiltered: str = ""

    @property
    def name(self) -> str:
        others = len({origin.file.name for origin in self.origins}) - 1
        return self.origins[0].file.name + (f" and {others:,} more like it" if others else "")

    @property
    def described(self) -> str:
        return f"{self.name} (the rows in '{self.rows_path}')" if self.rows_path else self.name

    @property
    def is_of_harness(self) -> bool:
        """Its rows are runs, from a harness or a recipe, whose columns are the fields already."""
        return self.origins[0].run is not None

    def has_row(self, condition: str) -> bool:
        return bool(self.fetch(f"select 1 from {self.relation} where {condition} limit 1"))

    def locate(self, origin: int, row: int) -> str:
        """The file and line of a row, from its `_origin` and `_row`."""
        [(first,)] = self.fetch(f"select min(_row) from {self.unfiltered or self.relation} where _origin = {origin}")
        return f"{self.origins[origin].file.name}, {self.origins[origin].place(row - first)}"

    def refuse_where(self, condition: str, problem: str) -> None:
        """Raise for the first such row, with its file and line."""
        rows = f"select _origin, _row from {self.relation} where {condition} order by _origin, _row limit 1"
        for origin, row in self.fetch(rows):
            raise EvalsqlError(f"{self.locate(origin, row)}: {problem}")

    @property
    def stem(self) -> str:
        """SQL for the short name of a row's file."""
        return by_origin([literal(origin.file.stem) for origin in self.origins])

    def position(self) -> str:
        """SQL for a row's number in its file, from 1, as text."""
        firsts = dict(self.fetch(f"select _origin, min(_row) from {self.relation} group by _origin"))
        first = by_origin([str(firsts.get(origin, 0)) for origin in range(len(self.origins))])
        return f"cast(_row + 1 - {first} as varchar)"


def by_origin(values: Sequence[str]) -> str:
    """SQL that gives each row the value of its origin."""
    return values[0] if len(set(values)) == 1 else f"([{', '.join(values)}])[_origin + 1]"
