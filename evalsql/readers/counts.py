"""Metrics of a whole corpus, such as F1 and BLEU: what each case counts, and the formula over the counts' sums.

Counts are stored in a row's `meta`. Their names start with an underscore, which keeps them apart from users' columns.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.sqltext import literal

MOST_CLASSES = 150
# A case's own score, and its counts.
Counted = tuple[float, dict[str, Any]]

BINARY_FORMULAS = {
    "f1": "2 * sum(_tp) / nullif(2 * sum(_tp) + sum(_fp) + sum(_fn), 0)",
    "precision": "sum(_tp) / nullif(sum(_tp) + sum(_fp), 0)",
    "recall": "sum(_tp) / nullif(sum(_tp) + sum(_fn), 0)",
    "mcc": "(sum(_tp) * sum(_tn) - sum(_fp) * sum(_fn)) / nullif(sqrt(greatest(0, "
    "(sum(_tp) + sum(_fp)) * (sum(_tp) + sum(_fn)) * (sum(_tn) + sum(_fp)) * (sum(_tn) + sum(_fn)))), 0)",
}


@dataclass(frozen=True)
class CorpusMetric:
    # Its `formula`, `direction` and `unit`, and whatever else changes the counts.
    contract: dict[str, str]
    # Takes a case's references (for a classifier, its one label) and its output.
    count: Callable[[Any, Any], Counted]


def binary(name: str, positive: Any = 1, zero_if_undefined: bool = False) -> CorpusMetric:
    """One of BINARY_FORMULAS, for the class `positive` against the rest. 0/0 is undefined unless told otherwise."""

    def count(expected: Any, output: Any) -> Counted:
        is_gold, is_said = expected == positive, output == positive
        cells = {"_tp": (True, True), "_fp": (False, True), "_fn": (True, False), "_tn": (False, False)}
        return float(is_gold == is_said), {key: int(cell == (is_gold, is_said)) for key, cell in cells.items()}

    formula = f"coalesce({BINARY_FORMULAS[name]}, 0)" if zero_if_undefined else BINARY_FORMULAS[name]
    unit = {} if name == "mcc" else {"unit": "fraction"}
    return CorpusMetric({"formula": formula, "direction": "higher", **unit}, count)


def macro_f1(classes: Iterable[Any]) -> CorpusMetric:
    """The mean F1 of a fixed list of classes, with 0 for a class that is neither expected nor predicted."""
    labels = sorted({str(label) for label in classes})
    if not 0 < len(labels) <= MOST_CLASSES:
        raise EvalsqlError(f"macro_f1 takes from 1 to {MOST_CLASSES} classes, and there are {len(labels):,}.")
    halves = " + ".join(
        f"count_if(_gold = {label} and _said = {label}) / "
        f"greatest(sum((_gold = {label})::int + (_said = {label})::int), 1e-9)"
        for label in map(quoted_class, labels)
    )

    def count(expected: Any, output: Any) -> Counted:
        return float(str(expected) == str(output)), {"_gold": str(expected), "_said": str(output)}

    return CorpusMetric(
        {"formula": f"2 * ({halves}) / {len(labels)}", "direction": "higher", "unit": "fraction"}, count
    )


def quoted_class(label: str) -> str:
    """As SQL for a formula. In a contract, ' | ' separates values that disagree."""
    return literal(label).replace(" | ", " ' || '| ")


def wer() -> CorpusMetric:
    """Word edits over reference words, split at white space. Of several references, the nearest counts."""
    from rapidfuzz.distance import Levenshtein

    def count(references: str | Sequence[str], output: str) -> Counted:
        said = output.split()
        edits, words = min((Levenshtein.distance(each, said), len(each)) for each in map(str.split, _list(references)))
        return edits / max(words, 1), {"_edits": edits, "_words": words}

    formula = "sum(_edits) / nullif(sum(_words), 0)"
    return CorpusMetric({"formula": formula, "direction": "lower", "unit": "fraction"}, count)


def bleu(**options: Any) -> CorpusMetric:
    """sacrebleu's BLEU, from 0 to 100. `options` are those of its class BLEU. A case's score is its sentence BLEU."""
    corpus = _sacrebleu("bleu").BLEU(**{"force": True, **options})
    sentence = _sacrebleu("bleu").BLEU(**{"force": True, **options, "effective_order": True})
    orders = range(1, corpus.max_ngram_order + 1)
    keys = ["_ref", *(f"_m{order}" for order in orders), *(f"_n{order}" for order in orders)]

    def count(references: str | Sequence[str], output: str) -> Counted:
        numbers = _statistics(corpus, references, output)
        return min(100.0, sentence._compute_score_from_stats(numbers).score), dict(zip(keys, numbers[1:], strict=True))

    smoothing = corpus.SMOOTH_DEFAULTS[corpus.smooth_method] if corpus.smooth_value is None else corpus.smooth_value
    totals = [
        f"(sum(_n{n}) + {smoothing})" if corpus.smooth_method == "add-k" and n > 1 else f"sum(_n{n})" for n in orders
    ]
    shares = [f"{_matches(n, corpus.smooth_method, smoothing)} / {totals[n - 1]}" for n in orders]
    is_positive, used = f"sum(_m1) > 0 and {totals[-1]} > 0", str(len(orders))
    if corpus.effective_order:
        shares = [f"if({total} > 0, {share}, 1)" for total, share in zip(totals, shares, strict=True)]
        is_positive, used = "sum(_m1) > 0", f"({' + '.join(f'sign({total})' for total in totals)})"
    brevity = "exp(least(0, 1 - sum(_ref) / sum(_n1)))"
    formula = f"if({is_positive}, 100 * {brevity} * pow({' * '.join(shares)}, 1 / {used}), 0)"
    counting = f"tokenize={corpus.tokenizer_signature} lowercase={corpus.lowercase}".lower()
    return CorpusMetric({"formula": formula, "direction": "higher", "unit": "percent", "counting": counting}, count)


def _matches(order: int, method: str, smoothing: float | None) -> str:
    """The matching n-grams of one order, smoothed. Where an order has none, no higher one has any."""
    found = f"sum(_m{order})"
    if order == 1 or method == "none":
        return found
    if method == "add-k":
        return f"({found} + {smoothing})"
    if method == "floor":
        return f"if({found} > 0, {found}, {smoothing})"
    halved = "".join(f" when sum(_m{order - gap}) > 0 then {0.5**gap}" for gap in range(1, order - 1))
    return f"case when {found} > 0 then {found}{halved} else {0.5 ** (order - 1)} end"


def chrf(**options: Any) -> CorpusMetric:
    """sacrebleu's chrF, from 0 to 100. `options` are those of its class CHRF: word_order=2 gives chrF++."""
    corpus = _sacrebleu("chrf").CHRF(**options)
    weight = corpus.beta**2
    # Each order's place among sacrebleu's numbers, its unit, and how many fewer n-grams than units a text has.
    units = [("c", gap) for gap in range(corpus.char_order)] + [("w", gap) for gap in range(corpus.word_order)]
    orders = [(order, unit, gap) for order, (unit, gap) in enumerate(units, 1)]

    def count(references: str | Sequence[str], output: str) -> Counted:
        """Only the matches and the texts' lengths are kept: fewer counts are quicker to read."""
        numbers, counts = _statistics(corpus, references, output), {}
        for order, unit, gap in orders:
            said, gold, counts[f"_m{order}"] = numbers[3 * order - 3 : 3 * order]
            counts |= {} if gap else {f"_{unit}n": said, f"_{unit}r": gold}
        return min(100.0, corpus._compute_score_from_stats(numbers).score), counts

    def added(term: str) -> str:
        sums = (
            {
                "matches": f"sum(_m{order})",
                "gold": f"sum(greatest(_{unit}r - {gap}, 0))",
                # sacrebleu counts none of an order that the reference is too short for.
                "said": f"sum(if(_{unit}r > {gap}, greatest(_{unit}n - {gap}, 0), 0))",
            }
            for order, unit, gap in orders
        )
        return f"({' + '.join(term.format(**each) for each in sums)})"

    if corpus.eps_smoothing:
        mean = added(f"{{matches}} / greatest({weight} * {{gold}} + {{said}}, 1e-9)") + f" / {len(orders)}"
    else:
        precision, recall = added("{matches} / greatest({said}, 1e-9)"), added("{matches} / greatest({gold}, 1e-9)")
        mean = f"1 / ({weight} / {recall} + 1 / {precision}) / {added('sign({said})')}"
    formula = f"if(sum(_m1) > 0, {100 * (1 + weight)} * {mean}, 0)"
    counting = f"word_order={corpus.word_order} whitespace={corpus.whitespace} lowercase={corpus.lowercase}".lower()
    return CorpusMetric({"formula": formula, "direction": "higher", "unit": "percent", "counting": counting}, count)


def ter(**options: Any) -> CorpusMetric:
    """sacrebleu's translation edit rate, as a percentage. `options` are those of its class TER."""
    corpus = _sacrebleu("ter").TER(**options)

    def count(references: str | Sequence[str], output: str) -> Counted:
        edits, words = numbers = _statistics(corpus, references, output)
        return corpus._compute_score_from_stats(numbers).score, {"_edits": edits, "_words": words}

    formula = "100 * if(sum(_words) > 0, sum(_edits) / sum(_words), sign(sum(_edits)))"
    return CorpusMetric({"formula": formula, "direction": "lower", "unit": "percent"}, count)


def _list(references: str | Sequence[str]) -> Sequence[str]:
    return [references] if isinstance(references, str) else references


def _statistics(metric: Any, references: str | Sequence[str], output: str) -> list[int]:
    """sacrebleu has no public way to one case's statistics. Its own significance tests call this."""
    return list(metric._extract_corpus_statistics([output], [[each] for each in _list(references)])[0])


def _sacrebleu(metric: str) -> Any:
    try:
        from sacrebleu import metrics
    except ImportError:
        raise EvalsqlError(f"Counting {metric} needs sacrebleu. Run: pip install 'evalsql[text]'") from None
    return metrics
