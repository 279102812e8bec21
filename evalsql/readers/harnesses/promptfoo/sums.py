"""promptfoo's sums for each arm, as the totals that ingest recounts."""

from collections.abc import Iterator
from typing import Any

from evalsql.readers.harness_run import Total
from evalsql.readers.harnesses import convert
from evalsql.readers.harnesses.promptfoo.results import Result, named_metric


def totals(sums: dict[str, Any] | None, results: list[Result], uneven: set[str]) -> Iterator[Total]:
    """promptfoo's sums over rows, less the rows that are unscored here, which it counts as failures."""
    if not sums:
        return
    errors = sum(result.case.fields["error"] is not None for result in results)
    rows = sums["testPassCount"] + sums["testFailCount"] + sums.get("testErrorCount", 0) - errors
    weights = (sums.get("namedScoresCount") or {}) | (sums.get("namedScoreWeights") or {})
    stated = {"pass": (sums["testPassCount"], rows), "score": (sums["score"], rows)}
    stated |= {
        named_metric(name): (total, weights.get(name)) for name, total in (sums.get("namedScores") or {}).items()
    }
    metrics = {metric for result in results for metric in result.case.scores}
    for metric, (total, weight) in stated.items():
        if convert.number(total) is None:
            continue
        if metric not in metrics and weight is None:
            # A derived metric is a figure, not a sum.
            yield Total(metric, total)
            continue
        lost = [(each.ungraded[metric], each.weights.get(metric, 1)) for each in results if metric in each.ungraded]
        if (left := (weight or 0) - sum(share for _, share in lost)) > 1e-9:
            mean = (total - sum(score * share for score, share in lost)) / left
            yield Total(metric, mean, over_rows=metric not in uneven)
