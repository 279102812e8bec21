"""An invented month of nightly runs of a retrieval system, which breaks on tables and later gets a new judge."""

import hashlib
import random
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

NAME = "rag"
NIGHTS, BREAKS_ON, JUDGE_SWAPPED_ON = 30, 17, 22
DATASETS = ("manuals", "billing", "policies", "releases", "support")
FIRST_CASES, ADDED_EACH_WEEK = 240, 20
ERROR_SHARE, FLAKY_SHARE = 0.015, 0.08


class Case(NamedTuple):
    dataset: str
    case_id: str
    first_night: int
    traits: dict[str, object]
    passes: bool
    is_flaky: bool
    is_grounded: bool
    recall: float
    quality: float


def _cases(chance: random.Random) -> Iterator[Case]:
    for dataset in DATASETS:
        for number in range(FIRST_CASES + 4 * ADDED_EACH_WEEK):
            week = max(0, (number - FIRST_CASES) // ADDED_EACH_WEEK + 1)
            traits: dict[str, object] = {
                "has_table": "yes" if chance.random() < 0.13 else "no",
                "language": chance.choice(("en", "en", "de", "fr")),
                "source": chance.choice(("pdf", "wiki", "email")),
                "hops": chance.choice((1, 1, 2, 3)),
                "question_words": chance.randrange(6, 60),
            }
            # Later cases are harder, so the raw score sinks although nothing changed.
            passes = chance.random() < (0.5 if week else 0.85)
            is_flaky, is_grounded = chance.random() < FLAKY_SHARE, chance.random() < 0.9
            recall, quality = chance.uniform(0.4, 1), chance.uniform(2.5, 5)
            case_id = f"{dataset}-{number + 1:03}"
            yield Case(dataset, case_id, 1 + 7 * week, traits, passes, is_flaky, is_grounded, recall, quality)


def _scores(chance: random.Random, case: Case, night: int) -> dict[str, object]:
    is_broken = night >= BREAKS_ON and case.dataset == DATASETS[0] and case.traits["has_table"] == "yes"
    passes = chance.random() < 0.6 if case.is_flaky else case.passes
    strictness = 0.3 if night >= JUDGE_SWAPPED_ON else 0
    return {
        "correct": int(passes and not is_broken),
        "faithfulness": int(chance.random() < 0.7 if case.is_flaky else case.is_grounded),
        "recall": round(min(1, max(0, chance.gauss(case.recall, 0.03))), 3),
        "helpfulness": min(5, max(1, round(chance.gauss(case.quality - strictness, 0.35)))),
    }


def nights() -> Iterator[tuple[date, list[dict[str, object]]]]:
    """Each night's date and rows."""
    chance = random.Random(17)
    cases = list(_cases(chance))
    for night in range(1, NIGHTS + 1):
        day = date(2026, 12, night)
        run = {"arm": f"{NAME}@{day}", "commit": hashlib.sha256(str(day).encode()).hexdigest()[:7]}
        judge = "judge-large" if night >= JUDGE_SWAPPED_ON else "judge-small"
        rows: list[dict[str, object]] = []
        for case in (case for case in cases if case.first_night <= night):
            error = "timeout" if chance.random() < ERROR_SHARE else None
            rows += [
                run
                | {"dataset": case.dataset, "case_id": case.case_id, "metric": metric}
                | {"score": None if error else score, "error": error}
                | {"judge_model": judge if metric == "helpfulness" else None, **case.traits}
                for metric, score in _scores(chance, case, night).items()
            ]
        yield day, rows
