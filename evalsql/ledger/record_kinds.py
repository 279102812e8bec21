"""What each kind of ledger record holds, and reading those fields out of one."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.query.files.parameters import Parameter

VARIANT, CHECKPOINT, READ = "Variant", "Checkpoint", "Read"
DEFAULT_CAMPAIGN = "default"
# Only `log move` writes this field.
MOVED_FROM = "moved_from"
LARGEST_COUNT = 1_000_000_000
# Fieller's interval takes fourth powers, which have to stay finite.
LARGEST_SCORE = 1e50

FIELDS = {
    field.name: field
    for field in (
        Parameter("variant_id", help="Default: the next number."),
        Parameter("parent", help="The variant that this one was edited from. Default: the last kept one."),
        Parameter("change", help="What was edited, in a line."),
        Parameter("motivated_by", "list", "The ids of the cases read before the edit. None for a principled edit."),
        Parameter("kept", "bool", "Whether the edit was kept. Default: discarded."),
        Parameter("dev_score", "float", "The score on the set that is tuned against."),
        Parameter("holdout_score", "float", "The score on the independent set."),
        Parameter("dev_se", "float", "The standard error of the dev score, in the score's unit.", min=0),
        Parameter("holdout_se", "float", "The standard error of the holdout score.", min=0),
        Parameter("variants_since_last", "int", "Default: counted from the ledger.", min=0, max=LARGEST_COUNT),
        Parameter("dataset", help="The dataset that was read."),
        Parameter("purpose", "choice", "Why it was read.", choices=("selection", "confirmation", "release")),
        Parameter("arm", help="The stored arm. A variant or checkpoint takes its scores and errors from it."),
        Parameter("budget", "int", "The reads that the dataset can bear. Remembered.", min=0, max=LARGEST_COUNT),
        Parameter("metric", help="Remembered for the campaign. With --arm, inferred if there is only one."),
        Parameter("direction", "choice", "Which way is better. Remembered.", choices=("higher", "lower")),
        Parameter("dev_dataset", help="Default: the campaign's, else dev."),
        Parameter("holdout_dataset", help="Default: the campaign's, else holdout."),
        Parameter("dev_cases", "int", "The size of the dev set. Remembered.", min=1, max=LARGEST_COUNT),
        Parameter("scoring", "choice", "Binary scores give the dev error. Remembered.", choices=("binary", "graded")),
        Parameter("same_unit", "bool", "The scores share a unit, even if one looks like a percentage."),
        Parameter("campaign", help=f"The line of tuning that this belongs to. Default: {DEFAULT_CAMPAIGN}."),
        Parameter("logged", help="The date, as YYYY-MM-DD. Default: today."),
        Parameter("note", help="Anything else worth keeping."),
        Parameter("anyway", "bool", "Log an entry that was questioned, such as one with a future date."),
        Parameter(MOVED_FROM, help="The campaign and the id that `log move` took the entry from."),
        Parameter("corrects", help="Change the given fields of an earlier entry: a variant's id, else its number."),
        Parameter("withdraws", help="Strike out an earlier entry: a variant's id, else its number."),
    )
}
_OF_ANY = ("campaign", "logged", "note", "anyway", MOVED_FROM, "corrects", "withdraws")
_OF_A_SCORE = ("dev_se", "arm", "metric", "direction", "dev_dataset", "dev_cases", "scoring", "same_unit", *_OF_ANY)
FIELDS_OF = {
    VARIANT: ("variant_id", "parent", "change", "motivated_by", "dev_score", "kept", *_OF_A_SCORE),
    CHECKPOINT: (
        *("variants_since_last", "dev_score", "holdout_score", "holdout_se", "holdout_dataset", "budget"),
        *_OF_A_SCORE,
    ),
    READ: ("dataset", "purpose", "arm", "budget", *_OF_ANY),
}
REQUIRED = {
    VARIANT: ("logged", "dev_score", "kept"),
    CHECKPOINT: ("logged", "dev_score", "holdout_score"),
    READ: ("logged", "dataset", "purpose"),
}
_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_YES_OR_NO = {"1": True, "yes": True, "0": False, "no": False}


def read_record(record: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A record's kind, and those of the kind's fields that it gives. Others stay in the record alone."""
    named = {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in record.items()}
    if len(named) < len(record):
        raise EvalsqlError("Two fields differ only in case or spacing. Keep one.")
    if named.get("kind") is None:
        raise EvalsqlError(f'There is no kind. Give each record "kind": "{VARIANT}", "{CHECKPOINT}" or "{READ}".')
    kind = str(named["kind"]).strip().capitalize()
    if kind not in FIELDS_OF:
        raise unknown("kind of record", str(named["kind"]), FIELDS_OF)
    return kind, read_fields(kind, named)


def with_arm(line: str, arm: str | None) -> str:
    """A stored line as it now reads. `mv` renames an entry's arm, and leaves the line as it was written."""
    record = json.loads(line)
    if arm is None or read_record(record)[1].get("arm") in (None, arm):
        return line
    renamed = {name: arm if name.strip().lower() == "arm" else value for name, value in record.items()}
    return json.dumps(renamed, ensure_ascii=False)


def read_fields(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Blank text is no value, except that a blank `motivated_by` is an empty list."""
    values = {name: _read(FIELDS[name], given[name]) for name in FIELDS_OF[kind] if given.get(name) is not None}
    if "," in (values.get("campaign") or ""):
        raise EvalsqlError("A campaign's name cannot hold a comma, which separates names in --campaign.")
    return {name: value for name, value in values.items() if value is not None}


def campaign_called(given: str | None, default: str = DEFAULT_CAMPAIGN) -> str:
    return str(read_fields(READ, {"campaign": given}).get("campaign", default))


def _read(field: Parameter, value: Any) -> Any:
    if field.type == "list":
        if isinstance(value, Mapping):
            raise EvalsqlError(f"{field.flag} takes a list of case ids, not {value!r}.")
        items = [item.strip() for item in value.split(",")] if isinstance(value, str) else value
        return [item for item in field.convert(items) if item]
    if isinstance(value, str) and not (value := value.strip()):
        return None
    if field.type != "float" and isinstance(value, float) and value.is_integer():
        # As pandas writes a column that other kinds of record leave empty.
        value = int(value)
    if field.type == "float" and abs(field.convert(value)) > LARGEST_SCORE:
        raise EvalsqlError(f"{field.flag} {value} is past the limit of {LARGEST_SCORE:g}. Use a larger unit.")
    if field.name == "logged":
        return _date(value).isoformat()
    return field.convert(_YES_OR_NO.get(str(value).lower(), value) if field.type == "bool" else value)


def _date(value: object) -> date:
    with suppress(ValueError):
        return datetime.fromisoformat(str(value)).date()
    readings = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(re.sub(r"[\s/.,-]+", " ", str(value)), form).date())
    if len(readings) == 1:
        return readings.pop()
    problem = f"could be {' or '.join(map(str, sorted(readings)))}" if readings else "is not a date that can be read"
    raise EvalsqlError(f"--logged {value!r} {problem}. Write it as YYYY-MM-DD.")
