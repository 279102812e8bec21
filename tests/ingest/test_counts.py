"""Each formula over the sums of its counts equals scikit-learn's or sacrebleu's figure for the corpus."""

import json
import random
import sys

import duckdb
import pytest
import sacrebleu
from sklearn import metrics

from evalsql.errors import EvalsqlError
from evalsql.metrics.formulas import parse
from evalsql.readers import counts


def total(metric, references, outputs):
    formula = parse(metric.contract["formula"])
    rows = [json.dumps(metric.count(*case)[1]) for case in zip(references, outputs, strict=True)]
    sums = ", ".join(f"sum({term}) as s{number}" for number, term in enumerate(formula.terms, 1))
    counted = f"select {formula.counts} as counts from unnest(?::json[]) as stored(meta)"
    return duckdb.execute(f"select {formula.over('s{0}')} from (select {sums} from ({counted}))", [rows]).fetchall()[0][
        0
    ]


def corpora():
    """Small ones, so that some orders have no match, or no n-gram at all."""
    draw = random.Random(3)

    def sentence(longest):
        return " ".join(draw.choices(["a", "Be", "be", "sea,", "d", "é"], k=draw.randint(0, longest)))

    yield [["a b"]], [""]
    yield [["a b c d e"]], ["x y z w"]
    yield [["a b c d e"]], ["e d c b a"]
    yield [["a b c d e"]], ["d e a b"]
    for cases, longest in [(1, 3), (2, 2), (2, 6), (3, 9), (30, 14)]:
        yield [[sentence(longest), sentence(longest)] for _ in range(cases)], [sentence(longest) for _ in range(cases)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bleu", {}),
        ("bleu", {"smooth_method": "none", "lowercase": True, "tokenize": "intl"}),
        ("bleu", {"smooth_method": "floor", "effective_order": True}),
        ("bleu", {"smooth_method": "add-k", "max_ngram_order": 3}),
        ("bleu", {"max_ngram_order": 1}),
        ("chrf", {}),
        ("chrf", {"word_order": 2, "beta": 1}),
        ("chrf", {"eps_smoothing": True, "whitespace": True}),
    ],
)
def test_text_metrics_equal_sacrebleu(name, options):
    oracle, metric = getattr(sacrebleu, name.upper())(**options), getattr(counts, name)(**options)
    for references, outputs in corpora():
        wanted = oracle.corpus_score(outputs, list(zip(*references, strict=True))).score
        assert total(metric, references, outputs) == pytest.approx(wanted, abs=1e-9)


def test_a_case_scores_its_sentence_bleu():
    assert counts.bleu().count("a b c d", "a b c")[0] == sacrebleu.sentence_bleu("a b c", ["a b c d"]).score


def test_classifiers_equal_scikit_learn():
    draw = random.Random(1)
    classes = ["it's", "a | b", "$1"]
    gold, said = draw.choices(classes, k=80), draw.choices([*classes, "other"], k=80)
    flags = [[label == "$1" for label in labels] for labels in (gold, said)]
    for name, oracle in [
        ("f1", metrics.f1_score),
        ("precision", metrics.precision_score),
        ("recall", metrics.recall_score),
        ("mcc", metrics.matthews_corrcoef),
    ]:
        assert total(counts.binary(name, "$1"), gold, said) == pytest.approx(oracle(*flags))
    wanted = metrics.f1_score(gold, said, labels=[*classes, "unseen"], average="macro", zero_division=0)
    assert total(counts.macro_f1([*classes, "unseen"]), gold, said) == pytest.approx(wanted)
    assert " | " not in counts.macro_f1(classes).contract["formula"]


def test_nothing_over_nothing_is_undefined():
    assert total(counts.binary("precision"), [1, 0], [0, 0]) is None
    assert total(counts.binary("mcc", zero_if_undefined=True), [1, 0], [0, 0]) == 0


def test_the_most_classes_make_a_formula():
    parse(counts.macro_f1(range(counts.MOST_CLASSES)).contract["formula"])


def test_word_error_rate():
    # One substitution and one deletion, then two insertions.
    assert total(counts.wer(), ["the cat sat down", ""], ["the  Cat sat ", "um er"]) == 4 / 4


def test_sacrebleu_is_asked_for(monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu", None)
    with pytest.raises(EvalsqlError, match=r"evalsql\[text\]"):
        counts.bleu()
