"""The stored ledger, open for appending."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.ledger.campaign import Campaign, Entry
from evalsql.ledger.fields import DEFAULT_CAMPAIGN

# One bound value carries any number of rows, and takes its types from the table.
_APPEND = """
insert into _ledger
select added.* from (select unnest(cast_to_type(?::json, (select list(_ledger) from _ledger where false))) as added)
"""


class Book:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        self.added: list[Entry] = []
        self._campaigns: dict[str, Campaign] = {}
        ((self._stored,),) = connection.execute("select count(*) from _ledger").fetchall()

    def campaign(self, name: str | None) -> Campaign:
        name = name or DEFAULT_CAMPAIGN
        if name not in self._campaigns:
            self._campaigns[name] = Campaign(name, self._entries(name))
        return self._campaigns[name]

    def add(self, kind: str, fields: Mapping[str, Any], line: str) -> Entry:
        """Append the record that `line` spells, whose known fields are `fields`."""
        entry = self.campaign(fields.get("campaign")).add(self._stored + len(self.added) + 1, kind, fields)
        self.added.append(entry | {"line": line})
        return entry

    def save(self) -> None:
        columns = self.connection.table("_ledger").columns
        rows = [{column: entry.get(column) for column in columns} for entry in self.added]
        self.connection.execute(_APPEND, [json.dumps(rows)])

    def _entries(self, campaign: str) -> list[Entry]:
        # Without its nulls, one JSON text is quicker to fetch than 27 columns of Python objects.
        ((text,),) = self.connection.execute(
            "select to_json(list(json_merge_patch('{}', to_json(entries)) order by entry)) "
            "from (select * exclude (line) from _ledger where campaign = ?) as entries",
            [campaign],
        ).fetchall()
        entries: list[Entry] = json.loads(text or "[]")
        return entries


@contextmanager
def appending(database: Path) -> Iterator[Book]:
    """Holds the file from the first look at the ledger to the commit, so two writers never take the same id."""
    with store.writing(database) as connection:
        book = Book(connection)
        yield book
        book.save()
