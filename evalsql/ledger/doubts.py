"""Entries that are probably slips. Each is refused with a question, which `anyway` answers."""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.ledger.book import Book
from evalsql.ledger.campaign import Entry
from evalsql.ledger.record_kinds import CHECKPOINT
from evalsql.output.figures import number


def refuse(doubts: Iterator[str], fields: Mapping[str, Any]) -> None:
    if not fields.get("anyway") and (doubt := next(doubts, None)):
        raise EvalsqlError(doubt)


def about_entry(book: Book, entry: Entry, fields: Mapping[str, Any]) -> Iterator[str]:
    """`fields` are those that made the entry, or that corrected it."""
    if fields.get("logged", "") > (today := date.today().isoformat()):
        yield (
            f"The date {entry['logged']} is in the future: today is {today}. Correct --logged or, if this computer's "
            "date is behind, add --anyway."
        )
    if entry["kind"] == CHECKPOINT and entry["subject"] == entry["entry"] and (twin := _twin(book, entry)):
        yield (
            f"Checkpoint {twin['number']} of campaign '{entry['campaign']}', on {twin['logged']}, has these scores "
            "already, and a second would count as another read of the holdout. To change it, use "
            f"--corrects {twin['number']}. If the holdout was scored again, add --anyway."
        )


def _twin(book: Book, entry: Entry) -> Entry | None:
    """An earlier checkpoint with the same scores that is probably the same occasion."""
    campaign = book.campaign(entry["campaign"])
    earlier = [each for each in campaign.entries([CHECKPOINT]) if each is not entry]
    for other in reversed(earlier):
        if other["dev_score"] == entry["dev_score"]:
            whole = book.whole(other)
            if other is earlier[-1]:
                is_same_time = whole["logged"] == entry["logged"] or not entry["variants_since_last"]
            else:  # Scores can come back to earlier ones within today's work.
                is_same_time = whole["logged"] == entry["logged"] and (
                    "arm" in entry or entry["logged"] != date.today().isoformat()
                )
            arms = {whole.get("arm"), entry.get("arm")} - {None}
            if is_same_time and whole["holdout_score"] == entry["holdout_score"] and len(arms) < 2:
                return whole
    return None


def about_scores(arm: str, given: Mapping[str, Any], stored: Mapping[str, Any]) -> Iterator[str]:
    for side in ("dev", "holdout"):
        name = f"{side}_score"
        if name in given and name in stored and not agrees(given[name], stored[name]):
            yield (
                f"The arm '{arm}' scores {number(stored[name], 6)} on '{stored[f'{side}_dataset']}', not "
                f"{given[name]:.15g}. Leave --{side}-score out to log the arm's, or correct --arm. To log a score that "
                "was measured apart from the stored results, add --anyway."
            )


def agrees(typed: float, stored: float) -> bool:
    """To the digits typed, and to at least two: 0.7 does not stand for 0.74."""
    written = Decimal(repr(typed)).normalize()
    digit = min(int(written.as_tuple().exponent), written.adjusted() - 1 if 0 < abs(typed) != 1 else -2)
    return abs(typed - stored) <= 10.0**digit / 2 + 1e-9 * abs(stored)
