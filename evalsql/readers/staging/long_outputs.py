"""Rows whose outputs are long go straight to a Parquet file. As JSON, each output would be escaped and parsed again."""

from array import array
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from evalsql.nested_data import encodable


class LongOutputs:
    """Writes in a thread of its own, while the next rows are read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer: pyarrow.parquet.ParquetWriter | None = None
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def write(self, rows: pyarrow.Table, outputs: list[str | None]) -> None:
        rows = rows.set_column(rows.schema.get_field_index("output"), "output", _array(outputs))
        if self._writer is None:
            self._writer = pyarrow.parquet.ParquetWriter(
                self.path,
                rows.schema,
                compression="none",
                use_dictionary=["output"] if len(rows["output"].chunk(0).dictionary) < 0.75 * len(rows) else False,
                dictionary_pagesize_limit=1 << 30,
                write_statistics=False,
                store_schema=False,
            )
        if self._writing:
            self._writing.result()
        self._writing = self._thread.submit(self._writer.write_table, rows)

    def close(self) -> None:
        self._thread.shutdown()
        if self._writer:
            self._writer.close()
        if writing := self._writing:
            self._writing = None
            writing.result()


def _array(texts: list[str | None]) -> pyarrow.Array:
    """A case's metrics share one output, which is kept once. Made of buffers: `pyarrow.array` imports pandas."""
    distinct = {id(text): text for text in texts}
    encoded = [encodable(text or "").encode() for text in distinct.values()]
    offsets = array("q", accumulate(map(len, encoded), initial=0))
    values = _of_buffers(pyarrow.large_string(), len(encoded), None, offsets, b"".join(encoded))
    places = {key: place for place, key in enumerate(distinct)}
    present = sum(1 << position for position, text in enumerate(texts) if text is not None)
    indexes = array("q", (places[id(text)] for text in texts))
    valid = present.to_bytes(len(texts) // 8 + 1, "little")
    return pyarrow.DictionaryArray.from_arrays(_of_buffers(pyarrow.int64(), len(texts), valid, indexes), values)


def _of_buffers(kind: pyarrow.DataType, length: int, *buffers: Any) -> pyarrow.Array:
    return pyarrow.Array.from_buffers(
        kind, length, [each if each is None else pyarrow.py_buffer(each) for each in buffers]
    )
