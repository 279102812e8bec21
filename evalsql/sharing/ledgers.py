"""Merges ledgers. Entries are only ever added, and a campaign's variants and checkpoints are one line of work."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.ingest.keyed_rows import Disagreement
from evalsql.ledger.campaign import SETTINGS, Entry
from evalsql.ledger.record_kinds import READ, VARIANT, campaign_called
from evalsql.readers.staging.loading import write_rows
from evalsql.text import counted, note

# What identifies an entry in any database: the key of the one it amends, what it says, and which time it says that.
Key = tuple[Any, str, bool, int]
Campaign = dict[Key, Entry]
# These fields of a line give a number, which a merge may change.
AMENDING = ("corrects", "withdraws")


def merge_ledger(connection: DuckDBPyConnection, theirs: str, spare_name: str | None) -> int:
    """Gives how many entries were added. A campaign of theirs that conflicts with ours is stored as `spare_name`."""
    if not (given := _campaigns(connection, f"{theirs}._ledger")):
        return 0
    stored = _campaigns(connection, "_ledger")
    homes = _homes(stored, given, campaign_called(spare_name, default=""))
    ahead = {name for name in given if stored[homes[name]].keys() - given[name].keys()}
    [(position,)] = connection.execute("select coalesce(max(entry), 0) from _ledger").fetchall()
    subjects: dict[int, int] = {}
    added = []
    for key, entry in sorted((each for own in given.values() for each in own.items()), key=lambda x: x[1]["entry"]):
        home = homes[entry["campaign"]]
        if key not in (own := stored[home]):
            position += 1
            # An entry that was moved from another campaign goes on as the same subject.
            first = own.get(key[0]) or {
                "subject": subjects.get(entry["subject"], position),
                "number": _next_number(own, entry["kind"]),
            }
            new = entry | {"entry": position, "campaign": home} | {name: first[name] for name in ("subject", "number")}
            if entry["campaign"] in ahead and entry["kind"] == READ:  # The last entry gives the campaign's settings.
                new |= {setting: next(reversed(own.values()))[setting] for setting in SETTINGS}
            own[key] = new | {"line": _line(entry, new)}
            added.append(own[key])
        subjects[entry["subject"]] = own[key]["subject"]
    write_rows(connection, "insert into _ledger {}", added, like="_ledger")
    return len(added)


def _homes(stored: Mapping[str, Campaign], given: Mapping[str, Campaign], spare_name: str) -> dict[str, str]:
    """The campaign of ours that each of theirs joins."""
    homes = {name: name for name in given}
    for name in sorted(given):
        if fork := _fork(stored[name], given[name]):
            spares = [spare_name, f"{spare_name}-{name}"] if spare_name else []
            free = [
                each
                for each in spares
                if each not in (*given, *homes.values()) and not _fork(stored[each], given[name])
            ]
            # One that an earlier merge began comes first.
            if not (home := max(free, key=lambda each: bool(stored[each]), default=None)):
                raise Disagreement(
                    f"The campaign '{name}' went on in two ways: {fork}. A ledger is never rewritten. To keep theirs "
                    "as a campaign of its own, give an unused name with --campaign NAME.",
                    is_final=True,
                )
            homes[name] = home
            reads = sum(
                each["kind"] != VARIANT and not key[0] for key, each in given[name].items() if key in stored[name]
            )
            twice = f" It shares {counted(reads, 'read')} with yours, which a budget now counts twice." * bool(reads)
            note(f"Their campaign '{name}' is stored as '{home}'.{twice}")
    return homes


def _campaigns(connection: DuckDBPyConnection, table: str) -> dict[str, Campaign]:
    campaigns: dict[str, Campaign] = defaultdict(dict)
    firsts: dict[tuple[str, str, int], Key] = {}
    said: Counter[tuple[Any, ...]] = Counter()
    for (text,) in connection.execute(f"select to_json(entries) from {table} as entries order by entry").fetchall():
        entry = json.loads(text)
        name, place = entry["campaign"], (entry["campaign"], entry["kind"], entry["number"])
        record = {
            field: value
            for field, value in json.loads(entry["line"]).items()
            if _plain(field) not in ("campaign", *AMENDING)
        }
        what = (firsts.get(place), json.dumps(record, sort_keys=True), entry["withdrawn"])
        said[name, what] += 1
        campaigns[name][key := (*what, said[name, what])] = entry
        firsts.setdefault(place, key)
    return campaigns


def _fork(ours: Campaign, theirs: Campaign) -> str | None:
    """Reads add up in any order. All else, and the corrections of any one read, must have gone on at one side only."""
    firsts: list[dict[object, str]] = [{}, {}]
    for first, one, other in zip(firsts, (ours, theirs), (theirs, ours), strict=True):
        for key, entry in one.items():
            if key not in other and (entry["kind"] != READ or key[0]):
                named = f"{entry['kind'].lower()} {entry['variant_id'] or entry['number']} of {entry['logged']}"
                first.setdefault(key[0] if entry["kind"] == READ else None, "a change to " * bool(key[0]) + named)
    forks = (
        f"yours with {named}, and theirs with {firsts[1][at]}" for at, named in firsts[0].items() if at in firsts[1]
    )
    return next(forks, None)


def _next_number(campaign: Campaign, kind: str) -> int:
    newest_first = (each["number"] for key, each in reversed(campaign.items()) if each["kind"] == kind and not key[0])
    return int(next(newest_first, 0)) + 1


def _line(entry: Entry, new: Entry) -> str:
    """The line as it was written, unless `log export` would then give it to another campaign or number."""
    changed = {"campaign": new["campaign"]} if new["campaign"] != entry["campaign"] else {}
    if new["number"] != entry["number"] and not entry["variant_id"]:
        changed |= dict.fromkeys(AMENDING, str(new["number"]))
    record = json.loads(entry["line"])
    respelled = {field: changed.get(_plain(field), value) for field, value in record.items()}
    return str(entry["line"]) if respelled == record else json.dumps(respelled, ensure_ascii=False)


def _plain(field: str) -> str:
    return field.strip().lower()
