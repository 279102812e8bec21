"""The groups of up to two columns in which most cases broke, by pandas and sliceline: FILE BASELINE CANDIDATE."""

import sys

import pandas
from sliceline.slicefinder import Slicefinder

path, baseline, candidate = sys.argv[1:]
results = pandas.read_parquet(path)
before, after = (results[results.arm == arm].set_index("case_id").sort_index() for arm in (baseline, candidate))
columns = before.drop(columns=["arm", "score", "run_date"])
for name in columns.select_dtypes("number"):
    columns[name] = pandas.qcut(columns[name], [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], labels=False).astype(str)

finder = Slicefinder(alpha=0.95, k=3, max_l=2, min_sup=20, verbose=False)
print(finder.fit(columns, (before.score > after.score).astype(float)).top_slices_)
