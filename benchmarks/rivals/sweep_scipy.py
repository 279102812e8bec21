"""Every arm against a baseline with SciPy's bootstrap: `python sweep_scipy.py results.parquet BASELINE`."""

import sys

import numpy
import polars
from bootstrap_scipy import interval
from scipy import stats


def main(path, baseline):
    scores = polars.read_parquet(path, columns=["arm", "case_id", "score"]).pivot("arm", index="case_id")
    arms = [arm for arm in scores.columns if arm not in ("case_id", baseline)]
    deltas = scores.select(arms).to_numpy().T - scores[baseline].to_numpy()
    if numpy.isnan(deltas).any():
        sys.exit("The arms hold different cases.")
    p_values = stats.ttest_1samp(deltas, 0, axis=1).pvalue
    order = numpy.argsort(p_values)
    holm = numpy.empty(len(arms))
    holm[order] = numpy.maximum.accumulate(p_values[order] * numpy.arange(len(arms), 0, -1)).clip(max=1)
    for position in numpy.argsort(-deltas.mean(axis=1)):
        own = numpy.ascontiguousarray(deltas[position])
        print(arms[position], own.mean(), *interval(own), holm[position], (own > 0).sum(), (own < 0).sum())


if __name__ == "__main__":
    main(*sys.argv[1:])
