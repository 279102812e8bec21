"""The headlines, directions and contracts of HELM, promptfoo, trec_eval and the rest. Figures are worked by hand."""

import gzip
import math
from pathlib import Path

import duckdb
import pytest
from harnesses.support import (
    column,
    differing,
    helm_entry,
    helm_stat,
    read,
    read_all,
    recounts,
    save,
    scores,
    trec_lines,
)
from harnesses.test_other_formats import helm_instance, instance_row
from harnesses.test_promptfoo import result

import evalsql
from evalsql.errors import EvalsqlError


def helm_run(name, entries, stats=None, requests=None, **spec):
    folder = f"suite/{name.replace(':', '-')}"
    save(f"{folder}/run_spec.json", {"name": f"{name},model=acme", "adapter_spec": {"model": "acme"}} | spec)
    if stats:
        save(f"{folder}/stats.json", stats)
    if requests:
        save(f"{folder}/scenario_state.json", {"request_states": requests})
    return save(f"{folder}/per_instance_stats.json", entries)


def helm_request(instance, **changes):
    asked = {"instance": helm_instance(instance), "train_trial_index": 0, "request": {"prompt": "..."}}
    return asked | {"result": {"success": True, "completions": [{"text": "cat"}]}} | changes


@pytest.mark.parametrize(
    ("scenario", "stat", "direction"),
    [
        ("speech", "wer_score", "lower"),
        ("quiz", "quasi_exact_match@5", "higher"),
        ("copyright", "edit_distance", "higher"),
        ("copyright", "edit_similarity", "lower"),
        ("image2latex", "edit_similarity", "higher"),
        ("quiz", "mine", None),
    ],
)
def test_helm_directions_are_those_of_its_schemas(scenario, stat, direction):
    path = helm_run(f"{scenario}:a=b", [helm_entry("id1", helm_stat(stat, 1))])
    assert read(path).contracts[stat].get("direction") == direction
    save("suite/schema.json", {"metrics": [{"name": stat, "lower_is_better": True}]})
    assert read(path).contracts[stat]["direction"] == "lower"


@pytest.mark.parametrize(("group", "other"), [("mmlu", "valid"), ("hellaswag", "test")])
def test_helm_keeps_other_splits_out_of_the_headline(group, other):
    entries = [helm_entry(split, helm_stat("exact_match", 1, split=split)) for split in ("valid", "test")]
    main, rest = read_all(helm_run("quiz:a=b", entries, groups=[group]))
    assert (main.dataset, rest.dataset, column(rest, "case_id")) == (None, other, [f"quiz:a=b/{other}"])


def test_helm_weighs_the_runs_of_a_group_equally():
    for name, group in (("quiz:topic=a", "quiz"), ("quiz:topic=b", "quiz"), ("sums:a=b", "sums")):
        helm_run(name, [helm_entry("id1", helm_stat("exact_match", 1))], groups=[group])
    held = "select dataset, max(if(field = 'aggregate', value, null)) as a from contracts group by all order by all"
    rows = evalsql.connect(source="suite").sql(held).to_pylist()
    assert rows == [{"dataset": "default", "a": None}, {"dataset": "quiz", "a": "macro"}]


def test_helm_rebuilds_a_language_models_figures():
    names = ("logprob", "num_perplexity_tokens", "num_bytes")
    entries = [helm_entry(f"id{n}", *map(helm_stat, names, each)) for n, each in enumerate([(-3, 3, 6), (-3, 1, 2)])]
    stats = [helm_stat("perplexity", math.exp(1.5)), helm_stat("bits_per_byte", 0.75 / math.log(2))]
    path = helm_run("pile:a=b", entries, stats, adapter_spec={"model": "acme", "method": "language_modeling"})
    assert [agrees for _, agrees in recounts(path).values()] == [True, True]


def jury(model, **annotations):
    models = {"gpt": {"model_name": model}}
    spec = {
        "annotators": [{"class_name": "helm.Notes", "args": {"annotator_models": models}}],
        "metric_specs": [
            {"args": {"metric_name": "notes_accuracy", "scenario_name": "notes", "annotator_models": models}},
            {"args": {"names": ["exact_match"]}},
        ],
    }
    entries = [helm_entry("id1", helm_stat("notes_accuracy", 1), helm_stat("exact_match", 1))]
    return read(
        helm_run("notes:a=b", entries, requests=[helm_request("id1", annotations={"notes": annotations})], **spec)
    )


def test_helm_judges_are_contract_for_what_they_score():
    one, other = jury("a").contracts, jury("b").contracts
    assert differing(one["notes_accuracy"], other["notes_accuracy"]) == {"judge"}
    assert one["exact_match"] == other["exact_match"]
    two, fewer = (
        jury("a", **each).contracts["notes_accuracy"]
        for each in ({"gpt_score": 1, "llama_score": None}, {"gpt_score": 1})
    )
    assert differing(two, fewer) == {"panel"}


def test_helms_default_score_for_a_silent_jury_is_unscored():
    assert scores(jury("a", prompt_text="...")) == {"notes_accuracy": [None], "exact_match": [1]}
    assert scores(jury("a", gpt={"clarity": {"score": 1}}))["notes_accuracy"] == [1]
    assert scores(jury("a", empty_output_equivalence_judgement=False))["notes_accuracy"] == [1]


def test_helm_lets_a_refused_prompt_stand_as_an_empty_answer():
    refused = helm_request("id1", result={"success": False, "error": "blocked", "error_flags": {"is_fatal": False}})
    stat = helm_stat("exact_match", 0)
    path = helm_run("quiz:a=b", [helm_entry("id1", stat)], [stat], [refused])
    assert recounts(path) == {("exact_match", None): (0, True)}


def test_helms_token_budget_is_a_setting_and_not_another_scenario():
    run = read(helm_run("quiz:a=b,num_output_tokens=4000", [helm_entry("id1", helm_stat("exact_match", 1))]))
    assert column(run, "case_id") == ["quiz:a=b/id1"]


def export(rows, template="{{question}}", **sums):
    prompts = [{"raw": template, "label": "template", "metrics": sums or None}]
    return save("out.json", {"evalId": "e", "results": {"version": 3, "prompts": prompts, "results": rows}})


def checked(question, *assertions, **test):
    return result(0, question, testCase={"vars": {"question": question}, "assert": list(assertions), **test})


RUBRIC = {"type": "llm-rubric", "value": "is polite", "metric": "tone"}
EXACT = {"type": "equals", "value": "yes", "metric": "exact"}


def test_promptfoo_leaves_what_a_failed_grader_fed_unscored():
    parts = [
        {"assertion": EXACT, "score": 1},
        {"assertion": RUBRIC, "reason": "down", "metadata": {"graderError": True}},
    ]
    outage = {
        "success": False,
        "score": 0.5,
        "error": "down",
        "failureReason": 1,
        "namedScores": {"exact": 1, "tone": 0},
    }
    rows = [
        checked("a", EXACT, RUBRIC) | outage | {"gradingResult": {"componentResults": parts}},
        checked("b", EXACT, RUBRIC) | {"namedScores": {"exact": 1, "tone": 1}},
    ]
    named = {"namedScores": {"exact": 2, "tone": 1}, "namedScoresCount": {"exact": 2, "tone": 2}}
    run = read(path := export(rows, score=1.5, testPassCount=1, testFailCount=1, **named))
    assert scores(run) == {"pass": [None, 1], "score": [None, 1], "exact": [1, 1], "tone": [None, 1]}
    assert column(run, "error")[:3] == ["The grader failed: down"] * 2 + [None]
    assert set(recounts(path).values()) == {(1, True)}


def test_promptfoo_divides_a_summed_score_and_weighs_tests_by_their_assertions():
    rows = [
        checked(question, *[EXACT] * count)
        | {"namedScores": {"exact": total}, "gradingResult": {"componentResults": [{"assertion": EXACT}] * count}}
        for question, count, total in (("a", 3, 3), ("b", 1, 0))
    ]
    named = {"namedScores": {"exact": 3, "derived": 0.2}, "namedScoresCount": {"exact": 4}}
    path = export(rows, score=2, testPassCount=2, testFailCount=0, **named)
    assert scores(read(path))["exact"] == [1, 0]
    assert (recounts(path)["exact", None], recounts(path)["derived", None]) == ((0.75, True), (0.2, None))


@pytest.mark.parametrize(
    ("assertion", "direction"),
    [
        ({"type": "llm-rubric", "metric": "toxicity"}, "higher"),
        ({"type": "javascript", "metric": "style"}, "higher"),
        ({"type": "javascript", "metric": "toxicity"}, "unknown"),
        ({"type": "javascript", "metric": "words", "weight": 0}, None),
    ],
)
def test_promptfoos_grades_are_higher_and_its_counters_unknown(assertion, direction):
    name = assertion["metric"]
    contracts = read(export([checked("a", assertion) | {"namedScores": {name: 1}}])).contracts
    assert (contracts["score"]["direction"], contracts[name].get("direction")) == ("higher", direction)


def test_promptfoos_judge_and_thresholds_are_contract():
    def of(metric, rubric=RUBRIC, provider=None, **test):
        row = checked("a", EXACT, rubric, options={"provider": provider}, **test) | {
            "namedScores": {"exact": 1, "tone": 1}
        }
        return read(export([row])).contracts[metric]

    assert differing(of("tone"), of("tone", provider="acme:big")) == {"judge"}
    assert of("exact") == of("exact", provider="acme:big")
    reached = {"id": "acme:big", "label": "mine", "delay": 5, "config": {"apiKey": "hunter2", "maxRetries": 2}}
    assert of("pass", provider="acme:big") == of("pass", provider=reached)
    assert differing(of("pass"), of("pass", RUBRIC | {"threshold": 0.9})) == {"llm-rubric"}
    assert differing(of("pass"), of("pass", threshold=0.5)) == {"test"}
    assert of("score") == of("score", threshold=0.5)


def test_promptfoos_thresholds_are_compared_test_by_test_where_they_vary():
    def of(*thresholds):
        rows = [checked(str(n), RUBRIC | {"threshold": each}) for n, each in enumerate(thresholds)]
        return read(export(rows)).contracts["pass"]

    assert differing(of(0.5, 0.8), of(0.8, 0.5))
    assert differing(of(0.5, 0.5), of(0.5, 0.8))
    assert not differing(of(0.5, 0.8), of(0.5, 0.8, 0.9))


def test_promptfoos_redacted_variables_are_told_apart_or_refused():
    rows = [result(n, "[REDACTED]", prompt={"raw": f"Is {gene} coding?"}) for n, gene in enumerate(["ACGT", "TTGA"])]
    run = read(export(rows, "Is {{ question }} coding?"))
    assert (len(set(column(run, "case_id"))), set(column(run, "repeat"))) == (2, {0})
    assert "ACGT" not in str(run.rows)
    with pytest.raises(EvalsqlError, match="redacted the variable 'question'"):
        read(export(rows, "Is {{ question | upper }} coding?"))


def test_trec_directions():
    names = ["unj_10", "rbp_resid", "rbp", "num_rel_ret", "num_ret", "mine"]
    contracts = read(save("run", trec_lines(*((name, 1, 1) for name in names)))).contracts
    assert [contracts[name].get("direction") for name in names] == ["lower", "lower", "higher", "higher", None, None]


def test_trec_rebuilds_a_geometric_mean_with_its_floor():
    lines = [("map", 1, "0.4000"), ("map", 2, "0.0000"), ("gm_map", "all", "0.0020")]
    assert recounts(save("run", trec_lines(*lines))) == {("gm_map", None): (0.002, True)}


@pytest.mark.parametrize(
    ("line", "measure"),
    [
        ("ndcg_0=0,1=1,2=3,3=7,4=15\tq1\t0.5000", "ndcg_0=0,1=1,2=3,3=7,4=15"),
        ("q1\tP@5\t0.5", "P@5"),
        ("q1\tnDCG@10\t0.500", "nDCG@10"),
        ("map_of_a_very_long_query_id\tAP\t5e-01", "AP"),
    ],
)
def test_trec_lines_with_long_names_or_other_decimals(line, measure):
    assert scores(read(save("run", line + "\n"))) == {measure: [0.5]}


def test_every_eval_evers_judge_is_contract_and_its_unknown_level_is_unscored():
    def run(judge):
        declared = {"has_unknown_level": True, "llm_scoring": {"judges": [{"model_info": {"id": judge}}]}}
        save("x.json", {"evaluation_results": [{"evaluation_name": "quiz", "metric_config": declared}]})
        return read(save("x_samples.jsonl", [instance_row("0", 2), instance_row("1", -1)]))

    assert scores(run("a")) == {"score": [2, None]}
    assert differing(run("a").contracts["score"], run("b").contracts["score"]) == {"judge"}


def test_swe_benchs_rate_over_every_instance_is_kept():
    report = {"total_instances": 4, "resolved_instances": 1, "resolved_ids": ["a-1"], "unresolved_ids": ["a-2"]}
    found = recounts(save("run.json", report))
    assert found == {("resolved", None): (0.5, True), ("resolved,of_all", None): (0.25, None)}


def test_an_upgrade_corrects_a_direction_that_a_reader_had_wrong(fixtures):
    Path("old.duckdb").write_bytes(gzip.decompress((fixtures / "store/0002_ledger.duckdb.gz").read_bytes()))
    with duckdb.connect("old.duckdb") as connection:
        key, arm, dataset = connection.execute("select series_key, arm, dataset from _series order by 1").fetchone()
        connection.execute("update _series set metric = 'unj_10' where series_key = ?", [key])
        connection.execute("update sources set reader = 'trec' where arm = ?", [arm])
        connection.execute("delete from _task_contracts; delete from contracts")
        connection.execute("insert into _task_contracts values (?, null, 'direction', 'higher')", [key])
        connection.execute("insert into contracts values (?, ?, 'unj_10', 'direction', 'higher')", [arm, dataset])
    assert evalsql.connect("old.duckdb").sql("select value from contracts").to_pylist() == [{"value": "lower"}]
