"""Stages the runs that harness readers give, so that they pass through the same steps as any table."""

from collections.abc import Mapping

import duckdb

from evalsql.readers import values
from evalsql.readers.layout import NUMBER_FIELDS, Layout, Score, reach
from evalsql.readers.run import Run
from evalsql.readers.sources import Source
from evalsql.readers.staging import Loader, Staging
from evalsql.readers.table import Column, Origin, Table, snake_case

TYPES = {
    **dict.fromkeys(
        ("case_id", "metric", "task", "slice", "input", "input_digest", "expected", "output", "error"), "varchar"
    ),
    **dict.fromkeys(("score", *NUMBER_FIELDS), "double"),
    "meta": "JSON",
}


def load_run(staging: Staging, source: Source, reader: str, run: Run) -> None:
    def make() -> Loader:
        columns = [Column(name, name, duckdb.sqltype(type_)) for name, type_ in TYPES.items()]
        return Loader(staging, Table("", columns), keyed=True)

    origin = Origin(source, reader, lambda row: f"score {row + 1} of '{run.arm}'", run)
    staging.loader("runs", make).add_rows(origin, run.rows)


def run_layout(fetch: values.Fetch, table: Table, mapped: Mapping[str, str]) -> Layout:
    """Every column is its own field, unless --map points one into `meta`."""
    fields = {column.name: column for column in table.columns}
    meta = fields.pop("meta")
    fields |= {snake_case(name): reach(fetch, table, path) for name, path in mapped.items()}
    return Layout(fields, [Score(fields.pop("score"), nan_is_unscored=True)], [meta])
