"""Temporary tables and files that hold rows between reading them and storing or querying them."""

import glob
import tempfile
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError
from evalsql.nested_data import to_json
from evalsql.readers.files import unpacking
from evalsql.readers.files.finding import InputFile, saved
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable
from evalsql.sqltext import literal
from evalsql.text import counted

if TYPE_CHECKING:
    from evalsql.readers.staging.long_outputs import LongOutputs

# Rows from Python reach DuckDB as JSON text of about this size, which needs no Arrow and bounds memory.
BATCH_CHARACTERS = 4 << 20
BATCH_ROWS = 5_000
# Past this much, they move on to a temporary Parquet file.
HELD_CHARACTERS = 48 << 20
# Outputs are long once they come to this much, and to more than the rest of their rows. Then loading Arrow pays.
LONG_OUTPUT_CHARACTERS = 6 << 20
# DuckDB's own readers take a few milliseconds to start, which Python beats on files smaller than this.
SMALL_FILE_BYTES = 64 << 10

_numbers = count()


def temporary_name(kind: str) -> str:
    return f"_{kind}_{next(_numbers)}"


def write_rows(connection: DuckDBPyConnection, change: str, rows: list[Any], like: str) -> None:
    """Run a statement in which `{}` stands for a few dicts, as rows with the columns of the relation `like`."""
    model = connection.sql(f"from {like}")
    types = dict(zip(model.columns, map(str, model.types), strict=True))
    select = "(select unnest(from_json(?, ?), max_depth := 2))"
    connection.execute(change.format(select), [to_json(rows), to_json([types])])


class Staging(ExitStack):
    """Gathers rows into one temporary table per set of columns, and removes its files on exit."""

    can_hash = True

    def __init__(self, connection: DuckDBPyConnection, progress: Callable[[str], None] = lambda doing: None) -> None:
        super().__init__()
        self.connection = connection
        self.progress = progress
        # Hears of each file as its rows start to load.
        self.on_file: Callable[[InputFile], None] = lambda file: None
        self._folder: Path | None = None
        self._loaders: dict[Hashable, Loader] = {}

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def create_view(self, name: str, select: str) -> None:
        """A view of staged rows, which `fetch` can read."""
        self.connection.execute(f"create temp view {name} as {select}")

    def scratch(self) -> Path:
        """A path for a new temporary file."""
        if self._folder is None:
            self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="evalsql-")))
        return self._folder / temporary_name("file")

    def link(self, path: Path) -> str:
        """A name by which DuckDB reads this file's plain content, and no other: it takes wildcards for a glob."""
        if unpacking.is_plain(path):
            if not glob.has_magic(str(path.absolute())):
                return str(path.absolute())
            # Windows allows links only to some users.
            with suppress(OSError):
                (alias := self.scratch()).symlink_to(path.resolve())
                return str(alias)
        # DuckDB's own unpacking can miss that a file is cut short.
        with unpacking.opened(path) as content:
            return str(saved(content, self.scratch()))

    def loader(self, file: InputFile, columns: list[Column], *, keyed: bool = False, **traits: Any) -> "Loader":
        """The one for all files with these columns, and these traits of a `StagedTable`."""
        self.on_file(file)
        partitions = () if keyed else tuple(file.partitions())
        shape = (keyed, *traits.items(), *(column.name for column in columns), partitions)
        if shape not in self._loaders:
            self._loaders[shape] = Loader(self, StagedTable(fetch=self.fetch, columns=columns, **traits), keyed)
        return self._loaders[shape]

    def take_tables(self) -> list[StagedTable]:
        """The tables loaded since the last call."""
        loaders, self._loaders = self._loaders.values(), {}
        for loader in loaders:
            loader.finish()
        return [loader.table for loader in loaders if loader.table.origins]


class Loader:
    """Fills one temporary table. Rows are lists in the order of the columns or, with `keyed`, dicts."""

    def __init__(self, staging: Staging, table: StagedTable, keyed: bool) -> None:
        self.staging = staging
        self.table = table
        self.name = temporary_name("staged")
        types = {column.sql: "json" if column.is_json else str(column.type) for column in table.columns}
        self._definitions = "".join(f", {name} {type_}" for name, type_ in types.items())
        self._spilled_rows = 0
        self._start_table()
        self._shape = to_json([{"origin": "integer", "rows": [types if keyed else [next(iter(types.values()))]]}])
        self._cells = "cells.*" if keyed else ", ".join(f"cells[{n + 1}]" for n in range(len(types)))
        self._pending: list[str] = []
        self._pending_size = 0
        self._has_outputs = keyed and "output" in types
        self._output_size = self._size = 0
        self._long: LongOutputs | None = None
        self._outputs: list[str | None] = []

    def add_rows(self, origin: RowOrigin, rows: Iterable[Any]) -> None:
        for batch, size in self._batches(origin.file.name, iter(rows)):
            self._pending.append(f'{{"origin":{len(self.table.origins)},"rows":{batch}}}')
            self._pending_size += size
            self._size += size
            if self._pending_size > BATCH_CHARACTERS:
                self.flush()
                if not self._long and self._output_size > max(LONG_OUTPUT_CHARACTERS, self._size / 2):
                    self._start_long_outputs()
        self.table.origins.append(origin)

    def add_query(self, origin: RowOrigin, query: str, parameters: Mapping[str, Any]) -> None:
        self.flush()
        insert = f"insert into {self.name} select {len(self.table.origins)}, * from ({query})"
        self.staging.connection.execute(insert, parameters)
        self.table.origins.append(origin)

    def finish(self) -> None:
        self.flush()
        if self._long:
            self._long.close()
            self._start_table()

    def flush(self) -> None:
        rows = (
            f"select batch.origin as _origin, {self._cells} "
            "from (select batch, unnest(batch.rows) as cells from (select unnest(from_json(?, ?)) as batch))"
        )
        values = [f"[{','.join(self._pending)}]", self._shape]
        if self._pending and self._long:
            numbered = f"select row_number() over () - 1 + {self._spilled_rows} as _row, * from ({rows})"
            self._long.write(self.staging.connection.sql(numbered, params=values).to_arrow_table(), self._outputs)
            self.table.scanned_paths += {str(self._long.path)}.difference(self.table.scanned_paths)
            self._spilled_rows += len(self._outputs)
            self._outputs = []
        elif self._pending:
            self.staging.connection.execute(f"insert into {self.name} {rows}", values)
            self._held_size += self._pending_size
        self._pending, self._pending_size = [], 0
        if self._held_size > HELD_CHARACTERS:
            self._spill()

    def _start_table(self) -> None:
        self.staging.fetch(f"create or replace temp table {self.name} (_origin integer{self._definitions})")
        self._held, self._held_size = f"select rowid + {self._spilled_rows} as _row, * from {self.name}", 0
        paths = ", ".join(map(literal, self.table.scanned_paths))
        spilled = f"from read_parquet([{paths}], hive_partitioning = false, can_have_nan = true) union all "
        self.table.relation = f"({spilled if paths else ''}{self._held})"

    def _spill(self) -> None:
        self.table.scanned_paths.append(path := str(self.staging.scratch()))
        options = "format parquet, compression uncompressed, dictionary_size_limit 0"
        self._spilled_rows += self.staging.fetch(f"copy ({self._held}) to {literal(path)} ({options})")[0][0]
        self._start_table()

    def _start_long_outputs(self) -> None:
        from evalsql.readers.staging.long_outputs import LongOutputs

        self._spill()
        self._long = LongOutputs(self.staging.scratch())
        self.staging.callback(self._long.close)

    def _batches(self, name: str, rows: Iterator[Any]) -> Iterator[tuple[str, int]]:
        """Each batch as JSON, and its size. Long outputs are set aside, and count towards that."""
        size, done = 16, 0
        while batch := list(islice(rows, size)):
            outputs = [row.get("output") for row in batch] if self._has_outputs else []
            length = sum(len(output) for output in outputs if type(output) is str)
            self._output_size += length
            try:
                if self._long:
                    self._outputs += (each if each is None or type(each) is str else to_json(each) for each in outputs)
                text = to_json([row | {"output": None} for row in batch] if self._long else batch)
            except (TypeError, RecursionError) as error:
                raise EvalsqlError(f"{name} holds a value that cannot be stored ({error}).") from None
            yield text, (length := len(text) + (length if self._long else 0))
            done += len(batch)
            self.staging.progress(f"Reading {name}: {counted(done, 'row')}")
            size = min(BATCH_ROWS, 8 * size, 1 + size * BATCH_CHARACTERS // length)
