"""A validated join, counts by slice, exact tests and Holm's adjustment, in Polars alone: FILE BASELINE CANDIDATE."""

import json
import math
import sys

import polars
from polars import col


def slice_counts(path, baseline, candidate):
    results = polars.scan_parquet(path)
    before, after = (results.filter(arm=arm).select("case_id", "slice", "score") for arm in (baseline, candidate))
    delta = col("score_right") - col("score")
    slices = (
        before.join(after, on="case_id", how="full", validate="1:1")
        .group_by("slice")
        .agg(
            cases=polars.len(),
            improved=(delta > 0).sum(),
            worsened=(delta < 0).sum(),
            delta=delta.mean(),
            unpaired=(delta.is_null() | col("slice").ne_missing(col("slice_right"))).any(),
        )
        .collect()
    )
    if slices["unpaired"].any():
        sys.exit("The arms do not hold the same cases.")
    return slices.drop("unpaired")


def with_holm(rows, p_values):
    tests_left = polars.len() - polars.int_range(polars.len())
    ranked = rows.with_columns(p_value=polars.Series(p_values, dtype=polars.Float64)).sort("p_value")
    return ranked.with_columns(p_adjusted=(col("p_value") * tests_left).cum_max().clip(upper_bound=1))


def sign_test(improved, worsened):
    moved = improved + worsened
    return min(1, 2 * sum(math.comb(moved, count) for count in range(min(improved, worsened) + 1)) / 2**moved)


if __name__ == "__main__":
    slices = slice_counts(*sys.argv[1:])
    print(json.dumps(with_holm(slices, [*map(sign_test, slices["improved"], slices["worsened"])]).to_dicts()))
