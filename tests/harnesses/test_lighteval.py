from pathlib import Path

import pytest
from harnesses.support import TIME, column, read, save, scores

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
    (row,) = run.rows
    assert [row[name] for name in ("case_id", "input", "expected", "tokens_in")] == [
        "quiz/4",
        "Why?",
        '["yes", "aye"]',
        None,
    ]
    assert run.contracts["wer"]["direction"] == "lower"
    assert "'bleu'" in run.notes[0]
