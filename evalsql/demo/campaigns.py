"""Two invented tuning campaigns: a 40-case set burnt by failure-driven edits, and a 160-case one that stays healthy."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

START = date(2026, 3, 2)
HOLDOUT_CASES = 400
READ_BUDGET = 12


class Campaign(NamedTuple):
    name: str
    dev_cases: int
    # A score is a multiple of one over this, so 1 is right or wrong.
    grades: int
    start_score: float
    # One letter a variant after the first: a kept Failure-driven edit, a kept Principled one, or discarded (-).
    # A checkpoint follows the first variant, and each group of letters.
    edits: str
    # The share of cases that a principled edit lifts by a grade.
    lift: float
    days_apart: int


CAMPAIGNS = (
    Campaign("router", 40, 1, 0.4, "-F--F-P-F--F --F-F--F---F", 0.02, 1),
    Campaign("summariser", 160, 4, 0.45, "P-FP P-P -PP", 0.17, 7),
)
CASES_READ = 3


class Variant(NamedTuple):
    record: dict[str, object]
    scores: dict[str, list[float]]
    is_checkpoint: bool


def _variants(campaign: Campaign) -> Iterator[Variant]:
    chance = random.Random(campaign.name)
    grades = {
        side: [sum(chance.random() < campaign.start_score for _ in range(campaign.grades)) for _ in range(cases)]
        for side, cases in (("dev", campaign.dev_cases), ("holdout", HOLDOUT_CASES))
    }
    edits = [(edit, place == len(group)) for group in ["S", *campaign.edits.split()] for place, edit in enumerate(group, 1)]
    parent = None
    for number, (edit, is_checkpoint) in enumerate(edits, start=1):
        failed = [case for case, grade in enumerate(grades["dev"]) if grade < campaign.grades]
        read = sorted(chance.sample(failed, CASES_READ)) if edit == "F" else []
        edited = {side: _edited(before, campaign, edit, chance) for side, before in grades.items()}
        for case in read:
            edited["dev"][case] = campaign.grades
        record: dict[str, object] = {
            "campaign": campaign.name,
            "variant_id": f"v{number:04}",
            "logged": str(START + timedelta(days=(number - 1) * campaign.days_apart)),
            "parent": parent,
            "change": CHANGES[edit],
            "motivated_by": [_case_id("dev", case) for case in read],
            "kept": edit != "-",
            "arm": f"{campaign.name}-{number:02}",
        }
        yield Variant(record, {side: [grade / campaign.grades for grade in edited[side]] for side in edited}, is_checkpoint)
        if edit != "-":
            grades, parent = edited, record["variant_id"]
