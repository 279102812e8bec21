"""Results as a matrix of arms by cases."""

import sys

import numpy
import polars


def score_matrix(path):
    results = polars.read_parquet(path, columns=["arm", "case_id", "score"])
    arms, cases = (results[column].unique() for column in ("arm", "case_id"))
    places = tuple(results[names.name].cast(polars.Enum(names)).to_physical().to_numpy() for names in (arms, cases))
    scores = numpy.full((len(arms), len(cases)), numpy.nan)
    scores[places] = results["score"].to_numpy()
    if scores.size != len(results) or numpy.isnan(scores).any():
        sys.exit("The arms hold different cases.")
    return arms, scores
