"""Rebuilds a harness's figure for a whole corpus from what it logged of each case, as a formula over counts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from evalsql.nested_data import to_json
from evalsql.readers import counts
from evalsql.readers.counts import CorpusMetric, Counted
from evalsql.readers.harness_run import Row
from evalsql.readers.harnesses import case_rows, convert

# The two things logged of a case, such as its reference and its output. None if the case is unscored.
Pair = Sequence[Any] | None

_LOSS_PER_UNIT = "sum(_loss) / nullif(sum(_units), 0)"


@dataclass(frozen=True)
class Rebuilt:
    contract: dict[str, str]
    cases: list[Counted | None]

    def row(self, index: int, shared: dict[str, Any], name: str) -> Row:
        score, counted = self.cases[index] or (None, {})
        return case_rows.row(shared, name, score) | {"meta": shared["meta"] | counted}

    def gives(self, total: float | None) -> bool:
        """Whether the formula comes to the harness's figure, which confirms a guess at the harness's code."""
        from evalsql.metrics import formulas

        formula, scored = formulas.parse(self.contract["formula"]), list(filter(None, self.cases))
        if total is None or not scored:
            return False
        sums = ", ".join(f"sum({term}) as sum_{number}" for number, term in enumerate(formula.terms, 1))
        cases = 'select unnest(from_json(?, \'[{"score": "double", "meta": "json"}]\'), max_depth := 2)'
        with duckdb.connect(config={"threads": 1}) as connection:
            [(figure,)] = connection.execute(
                f"select {formula.over('sum_{0}')} "
                f"from (select {sums} from (select score, {formula.counts} as counts from ({cases})) as stored)",
                [to_json([{"score": score, "meta": counted} for score, counted in scored])],
            ).fetchall()
        return figure is not None and agree(figure, total)


def agree(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)


def rebuild(metric: CorpusMetric, pairs: Iterable[Pair]) -> Rebuilt:
    return Rebuilt(metric.contract, [metric.count(*pair) if pair else None for pair in pairs])


def confirmed(guesses: Iterable[Rebuilt | None], total: float | None) -> Rebuilt | None:
    return next((guess for guess in guesses if guess and guess.gives(total)), None)


def perplexity(pairs: Iterable[Pair], *, in_bits: bool = False) -> Rebuilt:
    """From log-likelihoods and lengths. A case's score is its loss per unit: its own perplexity could overflow."""
    scale = math.log(2) if in_bits else 1

    def count(likelihood: float, units: float) -> Counted:
        return -likelihood / (units or 1) / scale, {"_loss": -likelihood, "_units": units}

    formula = f"{_LOSS_PER_UNIT} / ln(2)" if in_bits else f"exp({_LOSS_PER_UNIT})"
    return rebuild(CorpusMetric({"formula": formula, "direction": "lower"}, count), map(_numbers, pairs))


def pooled(values: Sequence[Any]) -> Rebuilt | None:
    """The mean over all the items of all cases' lists, such as the instructions that were followed."""
    lists = [[convert.spelled_number(item) for item in value] if isinstance(value, list) else None for value in values]
    if any(None in items for items in lists if items):
        return None

    is_share = all(item in (0, 1) for items in lists for item in items or ())
    sums = (None if items is None else (sum(filter(None, items)), len(items)) for items in lists)
    return ratio(sums, **({"unit": "fraction"} if is_share else {}))


def ratio(pairs: Iterable[Pair], **contract: str) -> Rebuilt:
    """One sum over another."""

    def count(amount: float, units: float) -> Counted:
        return amount / (units or 1), {"_amount": amount, "_units": units}

    metric = CorpusMetric({"formula": "sum(_amount) / nullif(sum(_units), 0)", **contract}, count)
    return rebuild(metric, map(_numbers, pairs))


def translation(kind: str, pairs: Sequence[Pair], language: str = "") -> Rebuilt | None:
    """bleu, chrf, chrf++ or ter, from references and an output. Raises EvalsqlError without sacrebleu."""
    texts = [
        (convert.listed(pair[0]), convert.listed(pair[1])[:1]) if pair and pair[0] != [] != pair[1] else None
        for pair in pairs
    ]
    if not all(isinstance(text, str) for pair in texts if pair for side in pair for text in side):
        return None
    metrics: dict[str, Callable[[], CorpusMetric]] = {
        "bleu": lambda: counts.bleu(trg_lang=language),
        "chrf": counts.chrf,
        "chrf++": lambda: counts.chrf(word_order=2),
        "ter": lambda: counts.ter(asian_support=bool(language)),
    }
    return rebuild(metrics[kind](), (pair and (pair[0], pair[1][0]) for pair in texts))


def classifier(kind: str, pairs: Sequence[Pair], options: int) -> Rebuilt | None:
    """scikit-learn's `mcc`, or its F1: `binary`, `micro`, `macro`, `weighted`, or that of the `best` class.

    `one_against_rest` is the mean over classes of the accuracy at telling that class from the others.
    The classes are the right answers and the options' numbers. Never the outputs: both arms need one formula.
    """
    labels = [pair and [_label(side) for side in pair] for pair in pairs]
    classes = {pair[0] for pair in labels if pair}
    if all(label.isdecimal() for label in classes):
        classes |= set(map(str, range(options)))
    if kind == "binary" or (kind == "mcc" and classes <= {"0", "1"}):
        return rebuild(counts.binary("mcc" if kind == "mcc" else "f1", "1", zero_if_undefined=True), labels)
    if not 0 < len(classes) <= _most_classes():
        return None
    unit = {} if kind == "mcc" else {"unit": "fraction"}
    contract = {"formula": _over_classes(kind, sorted(classes)), "direction": "higher", **unit}
    return rebuild(CorpusMetric(contract, counts.macro_f1(classes).count), labels)


def _over_classes(kind: str, classes: list[str]) -> str:
    quoted = [counts.quoted_class(label) for label in classes]

    def each(term: str, joint: str = " + ") -> str:
        gold, said, hits = "count_if(_gold = {0})", "count_if(_said = {0})", "count_if(_gold = {0} and score = 1)"
        filled = term.format(gold=gold, said=said, f1=f"2 * {hits} / greatest({gold} + {said}, 1e-9)")
        return f"({joint.join(map(filled.format, quoted))})"

    spreads = (f"(pow(count(*), 2) - {each(f'pow({side}, 2)')})" for side in ("{gold}", "{said}"))
    return {
        "micro": "sum(score) / count(*)",
        "macro": f"{each('{f1}')} / {each('sign({gold} + {said})')}",
        "weighted": f"{each('{gold} * {f1}')} / count(*)",
        "one_against_rest": f"1 - 2 * (1 - sum(score) / count(*)) / {len(classes)}",
        "best": f"greatest{each('{f1}', ', ')}",
        "mcc": f"coalesce((sum(score) * count(*) - {each('{gold} * {said}')}) / "
        f"nullif(sqrt(greatest(0, {' * '.join(spreads)})), 0), 0)",
    }[kind]


def _label(value: Any) -> str:
    """One spelling for 1, 1.0, true and [1], which scikit-learn holds equal. NumPy's are logged as text."""
    if isinstance(value, list) and len(value) == 1:
        return _label(value[0])
    number = convert.number({"True": 1, "False": 0}.get(value) if isinstance(value, str) else value)
    return str(convert.text(value)) if number is None else str(number).removesuffix(".0")


def _numbers(pair: Pair) -> Pair:
    numbers = [convert.spelled_number(item) for item in pair or [None]]
    return None if None in numbers else numbers


def _most_classes() -> int:
    # The formula parser is slow to import, and most logs have no formula.
    from evalsql.metrics.formulas import MOST_SUMS

    return MOST_SUMS // 3 - 1
