"""A leaderboard's rank intervals, from one matrix product: FILE."""

import sys

import numpy
import polars
from scipy import special

results = polars.read_parquet(sys.argv[1], columns=["arm", "case_id", "score"])
arms, cases = (results[column].unique() for column in ("arm", "case_id"))
places = tuple(results[names.name].cast(polars.Enum(names)).to_physical().to_numpy() for names in (arms, cases))
scores = numpy.full((len(arms), len(cases)), numpy.nan)
scores[places] = results["score"].to_numpy()
if scores.size != len(results) or numpy.isnan(scores).any():
    sys.exit("The arms hold different cases.")

means, covariance = scores.mean(axis=1), numpy.cov(scores)
one, other = numpy.triu_indices(len(arms), 1)
deltas = means[one] - means[other]
errors = numpy.sqrt((covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]) / len(cases))
p_values = 2 * special.stdtr(len(cases) - 1, -abs(deltas) / errors)
order = numpy.argsort(p_values)
found = order[numpy.maximum.accumulate(p_values[order] * numpy.arange(len(order), 0, -1)) < 0.05]
ahead, behind = numpy.where(deltas > 0, one, other)[found], numpy.where(deltas > 0, other, one)[found]
board = {
    "arm": arms,
    "score": means,
    "best_rank": 1 + numpy.bincount(behind, minlength=len(arms)),
    "worst_rank": len(arms) - numpy.bincount(ahead, minlength=len(arms)),
}
print(polars.DataFrame(board).sort("score", descending=True).write_csv(), end="")
