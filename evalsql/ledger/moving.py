"""Moving entries to another campaign. Each is withdrawn and logged again, and keeps its place in the order."""

import json
from collections.abc import Mapping
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.ledger.book import Book, campaign_names
from evalsql.ledger.campaign import SETTINGS, Campaign, Entry
from evalsql.ledger.record_kinds import CHECKPOINT, FIELDS_OF, VARIANT, read_record


def move(book: Book, old: str, new: str, chosen: Mapping[str, list[str]]) -> list[Entry]:
    """`chosen` has ids or numbers by kind. With none, all the campaign's entries move."""
    source, target = book.campaign(old), book.campaign(new)
    if not source.entries():
        raise unknown("campaign", old, campaign_names(book.connection))
    if source is target:
        raise EvalsqlError(f"The entries are in '{old}' already. Name the campaign that they belong to.")
    named = {source.standing(kind, key)["subject"] for kind, keys in chosen.items() for key in keys}
    entries = [book.whole(entry) for entry in source.entries() if not named or entry["subject"] in named]
    staying = {entry.get("variant_id") for entry in source.entries()} - {entry.get("variant_id") for entry in entries}
    for entry in reversed(entries):
        book.write(entry["kind"], {"campaign": old, "withdraws": _key(entry), "note": f"Moved to {new}."})
    # A parent that stays behind is no parent in the other campaign.
    renamed: dict[str | None, str | None] = dict.fromkeys([None, *staying])
    moved = []
    for entry in entries:
        fields = _carried(book, entry, target) | {"campaign": new, "moved_from": f"{old}, {_key(entry)}"}
        defaults = target.defaults(entry["kind"], before=entry["subject"])
        if entry["kind"] == VARIANT:
            parent = entry.get("parent")
            fields["parent"] = renamed.get(parent, parent) or defaults["parent"]
            if entry["variant_id"] == f"v{entry['number']:04}" or target.has_variant(entry["variant_id"]):
                fields["variant_id"] = defaults["variant_id"]
            renamed[entry["variant_id"]] = fields["variant_id"]
        # A later checkpoint has counted the same variants already.
        if entry["kind"] == CHECKPOINT and not target.has_checkpoint_after(entry["subject"]):
            fields["variants_since_last"] = max(entry["variants_since_last"], defaults["variants_since_last"])
        moved.append(book.write(entry["kind"], fields))
    return moved


def _key(entry: Entry) -> str:
    return str(entry.get("variant_id") or entry["number"])


def _carried(book: Book, entry: Entry, target: Campaign) -> dict[str, Any]:
    """The entry's fields. A setting that it only inherited gives way to the other campaign's."""
    stated = {name for line in book.lines(entry["subject"]) for name in read_record(json.loads(line))[1]}
    dropped = {name for name in SETTINGS if name in target.settings and name not in stated}
    kept = [name for name in FIELDS_OF[entry["kind"]] if name in entry and name not in dropped]
    return {name: entry[name] for name in kept} | ({"same_unit": True} if "same_unit" in stated else {})
