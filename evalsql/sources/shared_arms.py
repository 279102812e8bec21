"""Two runs that each hold several arms, such as promptfoo's providers, are compared arm by arm."""

from collections.abc import Sequence

from evalsql.errors import listing
from evalsql.ingest.summaries import Summary
from evalsql.text import note


def arms_as_datasets(sides: Sequence[Sequence[Summary]]) -> bool:
    """Make each arm within the sides a dataset, if that pairs them. Says whether it did."""
    held = [{summary.names.arm for summary in side} for side in sides]
    # A second run of one model gets a name of its own, and then nothing says which run the other side's goes with.
    are_as_stated = all(summary.names.arm == summary.stated_arm for side in sides for summary in side)
    if len(sides) < 2 or max(map(len, held)) < 2 or not are_as_stated or not set.intersection(*held):
        return False
    for summary in (summary for side in sides for summary in side):
        arm, dataset, _ = summary.names
        summary.rename(dataset=arm if dataset == "default" else f"{arm}/{dataset}")
        summary.is_beside_other_models = True
    shared = set.intersection(*held)
    alone = sorted(set.union(*held) - shared)
    note(
        f"Each model that the runs share is a dataset, and is compared with itself: {listing(sorted(shared))}."
        + (f" Not in every run: {listing(alone)}." if alone else "")
    )
    return True
