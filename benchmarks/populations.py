"""Seeded populations of cases for each aggregate, with each arm's true score from another library."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy
import pyarrow
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import BLEU, CHRF
from sklearn import metrics

from evalsql.readers import counts


@dataclass
class Population:
    # For the baseline and the candidate, each column's value in every case.
    arms: list[dict]
    score: Callable[[dict], float]
    definition: dict
    shared: dict = field(default_factory=dict)

    @property
    def unmapped(self):
        """Counts stay in `meta`, whatever field they are named like."""
        return {"expected": ""} if "_gold" in self.arms[0] else {}


def counted(metric, expected, outputs, score):
    """The product counts each case, and the other library scores the texts themselves."""
    arms = []
    for output in outputs:
        scores, cells = zip(*map(metric.count, expected, output), strict=True)
        arms.append({"score": scores, "text": output} | {key: [cell[key] for cell in cells] for key in cells[0]})
    arms = [{key: numpy.array(values) for key, values in arm.items()} for arm in arms]
    return Population(arms, lambda arm: score(expected, arm["text"].tolist()), {"formula": metric.contract["formula"]})


def labels(random, cases, shares):
    gold, ease = random.choice(len(shares), cases, p=shares), random.normal(0.9, 1, cases)
    wrong = (gold + random.integers(1, len(shares), cases)) % len(shares)
    return gold.tolist(), [
        numpy.where(ease + lift + random.normal(0, 0.6, cases) > 0, gold, wrong).tolist() for lift in (0, 0.2)
    ]


def sentences(random, cases):
    def words(count):
        return numpy.array([f"w{number * 7919 % 1000}" for number in random.zipf(1.3, count) % 1000])

    references, outputs = [], ([], [])
    for length, difficulty in zip(random.integers(5, 30, cases), random.beta(2, 6, cases), strict=True):
        reference = words(length)
        references.append(" ".join(reference))
        for output, factor in zip(outputs, (1, 0.85), strict=True):
            said = numpy.where(random.random(length) < difficulty * factor, words(length), reference)
            output.append(" ".join(said[random.random(length) > 0.03]))
    return references, outputs


def word_error_rate(references, outputs):
    pairs = [(one.split(), other.split()) for one, other in zip(references, outputs, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(words) for words, _ in pairs)


def corpus_score(scorer):
    return lambda references, outputs: scorer.corpus_score(outputs, [references]).score


def perplexity(random, cases):
    words, surprise = random.integers(20, 400, cases), random.normal(3.5, 0.4, cases)
    losses = [words * (surprise - lift + random.normal(0, 0.1, cases)) for lift in (0, 0.05)]
    return Population(
        [{"score": loss / words, "loss": loss, "words": words} for loss in losses],
        lambda arm: numpy.exp(arm["loss"].sum() / arm["words"].sum()),
        {"formula": "exp(sum(loss) / sum(words))"},
    )


def quality(random, cases, centre):
    ease = random.normal(0, 1, cases)
    return [ease + centre(lift) + random.normal(0, 0.45, cases) for lift in (0, 0.2)]


def macro(random, cases):
    slices = random.choice(3, cases, p=[0.5, 0.3, 0.2])
    arms = [{"score": (each > 0) * 1.0} for each in quality(random, cases, lambda lift: 0.5 + lift * slices)]
    return Population(
        arms,
        lambda arm: numpy.mean([arm["score"][slices == each].mean() for each in range(3)]),
        {"aggregate": "macro"},
        {"slice": slices},
    )


def auroc(random, cases):
    gold = (random.random(cases) < 0.5) * 1
    arms = [{"score": each} for each in quality(random, cases, lambda lift: gold * (1 + lift))]
    return Population(
        arms, lambda arm: metrics.roc_auc_score(gold, arm["score"]), {"aggregate": "auroc"}, {"expected": gold}
    )


def quantile(percent):
    def population(random, cases):
        arms = [{"score": numpy.exp(6 + each / 2)} for each in quality(random, cases, lambda lift: lift)]
        return Population(arms, lambda arm: numpy.percentile(arm["score"], percent), {"aggregate": f"p{percent}"})

    return population


def macro_f1(expected, outputs):
    return metrics.f1_score(expected, outputs, average="macro")


POPULATIONS = {
    "macro average": macro,
    "AUROC": auroc,
    "p50": quantile(50),
    "p95": quantile(95),
    "F1": lambda *size: counted(counts.binary("f1"), *labels(*size, [0.6, 0.4]), metrics.f1_score),
    "MCC": lambda *size: counted(counts.binary("mcc"), *labels(*size, [0.6, 0.4]), metrics.matthews_corrcoef),
    "macro F1": lambda *size: counted(counts.macro_f1(range(3)), *labels(*size, [0.5, 0.3, 0.2]), macro_f1),
    "word perplexity": perplexity,
    "WER": lambda *size: counted(counts.wer(), *sentences(*size), word_error_rate),
    "BLEU": lambda *size: counted(counts.bleu(), *sentences(*size), corpus_score(BLEU())),
    "chrF": lambda *size: counted(counts.chrf(), *sentences(*size), corpus_score(CHRF())),
}


def results(population, chosen, **keys):
    """Both arms' rows for these cases of the population."""
    return [
        pyarrow.table(
            {"arm": [arm] * len(chosen), **keys}
            | {name: values[chosen] for name, values in (columns | population.shared).items() if name != "text"}
        )
        for arm, columns in zip(("baseline", "candidate"), population.arms, strict=True)
    ]
