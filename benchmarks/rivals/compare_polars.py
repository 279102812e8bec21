"""What `compare` does, as an analyst would write it in Polars and SciPy: FILE BASELINE CANDIDATE."""

import sys

import polars
from scipy import stats

path, baseline, candidate = sys.argv[1:]
results = polars.scan_csv(path) if path.endswith(".csv") else polars.scan_parquet(path)
before, after = (results.filter(arm=arm).select("case_id", "slice", "score") for arm in (baseline, candidate))
pairs = before.join(after, on="case_id", how="full", validate="1:1").collect()
if pairs.null_count().sum_horizontal().item() or (pairs["slice"] != pairs["slice_right"]).any():
    sys.exit("The arms do not hold the same cases.")

pairs = pairs.with_columns(delta=polars.col("score_right") - polars.col("score"))
delta = polars.col("delta")
slices = pairs.group_by("slice").agg(polars.len(), improved=(delta > 0).sum(), worsened=(delta < 0).sum())
print(pairs["score"].mean(), pairs["score_right"].mean(), stats.ttest_1samp(pairs["delta"], 0).confidence_interval())
for name, cases, improved, worsened in [("all", *slices.drop("slice").sum().row(0)), *slices.iter_rows()]:
    print(name, cases, improved, worsened, stats.binomtest(improved, improved + worsened or 1).pvalue)
