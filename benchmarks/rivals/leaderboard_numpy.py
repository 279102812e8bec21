"""A leaderboard's rank intervals, from one matrix product: FILE."""

import sys

import numpy
import polars
from matrices import score_matrix
from scipy import special

arms, scores = score_matrix(sys.argv[1])
cases = scores.shape[1]
means, covariance = scores.mean(axis=1), numpy.cov(scores)
one, other = numpy.triu_indices(len(arms), 1)
deltas = means[one] - means[other]
errors = numpy.sqrt((covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]) / cases)
p_values = 2 * special.stdtr(cases - 1, -abs(deltas) / errors)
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
