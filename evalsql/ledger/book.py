"""The stored ledger, open for appending."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.ledger.campaign import Campaign, Entry
from evalsql.ledger.record_kinds import DEFAULT_CAMPAIGN, MOVED_FROM
from evalsql.query.files.catalog import builtin_functions
from evalsql.query.files.functions import called
from evalsql.store import writing
from evalsql.store.records import records

_OUTLINES = """
select entry, subject, withdrawn, kind, number, variant_id, parent, kept, dev_score
from _ledger
where campaign = ? and entry in (select max(entry) from _ledger group by subject, campaign, number)
order by subject
"""
_WHOLE = "select * exclude (line) replace (logged::varchar as logged) from _ledger where entry = ?"
_LOOK_MIXED = "select scales_look_mixed(?, ?)"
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
        self._has_functions = False
        ((self._stored,),) = connection.execute("select coalesce(max(entry), 0) from _ledger").fetchall()

    def campaign(self, name: str | None) -> Campaign:
        name = name or DEFAULT_CAMPAIGN
        if name not in self._campaigns:
            self._campaigns[name] = Campaign(name, self._outlines(name), self.whole, self._look_mixed)
        return self._campaigns[name]

    def add(self, kind: str, fields: Mapping[str, Any], line: str) -> Entry:
        """Append the record that `line` spells, whose known fields are `fields`."""
        position = self._stored + len(self.added) + 1
        entry = self.campaign(fields.get("campaign")).add(position, self._place(kind, fields) or position, kind, fields)
        self.added.append(entry | {"line": line})
        return entry

    def write(self, kind: str, fields: Mapping[str, Any]) -> Entry:
        """Append a record that no file holds."""
        amended = {"amended": date.today().isoformat()} if fields.keys() & {"corrects", "withdraws"} else {}
        return self.add(kind, fields, json.dumps({"kind": kind, **fields, **amended}, ensure_ascii=False))

    def lines(self, subject: int) -> list[str]:
        found = self.connection.execute("select line from _ledger where subject = ?", [subject])
        return [line for (line,) in found.fetchall()]

    def _place(self, kind: str, fields: Mapping[str, Any]) -> int | None:
        """A moved entry goes on as the subject that this same call withdrew."""
        if MOVED_FROM not in fields:
            return None
        campaign, _, key = fields[MOVED_FROM].partition(", ")
        subject = self.campaign(campaign).subject_of(kind, key)
        last = next((entry for entry in reversed(self.added) if entry["subject"] == subject), None)
        return subject if last and last["withdrawn"] else None

    def save(self) -> None:
        columns = self.connection.table("_ledger").columns
        added = [{column: entry.get(column) for column in columns} for entry in self.added]
        self.connection.execute(_APPEND, [json.dumps(added)])

    def _outlines(self, campaign: str) -> list[Entry]:
        """Each subject's latest entry, in the few columns that the rules need: all of them take five times as long."""
        return records(self.connection, _OUTLINES, [campaign])

    def whole(self, entry: Entry) -> Entry:
        if entry["entry"] > self._stored:
            return entry
        (stored,) = records(self.connection, _WHOLE, [entry["entry"]])
        return {name: value for name, value in stored.items() if value is not None}

    def _look_mixed(self, fraction: float, percentage: float) -> bool:
        """By the rule that refuses a comparison."""
        if not self._has_functions:
            for function in called([_LOOK_MIXED], builtin_functions()):
                self.connection.execute(function.statement)
            self._has_functions = True
        return self.connection.execute(_LOOK_MIXED, [fraction, percentage]).fetchall() == [(True,)]


def campaign_names(connection: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in connection.execute("select campaign from _campaigns order by campaign").fetchall()]


@contextmanager
def appending(database: Path) -> Iterator[Book]:
    """Holds the file from the first look at the ledger to the commit, so two writers never take the same id."""
    with writing(database) as connection:
        book = Book(connection)
        yield book
        book.save()
