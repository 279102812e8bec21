"""A paired percentile bootstrap with SciPy: `python bootstrap_scipy.py results.parquet BASELINE CANDIDATE`."""

import sys

import numpy
import polars
from scipy import stats

# Resampled values held at once. Larger batches are no quicker.
BATCH_VALUES = 5_000_000


def interval(deltas):
    batch = max(1, BATCH_VALUES // len(deltas))
    result = stats.bootstrap((deltas,), numpy.mean, n_resamples=10_000, method="percentile", batch=batch, rng=0)
    return tuple(map(float, result.confidence_interval))


def main(path, baseline, candidate):
    results = polars.read_parquet(path, columns=["arm", "case_id", "score"])
    before, after = (results.filter(polars.col("arm") == arm) for arm in (baseline, candidate))
    pairs = before.join(after, on="case_id", validate="1:1")
    if not len(pairs) == len(before) == len(after):
        sys.exit("The arms hold different cases.")
    deltas = (pairs["score_right"] - pairs["score"]).to_numpy()
    print(len(deltas), deltas.mean(), *interval(deltas))


if __name__ == "__main__":
    main(*sys.argv[1:])
