import math
from pathlib import Path
from statistics import fmean

import pytest
from harnesses.support import TIME, column, query, read, save, scores
from sacrebleu import corpus_bleu
from sklearn.metrics import f1_score, matthews_corrcoef

from evalsql.errors import EvalsqlError


def details(rows, label="suite|quiz|0", root="out", **results):
    save(f"{root}/results/acme/small/results_{TIME}.json", {"config_general": {}} | results)
    return save(f"{root}/details/acme/small/{TIME}/details_{label}_{TIME}.parquet", rows)


def flat(example, metrics, **changes):
    cells = {"example": example, "full_prompt": example, "metrics": metrics, "choices": "[' ox', ' cat']"}
    return (
        cells
        | {"gold_index": "[1]", "predictions": "[(-2.0, False), (-1.0, True)]", "input_tokens": "[[1, 2], [1, 2]]"}
        | changes
    )


def nested(position, query, **metric):
    doc = {"id": position, "query": query, "choices": ["yes", "aye"], "gold_index": [0, 1], "instruction": "Be brief. "}
    return {"doc": doc, "metric": metric, "model_response": {"text": ["no"], "input_tokens": [], "output_tokens": []}}


def test_python_notation_with_nan_and_numpy_numbers():
    run = read(details([flat("Which purrs?", "{'acc': np.float64(1.0)}"), flat("Which lows?", "{'acc': nan}")]))
    assert scores(run) == {"acc": [1, None]}
    assert [run.rows[0][name] for name in ("expected", "output", "tokens_in", "task")] == [" cat", " cat", 2, "quiz"]
    assert run.arm == "acme/small"


def test_cells_are_never_run():
    assert read(details([flat("Which?", "{'acc': open('made', 'w')}")])).rows == []
    assert not Path("made").exists()
    with pytest.raises(EvalsqlError, match="row 1"):
        read(details([flat("Which?", "{'acc': ")]))


def test_flat_ids_survive_shuffling_and_a_few_shot_change_and_count_a_repeated_question():
    first = read(details([flat(question, "{'acc': 1}") for question in "aba"]))
    second = read(details([flat(question, "{'acc': 1}", full_prompt="Shots") for question in "baa"], "suite|quiz|5"))
    assert len(set(column(first, "case_id"))) == 3
    assert set(column(first, "case_id")) == set(column(second, "case_id"))
    assert second.task_config == {"quiz": {"num_fewshot": 5}}


def test_one_run_with_two_few_shot_counts_keeps_them_apart():
    path = details([nested("0", "Why?", em=1)], "quiz|5", results={"quiz|0": {"em": 0}, "quiz|5": {"em": 1}})
    assert column(read(path), "case_id") == ["quiz|5/0"]


def test_an_id_repeated_across_splits_is_two_cases():
    assert len(set(column(read(details([nested("0", "Why?", em=1), nested("0", "How?", em=0)])), "case_id"))) == 2


def test_nested_fields_direction_and_corpus_metrics():
    group = {"metric_name": ["wer", "bleu"], "higher_is_better": {"wer": False, "bleu": True}}
    rows = [nested("4", "Be brief. Why?", wer=0.5, bleu={"golds": ["a"], "preds": ["b"]})]
    run = read(
        details(rows, "suite_quiz_0", results={"suite|quiz|0": {}}, config_tasks={"suite|quiz": {"metric": [group]}})
    )
    (row,) = (row for row in run.rows if row["metric"] == "wer")
    assert [row[name] for name in ("case_id", "input", "expected", "tokens_in")] == [
        "quiz/4",
        "Why?",
        '["yes", "aye"]',
        None,
    ]
    assert run.contracts["wer"]["direction"] == "lower"
    assert run.datasets == {"bleu": "quiz"}


def two_runs(cli, metric, *arguments):
    (row,) = query(cli, "delta", "old", "new", "--metric", metric, *arguments)
    return pytest.approx([row["baseline_score"], row["candidate_score"]])


def test_the_headline_is_the_plain_mean_of_tasks(cli, caplog):
    for root, marks in (("old", ([1, 0, 0, 0], [1, 1])), ("new", ([1, 1, 1, 1], [0, 0]))):
        own = dict(zip(("quiz:big|0", "quiz:small|0"), marks, strict=True))
        totals = {label: {"em": fmean(values)} for label, values in own.items()}
        totals |= {key: {"em": fmean(map(fmean, marks))} for key in ("quiz:_average|0", "all")}
        for label, values in own.items():
            path = details([nested(str(n), f"{n}?", em=em) for n, em in enumerate(values)], label, root, results=totals)
    assert [total.group for total in read(path).totals] == [None, "quiz:_average", "all"]
    assert two_runs(cli, "em") == [0.625, 0.5]
    assert "harness reported" not in caplog.text


def test_a_task_with_two_methods_has_each_case_once_under_each_metric():
    ranked = [nested(str(n), f"{n}?", acc=acc, em=None) for n, acc in enumerate([1, None])]
    for row in ranked:
        row["model_response"] |= {"text": [], "logprobs": [-1.0, -2.0]}
    written = [nested(str(n), f"{n}?", acc=None, em=em) for n, em in enumerate([None, 0])]
    run = read(details(ranked + written))
    assert scores(run) == {"acc": [1, None], "em": [None, 0]}
    assert column(run, "case_id") == ["quiz/0", "quiz/1"] * 2


GOLDS, SAID = [0, 1, 2, 0, 1, 2, 0, 0], [0, 2, 2, 1, 1, 0, 0, 0]
LABELS = [{"golds": gold, "preds": said} for gold, said in zip(GOLDS, SAID, strict=True)]
LOSSES = [{"logprobs": -6.0, "weights": 2}, {"logprobs": -2.0, "weights": 6}]
REFERENCES, OUTPUTS = ["the red fox ran far home", "a wet hill"], ["the red fox ran home", "a dry hill"]
TEXTS = [{"golds": [gold], "preds": [said]} for gold, said in zip(REFERENCES, OUTPUTS, strict=True)]
AGAINST_REST = fmean(f1_score([g == n for g in GOLDS], [s == n for s in SAID], average="micro") for n in range(3))


@pytest.mark.parametrize(
    ("metric", "function", "values", "figure"),
    [
        ("mcc", "MatthewsCorrCoef()", LABELS, matthews_corrcoef(GOLDS, SAID)),
        ("f1", "CorpusLevelF1Score(average=macro, num_classes=2)", LABELS, f1_score(GOLDS, SAID, average="macro")),
        ("f1", "compute", LABELS, f1_score(GOLDS, SAID, average="micro")),
        ("loglikelihood_f1", "CorpusLevelF1Score(average=None)", LABELS, max(f1_score(GOLDS, SAID, average=None))),
        ("mf1", "CorpusLevelF1Score(average=micro, num_classes=3)", LABELS, AGAINST_REST),
        ("ppl", "CorpusLevelPerplexityMetric(metric_type=perplexity)", LOSSES, math.exp(4)),
        ("word_perplexity", "compute", LOSSES, math.e),
        ("bits_per_byte", "compute", LOSSES, 1 / math.log(2)),
        (
            "bleu",
            "CorpusLevelTranslationMetric(metric_type=bleu, lang=)",
            TEXTS,
            corpus_bleu(OUTPUTS, [REFERENCES]).score,
        ),
        ("inst_level_strict_acc", "agg_inst_level_acc", [[True, True, False], [True]], 0.75),
    ],
)
def test_a_corpus_metric_gives_the_harnesss_figure(cli, caplog, metric, function, values, figure):
    rows = [nested(str(n), f"{n}?", **{metric: value}) for n, value in enumerate(values)]
    config = {"quiz|0": {"metrics": [{"metric_name": metric, "corpus_level_fn": function}]}}
    for root in ("old", "new"):
        details(rows, "quiz|0", root, results={"quiz|0": {metric: float(figure)}}, config_tasks=config)
    assert two_runs(cli, metric) == [figure, figure]
    assert "harness reported" not in caplog.text


@pytest.mark.parametrize(
    ("scorer", "status"),
    [
        ("Judge(model=big, strip=False, batch_size=8, client=<Client object at 0x7f01>)", 2),
        ("Judge(model=small, strip=True, batch_size=8, client=<Client object at 0x7f01>)", 2),
        ("Judge(strip=True, model=big, batch_size=64, extra=None, client=<Client object at 0x55>)", 0),
        ("compute", 0),
    ],
)
def test_the_scorers_settings_are_contract(cli, scorer, status):
    usual = "Judge(model=big, strip=True, batch_size=8, client=<Client object at 0x7f01>)"
    for root, logged in (("old", usual), ("new", scorer)):
        config = {"quiz|0": {"metrics": [{"metric_name": "em", "sample_level_fn": logged}]}}
        details([nested(str(n), f"{n}?", em=n) for n in range(2)], "quiz|0", root, config_tasks=config)
    cli("run", "delta", "old", "new", status=status)
