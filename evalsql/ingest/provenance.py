"""The table `sources`: which file gave which rows, and its digest."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.ingest.summaries import Summary
from evalsql.readers.files.finding import InputFile
from evalsql.readers.staging.loading import Staging, write_rows

LARGE_FILE_BYTES = 8 << 20


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(file: InputFile) -> str | None:
    return sha256_of(file.path) if file.path else None


def digesting(staging: Staging) -> Callable[[set[InputFile]], dict[InputFile, str | None]]:
    """A large file's digest is taken on a second core, while Python reads its rows."""
    pool, started = ThreadPoolExecutor(1), {}
    staging.callback(pool.shutdown, cancel_futures=True)

    def start(file: InputFile) -> None:
        if file.path and file not in started and file.path.stat().st_size > LARGE_FILE_BYTES:
            started[file] = pool.submit(digest, file)

    staging.on_file = start
    return lambda files: {file: started[file].result() if file in started else digest(file) for file in files}


def record_sources(connection: DuckDBPyConnection, rows: list[dict[str, Any]]) -> None:
    dated = "select * replace (make_timestamp(epoch_us(now())) as ingested_at) from {}"
    write_rows(connection, f"insert into sources {dated}", rows, like="sources")


def source_rows(added: Mapping[Summary, int], digests: Mapping[InputFile, str | None]) -> list[dict[str, Any]]:
    counts: Counter[tuple[InputFile, str, str]] = Counter()
    for summary, rows in added.items():
        counts[summary.origin.file, summary.origin.reader, summary.names.arm] += rows
    return [
        {"path": file.location, "digest": digests[file], "reader": reader, "arm": arm, "row_count": rows}
        for (file, reader, arm), rows in counts.items()
        if rows
    ]
