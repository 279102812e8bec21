import json
import math

import pytest
from harnesses.support import TIME, column, lm_run, lm_sample, read, save, scores

from evalsql.errors import EvalsqlError


def test_remarks_and_unknown_ingredients_are_skipped_by_name():
    run = read(lm_run("a", [lm_sample(0, acc=1, rouge=["a cat", "the cat"], remark="12")]))
    assert scores(run) == {"acc": [1]}
    assert "'remark', 'rouge' in quiz" in run.notes[0]


def test_numpy_values_logged_as_text_are_scores():
    run = read(lm_run("a", [lm_sample(0, strict="False", overlap="0.25")], totals={"overlap,none": 0.25}))
    assert scores(run) == {"strict": [0], "overlap": [0.25]}


def test_nan_and_stray_text_are_unscored():
    samples = [lm_sample(case, acc=value) for case, value in enumerate([math.nan, 1, "n/a", [1]])]
    assert scores(read(lm_run("a", samples))) == {"acc": [None, 1, None, None]}


def test_stray_text_before_the_first_score_is_unscored_too():
    run = read(lm_run("a", [lm_sample(0, acc="n/a"), lm_sample(1, acc=1)]))
    assert scores(run) == {"acc": [None, 1]}
    assert not any("Skipped" in note for note in run.notes)


def test_perplexity_is_also_a_log_likelihood_of_which_more_is_better():
    entry = {"metric": "perplexity", "aggregation": "perplexity", "higher_is_better": False}
    samples = [lm_sample(0, perplexity=-1.0), lm_sample(1, perplexity=-3.0)]
    run = read(lm_run("a", samples, totals={"perplexity,none": math.exp(2)}, settings={"metric_list": [entry]}))
    assert scores(run) == {"log_likelihood": [-1, -3], "perplexity": [1, 3]}
    assert run.contracts["log_likelihood"]["direction"] == "higher"
    assert run.totals[0].mean == pytest.approx(-2)


def test_direction_comes_from_the_results_file():
    run = read(lm_run("a", [lm_sample(0, wer=0.2)], higher_is_better={"quiz": {"wer": False}}))
    assert run.contracts["wer"]["direction"] == "lower"


@pytest.mark.parametrize(("target", "outputs"), [("1", ["0", "1"]), ("elephant", ["ox", "elephant"])])
def test_acc_and_acc_norm_each_show_the_option_they_chose(target, outputs):
    requests = {"gen_args_0": {"arg_0": "Q", "arg_1": " ox"}, "gen_args_1": {"arg_0": "Q", "arg_1": " elephant"}}
    answers = [["-2.0", "False"], ["-4.0", "False"]]
    sample = lm_sample(0, target=target, arguments=requests, resps=[[item] for item in answers], filtered_resps=answers)
    assert column(read(lm_run("a", [sample | {"acc": 0, "acc_norm": 1}])), "output") == outputs


def test_few_shot_count_is_configuration_and_leaves_the_question_and_contract_alone():
    plain = read(lm_run("a", [lm_sample(0, acc=1)], versions={"quiz": 1.0}, **{"n-shot": {"quiz": 0}}))
    prompted = lm_sample(0, acc=1, arguments=[["Five examples, then a prompt", {}]])
    shots = read(lm_run("b", [prompted], versions={"quiz": "1.0"}, **{"n-shot": {"quiz": 5}}))
    assert column(plain, "input_digest") == column(shots, "input_digest")
    assert plain.contracts == shots.contracts == {"acc": {"aggregation": "mean", "control.quiz.version": "1"}}
    assert [run.task_config["quiz"]["num_fewshot"] for run in (plain, shots)] == [0, 5]


def test_results_are_paired_by_time_whatever_their_stem():
    first = lm_run("a", [lm_sample(0, acc=1)], model_name="first")
    second = lm_run("a", [lm_sample(0, acc=0)], time="2026-01-06T10-00-00.000000", model_name="second")
    first.with_name(f"results_{TIME}.json").rename(first.with_name(f"nightly_{TIME}.json"))
    assert [read(first).arm, read(second).arm] == ["first", "second"]


def test_an_old_array_takes_the_longest_task_that_ends_its_name():
    totals = {"mul": {"acc,none": 0.0}, "sums_mul": {"acc,none": 1.0}}
    save("results.json", {"results": totals, "config": {"model_args": "pretrained=acme/small"}})
    run = read(save("pretrained__acme__small_sums_mul.jsonl", json.dumps([lm_sample(0, acc=1)], indent=2)))
    assert (run.arm, column(run, "case_id"), run.totals[0].mean) == ("pretrained=acme/small", ["sums_mul/0"], 1)


def test_a_renamed_file_is_read_without_its_task():
    run = read(save("before.jsonl", [lm_sample(7, acc=1)]))
    assert (run.arm, column(run, "case_id")) == ("before", ["7"])


@pytest.mark.parametrize("as_array", [False, True])
def test_a_first_document_longer_than_the_head_is_recognised(as_array):
    samples = [lm_sample(0, acc=1, doc={"report": "word " * 100_000})]
    assert scores(read(save("long.jsonl", json.dumps(samples, indent=2) if as_array else samples))) == {"acc": [1]}


def test_a_layout_before_0_4_says_what_to_do():
    with pytest.raises(EvalsqlError, match=r"older than 0\.4\.0.*--log_samples"):
        read(save("_quiz.jsonl", [lm_sample(0, acc=1, arguments=["A prompt", " yes"])]))
