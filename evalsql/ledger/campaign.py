"""One campaign's entries: the defaults that they give the next one, and the rules that it must keep."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile
from operator import itemgetter
from typing import Any

from evalsql.errors import EvalsqlError, spelling_hint
from evalsql.ledger.record_kinds import CHECKPOINT, FIELDS, FIELDS_OF, REQUIRED, VARIANT

# A row of `_ledger`.
Entry = dict[str, Any]
# Scores can be compared only while these stay the same.
SETTINGS = ("metric", "direction", "dev_dataset", "holdout_dataset")
DEV, HOLDOUT = "dev", "holdout"


class Campaign:
    def __init__(
        self,
        name: str,
        outlines: Iterable[Entry],
        whole: Callable[[Entry], Entry],
        look_mixed: Callable[[float, float], bool],
    ) -> None:
        """`outlines` are the stored entries in brief, and `whole` gives one of them in full."""
        self.name, self._whole, self._look_mixed = name, whole, look_mixed
        # The latest entry of each subject, withdrawn ones too, by variant id or number, in the order first logged.
        self._subjects: dict[str, dict[str, Entry]] = {kind: {} for kind in FIELDS_OF}
        for entry in outlines:
            self._enter(entry)
        self.settings = self._standing_settings()

    def add(self, position: int, subject: int, kind: str, fields: Mapping[str, Any]) -> Entry:
        """The entry that these fields make at this position of the ledger. `subject` orders a new one."""
        if "corrects" in fields or "withdraws" in fields:
            entry = self._amended(kind, fields)
        else:
            entry = self._new(kind, {**fields, "subject": subject})
        entry = entry | self.settings | _settings_of(fields) | {"entry": position}
        if kind == CHECKPOINT:
            entry.setdefault("holdout_dataset", HOLDOUT)
        if not fields.get("same_unit"):
            self._check_scale(entry, fields)
        self._enter(entry)
        if entry["subject"] == subject < position:
            self._subjects[kind] = dict(sorted(self._subjects[kind].items(), key=lambda item: item[1]["subject"]))
        self.settings = self._standing_settings() if entry["withdrawn"] else _settings_of(entry)
        return entry

    def defaults(self, kind: str, before: float = math.inf) -> dict[str, Any]:
        """What a new entry takes from the earlier ones, where it does not say."""
        if kind == CHECKPOINT:
            return {"variants_since_last": self._variants_since_last(before)}
        if kind != VARIANT:
            return {}
        kept = (entry["variant_id"] for entry in self._newest(VARIANT, before) if entry["kept"])
        parent = next(kept, self._origin())
        return {"variant_id": self._next_id(), "parent": parent, "change": None, "motivated_by": [], "kept": False}

    def entries(self, kinds: Iterable[str] = FIELDS_OF) -> list[Entry]:
        """Those that stand, in order. A stored one is in brief."""
        return sorted((entry for kind in kinds for entry in self._newest(kind)), key=itemgetter("subject"))

    def subject_of(self, kind: str, key: str) -> int | None:
        return self._subjects[kind].get(key, {}).get("subject")

    def has_variant(self, name: str) -> bool:
        return name in self._subjects[VARIANT] or name == self._origin()

    def has_checkpoint_after(self, subject: int) -> bool:
        return bool(next(self._newest(CHECKPOINT), {"subject": 0})["subject"] > subject)

    def _enter(self, entry: Entry) -> None:
        self._subjects[entry["kind"]][entry.get("variant_id") or str(entry["number"])] = entry

    def _standing_settings(self) -> dict[str, str]:
        """Every entry carries the settings of its time, so the last one written has the present ones."""
        standing = self.entries()
        return _settings_of(self._whole(max(standing, key=itemgetter("entry")))) if standing else {}

    def _newest(self, kind: str, before: float = math.inf) -> Iterator[Entry]:
        entries = reversed(self._subjects[kind].values())
        return (entry for entry in entries if not entry["withdrawn"] and entry["subject"] < before)

    def _new(self, kind: str, fields: Mapping[str, Any]) -> Entry:
        if flags := [FIELDS[name].flag for name in REQUIRED[kind] if name not in fields]:
            raise EvalsqlError(f"A {kind.lower()} needs {' and '.join(flags)}.")
        for name in SETTINGS:
            if fields.get(name) not in (None, settled := self.settings.get(name)) and settled:
                raise EvalsqlError(
                    f"Campaign '{self.name}' has {FIELDS[name].flag} {settled}, so a score with {fields[name]} cannot "
                    "be compared with its others. Start another --campaign, or change the setting with --corrects."
                )
        number = len(self._subjects[kind]) + 1
        entry = {"kind": kind, "campaign": self.name, "number": number, "withdrawn": False, **fields}
        if kind == CHECKPOINT:
            entry = self.defaults(kind) | entry
        if kind == VARIANT:
            entry.setdefault("motivated_by", [])
            self._check_id(entry)
            self._check_parent(entry)
        return entry

    def _amended(self, kind: str, fields: Mapping[str, Any]) -> Entry:
        changes = {name: value for name, value in fields.items() if name not in ("campaign", "corrects", "withdraws")}
        if "withdraws" in fields:
            if "corrects" in fields or changes.keys() - {"note"}:
                raise EvalsqlError("--withdraws takes only --note and --campaign. To change a field, use --corrects.")
            entry = self._whole(self.standing(kind, fields["withdraws"]))
            self._check_childless(entry)
            return entry | changes | {"withdrawn": True}
        entry = self._whole(self.standing(kind, fields["corrects"]))
        if not changes:
            raise EvalsqlError(
                "Give the fields to change beside --corrects. To change an entry's campaign, use `evalsql log move`."
            )
        if changes.get("variant_id") not in (None, entry.get("variant_id")):
            raise EvalsqlError("A variant's id cannot change. Strike it out with --withdraws, and log it again.")
        if "parent" in changes:
            self._check_parent(entry | changes)
        return entry | changes

    def standing(self, kind: str, key: str) -> Entry:
        known = self._subjects[kind]
        if key not in known:
            raise EvalsqlError(
                f"Campaign '{self.name}' has no {kind.lower()} '{key}'. {spelling_hint(key, known)} `evalsql log list` "
                "shows every campaign's entries, and `evalsql log move` moves one to another."
            )
        if known[key]["withdrawn"]:
            raise EvalsqlError(f"The {kind.lower()} '{key}' was withdrawn. Log it again as a new one.")
        return known[key]

    def _first_variant(self) -> Entry:
        return next((entry for entry in self._subjects[VARIANT].values() if not entry["withdrawn"]), {})

    def _origin(self) -> str | None:
        """The first variant's parent: what the campaign started from, which need not be in the ledger."""
        return self._first_variant().get("parent")

    def _next_id(self) -> str:
        taken = [*self._subjects[VARIANT], self._origin() or ""]
        numbered = filter(None, map(re.compile(r"([vV]?)([0-9]{1,18})").fullmatch, taken))
        last = max(numbered, key=lambda match: int(match[2]), default=None)
        return f"{last[1]}{int(last[2]) + 1:0{len(last[2])}}" if last else "v0001"

    def _variants_since_last(self, before: float) -> int:
        last = next(self._newest(CHECKPOINT, before), {"subject": 0})["subject"]
        return sum(1 for _ in takewhile(lambda entry: entry["subject"] > last, self._newest(VARIANT, before)))

    def _check_id(self, entry: Entry) -> None:
        if "variant_id" not in entry:
            raise EvalsqlError("A variant needs --variant-id.")
        if self.has_variant(name := entry["variant_id"]):
            raise EvalsqlError(
                f"Campaign '{self.name}' already has a variant '{name}'. Use another id or --campaign, "
                f"or change that one with `evalsql log variant --corrects {name}`."
            )

    def _check_parent(self, entry: Entry) -> None:
        parent, first = entry.get("parent"), self._first_variant()
        if parent == entry["variant_id"]:
            raise EvalsqlError(f"The variant '{parent}' cannot be its own parent. Change --parent or --variant-id.")
        is_first = first.get("number") in (None, entry["number"])
        if parent in (None, first.get("parent")) or (is_first and parent not in self._subjects[VARIANT]):
            return
        if parent not in self._subjects[VARIANT]:
            hint = spelling_hint(str(parent), self._subjects[VARIANT])
            raise EvalsqlError(f"The parent '{parent}' is not a variant of campaign '{self.name}'. {hint}")
        if self.standing(VARIANT, str(parent))["subject"] > entry["subject"]:
            raise EvalsqlError(f"'{parent}' was logged after '{entry['variant_id']}', so it cannot be its parent.")

    def _check_childless(self, entry: Entry) -> None:
        for child in self._newest(VARIANT):
            if entry["kind"] == VARIANT and child.get("parent") == entry["variant_id"]:
                raise EvalsqlError(
                    f"'{entry['variant_id']}' is the parent of '{child['variant_id']}'. "
                    "Give that one another --parent with --corrects, or withdraw it first."
                )

    def _check_scale(self, entry: Entry, fields: Mapping[str, Any]) -> None:
        """79 typed for 0.79 would pass for a huge gain."""
        latest = (next(self._newest(kind), {}) for kind in (VARIANT, CHECKPOINT))
        others = [entry, *(other for other in latest if other.get("subject") != entry["subject"])]
        for name in ("dev_score", "holdout_score"):
            for other in filter(None, (each.get("dev_score") for each in others if name in fields)):
                small, large = sorted((fields[name], other))
                # Asking takes a query, so scores of one magnitude, such as losses around 1, are passed over.
                if 0 < small <= 1 < large <= 100 and large > 10 * small and self._look_mixed(small, large):
                    raise EvalsqlError(
                        f"{FIELDS[name].flag} {fields[name]:g} beside a dev score of {other:g} looks like a mix of "
                        "percentages and fractions. Put them on one scale or, if they already are, give --same-unit."
                    )


def _settings_of(entry: Mapping[str, Any]) -> dict[str, str]:
    return {name: entry[name] for name in SETTINGS if entry.get(name)}
