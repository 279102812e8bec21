"""`ingest --into log`: reading the JSON Lines ledgers that teams keep."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError
from evalsql.ledger.book import Book, appending
from evalsql.ledger.fields import CHECKPOINT, DEFAULT_CAMPAIGN, READ, read_fields, read_record


class Record(NamedTuple):
    line: str
    kind: str
    fields: dict[str, Any]
    # What makes two lines the same entry, however each is spaced and its fields are ordered.
    identity: str


def import_log(database: Path, paths: Sequence[Any], campaign: str | None = None) -> int:
    """Append the lines that the ledger lacks, all or none, and return how many that was.

    `campaign` is for the lines that name none.
    """
    campaign = read_fields(READ, {"campaign": campaign}).get("campaign", DEFAULT_CAMPAIGN)
    files = [(path, _read(path, campaign)) for path in map(Path, paths)]
    with appending(database) as book:
        lines = book.connection.execute("select line, campaign from _ledger").fetchall()
        known = [_record(line, name) for line, name in lines]
        for path, records in files:
            known += _add_new(book, path, records, known)
    return len(book.added)


def _add_new(book: Book, path: Path, records: dict[int, Record], known: list[Record]) -> list[Record]:
    """Equal lines are counted, since one dataset can be read twice in a day for the same purpose."""
    unmatched = Counter(record.identity for record in known)
    new = {}
    for number, record in records.items():
        if unmatched[record.identity]:
            unmatched[record.identity] -= 1
        else:
            new[number] = record
    absent = {_occasion(record) for record in known if unmatched[record.identity]} - {None}
    for number, record in new.items():
        with _at(path, number):
            if _occasion(record) in absent:
                raise EvalsqlError(
                    "This checkpoint is stored with other values, and the ledger is never rewritten. Restore the "
                    "line, and change it with `evalsql log checkpoint --corrects NUMBER`."
                )
            book.add(record.kind, record.fields, record.line)
    return list(new.values())


def _occasion(record: Record) -> tuple[object, ...] | None:
    """A checkpoint has no id, so an edited one is recognised by when it was taken."""
    if record.kind == CHECKPOINT and "logged" in record.fields:
        return tuple(record.fields.get(name) for name in ("campaign", "logged", "variants_since_last"))
    return None


def _read(path: Path, campaign: str) -> dict[int, Record]:
    records = {}
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        if line.strip():
            with _at(path, number):
                records[number] = _record(line.decode("utf-8-sig").strip(), campaign)
    return records


def _record(line: str, campaign: str) -> Record:
    import jiter

    record = jiter.from_json(line.encode(), catch_duplicate_keys=True)
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    kind, fields = read_record(record)
    fields = {"campaign": campaign} | fields
    return Record(line, kind, fields, json.dumps(record | {"campaign": fields["campaign"]}, sort_keys=True))


@contextmanager
def _at(path: Path, number: int) -> Iterator[None]:
    """Say where, and name fields as the file does rather than as flags."""
    try:
        yield
    except ValueError as error:
        reason = str(error).replace("at line 1 ", "at ")
        raise EvalsqlError(f"{path}, line {number}: {reason}. A ledger is one JSON object a line.") from None
    except EvalsqlError as error:
        first, stop, advice = str(error).partition(". ")
        first = re.sub(r"(?<!\S)--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), first)
        raise EvalsqlError(f"{path}, line {number}: {first}{stop}{advice}") from None
