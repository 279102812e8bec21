"""The example data, and the database that `evalsql demo` makes of it."""

import csv
import json
from collections.abc import Iterable, Mapping
from operator import itemgetter
from pathlib import Path

from evalsql.database import Database, connect
from evalsql.demo import campaigns, month, tickets
from evalsql.ingest import ingest
from evalsql.location import DEFAULT_DATABASE
from evalsql.readers.read_options import ReadOptions


def write_csv(path: Path, rows: Iterable[Mapping[str, object]]) -> Path:
    first, *rest = rows
    with path.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out, lineterminator="\n").writerows([first, *map(itemgetter(*first), [first, *rest])])
    return path


def _store(database: Database, results: Path) -> None:
    """Without the reading options of any project around the folder."""
    ingest(database.path, [results], ReadOptions())


def store_campaigns(database: Database, folder: Path, tried: list[campaigns.Variant]) -> None:
    """Ingest the variants' results, then a ledger of their scores."""
    _store(database, write_csv(folder / "campaigns.csv", campaigns.results(tried)))
    with database.answer("summary", {}) as summary:
        records = campaigns.ledger(tried, summary.records())
    ledger = folder / "ledger.jsonl"
    ledger.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    database.ingest(ledger, into="log")


def build(folder: Path) -> Database:
    """Write the example files into the folder, and ingest them into a database beside them."""
    database = connect(folder / DEFAULT_DATABASE)
    _store(database, write_csv(folder / "tickets.csv", tickets.results()))
    database.ingest(write_csv(folder / "ticket_costs.csv", tickets.costs()), into="slice_costs")
    store_campaigns(database, folder, campaigns.variants())
    return database


def write_month(folder: Path) -> Path:
    """A folder with a file of results for each night."""
    folder.mkdir(exist_ok=True)
    for day, rows in month.nights():
        write_csv(folder / f"{day}.csv", rows)
    return folder


def stored_month(folder: Path) -> Database:
    """The month's files, and a database of its own beside them."""
    database = connect(folder / "nightly.duckdb")
    _store(database, write_month(folder / "nightly"))
    return database
