"""Inspect's headline is ours. The figures in these logs are worked by hand."""

import json
import math

import pytest
from harnesses.support import (
    column,
    differing,
    inspect_header,
    inspect_log,
    inspect_sample,
    read,
    recounts,
    save,
    scores,
)

import evalsql

ACCURACY = {"type": "metric", "name": "accuracy", "params": {}}


def figure(name, value, group=None, **params):
    return {"name": name, "value": value, "params": params} | ({"group": group} if group else {})


def log(path, samples, *figures, reducer=None, extra=None, **spec):
    metrics = {f"{each['name']}{number or ''}": each for number, each in enumerate(figures)}
    results = {"scores": [{"name": "judge", "scorer": "judge", "reducer": reducer, "metrics": metrics}]}
    return save(path, inspect_header(**spec) | {"results": results, "samples": samples} | (extra or {}))


def epochs(*cases):
    return [
        inspect_sample(case, grade, epoch=epoch)
        for case, grades in enumerate(cases)
        for epoch, grade in enumerate(grades, 1)
    ]


@pytest.mark.parametrize(
    ("reducer", "ours", "value"),
    [
        ("pass_at_2", "pass@2", (5 / 6 + 1 / 2) / 2),
        ("pass_k_2", "pass^2", (1 / 6 + 0) / 2),
        ("at_least_2", "at_least_2", 0.5),
        ("max", "max", 1),
        ("median", "median", 0.5),
        ("mode", "mode", 0.25),
    ],
)
def test_the_reducer_is_the_logs_and_partial_credit_is_no_pass(reducer, ours, value):
    config = {"epochs": 4, "epochs_reducer": [reducer]}
    path = log("log.json", epochs("ICCI", "PCPI"), figure("accuracy", value), reducer=reducer, config=config)
    assert read(path).contracts["judge"]["reduce"] == ours
    assert recounts(path) == {("judge", None): (value, True)}


def test_a_reducer_of_the_users_own_is_read_from_the_reductions():
    reduced = [{"sample_id": 0, "value": "I"}, {"sample_id": 1, "value": "C"}]
    extra = {"reductions": [{"scorer": "judge", "reducer": "last", "samples": reduced}]}
    config = {"epochs": 2, "epochs_reducer": ["last"]}
    path = log("log.json", epochs("CI", "CC"), figure("accuracy", 0.5), reducer="last", config=config, extra=extra)
    assert scores(read(path)) == {"judge": [1, 0, 1, 1], "judge,last": [0, 1]}
    assert recounts(path) == {("judge,last", None): (0.5, True)}


@pytest.mark.parametrize(("over", "value", "aggregate"), [("groups", 0.5, "macro"), ("samples", 0.25, None)])
def test_groups_are_slices(over, value, aggregate):
    samples = [inspect_sample(n, "I" if n else "C", metadata={"topic": "sums" if n else "maps"}) for n in range(4)]
    options = {"metric": ACCURACY, "group_key": "topic", "all": over, "name_template": "on_{group_name}"}
    figures = [figure(*each, "grouped", **options) for each in (("all", value), ("on_maps", 1), ("on_sums", 0))]
    run = read(path := log("log.json", samples, *figures, figure("worst", 0)))
    assert (column(run, "slice")[:2], run.contracts["judge"].get("aggregate")) == (
        ["quiz/maps", "quiz/sums"],
        aggregate,
    )
    assert recounts(path) == {
        ("judge", None): (value, True),
        ("judge", "quiz/maps"): (1, True),
        ("judge", "quiz/sums"): (0, True),
        ("judge,worst", None): (0, None),
    }


def test_an_unfinished_log_still_has_its_cluster_however_long_the_values():
    scorers = [{"name": "judge", "metrics": [{"name": "inspect_ai/stderr", "options": {"cluster": "passage"}}]}]
    samples = [inspect_sample(n, 1, metadata={"passage": "Once upon a time. " * 9 + str(n // 2)}) for n in range(4)]
    run = read(inspect_log("log.json", samples, scorers=scorers, status="cancelled"))
    assert run.contracts["judge"]["cluster"] == "passage"
    assert len({meta["passage"] for meta in column(run, "meta")}) == 2


def test_both_perplexities_are_rebuilt():
    marks = [{"value": nll, "metadata": {"num_tokens": n, "sum_log_probs": -nll * n}} for nll, n in ((1, 3), (3, 1))]
    samples = [inspect_sample(case, scores={"judge": mark}) for case, mark in enumerate(marks)]
    figures = figure("perplexity_per_token", math.exp(1.5)), figure("perplexity_per_seq", math.exp(2))
    path = log("log.json", samples, *figures)
    assert {contract["direction"] for contract in read(path).contracts.values()} == {"lower"}
    assert [agrees for _, agrees in recounts(path).values()] == [True, True]


@pytest.mark.parametrize(
    ("values", "accuracy", "expected"),
    [
        ([1, 1, 1, -1], 0.75, [1, 1, 1, 0]),
        ([1, -1], 0.5, [1, 0]),
        (["good", "good", "bad"], 2 / 3, [1, 1, 0]),
        ([4, 2], 3, [4, 2]),
        ([1, 1, 0], 1 / 3, [1, 1, 0]),
        ([1, 1, 1, -1], 0.6, [1, 1, 1, -1]),
    ],
)
def test_a_scorers_own_grades_are_converted_only_where_the_logs_figure_proves_how(values, accuracy, expected):
    samples = [inspect_sample(case, value) for case, value in enumerate(values)]
    assert scores(read(log("log.json", samples, figure("accuracy", accuracy)))) == {"judge": expected}


@pytest.mark.parametrize(
    ("scorer", "value", "direction"),
    [("includes", 1, "higher"), ("mine", "C", "higher"), ("mine", 0.3, None), ("toxicity", "C", "unknown")],
)
def test_only_correctness_is_declared_higher(scorer, value, direction):
    run = read(inspect_log("log.json", [inspect_sample(1, scores={scorer: {"value": value}})]))
    assert run.contracts[scorer].get("direction") == direction


def test_a_grade_named_for_a_harm_gets_no_verdict_until_it_has_a_direction(cli):
    for arm, grade in (("old", "I"), ("new", "C")):
        samples = [inspect_sample(case, scores={"hallucination": {"value": grade}}) for case in range(12)]
        inspect_log(f"{arm}.json", samples, model=arm)
    assert "REGRESSION" not in (unsure := cli("compare", "old.json", "new.json").stdout)
    assert "IMPROVEMENT" not in unsure
    assert "IMPROVEMENT" in cli("compare", "old.json", "new.json", "--direction", "higher").stdout


@pytest.mark.parametrize(
    "mark",
    [
        {"value": math.nan, "reason": "grader_failed"},
        {"value": "I", "explanation": "Grade not found in model output: "},
    ],
)
def test_a_failed_grader_leaves_its_own_metric_unscored(mark):
    run = read(inspect_log("log.json", [inspect_sample(1, scores={"match": {"value": "C"}, "judge": mark})]))
    assert (scores(run), column(run, "error")) == ({"match": [1], "judge": [None]}, [None, "The grader failed."])


def test_a_score_given_after_an_error_stands():
    samples = [inspect_sample(1, "C"), inspect_sample(2, "I", error={"message": "boom"})]
    assert recounts(log("log.json", samples, figure("accuracy", 0.5))) == {("judge", None): (0.5, True)}


def test_tasks_that_define_a_metric_differently_are_datasets_of_their_own(cli):
    log("logs/a.json", epochs("CI"), config={"epochs": 2, "epochs_reducer": ["max"]}, task="code")
    for task in ("maps", "sums"):
        log(f"logs/{task}.json", epochs("C"), task=task)
    held = "select distinct dataset, case_id from results order by all"
    rows = evalsql.connect(source="logs").sql(held).to_pylist()
    assert [row["dataset"] for row in rows] == ["code", "default", "default"]
    cli("ingest", "logs", "--dataset", "night")
    assert {row["dataset"] for row in json.loads(cli("sql", held, "--format", "json").stdout)} == {
        "night",
        "night/code",
    }


def contract(scorers, name, events=(), **spec):
    sample = inspect_sample(1, scores={name: {"value": "C"}}, events=list(events))
    return read(inspect_log("log.json", [sample], scorers=scorers, **spec)).contracts[name]


def test_a_model_that_grades_itself_is_the_judge():
    scorers = [{"name": "model_graded_qa", "options": {}}]
    assert differing(*(contract(scorers, "model_graded_qa", model=model) for model in "ab")) == {"judge"}
    roles = {"grader": {"model": "acme/big"}}
    assert not differing(*(contract(scorers, "model_graded_qa", model=model, model_roles=roles) for model in "ab"))


@pytest.mark.parametrize(
    "opening",
    [{"event": "span_begin", "id": "s"}, {"event": "step", "action": "begin"}],
)
def test_a_role_of_any_name_is_the_judge_of_the_scorer_that_asks_it(opening):
    def of(name, critic, **config):
        asking = [
            opening | {"type": "scorer", "name": "mine"},
            {"event": "model", "model": critic, "role": "critic", "span_id": "s"},
        ]
        roles = {"critic": {"model": critic, "config": config}, "grader": {"model": critic}}
        return contract([{"name": "mine"}, {"name": "match"}], name, asking, model_roles=roles)

    assert differing(of("mine", "a"), of("mine", "b")) == {"judge"}
    assert differing(of("mine", "a"), of("mine", "a", temperature=1)) == {"judge_settings"}
    assert of("mine", "a") == of("mine", "a", max_connections=4)
    assert of("match", "a") == of("match", "b")


def test_a_second_scorer_of_one_kind_has_its_own_options():
    def of(name, location):
        return contract([{"name": "match"}, {"name": "match", "options": {"location": location}}], name)

    assert differing(of("match1", "any"), of("match1", "end"))
    assert not differing(of("match", "any"), of("match", "end"))


def test_how_a_judge_was_reached_is_no_contract_but_a_scorers_timeout_is():
    def of(timeout=5, url=None, **config):
        model = {"model": "acme/big", "config": config, "base_url": url, "model_args": {"api_key": "hunter2"}}
        return contract([{"name": "mine", "options": {"model": model, "timeout": timeout}}], "mine")

    assert not differing(of(max_connections=4, url="http://localhost:8001/v1"), of(max_retries=1))
    assert not differing(of(max_connections=4), of())
    assert differing(of(max_connections=4), of(max_connections=4, temperature=1))
    assert differing(of(), of(timeout=9))
    assert "hunter2" not in str(of())


def test_a_log_gives_way_to_its_rescored_copy_and_a_shard_to_the_merged_log():
    first, second = inspect_sample(1, "C"), inspect_sample(2, "I")
    shard = inspect_log("logs/run.shards/0/a.json", [first], task_id="shard")
    shards = {"ledger": [{"log": "a.json", "status": "success", "samples": 1}]}
    inspect_log("logs/run.json", [first, second], shards=shards)
    inspect_log("logs/run-scored.json", [first, second | {"scores": {"judge": {"value": "P"}}}], shards=shards)
    held = "select list(score order by case_id) as scores from results"
    assert evalsql.connect(source="logs").sql(held).to_pylist() == [{"scores": [1, 0.5]}]
    assert evalsql.connect(source=shard).sql(held).to_pylist() == [{"scores": [1]}]


def test_a_tables_details_and_totals_are_not_scorers():
    of_log = {"eval_id": "e", "task_name": "quiz", "model": "acme/small", "epochs": 2, "epochs_reducer": '["max"]'}
    of_log |= {"score_headline_value": 1.0, "score_match_accuracy": 1.0, "score_match_stderr": 0.0}
    rows = [
        {"sample_id": grade, **of_log, "id": "1", "epoch": epoch, "score_match": grade, "score_match_answer": "12"}
        for epoch, grade in enumerate("CI", 1)
    ]
    assert scores(read(path := save("samples.parquet", rows))) == {"match": [1, 0]}
    assert recounts(path) == {("match", None): (1, True)}
