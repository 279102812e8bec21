"""`ingest --into log`: reading the JSON Lines ledgers that teams keep."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.ingest.provenance import digest, record_sources
from evalsql.ledger.book import Book, appending
from evalsql.ledger.doubts import about_entry
from evalsql.ledger.record_kinds import (
    CHECKPOINT,
    campaign_called,
    read_record,
    with_arm,
)
from evalsql.nested_data import parse_json
from evalsql.readers.files import json_text, limits
from evalsql.readers.files.finding import InputFile, expand_to
from evalsql.readers.staging.loading import Staging
from evalsql.text import counted, note

JSON_FILE = re.compile(r"(?i)\.(jsonl?|ndjson)(\.gz|\.zst)?$")


class Record(NamedTuple):
    line: str
    kind: str
    fields: dict[str, Any]
    # What makes two lines the same entry, however each is spaced and its fields are ordered.
    identity: str


def import_log(database: Path, paths: Sequence[Any], campaign: str | None = None) -> int:
    """Append the lines that the ledger lacks, all or none, and count them. `campaign` is for those that name none."""
    campaign = campaign_called(campaign)
    with store.in_memory() as connection, Staging(connection) as staging:
        files = [(file, digest(file), _read(file, campaign)) for file in _ledger_files(paths, staging)]
    with appending(database) as book:
        stored = book.connection.execute("select line, campaign, arm from _ledger").fetchall()
        known = [_record(line, name) for line, name, _ in stored]
        # `log export` gives an entry under its arm's new name.
        originals = {
            _record(now, name).identity: record
            for record, (line, name, arm) in zip(known, stored, strict=True)
            if (now := with_arm(line, arm)) != line
        }
        spelled = {record.identity for record in known}
        for file, its_digest, read in files:
            records = {
                place: each if each.identity in spelled else originals.get(each.identity, each)
                for place, each in read.items()
            }
            if new := _add_new(book, file, records, known):
                known += new
                row = {"path": file.location, "digest": its_digest, "reader": "log", "row_count": len(new)}
                record_sources(book.connection, [row])
    return len(book.added)


def _ledger_files(paths: Sequence[Any], staging: Staging) -> list[InputFile]:
    files = expand_to(JSON_FILE, paths, staging.scratch)
    if not files or any(file.path is None for file in files):
        raise EvalsqlError("--into log reads JSON Lines files, and was given none. Name the ledger's file.")
    return files


def _add_new(book: Book, file: InputFile, records: dict[str, Record], known: list[Record]) -> list[Record]:
    """Equal lines are counted, since one dataset can be read twice in a day for the same purpose."""
    unmatched = Counter(record.identity for record in known)
    new = {}
    for place, record in records.items():
        if unmatched[record.identity]:
            unmatched[record.identity] -= 1
        else:
            new[place] = record
    doubts: list[str] = []
    absent = {_occasion(record) for record in known if unmatched[record.identity]} - {None}
    for place, record in new.items():
        with _at(file, place):
            if _occasion(record) in absent:
                raise EvalsqlError(
                    "This checkpoint is stored with other values, and the ledger is never rewritten. Restore the "
                    "line, and change it with `evalsql log checkpoint --corrects NUMBER`."
                )
            entry = book.add(record.kind, record.fields, record.line)
            found = () if record.fields.get("anyway") else about_entry(book, entry, record.fields)
            doubts += [f"{place}: {doubt.partition('. ')[0]}." for doubt in found]
    if doubts:
        # A file is a history, in which a later line may put the slip right.
        note(f"{file.name} has {counted(len(doubts), 'line')} to check. First, {doubts[0]} See `evalsql log list`.")
    return list(new.values())


def _occasion(record: Record) -> tuple[object, ...] | None:
    """A checkpoint has no id, so an edited one is recognised by when it was taken."""
    if record.kind == CHECKPOINT and "logged" in record.fields:
        return tuple(record.fields.get(name) for name in ("campaign", "logged", "variants_since_last"))
    return None


def _read(file: InputFile, campaign: str) -> dict[str, Record]:
    records = {}
    for place, line in json_text.lines(file.on_disk, file.name, limits.FIELD_BYTES):
        with _at(file, place):
            if text := line.decode("utf-8-sig").strip():
                records[place] = _record(text, campaign)
    if not records:
        raise EvalsqlError(f"{file.name} has no records. Check what wrote it.")
    return records


def _record(line: str, campaign: str) -> Record:
    record = parse_json(line.encode(), catch_duplicate_keys=True)
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    kind, fields = read_record(record)
    fields = {"campaign": campaign} | fields
    return Record(line, kind, fields, json.dumps(record | {"campaign": fields["campaign"]}, sort_keys=True))


@contextmanager
def _at(file: InputFile, place: str) -> Iterator[None]:
    """Say where, and name fields as the file does rather than as flags."""
    try:
        yield
    except ValueError as error:
        raise EvalsqlError(f"{file.name}, {place}: {error}. A ledger is one JSON object a line, in UTF-8.") from None
    except EvalsqlError as error:
        first, stop, advice = error.args[0].partition(". ")
        first = re.sub(r"(?<!\S)--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), first)
        raise EvalsqlError(f"{file.name}, {place}: {first}{stop}{advice}") from None
