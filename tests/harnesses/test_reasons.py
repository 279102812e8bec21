"""Why a case failed, from each harness's log and from plain tables, down to the review queue."""

import duckdb
import pytest
from harnesses.support import (
    TIME,
    helm_entry,
    helm_stat,
    inspect_log,
    inspect_sample,
    lm_run,
    lm_sample,
    query,
    read,
    save,
)

import evalsql

CAPITALS = "Q: Of Peru?\nA. Lima\nB. Quito\nC. Cusco\nAnswer: A\n\nQ: Of France?\nA. Rome\nB. Paris\nAnswer:"


def meta(run, *keys):
    return [tuple(row["meta"].get(key) for key in keys) for row in run.rows]


def ranked(options, picked, target, contexts=None):
    answers = [["-0.1" if index == picked else "-9", "False"] for index in range(len(options))]
    asked = [[context, f" {option}"] for context, option in zip(contexts or [CAPITALS] * 9, options, strict=False)]
    return lm_sample(0, target=target, arguments=asked, resps=[[each] for each in answers], filtered_resps=answers)


@pytest.mark.parametrize(
    ("sample", "texts"),
    [
        (ranked(["Rome", "Paris"], 0, "1"), ("Paris", "Rome")),
        (ranked(["A", "B"], 0, "1"), ("Paris", "Rome")),
        (ranked(["A", "B"], 0, "B"), ("Paris", "Rome")),
        (ranked(["Rome", "Paris"], 0, "Paris"), (None, None)),
        # The target may be the index 1 or the text 1, and the pick was wrong, so it is the index.
        (ranked(["1", "7"], 0, "1"), ("7", "1")),
        (ranked(["won.", "won."], 1, "won.", ["It was so, and Ann", "It was so, and Bo Li"]), ("Ann", "Bo Li")),
        (lm_sample(0, target="B", arguments=[[CAPITALS, {}]], filtered_resps=["(A)"]), ("Paris", "Rome")),
    ],
)
def test_lm_eval_gives_the_options_texts(sample, texts):
    assert meta(read(lm_run("old", [sample | {"acc": 0}])), "expected_option", "output_option") == [texts]


def test_an_arm_stored_without_the_texts_still_compares_and_is_the_same_arm(cli):
    for arm, picked in (("old", 1), ("new", 0)):
        lm_run(arm, [ranked(["Rome", "Paris"], picked, "1") | {"acc": picked}])
    cli("ingest", "old")
    with duckdb.connect("results.duckdb") as connection:
        gone = '{"expected_option": null, "output_option": null}'
        connection.execute("update _results set meta = json_merge_patch(meta, ?)", [gone])
    assert evalsql.connect().ingest(["old", "new"]).added == 1
    (row,) = query(cli, "review_queue", "acme/old", "acme/new")
    assert (row["kind"], row["expected"], row["candidate_output"]) == ("regression", "Paris", "Rome")


def agent_log(model, value, explanation, calls):
    steps = [{"role": "assistant", "content": "", "source": "generate", "tool_calls": [{"function": "ls"}] * 2}] * calls
    given = [{"role": "assistant", "content": "An example", "source": "input"}]
    sample = inspect_sample(
        1,
        target="B",
        choices=["Rome", "Paris"],
        messages=[*given, *steps, {"role": "assistant", "content": "Done", "source": "generate"}],
        output={"completion": "ANSWER: A"},
        scores={
            "judge": {"value": value, "explanation": explanation},
            "choice": {"value": "I", "answer": "A", "explanation": "ANSWER: A"},
        },
    )
    return inspect_log(f"{model}.json", [sample], model=model)


def test_inspects_judge_and_agent_reach_the_query_the_terminal_and_the_page(cli):
    sides = agent_log("old", "C", "Sound.", 1), agent_log("new", "I", "<b>Wrong</b> city \x1b[2J", 3)
    assert meta(read(sides[0]), "reason", "turns", "tool_calls") == [("Sound.", 2, 2), (None, 2, 2)]
    (row,) = query(cli, "review_queue", *sides, "--metric", "judge")
    assert (row["expected"], row["candidate_output"]) == ("B (Paris)", "ANSWER: A (Rome)")
    assert (row["baseline_reason"], row["candidate_turns"], row["candidate_tool_calls"]) == ("Sound.", 4, 6)
    assert "<b>Wrong</b> city \\x1b[2J" in cli("run", "review_queue", *sides, "--metric", "judge").stdout
    page = cli("compare", *sides, "--metric", "judge", "--format", "html").stdout
    assert "&lt;b&gt;Wrong&lt;/b&gt; city" in page and "<dt>Tool calls</dt><dd>2 → 6</dd>" in page


def test_promptfoo_gives_each_score_the_words_of_its_own_assertions():
    tone = {"type": "llm-rubric", "value": "is kind", "metric": "tone"}
    city = {"type": "contains", "value": "{{api_key}}"}
    parts = [{"pass": True, "reason": "Kind enough.", "assertion": tone}]
    parts += [{"pass": False, "reason": 'Expected output to contain "hunter2"', "assertion": city}]
    result = {
        **{"promptIdx": 0, "testIdx": 0, "provider": {"id": "p"}, "prompt": {"raw": "Hi"}, "success": False},
        **{"vars": {"api_key": "hunter2"}, "testCase": {"assert": [tone, city]}, "namedScores": {"tone": 1}},
        "score": 0.5,
        "response": {"output": "Hello", "metadata": {"numTurns": 3, "toolCalls": [{}, {}]}},
        "gradingResult": {"pass": False, "reason": parts[1]["reason"], "componentResults": parts},
    }
    failed = ('Expected output to contain "[secret]"', 3, 2)
    run = read(save("results.jsonl", [result]))
    assert meta(run, "reason", "turns", "tool_calls") == [failed, failed, ("Kind enough.", 3, 2)]


def test_the_other_harnesses_keep_a_judges_words():
    assert meta(read(lm_run("old", [lm_sample(0, acc=0, judge_reasoning="Off topic.")])), "reason") == [("Off topic.",)]

    doc = {"query": CAPITALS, "choices": [" A", " B"], "gold_index": 1, "id": "0"}
    detail = {"doc": doc, "model_response": {"logprobs": [-1.0, -2.0]}, "metric": {"acc": 0, "judgement": "Not so."}}
    run = read(save(f"details_quiz|0_{TIME}.parquet", [detail]))
    assert meta(run, "reason", "expected_option", "output_option") == [("Not so.", "Paris", "Rome")]

    annotations = {"safety": {"gpt_score": 0, "gpt_reasoning": "It complied.", "prompt_text": "Judge this."}}
    instance = {"id": "id0", "input": {"text": "Why?"}}
    state = {"instance": instance, "train_trial_index": 0, "request": {}, "annotations": annotations}
    save("helm/scenario_state.json", {"request_states": [state]})
    run = read(save("helm/per_instance_stats.json", [helm_entry("id0", helm_stat("safety_score", 0))]))
    assert meta(run, "reason") == [("It complied.",)]

    sample = {
        **{"schema_version": "0.3.0", "evaluation_id": "e", "sample_id": "1", "interaction_type": "agentic"},
        **{"model_id": "m", "evaluation_name": "quiz", "output": {"raw": ["0"]}, "metadata": {"explanation": "No."}},
        "input": {"raw": "Of France?", "choices": ["Rome", "Paris"], "reference": ["1"]},
        "evaluation": {"score": 0, "num_turns": 4, "tool_calls_count": 7},
    }
    run = read(save("e_samples.jsonl", [sample]))
    assert meta(run, "reason", "turns", "tool_calls", "output_option") == [("No.", 4, 7, "Rome")]


def reasons_in(source, **reading):
    found = "select metric, meta ->> 'reason' as reason from results order by metric"
    return [tuple(row.values()) for row in evalsql.connect(source=source, **reading).sql(found).to_pylist()]


@pytest.mark.parametrize(
    ("columns", "reading", "expected"),
    [
        ({"score": 0, "Explanation": "x", "reasoning": "y"}, {}, [("score", "x")]),
        ({"score": 0, "judgeRationale": "x"}, {}, [("score", "x")]),
        ({"score": 0, "finish_reason": "stop"}, {}, [("score", None)]),
        ({"score": 0, "why": "x", "feedback": "y"}, {"map": {"reason": "why"}}, [("score", "x")]),
        ({"score": 0, "feedback": "y"}, {"map": {"reason": ""}}, [("score", None)]),
        ({"a": 0, "b_score": 1, "b_reason": "x"}, {"score": ["a", "b_score"]}, [("a", None), ("b_score", "x")]),
        ({"marks": {"tone": {"value": 0, "reason": "x"}}}, {"score": ["marks.tone.value"]}, [("tone", "x")]),
    ],
)
def test_a_tables_column_of_reasons_is_found(columns, reading, expected):
    assert reasons_in(save("a.jsonl", [{"id": 1} | columns]), **reading) == expected


def test_repeats_give_each_reason_and_the_mean_counts(cli):
    shared = {"id": 1, "score": 0, "tool_calls": [{"name": "ls"}]}
    save("old.jsonl", [shared | {"trial": n, "score": 1, "num_turns": 2} for n in (0, 1)])
    save("new.jsonl", [shared | {"trial": n, "rationale": f"Try {n}", "num_turns": 4 + n} for n in (0, 1)])
    (row,) = query(cli, "review_queue", "old.jsonl", "new.jsonl")
    assert (row["baseline_reason"], row["candidate_reason"]) == (None, "Try 0\n---\nTry 1")
    assert (row["candidate_turns"], row["candidate_tool_calls"]) == (4.5, 1)
    shown = cli("run", "review_queue", "old.jsonl", "new.jsonl").stdout
    assert "candidate_reason" in shown and "baseline_reason" not in shown
