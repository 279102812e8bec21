"""What `compare` does, as an analyst would write it in pandas and SciPy: FILE BASELINE CANDIDATE."""

import sys

import pandas
from scipy import stats

path, baseline, candidate = sys.argv[1:]
results = pandas.read_parquet(path, columns=["arm", "case_id", "slice", "score"])
before, after = (results[results.arm == arm] for arm in (baseline, candidate))
pairs = before.merge(after, on="case_id", how="outer", validate="1:1")
if pairs.isna().any(axis=None) or (pairs.slice_x != pairs.slice_y).any():
    sys.exit("The arms do not hold the same cases.")

delta = pairs.score_y - pairs.score_x
slices = pandas.DataFrame({"cases": 1, "improved": delta > 0, "worsened": delta < 0}).groupby(pairs.slice_x).sum()
print(pairs.score_x.mean(), pairs.score_y.mean(), stats.ttest_1samp(delta, 0).confidence_interval())
for name, cases, improved, worsened in [("all", *slices.sum()), *slices.itertuples()]:
    print(name, cases, improved, worsened, stats.binomtest(improved, improved + worsened or 1).pvalue)
