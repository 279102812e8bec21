"""How often a leaderboard's ranks all hold, and a corrected delta's interval holds the truth, on simulated scores."""

import sys
import tempfile
from pathlib import Path

import numpy
import pyarrow
from scipy import special

import evalsql

TRIALS = 1000
QUERIES = Path(__file__).with_name("queries")
# Whether scores are graded, the datasets' sizes, and each arm's lift on the logit scale.
BOARDS = {
    "3 equal arms, 30 binary cases": (False, [30], [0] * 3),
    "8 equal arms, 100 binary cases": (False, [100], [0] * 8),
    "5 equal arms, datasets of 5, 20 and 75 binary cases": (False, [5, 20, 75], [0] * 5),
    "5 equal arms, datasets of 20 and 50 graded cases": (True, [20, 50], [0] * 5),
    "6 arms in 3 equal pairs, 2 datasets of 50 binary cases": (False, [50, 50], [0, 0, 1, 1, 2, 2]),
}
CASES = 500
LABELS = (30, 100, 300)
# The chance that the judge fails a right answer, and that it passes a wrong one of the baseline's and the candidate's.
JUDGES = {"fair, 10% wrong": (0.1, 0.1, 0.1), "fair, 2% wrong": (0.02, 0.02, 0.02), "biased": (0.05, 0.05, 0.4)}
LIFT = 0.3
CORRECTED = """
select estimate - t_critical(0.05, df) * se as low, estimate + t_critical(0.05, df) * se as high
from (with sample as (from marks) from prediction_powered(sample))"""


def rank_coverage(name, trials):
    is_graded, sizes, lifts = BOARDS[name]
    random, lifts = numpy.random.default_rng(list(BOARDS).index(name)), numpy.array(lifts)
    shape = (trials, len(lifts), sum(sizes))
    logits = random.normal(0, 1.5, (trials, 1, sum(sizes))) + lifts[:, None]
    scores = (
        special.expit(logits + random.normal(0, 1, shape)) if is_graded else random.binomial(1, special.expit(logits))
    )
    trial, arm, case = (each.ravel() for each in numpy.indices(shape))
    datasets = numpy.array([f"{number}/{part}" for number in range(trials) for part in range(len(sizes))])
    dataset = datasets[trial * len(sizes) + numpy.repeat(range(len(sizes)), sizes)[case]]
    with tempfile.TemporaryDirectory() as folder:
        database = evalsql.connect(Path(folder, "trials.duckdb"), queries=[QUERIES])
        database.ingest(pyarrow.table({"arm": arm, "dataset": dataset, "case_id": case, "score": scores.ravel()}))
        found = database.run("trial_findings").to_pylist()
    wins = numpy.zeros((trials, len(lifts), len(lifts)))
    for row in found:
        wins[row["trial"], row["ahead"], row["behind"]] = 1
    # An arm that ties with others truly holds each of their ranks.
    truly = lifts[:, None] > lifts
    holds = (wins.sum(axis=1) <= truly.sum(axis=0)) & (wins.sum(axis=2) <= truly.sum(axis=1))
    return holds.all(axis=1).mean()


def corrected_coverage(name, labels, trials):
    misses, *lenience = JUDGES[name]
    random = numpy.random.default_rng([list(JUDGES).index(name), labels])
    nodes, weights = numpy.polynomial.hermite_e.hermegauss(60)
    truth = numpy.average(special.expit(3 * nodes + LIFT) - special.expit(3 * nodes), weights=weights)
    ease = random.normal(0, 3, (trials, CASES))
    human = [random.binomial(1, special.expit(ease + lift)) for lift in (0, LIFT)]
    judge = [
        random.binomial(1, numpy.where(right, 1 - misses, own)) for right, own in zip(human, lenience, strict=True)
    ]
    trial, case = (each.ravel() for each in numpy.indices(ease.shape))
    labelled = pyarrow.array((human[1] - human[0]).ravel().astype(float), mask=case >= labels)
    marks = pyarrow.table({"quantity": trial, "human": labelled, "judge": (judge[1] - judge[0]).ravel().astype(float)})
    rows = evalsql.connect().sql(CORRECTED, marks=marks)
    low, high = (rows[name].to_numpy() for name in ("low", "high"))
    return f"{numpy.mean((low <= truth) & (truth <= high)):.1%} (±{50 * numpy.median(high - low):.0f})"


def main(trials=TRIALS):
    print("| leaderboard | all ranks held |\n|---|---:|")
    for name in BOARDS:
        print(f"| {name} | {rank_coverage(name, trials):.1%} |", flush=True)
    print(f"\n| judge | {' | '.join(f'{labels} labels' for labels in LABELS)} |\n|---|{'---:|' * len(LABELS)}")
    for name in JUDGES:
        print(f"| {name} | {' | '.join(corrected_coverage(name, each, trials) for each in LABELS)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
