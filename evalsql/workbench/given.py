"""The rows a data test gives, stored the way a user's would be."""

import csv
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from evalsql import store
from evalsql.errors import EvalsqlError, near_matches, unknown
from evalsql.ingest import ingest
from evalsql.query.engines.engine import explained
from evalsql.readers.read_options import ReadOptions
from evalsql.sqltext import identifier
from evalsql.store import schema
from evalsql.workbench.rows import Table

# In the order they are stored: the later ones describe the results.
INGESTED = ("results", "arms", "slices", "slice_costs", "log")
MAX_COPIES = 100_000


class Scratch:
    """A temporary folder of databases. Tests that give the same rows share one."""

    def __init__(self, folder: Path) -> None:
        self._paths = (folder / f"given{number}" for number in count())
        self._databases: dict[frozenset[tuple[str, str]], Path] = {}

    def database(self, given: Mapping[str, str]) -> Path:
        key = frozenset(given.items())
        if key not in self._databases:
            self._databases[key] = self._build(given)
        return self._databases[key]

    def file(self, text: str, *, is_json: bool = False, suffix: str = ".json") -> Path:
        if not is_json:
            return self._csv(Table.parse(text))
        path = next(self._paths).with_suffix(suffix)
        path.write_text(text, encoding="utf-8")
        return path

    def _build(self, given: Mapping[str, str]) -> Path:
        path = next(self._paths).with_suffix(".duckdb")
        own = [name for name in given if name not in (*INGESTED, *schema.names())]
        for name in own:
            # Otherwise a slip would make a table that nothing reads, and the test would run on no rows.
            if near_matches(name, INGESTED):
                raise unknown("table", name, INGESTED)
        for name in [*filter(given.__contains__, INGESTED), *own]:
            if name == "results":
                source = self._csv(_with_copies(Table.parse(given[name])))
            else:
                source = self.file(given[name], is_json=name == "log", suffix=".jsonl")
            try:
                ingest(path, [source], ReadOptions(), into=None if name == "results" else name)
            except EvalsqlError as error:
                raise EvalsqlError(str(error).replace(str(source), f"given.{name}")) from None
        inserted = {name: Table.parse(text) for name, text in given.items() if name not in (*INGESTED, *own)}
        if inserted or not path.exists():
            _insert(path, inserted)
        return path

    def _csv(self, table: Table) -> Path:
        path = next(self._paths).with_suffix(".csv")
        with path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([table.columns, *table.rows])
        return path


def _with_copies(table: Table) -> Table:
    """A row with `copies` of n stands for n cases, whose ids end in -1 to -n."""
    if not {"copies", "case_id"} <= set(table.columns):
        return table

    def copies(row: list[str]) -> Iterator[list[str]]:
        cells = dict(zip(table.columns, row, strict=True))
        written = cells.pop("copies")
        if written and not (written.isdecimal() and int(written) <= MAX_COPIES):
            raise EvalsqlError(f"copies is '{written}'. Write a whole number up to {MAX_COPIES:,}.")
        for ending in [f"-{number + 1}" for number in range(int(written))] if written else [""]:
            yield list({**cells, "case_id": cells["case_id"] + ending}.values())

    return Table(
        [name for name in table.columns if name != "copies"], [each for row in table.rows for each in copies(row)]
    )


def _insert(path: Path, tables: Mapping[str, Table]) -> None:
    with store.writing(path) as connection:
        public = [name for (name,) in connection.execute("show tables").fetchall() if not name.startswith("_")]
        for name, table in tables.items():
            if name not in public:
                raise unknown("table", name, [*INGESTED, *public])
            columns, marks = ", ".join(map(identifier, table.columns)), ", ".join("?" * len(table.columns))
            with explained(f"given.{name}"):
                for row in table.rows:
                    statement = f"insert into {identifier(name)} ({columns}) values ({marks})"
                    connection.execute(statement, [cell or None for cell in row])
