"""Two invented tuning campaigns: a 40-case set burnt by failure-driven edits, and a 160-case one that stays healthy."""

import random
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

START = date(2026, 3, 2)
HOLDOUT_CASES = 400
READ_BUDGET = 12
CASES_READ = 3
# The share of cases that any edit moves by a grade, in either direction.
WOBBLE = 0.025
CHANGES = {
    "S": "The starting prompt",
    "F": "Add a rule for three failed cases",
    "P": "Clarify the instructions",
    "-": "Reword the prompt",
}


class Campaign(NamedTuple):
    name: str
    dev_cases: int
    # Scores run from 0 to 1 in this many steps.
    steps: int
    start_score: float
    # A letter for each variant, as in CHANGES; "-" is discarded. A checkpoint follows each group.
    edits: str
    # The share of cases that a principled edit lifts by a step.
    lift: float
    days_apart: int


CAMPAIGNS = (
    Campaign("router", 40, 1, 0.25, "S -F--F---F--F --F-PF-F---F", 0.0, 1),
    Campaign("summariser", 160, 4, 0.45, "S P-P P-FP -PPP", 0.26, 7),
)


class Variant(NamedTuple):
    fields: dict[str, Any]
    # The per-case scores on each dataset that it was run on: the holdout only at a checkpoint.
    scores: dict[str, list[float]]


def variants() -> list[Variant]:
    return [variant for campaign in CAMPAIGNS for variant in _search(campaign)]


def results(tried: Iterable[Variant]) -> Iterator[dict[str, object]]:
    for fields, scores in tried:
        for side, by_case in scores.items():
            for case, score in enumerate(by_case):
                dataset = f"{fields['campaign']}-{side}"
                yield {"arm": fields["arm"], "dataset": dataset, "case_id": _case_id(side, case), "score": score}


def ledger(tried: Iterable[Variant], summary: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, object]]:
    """The records that `log --arm` would write, given the rows of `summary`."""
    measured = {(row["arm"], row["dataset"]): row for row in summary}
    for fields, scores in tried:
        sides = {}
        for side in scores:
            row = measured[fields["arm"], f"{fields['campaign']}-{side}"]
            sides[side] = {f"{side}_score": row["score"], f"{side}_se": row["se"], f"{side}_dataset": row["dataset"]}
            scoring = "binary" if row["method"] == "wilson" else "graded"
        dev = sides["dev"] | {"metric": "score", "dev_cases": len(scores["dev"]), "scoring": scoring}
        yield {"kind": "Variant", **fields, **dev}
        if "holdout" in sides:
            shared = {name: fields[name] for name in ("campaign", "logged", "arm")}
            yield {"kind": "Checkpoint", **shared, **dev, **sides["holdout"], "budget": READ_BUDGET}


def _search(campaign: Campaign) -> Iterator[Variant]:
    chance = random.Random(campaign.name)
    grades = {
        side: [sum(chance.random() < campaign.start_score for _ in range(campaign.steps)) for _ in range(cases)]
        for side, cases in (("dev", campaign.dev_cases), ("holdout", HOLDOUT_CASES))
    }
    edits = [(edit, place == len(group)) for group in campaign.edits.split() for place, edit in enumerate(group, 1)]
    parent = None
    for number, (edit, is_checkpoint) in enumerate(edits, start=1):
        failed = [case for case, grade in enumerate(grades["dev"]) if grade < campaign.steps]
        read = sorted(chance.sample(failed, CASES_READ)) if edit == "F" else []
        edited = {side: [_moved(grade, campaign, edit, chance) for grade in grades[side]] for side in grades}
        for case in read:
            edited["dev"][case] = campaign.steps
        fields = {
            "campaign": campaign.name,
            "variant_id": f"v{number:04}",
            "logged": str(START + timedelta(days=(number - 1) * campaign.days_apart)),
            "parent": parent,
            "change": CHANGES[edit],
            "motivated_by": [_case_id("dev", case) for case in read],
            "kept": edit != "-",
            "arm": f"{campaign.name}-{number:02}",
        }
        sides = ("dev", "holdout") if is_checkpoint else ("dev",)
        yield Variant(fields, {side: [grade / campaign.steps for grade in edited[side]] for side in sides})
        if fields["kept"]:
            grades, parent = edited, f"v{number:04}"


def _moved(grade: int, campaign: Campaign, edit: str, chance: random.Random) -> int:
    wobble = chance.choice((-1, 1)) if chance.random() < WOBBLE else 0
    lifted = edit == "P" and chance.random() < campaign.lift
    return min(max(grade + wobble + lifted, 0), campaign.steps)


def _case_id(side: str, case: int) -> str:
    return f"{side[0]}{case + 1:03}"
