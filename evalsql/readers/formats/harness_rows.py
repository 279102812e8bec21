"""Stages the runs that harness readers give, so that they pass through the same steps as any table."""

from collections.abc import Mapping

from duckdb.sqltypes import DOUBLE

from evalsql.readers.columns import casts
from evalsql.readers.columns.matching import NUMBER_FIELDS, Layout, Score, reach
from evalsql.readers.files.finding import Source
from evalsql.readers.harness_run import Run
from evalsql.readers.staging.loading import Loader, Staging
from evalsql.readers.staging.staged_table import Column, Origin, Table, snake_case

TEXTS = ("case_id", "metric", "task", "slice", "input", "input_digest", "expected", "output", "error")
COLUMNS = [
    *(Column(name, name) for name in TEXTS),
    *(Column(name, name, DOUBLE) for name in ("score", *NUMBER_FIELDS)),
    Column("meta", "meta", declared_json=True),
]


def load_run(staging: Staging, source: Source, reader: str, run: Run) -> None:
    origin = Origin(source, reader, lambda row: f"score {row + 1} of '{run.arm}'", run)
    staging.loader("runs", lambda: Loader(staging, Table("", COLUMNS), keyed=True)).add_rows(origin, run.rows)


def run_layout(fetch: casts.Fetch, table: Table, mapped: Mapping[str, str]) -> Layout:
    """Every column is its own field, unless --map points one into `meta`."""
    fields = {column.name: column for column in table.columns}
    meta = fields.pop("meta")
    fields |= {snake_case(name): reach(fetch, table, path) for name, path in mapped.items()}
    return Layout(fields, [Score(fields.pop("score"), nan_is_unscored=True)], [meta], mapped)
