"""Times Polars' join and counts with SciPy's exact tests, once both are imported: FILE BASELINE CANDIDATE."""

import sys

import numpy
from discordance_polars import slice_counts, with_holm
from repeating import print_timed
from scipy import stats


def discordance():
    slices = slice_counts(*sys.argv[1:])
    improved, worsened = slices["improved"].to_numpy(), slices["worsened"].to_numpy()
    tails = stats.binom.cdf(numpy.minimum(improved, worsened), improved + worsened, 0.5)
    return with_holm(slices, numpy.minimum(1, 2 * tails))


print_timed(discordance, lambda rows: rows.to_dicts())
