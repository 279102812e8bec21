import json

import duckdb
import pytest
from harnesses.support import column, read, read_all, save, scores

import evalsql
from evalsql.errors import EvalsqlError


def result(position, question, arm=0, expect="yes", **changes):
    test = {"vars": {"question": question}, "assert": [{"type": "equals", "value": expect, "metric": "exact"}]}
    prompt = {"raw": f"Arm {arm}: {question}", "label": "template"}
    row = {"promptIdx": arm, "testIdx": position, "provider": {"id": "acme:small", "label": ""}, "prompt": prompt}
    return (
        row
        | {"testCase": test, "vars": test["vars"], "success": True, "score": 1, "namedScores": {"exact": 1}}
        | changes
    )


@pytest.mark.parametrize("reasons", [({"failureReason": 1}, {"failureReason": 2}), ({}, {})])
def test_a_failed_assertion_is_zero_and_an_error_is_unscored(reasons):
    failed = {"success": False, "score": 0, "error": "Oh"}
    wrong = result(0, "a", **failed, **reasons[0], gradingResult={"pass": False}, namedScores={"exact": 0})
    broken = result(1, "b", **failed, **reasons[1], gradingResult=None, namedScores={})
    run = read(save("out.jsonl", [wrong, broken]))
    assert scores(run) == {"pass": [0, None], "score": [0, None], "exact": [0, None]}
    assert column(run, "error") == [None] * 3 + ["Oh"] * 3


def test_interleaved_repeats_in_completion_order():
    run = read(save("out.jsonl", [result(3, "b"), result(0, "a"), result(2, "a"), result(1, "b")]))
    assert column(run, "repeat")[::3] == [1, 0, 1, 0]
    assert len(set(column(run, "case_id"))) == 2


def test_equal_variables_with_other_assertions_are_other_cases():
    run = read(save("out.jsonl", [result(0, "a"), result(1, "a", expect="no")]))
    assert (len(set(column(run, "case_id"))), set(column(run, "repeat"))) == (2, {0})


def test_arms_with_one_name_are_numbered_and_share_case_ids():
    first, second = read_all(save("out.jsonl", [result(0, "a"), result(0, "a", arm=1)]))
    assert (first.arm, second.arm) == ("acme:small #0", "acme:small #1")
    assert column(first, "case_id") == column(second, "case_id")


def test_a_cached_response_keeps_only_its_cost():
    response = {"output": {"b": 1}, "cached": True, "cost": 0.5, "tokenUsage": {"prompt": 0, "cached": 9}}
    row = read(save("out.jsonl", [result(0, "a", response=response, latencyMs=3)])).rows[0]
    assert [row[name] for name in ("output", "cost", "latency_ms", "tokens_in")] == ['{"b": 1}', 0.5, None, None]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("old.json", {"version": 2, "results": [{"prompt": {"raw": "a"}, "vars": {}, "success": True}]}),
        ("new.csv", "question,[acme] Ask {{question}},Status,Score\nWhy?,Because,PASS,1.00\n"),
        ("old.csv", 'question,[acme] Ask {{question}}\nWhy?,"[PASS] (1.00)\n\nBecause"\n'),
    ],
)
def test_old_and_lossy_exports_say_what_to_export(name, content):
    with pytest.raises(EvalsqlError, match=r"promptfoo eval -o results\.json"):
        read(save(name, content))


@pytest.mark.parametrize("has_digests", [True, False])
def test_the_json_lines_of_a_stored_run_add_nothing_and_other_rows_are_another_arm(has_digests):
    rows = [result(0, "a", latencyMs=5), result(1, "b", latencyMs=7)]
    whole = save("out.json", {"evalId": "e", "results": {"version": 3, "timestamp": "t1", "results": rows}})
    database = evalsql.connect("results.duckdb")
    database.ingest(whole)
    if not has_digests:  # As evalsql 0.1 stored it.
        with duckdb.connect("results.duckdb") as connection:
            connection.execute("update _task_runs set path = null, model_digest = null, knobs = null")
    twin = save("out.jsonl", rows[::-1])
    assert [database.ingest(path).added for path in (twin, whole, twin)] == [0, 0, 0]
    assert database.sql("select arm, run_id from arms").to_pylist() == [{"arm": "acme:small", "run_id": "t1"}]
    for others in (rows[:1], [rows[0], result(1, "b", latencyMs=8)]):
        assert list(database.ingest(save("other.jsonl", others)).arms) == ["acme:small (2)"]
        database.remove("acme:small (2)")


def format_2(logs_tests):
    """Two providers on three tests, in the order they finished. `new` fails the second and errors on the third."""
    check = {"type": "contains", "value": "yes"}
    results, body = [], []
    for number, answers in enumerate([("yes", "yes!"), ("yes", "no"), ("no", None)]):
        cells = []
        for provider, answer in zip(("old", "new"), answers, strict=True):
            passed = "yes" in (answer or "")
            reason = "All assertions passed" if passed else 'Expected output to contain "yes"'
            graded = {"pass": passed, "reason": reason, "componentResults": [{"pass": passed, "assertion": check}]}
            shared = {"score": int(passed), "latencyMs": 5, **({"gradingResult": graded} if answer else {})}
            cells.append(shared | {"pass": passed, "text": answer or "Timeout", "prompt": f"Ask {number}"})
            cells[-1]["provider"] = provider
            said = {"response": {"output": answer}} if answer else {}
            said |= {} if passed else {"error": reason if answer else "Timeout"}
            asked = {"prompt": {"raw": f"Ask {number}", "display": "Ask {{n}}"}, "vars": {"n": number}}
            results.insert(0, shared | said | asked | {"success": passed})
        body.append({"outputs": cells, "vars": [str(number)], **({"test": {"assert": [check]}} if logs_tests else {})})
    head = {"prompts": [{"raw": "Ask {{n}}", "display": "Ask {{n}}"}] * 2, "vars": ["n"]}
    return {"results": {"version": 2, "results": results, "table": {"head": head, "body": body}}}


@pytest.mark.parametrize("logs_tests", [False, True])
def test_format_2_takes_each_results_arm_from_the_table(logs_tests):
    old, new = read_all(save("results.json", format_2(logs_tests)))
    assert (old.arm, new.arm) == ("old", "new")
    assert (scores(old)["pass"], scores(new)["pass"]) == ([0, 1, 1], [None, 0, 1])
    assert column(new, "output")[::2] == [None, "no", "yes!"]
    assert column(old, "case_id") == column(new, "case_id")
    assert {*column(old, "expected"), *column(new, "expected")} == {"contains: yes"}


def test_two_runs_of_two_providers_are_compared_provider_by_provider(cli):
    def run(name, **passes):
        asked = {"prompt": {"raw": "Hi"}, "testCase": {"assert": [{"type": "is-json"}]}}
        rows = [
            asked
            | {"promptIdx": index, "testIdx": n, "provider": {"id": provider}, "vars": {"n": n}}
            | {"success": n < passed, "score": int(n < passed)}
            for index, (provider, passed) in enumerate(passes.items())
            for n in range(4)
        ]
        return save(f"{name}.jsonl", rows)

    sides = run("monday", small=1, large=4), run("friday", large=2, small=2, huge=4)
    report = json.loads(cli("compare", *sides, "--metric", "pass", "--format", "json").stdout)
    assert {row["dataset"]: row["delta"] for row in report["overview"]} == {"small": 0.25, "large": -0.5}
    assert "Not in every run: 'huge'" in str(report["notes"]) and "different model settings" not in str(report["notes"])
