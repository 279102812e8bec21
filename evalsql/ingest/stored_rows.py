"""What an ingest and a merge both ask of the rows in `_results`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.ingest import series
from evalsql.ingest.sql_files import statement
from evalsql.ingest.summaries import Counts, Names, count_by
from evalsql.readers.case_fields import of_kind

# CSV cannot tell an empty output from none.
MUST_DIFFER = {"output": " and coalesce(new.output, '') <> coalesce(old.output, '')"}
LONG_TEXTS = (*of_kind("text", "remark"), "meta")


def find_overlap(connection: DuckDBPyConnection) -> None:
    """Make `_overlap`, of the rows of `_incoming` that are stored already."""
    differences = (
        f"when new.{name} is distinct from old.{name}{MUST_DIFFER.get(name, '')} "
        f"then ['{name}', old.{name}::varchar, new.{name}::varchar]"
        for name in of_kind("score", "label", "text", "remark", "number", "usage")
    )
    connection.execute(statement("overlap", differences="\n".join(differences)))


def record_series(
    connection: DuckDBPyConnection,
    names: Mapping[int, Names],
    counts: Mapping[int, Sequence[Counts]],
    repeated: set[int],
) -> None:
    """Sum these series up in `_series`, in place of what it says of them, once their rows are stored."""
    connection.execute("delete from _series where series_key in ?", [list(counts)])
    series.record(connection, names, counts, repeated)
    text_bytes = " + ".join(f"coalesce(strlen({name}), 0)" for name in LONG_TEXTS)
    connection.execute(statement("measure_text", text_bytes=text_bytes, rows=series.within("_results", counts)))


def count_stored(fetch: Callable[[str], list[Any]], keys: Iterable[int]) -> dict[int, list[Counts]]:
    rows = f"(select *, false as _is_bad, 0 as _row from {series.within('_results', keys)})"
    return {key: [own] for (key,), own in count_by(fetch, ["series_key"], rows, fingerprint=True).items()}
