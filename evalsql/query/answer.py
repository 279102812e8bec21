"""A query's rows, not yet fetched. They can be read only while their session is open."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import duckdb

from evalsql.errors import EvalsqlError, listing
from evalsql.query.engines.engine import explained
from evalsql.query.files.query_files import Query
from evalsql.query.origin import Origin
from evalsql.sqltext import identifier

if TYPE_CHECKING:
    import pyarrow

ROWS_PER_BATCH = 122_880
# Worst first: a failure outranks a lack of evidence.
EXIT_STATUS = {"fail": 1, "unknown": 3, "pass": 0}


class Answer:
    def __init__(
        self,
        relation: duckdb.DuckDBPyRelation,
        query: Query | None = None,
        origin: Origin | None = None,
        pieces: Callable[[], Iterable[duckdb.DuckDBPyRelation]] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """`pieces` gives the same rows as `relation`, a part at a time."""
        self._relation, self.query, self.origin, self.notes = relation, query, origin, notes
        self._pieces = pieces or (lambda: [relation])
        self._subject = query.path if query else "The SQL"
        self.columns: dict[str, str] = {
            name: str(kind) for name, kind in zip(relation.columns, relation.types, strict=True)
        }

    def stream(self, expressions: Sequence[str] = ("*",)) -> Iterator[tuple[Any, ...]]:
        """These expressions of each row, as the rows are computed."""
        with explained(self._subject):
            for piece in self._pieces():
                yield from piece.project(", ".join(expressions)).iter_rows()

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.stream()]

    @contextmanager
    def batches(self) -> Iterator["pyarrow.RecordBatchReader"]:
        """The rows as Arrow batches, computed as the block reads them."""
        import pyarrow

        with explained(self._subject):
            schema = self._for_arrow(self._relation.limit(0)).to_arrow_table().schema.with_metadata(self._metadata)
            readers = (self._for_arrow(piece).to_arrow_reader(ROWS_PER_BATCH) for piece in self._pieces())
            yield pyarrow.RecordBatchReader.from_batches(schema, chain.from_iterable(readers))

    def to_arrow(self) -> "pyarrow.Table":
        import pyarrow

        with explained(self._subject):
            table = pyarrow.concat_tables([self._for_arrow(piece).to_arrow_table() for piece in self._pieces()])
        return table.replace_schema_metadata(self._metadata or None)

    @property
    def _metadata(self) -> dict[str, str]:
        return {"notes": json.dumps(self.notes)} if self.notes else {}

    def _for_arrow(self, rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
        # DuckDB sums integers as 128-bit ones, which Arrow would hand over as decimals.
        columns = [
            f"{identifier(name)}::bigint as {identifier(name)}" if kind == "HUGEINT" else identifier(name)
            for name, kind in self.columns.items()
        ]
        return rows.project(", ".join(columns)) if "HUGEINT" in self.columns.values() else rows

    @cached_property
    def status(self) -> str:
        """A check's worst status. With no rows it had nothing to test, unless its header says that they are faults."""
        if not (self.query and self.query.check):
            return "pass"
        if "status" not in self.columns:
            raise EvalsqlError(f"{self._subject}: a check needs a column called status, holding pass, fail or unknown.")
        seen = {status for (status,) in self.stream(["coalesce(status::varchar, 'NULL')"])}
        if strange := sorted(seen - EXIT_STATUS.keys()):
            raise EvalsqlError(f"{self._subject}: status must be pass, fail or unknown, not {listing(strange)}.")
        return next((status for status in EXIT_STATUS if status in seen), self.query.empty)
