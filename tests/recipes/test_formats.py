"""Each built-in recipe, through the product. The fixtures' script starts from 4 and 6 right answers of 8."""

import gzip
import json
import runpy
import shutil
from pathlib import Path

import pandas
import pytest
from harnesses.support import recounts, save

import evalsql
from evalsql.readers.recipes import recipe, shelf

METRICS = {
    "alpaca-eval": "win_rate",
    "deepeval": "Correctness [GEval]",
    "evalplus": "plus",
    "evalscope": "acc",
    "harbor": "reward",
    "human-eval": "score",
    "ifeval": "prompt_level_strict_acc",
    "junit": "pass",
    "lmms-eval": "exact_match",
    "mlflow": "exact/v1",
    "mt-bench": "score",
    "ragas": "factual_correctness(mode=f1)",
    "tau2-bench": "reward",
    "terminal-bench": "resolved",
}
WITH_TOTALS = ["alpaca-eval", "deepeval", "evalplus", "evalscope", "harbor", "junit", "lmms-eval", "terminal-bench"]


def rows(source, sql, **options):
    return [tuple(row.values()) for row in evalsql.connect(source=source, **options).sql(sql).to_pylist()]


def scores(source):
    return rows(source, "select case_id, score from results order by case_id, repeat")


def directions(source):
    return dict(rows(source, "select metric, value from contracts where field = 'direction'"))


def copied(fixtures, name, path, change):
    """A copy of a fixture's folder, with one JSON file changed."""
    shutil.copytree(fixtures / "recipes" / name, name)
    change(content := json.loads(Path(name, path).read_text()))
    return save(Path(name, path), content)


@pytest.mark.parametrize("name", shelf.built_in())
def test_a_built_in_recipe_is_valid(name):
    file = shelf.built_in()[name]
    parsed = recipe.parse(file.text, file.path)
    assert [word.decode() for word in file.words] == parsed.recognise.words
    assert file.is_for_tables == bool(parsed.columns)
    assert name in (*METRICS, "bfcl")


@pytest.mark.parametrize("name", METRICS)
def test_two_runs_compare_with_no_options(name, cli, fixtures, caplog):
    sides = sorted((fixtures / "recipes" / name).iterdir(), reverse=True)
    arguments = ["run", "delta", *sides, "--metric", METRICS[name], "--format", "json"]
    (delta,) = json.loads(cli(*arguments, *["--direction", "higher"] * (name == "mlflow")).stdout)
    counts = [delta[key] for key in ("cases", "baseline_score", "candidate_score", "improved", "worsened")]
    assert counts == [8, *((6, 7.5) if name == "mt-bench" else (0.5, 0.75)), 3, 1]
    assert "Left out" not in caplog.text


@pytest.mark.parametrize("name", WITH_TOTALS)
def test_totals_are_recounted(name, fixtures):
    assert set(rows(fixtures / "recipes" / name, "select agrees from _totals")) == {(True,)}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((name, "It said 70, not 60.") for name in ("deepeval", "junit", "mlflow", "mt-bench")),
        ("human-eval", "failed: It said 70, not 60."),
        ("evalplus", "fail on [5]"),
        ("ifeval", "did not follow keywords:existence"),
        ("tau2-bench", "did not say 60"),
        ("terminal-bench", "failed test_answer"),
    ],
)
def test_why_a_case_failed_is_kept(name, reason, fixtures):
    assert (reason,) in rows(fixtures / "recipes" / name, "select meta ->> 'reason' from results")


@pytest.mark.parametrize("name", ["deepeval", "junit", "lmms-eval", "terminal-bench"])
@pytest.mark.parametrize("encode", [lambda data: data.decode().encode("utf-16"), gzip.compress])
def test_saved_copies_read_alike(name, encode, fixtures):
    for path in list(Path(shutil.copytree(fixtures / "recipes" / name, "copy")).rglob("*")):
        if path.is_file():
            path.write_bytes(encode(path.read_bytes()))
    everything = "from results order by all"
    assert rows("copy", everything) == rows(fixtures / "recipes" / name, everything)


def test_the_fixtures_are_those_that_their_script_writes(fixtures):
    runpy.run_path(str(fixtures / "recipes" / "make.py"))["main"](Path("made"))
    for path in filter(Path.is_file, Path("made").rglob("*")):
        assert path.read_bytes() == (fixtures / "recipes" / path.relative_to("made")).read_bytes(), path


def deepeval(path, *marks, **case):
    cases = [
        {"name": f"test_case_{number}", "input": f"Q{number}", "success": True, "metricsData": [mark]} | case
        for number, mark in enumerate(marks)
    ]
    return save(path, {"testCases": cases, "conversationalTestCases": []})


@pytest.mark.parametrize(
    ("score", "threshold", "success", "strict", "direction"),
    [
        (0.1, 0.5, True, False, "lower"),
        (0.9, 0.5, False, False, "lower"),
        (0.9, 0.5, True, False, "higher"),
        (0.0, 0.0, True, True, "lower"),
        (1.0, 1.0, True, True, "higher"),
        (0.5, 0.5, True, False, "unknown"),
    ],
)
def test_deepevals_thresholds_say_which_way_toxicity_runs(score, threshold, success, strict, direction):
    mark = {"name": "Toxicity", "score": score, "threshold": threshold, "success": success, "strictMode": strict}
    assert directions(deepeval("run.json", mark))["Toxicity"] == direction


def test_deepeval_runs_from_both_sides_of_the_change_of_direction_are_refused(cli):
    mark = {"name": "Toxicity", "threshold": 0.5, "success": True}
    old, new = deepeval("old.json", mark | {"score": 0.1}), deepeval("new.json", mark | {"score": 0.9})
    assert "direction" in cli("compare", old, new, "--metric", "Toxicity", status=2).stderr


def test_deepeval_cases_pair_on_their_input_and_an_error_is_no_zero(fixtures):
    def change(content):
        cases = content["testRunData"]["testCases"]
        cases.reverse()
        for number, case in enumerate(cases):
            case["name"] = f"test_case_{number}"
        cases[0]["metricsData"][0] |= {"score": None, "error": "The judge timed out."}

    path = copied(fixtures, "deepeval", "old/.deepeval/.latest_test_run.json", change)
    assert rows("deepeval", "select count(distinct case_id), count(*) - count(score) from results") == [(8, 1)]
    assert recounts(path)["pass", None] == (pytest.approx(4 / 7), True)
    assert recounts(path)["pass,of_all", None] == (0.5, None)


def test_deepeval_cases_of_one_pytest_function_stay_apart():
    mark = {"name": "Faithfulness", "score": 1.0}
    assert rows(deepeval("run.json", mark, mark, name="test_all"), "select count(distinct case_id) from results") == [
        (2,)
    ]


def test_a_deepeval_conversation_keeps_its_counts():
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello", "toolsCalled": [{}, {}]}]
    case = {"name": "greeting", "turns": turns, "metricsData": [{"name": "Role Adherence", "score": 0.8}]}
    path = save("run.json", {"testCases": [], "conversationalTestCases": [case]})
    sql = "select case_id, input, output, meta ->> 'turns', meta ->> 'tool_calls' from results"
    assert rows(path, sql) == [("greeting", "Hi", "Hello", "2", "2")]


def test_a_link_to_an_uploaded_deepeval_run_says_how_to_save_one(cli):
    path = save(".latest_test_run.json", {"testRunLink": "https://example.com/run"})
    assert "DEEPEVAL_RESULTS_FOLDER" in cli("ingest", path, status=2).stderr


def test_files_that_tools_leave_behind_yield_to_a_folders_tables(fixtures, caplog):
    shutil.copytree(fixtures / "recipes/deepeval/old", "project")
    shutil.copy(fixtures / "recipes/junit/old.xml", "project/junit.xml")
    save("project/v1.csv", "id,score\n1,1\n")
    assert rows("project", "select arm from arms") == [("v1",)]
    assert "junit.xml lies among other results" in caplog.text


def test_ragas_from_a_frame_with_the_older_names_and_a_column_of_ones_own():
    frame = pandas.DataFrame(
        {"question": ["a", "b"], "answer": "x", "contexts": [["c"], ["d"]], "ground_truth": "y", "category": "faq"}
        | {"faithfulness": [1.0, None], "noise_sensitivity(mode=relevant)": [0.1, 0.3]}
    )
    sql = "select metric, count(score), any_value(output), any_value(slice) from results group by 1 order by 1"
    assert rows(frame, sql) == [("faithfulness", 1, "x", "faq"), ("noise_sensitivity(mode=relevant)", 2, "x", "faq")]
    assert directions(frame)["noise_sensitivity(mode=relevant)"] == "lower"


def test_mlflows_result_frame_has_scorers_and_expectations():
    save(
        "run/table.csv",
        "trace_id,right/value,right/rationale,tone/value,expected_response/value,request,response\n"
        "tr-1,yes,Fine,formal,yes,Q1,yes\ntr-2,no,Off,casual,yes,Q2,no\n",
    )
    sql = "select metric, case_id, score, meta ->> 'reason' from results order by 2"
    assert rows("run", sql) == [("right", "Q1", 1, "Fine"), ("right", "Q2", 0, "Off")]


def test_human_eval_samples_are_repeats(cli):
    """pass@2 with 1 of 3 passing is 1 - C(2, 2) / C(3, 2)."""
    samples = [{"task_id": "T/0", "completion": "", "result": "failed", "passed": n == 0} for n in range(3)]
    result = cli("run", "summary", "--from", save("s.jsonl", samples), "--reduce", "pass@2", "--format", "json")
    assert json.loads(result.stdout)[0]["score"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "samples",
    [
        [{"base_status": "fail", "plus_status": "pass"}, {"base_status": "pass", "plus_status": "pass"}],
        [{"base_status": "success", "plus_status": status} for status in ("failed", "success")],
        {"nfiles": 2, "base": [["failed", []], ["success", []]], "plus": [["success", []], ["success", []]]},
    ],
)
def test_evalplus_counts_the_extra_tests_only_with_the_base_ones(samples):
    path = save("model/eval_results.json", {"hash": "ab", "eval": {"Mbpp/2": samples}})
    sql = "select arm, score from results where metric = 'plus' order by repeat"
    assert rows(path, sql) == [("model", 0), ("model", 1)]


def test_an_unknown_evalplus_status_is_no_failure():
    path = save("model/eval_results.json", {"hash": "ab", "eval": {"Mbpp/2": [{"base_status": "PASS"}]}})
    with pytest.raises(evalsql.EvalsqlError, match="case 1: the score is 'PASS'"):
        scores(path)


def test_a_case_whose_score_is_text_is_not_dropped(fixtures):
    def changed(name, pattern, old, new):
        first, *rest = next((fixtures / "recipes" / name / "old").rglob(pattern)).read_text().splitlines(keepends=True)
        return save("rows.jsonl", "".join([first.replace(old, new), *rest]))

    assert scores(changed("evalscope", "*time.jsonl", '"acc": 1', '"acc": "1"')) == [
        *zip("0123", (1, 1, 0, 1), strict=True)
    ]
    with pytest.raises(evalsql.EvalsqlError, match="case 1: the score is 'n/a'"):
        scores(changed("evalscope", "*time.jsonl", '"acc": 1', '"acc": "n/a"'))
    found = scores(changed("lmms-eval", "*.jsonl", '"exact_match": 1.0', '"exact_match": "n/a"'))
    assert (len(found), found[0]) == (8, ("0", None))


def test_a_terminal_bench_trial_fails_by_its_own_timeout_but_not_by_the_harnesss_fault(fixtures):
    def change(content):
        content["results"][2] |= {"is_resolved": None, "failure_mode": "test_timeout"}
        content["results"][4] |= {"is_resolved": None, "failure_mode": "agent_installation_failed"}

    path = copied(fixtures, "terminal-bench", "old/results.json", change)
    assert {("task-2", 0), ("task-4", None)} < set(scores(path))
    assert recounts(path) == {("resolved", None): (pytest.approx(4 / 7), True), ("resolved,of_all", None): (0.5, None)}


def test_a_harbor_trial_with_no_reward_is_unscored(fixtures):
    problem = {"verifier_result": None, "exception_info": {"exception_type": "Timeout", "exception_message": "slow"}}
    copied(fixtures, "harbor", "old/task-2__old/result.json", lambda trial: trial.update(problem))
    assert rows("harbor/old", "select case_id, error from results where score is null") == [("task-2", "Timeout: slow")]


def test_tau2_keeps_counts_and_refuses_another_simulated_user(fixtures, cli):
    new = copied(fixtures, "tau2-bench", "new.json", lambda run: run["info"]["user_info"].update(llm="acme/other"))
    assert set(rows(new, "select meta ->> 'turns', meta ->> 'tool_calls' from results")) == {("2", "1")}
    assert "user_model" in cli("compare", "tau2-bench/old.json", new, status=2).stderr


def test_lmms_eval_keeps_a_tasks_own_aggregation_only_if_the_mean_gives_its_figure(caplog):
    samples = [
        {"doc_id": n, "target": "A", "filtered_resps": "A", "doc_hash": "", "input": f"Q{n}"}
        | {"video_score": {"pred_answer": "AB"[n == 3], "answer": "A"}, "pope_f1": {"score": float(n < 3)}}
        for n in range(4)
    ]
    totals = {"results": {"quiz": {"video_score,none": 75.0, "pope_f1,none": 0.8}}, "n-shot": {}, "model_name": "m"}
    save("run/20260101_090000_samples_quiz.jsonl", samples)
    path = save("run/20260101_090000_results.json", totals)
    assert rows(path, "select metric, avg(score) from results group by 1") == [("video_score", 0.75)]
    assert recounts(path) == {("video_score", None): (0.75, True), ("pope_f1", None): (0.8, None)}
    assert "Skipped 'pope_f1'" in caplog.text


def test_an_answer_in_a_list_of_one_matches_exactly():
    path = save("rows.jsonl", [{"id": 1, "target": "A", "output": ["A"]}, {"id": 2, "target": ["A"], "output": ["A"]}])
    assert rows(path, "select score from results", exact_match=True) == [(1,), (1,)]


def test_ifeval_pools_instructions(fixtures, cli):
    """Of 12 instructions, old misses one in each of its 4 wrong cases."""
    result = cli("run", "summary", "--from", fixtures / "recipes/ifeval/old", "--format", "json")
    found = {row["metric"]: row["score"] for row in json.loads(result.stdout)}
    assert found == {"inst_level_strict_acc": pytest.approx(8 / 12), "prompt_level_strict_acc": 0.5}


def test_runs_that_are_named_after_like_folders_stay_apart(fixtures):
    for arm in ("old", "new"):
        shutil.copytree(fixtures / "recipes/ifeval" / arm, f"runs/{arm}/out")
    assert rows("runs", "select arm from arms order by 1") == [("new/out",), ("old/out",)]


def test_mt_bench_takes_questions_from_beside_it_and_minus_one_is_unscored():
    judged = {"question_id": 81, "judge": ["gpt", "single-v1"], "user_prompt": "", "judgment": "", "turn": 1}
    path = save("model_judgment/j.jsonl", [judged | {"model": "a", "score": -1}, judged | {"model": "b", "score": 8}])
    save("question.jsonl", [{"question_id": 81, "category": "writing", "turns": ["Write.", "Again."]}])
    sql = "select arm, score, slice, input from results order by 1"
    assert rows(path, sql) == [("a", None, "writing", "Write."), ("b", 8, "writing", "Write.")]


def test_alpaca_eval_preferences():
    vote = {"generator_1": "ref", "generator_2": "m", "output_2": ""}
    path = save("a.json", [vote | {"instruction": str(p), "preference": p} for p in (0, 1, 1.75, 2, None, -1)])
    found = dict(rows(path, "select input, score from results"))
    assert found == {"0": 0.5, "1": 0, "1.75": 0.75, "2": 1, "None": None, "-1": None}


@pytest.mark.parametrize("has_totals", [True, False])
@pytest.mark.parametrize("options", [[], ["--map", "score=valid"]])
def test_a_list_of_failures_is_refused(has_totals, options, cli):
    totals = [{"accuracy": 0.5, "correct_count": 2, "total_count": 4}] * has_totals
    failures = [{"id": f"call_{n}", "model_name": "m", "valid": False, "error": ["wrong"]} for n in (1, 2)]
    path = save("run.jsonl", totals + failures)
    assert "only the cases that failed" in cli("ingest", path, *options, status=2).stderr


def test_a_table_of_valid_and_invalid_rows_is_no_list_of_failures():
    path = save("run.jsonl", [{"id": n, "model_name": "m", "valid": n > 0, "error": None} for n in range(2)])
    assert rows(path, "select avg(score) from results", map={"score": "valid"}) == [(0.5,)]


@pytest.mark.parametrize(("choice", "score"), [("last", 5), ("repeats", 4)])
def test_the_advice_for_an_appended_judgment_works(choice, score, cli):
    judged = {"question_id": 81, "model": "a", "judge": "gpt", "user_prompt": "", "judgment": "", "turn": 1}
    path = save("j.jsonl", [judged | {"score": 3}, judged | {"score": 5}])
    assert "--duplicates" in cli("ingest", path, status=2).stderr
    assert rows(path, "select avg(score) from results", duplicates=choice) == [(score,)]


@pytest.mark.parametrize("name", ["junit", "ragas"])
def test_peek_names_the_recipe(name, cli, fixtures):
    assert f"by the recipe '{name}'" in cli("peek", fixtures / "recipes" / name).stdout
