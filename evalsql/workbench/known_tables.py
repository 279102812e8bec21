"""The analyst's own tables, as far as `check` can learn them: from the database, and from what data tests give."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.query.files.catalog import Catalog
from evalsql.store import schema
from evalsql.store.own_tables import Columns, own_tables
from evalsql.workbench import datatests
from evalsql.workbench.given import INGESTED, Scratch


def known_tables(database: Path, catalog: Catalog, names: list[str], scratch: Scratch) -> dict[str, Columns]:
    """The database has the last word. A table that it lacks has every column that some test gives it."""
    tables: dict[str, Columns] = {}
    for name, text in dict.fromkeys(_given(catalog, names)):
        # The test itself reports what is wrong with its rows.
        with suppress(EvalsqlError):
            for table, columns in _stored(scratch.database({name: text})).items():
                tables[table] = columns | tables.get(table, {})
    return tables | (_stored(database) if database.exists() else {})


def _stored(database: Path) -> dict[str, Columns]:
    with store.reading(database) as connection:
        return {name.lower(): columns for name, columns in own_tables(connection).items()}


def _given(catalog: Catalog, names: list[str]) -> Iterator[tuple[str, str]]:
    for name in dict.fromkeys([*names, *catalog.own_files]):
        with suppress(EvalsqlError):
            step = catalog.root(name)
            taken = {
                *INGESTED,
                *schema.names(),
                *(key for key, each in catalog.parameters(step).items() if each.takes_file),
            }
            for test in datatests.tests_of(step.query.path):
                yield from ((table, text) for table, text in test.given.items() if table not in taken)
