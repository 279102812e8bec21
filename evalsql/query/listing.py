"""The catalog as rows."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from evalsql.errors import EvalsqlError
from evalsql.query.answer import Answer
from evalsql.query.files.catalog import Catalog


@contextmanager
def listing(catalog: Catalog) -> Iterator[Answer]:
    """Each query's name, origin and help. A broken file shows its fault and does not hide the others."""
    rows = [_entry(catalog, name) for name in catalog.names()]
    with duckdb.connect() as connection:
        yield Answer(connection.sql("select unnest(?, recursive := true)", params=[rows]))


def _entry(catalog: Catalog, name: str) -> dict[str, str]:
    origin = ", ".join(map(str, catalog.own_files.get(name, ()))) or "built-in"
    try:
        described = " ".join(catalog.find(name).help.split())
    except EvalsqlError as error:
        described = f"Broken: {error}"
    return {"name": name, "origin": origin, "help": described}
