"""HELM, trec_eval, ir_measures, Every Eval Ever and SWE-bench."""

import duckdb
import pytest
from harnesses.support import column, helm_entry, helm_stat, query, read, read_all, save, scores, trec_lines

import evalsql
from evalsql.errors import EvalsqlError

HELM_RUN = "quiz-topic=maps,method=generation,model=acme_small"


def test_helm_merges_entries_and_keeps_splits_trials_and_perturbations_apart():
    entries = [
        helm_entry("id1", helm_stat("exact_match", 1)),
        helm_entry("id1", helm_stat("inference_runtime", 0.25)),
        helm_entry("id1", helm_stat("exact_match", 0), train_trial_index=1),
        helm_entry("id1", helm_stat("exact_match", 0), perturbation={"name": "typos", "robustness": True}),
        helm_entry("id2", helm_stat("exact_match", 1, split="valid")),
    ]
    worst = helm_stat("exact_match", 0, perturbation={"name": "robustness"})
    save(f"{HELM_RUN}/stats.json", [helm_stat("exact_match", 0.5), worst, helm_stat("pooled_bias", 0.1)])
    runs = read_all(save(f"{HELM_RUN}/per_instance_stats.json", entries))
    rows = [
        (run.dataset, row["case_id"], row["repeat"], row["slice"], row["latency_ms"])
        for run in runs
        for row in run.rows
    ]
    assert rows == [
        (None, "quiz:topic=maps/id1", 0, "quiz:topic=maps/test", 250),
        (None, "quiz:topic=maps/id1", 1, "quiz:topic=maps/test", None),
        ("perturbed", "quiz:topic=maps/id1/typos", 0, "quiz:topic=maps/test/typos", None),
        ("valid", "quiz:topic=maps/id2", 0, "quiz:topic=maps/valid", None),
    ]
    assert runs[0].arm == "acme_small"
    assert [(total.metric, total.mean) for total in runs[0].totals] == [("exact_match", 0.5), ("pooled_bias", 0.1)]


def helm_instance(name):
    references = [{"output": {"text": "ox"}, "tags": []}, {"output": {"text": "cat"}, "tags": ["correct"]}]
    return {"id": name, "input": {"text": "Which purrs?"}, "references": references}


def test_helm_reads_a_letter_through_its_mapping_and_leaves_a_failed_request_unscored():
    request = {"train_trial_index": 0, "request": {"prompt": "..."}, "output_mapping": {"A": "ox", "B": "cat"}}
    requests = [
        request | {"instance": helm_instance("id1"), "result": {"success": True, "completions": [{"text": " B"}]}},
        request | {"instance": helm_instance("id2"), "result": {"success": False, "error": "blocked"}},
    ]
    save(f"{HELM_RUN}/scenario_state.json", {"request_states": requests})
    entries = [helm_entry("id1", helm_stat("exact_match", 1)), helm_entry("id2", helm_stat("exact_match", 0))]
    run = read(save(f"{HELM_RUN}/per_instance_stats.json", entries))
    assert [(row["expected"], row["output"], row["error"], row["score"]) for row in run.rows] == [
        ("cat", "cat", None, 1),
        ("cat", None, "blocked", None),
    ]


def test_helm_falls_back_on_its_lighter_files():
    save(f"{HELM_RUN}/instances.json", [helm_instance("id1")])
    save(f"{HELM_RUN}/display_predictions.json", [helm_entry("id1", predicted_text=" A", mapped_output="ox")])
    (row,) = read(save(f"{HELM_RUN}/per_instance_stats.json", [helm_entry("id1", helm_stat("exact_match", 0))])).rows
    assert (row["input"], row["output"]) == ("Which purrs?\n- ox\n- cat", "ox")


def test_a_summarised_helm_suite_is_read_for_its_runs_alone(cli, caplog):
    save(f"suite/{HELM_RUN}/per_instance_stats.json", [helm_entry("id1", helm_stat("exact_match", 1))])
    for name in (f"{HELM_RUN}/scenario", "run_specs", "runs", "groups/quiz", "groups/json/quiz"):
        save(f"suite/{name}.json", [{"id": "a", "score": 0}])
    assert [(row["arm"], row["score"]) for row in query(cli, "summary", "--from", "suite")] == [("acme_small", 1)]
    assert caplog.text == ""


def test_trec_eval_summary_rows_and_text_values_are_not_scores():
    lines = [("num_rel", "007", 4), ("relstring", "007", "'0110'"), ("num_rel", "7", 2), ("runid", "all", "mine")]
    run = read(save("run.a", trec_lines(*lines, ("num_rel", "all", 6), ("gm_map", "all", 0.1))))
    assert (run.arm, column(run, "case_id"), scores(run)) == ("run.a", ["007", "7"], {"num_rel": [4, 2]})
    assert (run.totals[0].mean, column(run, "expected")) == (3, ["4 relevant", "2 relevant"])
    assert (run.totals[1].metric, run.totals[1].mean) == ("gm_map", 0.1)


def test_trec_eval_9_counts_a_query_that_has_no_rows():
    run = read(save("run", trec_lines(("map", 1, "0.5000"), ("num_q", "all", 2), ("map", "all", "0.2500"))))
    assert "1 of its 2 queries" in run.notes[0]


def test_ir_measures_has_its_columns_the_other_way_round():
    run = read(save("run.tsv", "q1\tP(rel=2)@5\t0.2000\nq2\tAP\t0.1000\nq1\tAP\t0.3000\n"))
    assert {(row["case_id"], row["metric"]): row["score"] for row in run.rows} == {
        ("q1", "P(rel=2)@5"): 0.2,
        ("q1", "AP"): 0.3,
        ("q2", "AP"): 0.1,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (trec_lines(("runid", "all", "mine"), ("map", "all", "0.2500")), "again with -q"),
        (trec_lines(("map", 1, "0.5000"), ("map", 1, "0.2500")), "line 2.*twice"),
        (trec_lines(("map", 1, "0.5000"), ("map", 2, "high")), "line 2"),
    ],
)
def test_trec_refusals(content, message):
    with pytest.raises(EvalsqlError, match=message):
        read(save("run", content))


def instance_row(sample_id, score, **changes):
    row = {"schema_version": "0.3.0", "evaluation_id": "e/1", "model_id": "acme/small", "evaluation_name": "quiz"}
    row |= {"sample_id": sample_id, "interaction_type": "single_turn", "input": {"raw": "Why?", "reference": ["So"]}}
    return row | {"output": {"raw": ["No"]}, "evaluation": {"score": score}} | changes


def test_every_eval_ever_joins_a_task_that_filters_split():
    rows = [
        instance_row(
            "0", 1, evaluation_name=f"quiz/{name}", evaluation_result_id=f"em:{name}", metadata={"filter": name}
        )
        for name in ("strict", "loose")
    ]
    run = read(save("x_samples.jsonl", rows))
    assert (column(run, "case_id"), scores(run)) == (["quiz/0"] * 2, {"em:strict": [1], "em:loose": [1]})


def test_every_eval_ever_placeholder_zeros_are_not_scores_and_real_zeros_are():
    path = save("x_samples.jsonl", [instance_row("0", 0, evaluation_result_id=None)])
    assert scores(read(path)) == {"score": [0]}
    save("x.json", {"evaluation_results": [{"evaluation_name": "quiz", "evaluation_result_id": "bleu"}]})
    run = read(path)
    assert run.rows == []
    assert "'bleu'" in run.notes[0]


def test_every_eval_ever_turns_epochs_times_and_errors():
    turns = [{"role": "assistant", "content": "First"}, {"role": "assistant", "content": "Last"}, {"role": "tool"}]
    times = {"latency_ms": 25, "generation_time_ms": 900}
    talk = instance_row(1, 1, evaluation_result_id="acc", output=None, messages=turns, performance=times)
    run = read(save("x.jsonl", [talk, instance_row(1, 0, error="timed out", metadata={"epoch": "2"})]))
    assert (scores(run), column(run, "repeat")) == ({"acc": [1, None]}, [0, 1])
    assert (run.rows[0]["output"], run.rows[0]["latency_ms"]) == ("Last", 900)


def test_swe_bench_has_four_states_and_says_its_denominator():
    report = {
        **{"total_instances": 6, "resolved_instances": 1, "submitted_ids": ["x__y-9"], "incomplete_ids": ["a__b-6"]},
        **{"resolved_ids": ["a__b-c-1"], "unresolved_ids": ["a__b-2", "a__b-3"], "empty_patch_ids": ["a__b-4"]},
        **{"error_ids": ["a__b-5"], "infra_failure_ids": ["a__b-3"]},
    }
    run = read(save("small.v1.json", report))
    assert {row["case_id"]: (row["slice"], row["score"]) for row in run.rows} == {
        "a__b-c-1": ("a__b-c", 1),
        "a__b-2": ("a__b", 0),
        "a__b-3": ("a__b", None),
        "a__b-4": ("a__b", 0),
        "a__b-5": ("a__b", None),
    }
    assert "'small.v1' resolved 1 of the 3" in run.notes[0]
    assert "2 errored and 1 had no prediction" in run.notes[0]


def test_trec_rows_that_are_no_plain_numbers():
    path = save("run.txt", trec_lines(("relstring_20", 1, "'01-.'"), ("map", 1, "0.5000")))
    assert (scores(run := read(path)), column(run, "output")) == ({"map": [0.5]}, ["01-."])
    assert scores(read(save("run.tsv", "what is it\tAP\tnan\nwhy\tAP\t0.25\n"))) == {"AP": [None, 0.25]}


def test_an_arm_stored_with_helms_run_options_in_its_ids_is_not_given_each_case_twice(cli):
    folder = "quiz:subject=units,num_output_tokens=9,model=acme"
    save(f"{folder}/per_instance_stats.json", [helm_entry("id0", helm_stat("exact_match", 1))])
    cli("ingest", folder)
    with duckdb.connect("results.duckdb") as connection:
        connection.execute("update _results set task = replace(task, 'units', 'units,num_output_tokens=9')")
    with pytest.raises(EvalsqlError, match="evalsql rm acme"):
        evalsql.connect().ingest(folder)
    cli("rm", "acme", "--yes")
    assert evalsql.connect().ingest(folder).added == 1
