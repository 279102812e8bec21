"""Times a bootstrap of every arm against a baseline as one matrix product: FILE BASELINE."""

import sys

import numpy
import polars
from discordance_polars import with_holm
from matrices import score_matrix
from repeating import print_timed
from scipy import stats

RESAMPLES = 10_000


def sweep(path, baseline):
    arms, scores = score_matrix(path)
    others = (arms != baseline).to_numpy()
    deltas = scores[others] - scores[~others]
    cases = deltas.shape[1]
    drawn = numpy.random.default_rng(0).integers(cases, size=(RESAMPLES, cases))
    drawn += cases * numpy.arange(RESAMPLES)[:, None]
    counts = numpy.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    # Single precision is ample beside the error of resampling, and a full sort is quicker here than `quantile`.
    sums = deltas.astype("float32") @ counts.astype("float32").T
    sums.sort()
    tail = RESAMPLES // 40
    rows = {
        "arm": arms.filter(others),
        "delta": deltas.mean(axis=1),
        "ci_low": sums[:, tail] / cases,
        "ci_high": sums[:, -tail - 1] / cases,
        "improved": (deltas > 0).sum(axis=1),
        "worsened": (deltas < 0).sum(axis=1),
    }
    return with_holm(polars.DataFrame(rows), stats.ttest_1samp(deltas, 0, axis=1).pvalue)


print_timed(lambda: sweep(*sys.argv[1:]), lambda rows: rows.to_dicts())
