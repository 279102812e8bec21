"""Small sweeps, and the textbook analysis of variance to hold `surface` against."""

import numpy
import pyarrow
from scipy import stats


def graded(gains, cases=60, noise=0.05, seed=0):
    """Arms that share each case's difficulty. `gains` maps an arm to what it adds to every score, before noise."""
    rng = numpy.random.default_rng(seed)
    ease = rng.uniform(0.3, 0.7, cases)
    return {arm: (ease + gain + rng.normal(0, noise, cases)).clip(0, 1).tolist() for arm, gain in gains.items()}


def describe(database, **columns):
    database.ingest(pyarrow.table(columns), into="arms")
    return database


def by_arm(database, query="sweep", **parameters):
    return {row["arm"]: row for row in database.run(query, **{"baseline": "base"} | parameters).to_pylist()}


def only(database, query, **parameters):
    (row,) = database.run(query, **parameters).to_pylist()
    return row


def anova(scores):
    """Repeated-measures ANOVA of an arms-by-cases table, with the Greenhouse-Geisser correction."""
    scores = numpy.array(scores, dtype=float)
    arms, cases = scores.shape
    residuals = scores - scores.mean(0) - scores.mean(1, keepdims=True) + scores.mean()
    noise = numpy.sqrt((residuals**2).sum() / (arms - 1) / (cases - 1) / cases)
    observed = scores.mean(1).std(ddof=1)
    centring = numpy.eye(arms) - 1 / arms
    eigenvalues = numpy.linalg.eigvalsh(centring @ numpy.cov(scores) @ centring)
    df = eigenvalues.sum() ** 2 / (eigenvalues**2).sum()
    p_value = stats.f.sf((observed / noise) ** 2, df, df * (cases - 1))
    return {"cases": cases, "observed_sd": observed, "noise_sd": noise, "epsilon": df / (arms - 1), "p_value": p_value}
