"""An invented ticket router, before and after a prompt change that trades hard slices for an easy one."""

import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

BASELINE, CANDIDATE, RERUN = "v1", "v2", "v1-rerun"
# By the baseline's score. A rerun moves about as many cases each way.
FLIPPED_BY_RERUN = {1: 6, 0: 5}
QUEUES = ("billing", "refunds", "warranty", "tracking", "account", "sales")
PRODUCTS = ("kettle", "desk lamp", "router", "headset", "blender", "monitor", "toaster")


class Slice(NamedTuple):
    name: str
    queue: str
    question: str
    cost: int
    improved: int
    worsened: int
    both_right: int
    both_wrong: int


SLICES = (
    Slice("billing/plain-question", "billing", "Which card was charged for the {}?", 1, 33, 2, 112, 27),
    Slice(
        "refunds/out-of-window",
        "refunds",
        "I missed the return date for my {}. Can I still send it back?",
        20,
        1,
        19,
        7,
        4,
    ),
    Slice("warranty/edge-case", "warranty", "My {} was a gift and broke abroad. Is it covered?", 15, 0, 12, 6, 4),
    Slice("tracking/status", "tracking", "Where is my {}? It has not moved for days.", 1, 5, 4, 92, 17),
    Slice("other", "account", "I cannot sign in to register my {}.", 1, 2, 2, 124, 27),
)


def results() -> Iterator[dict[str, object]]:
    chance = random.Random(500)
    cases = [
        (part, before, after)
        for part in SLICES
        for before, after, count in (
            (0, 1, part.improved),
            (1, 0, part.worsened),
            (1, 1, part.both_right),
            (0, 0, part.both_wrong),
        )
        for _ in range(count)
    ]
    chance.shuffle(cases)
    seen: Counter[int] = Counter()
    for number, (part, before, after) in enumerate(cases, start=1):
        question = f"Order {chance.randrange(10_000, 99_999)}: {part.question.format(chance.choice(PRODUCTS))}"
        usual, other = chance.sample([queue for queue in QUEUES if queue != part.queue], 2)
        seen[before] += 1
        rerun = 1 - before if seen[before] <= FLIPPED_BY_RERUN[before] else before
        for arm, score, mistake, latency in (
            (BASELINE, before, usual, 820),
            (CANDIDATE, after, other if chance.random() < 0.3 else usual, 610),
            (RERUN, rerun, usual, 820),
        ):
            yield {
                "arm": arm,
                "case_id": f"t{number:03}",
                "slice": part.name,
                "score": score,
                "input": question,
                "expected": f"Route to {part.queue}",
                "output": f"Route to {part.queue if score else mistake}",
                "latency_ms": round(chance.gauss(latency, 90)),
            }


def costs() -> Iterator[dict[str, object]]:
    return ({"slice": part.name, "cost": part.cost} for part in SLICES)
