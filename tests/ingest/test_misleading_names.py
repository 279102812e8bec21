"""Tables in which a usual name means something else. Each holds twelve cases, of which nine are right."""

import json
import re
import shlex

import pytest

from evalsql import EvalsqlError
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.in_place import mount

RIGHT = [1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 0]
MEANS = "select metric, count(distinct case_id), avg(score) from results group by all order by all"


def rows(make):
    return [{"id": f"q{n}", **make(n, right)} for n, right in enumerate(RIGHT)]


def answered(n, right):
    return {"label": "abc"[n % 3], "prediction": "abc"[(n + 1 - right) % 3]}


def means(side):
    with mount(None, [], [side], ReadOptions().settled(ReadOptions().project)) as mounted:
        found = mounted.connection.execute(MEANS).fetchall()
    assert {cases for _, cases, _ in found} == {12}
    return {metric: mean for metric, _, mean in found}


PLAIN = rows(lambda n, s: {"score": s})
READ = {
    "correct is the answer": (rows(lambda n, s: {"pred": n * s, "correct": n, "match": s}), {"match": 0.75}),
    "result is the output": (rows(lambda n, s: {"result": n * s, "expected": n, "match": s}), {"match": 0.75}),
    "the call succeeded": (rows(lambda n, s: {"success": True, "f1": s}), {"success": 1, "f1": 0.75}),
    "a prize's value": (rows(lambda n, s: {"value": 200, "em": s}), {"value": 200, "em": 0.75}),
    "tests passed": (rows(lambda n, s: {"passed": 4 * s, "solved": s}), {"passed": 3, "solved": 0.75}),
    "a whole result": (rows(lambda n, s: {"result": {"correct": s, "answer": n, "time": 2}}), {"correct": 0.75}),
    "a score with its scale": (rows(lambda n, s: {"score": {"value": s, "max": 1}}), {"value": 0.75}),
    "running figures": (rows(lambda n, s: {"em": s, "running_accuracy": 1, "correct_so_far": n}), {"em": 0.75}),
    "a judge's verdict": (rows(lambda n, s: {"judge": bool(s)}), {"judge": 0.75}),
    "a list of one": (rows(lambda n, s: {"score": [bool(s)]}), {"score": 0.75}),
    "marks and words": (rows(lambda n, s: {"result": ["❌ FAIL", "✅ PASS"][s]}), {"score": 0.75}),
    "wrong": (rows(lambda n, s: {"status": ["wrong", "correct"][s]}), {"status": 0.75}),
    "totals first": ([{"accuracy": 0.75, "total": 12}, *PLAIN], {"score": 0.75}),
    "keyed, with a total": ({**{row["id"]: row["score"] for row in PLAIN}, "accuracy": 0.75}, {"score": 0.75}),
    **{
        name: ([row | {name: number} for number in (1, 42) for row in PLAIN], {"score": 0.75})
        for name in ("run", "seed", "sample_idx")
    },
}


@pytest.mark.parametrize("name", READ)
def test_read_with_no_options(name, write):
    document, expected = READ[name]
    write("new.json", json.dumps(document))
    assert means("new.json") == expected


def test_runs_that_each_file_numbers_are_its_repeats(write, cli, stored):
    for arm in ("old", "new"):
        write(f"{arm}.json", json.dumps(READ["run"][0]))
    assert "differ by 'run', so they are read as its repeats" in cli("compare", "old.json", "new.json").stdout
    cli("ingest", "old.json", "new.json")
    assert stored("select arm, count(distinct repeat) from results group by all order by all") == [
        ("new", 2),
        ("old", 2),
    ]


def test_samples_of_other_inputs_are_no_repeats(write):
    write("new.json", json.dumps([row | {"seed": n, "question": f"{n}?"} for n in (1, 2) for row in PLAIN]))
    with pytest.raises(EvalsqlError, match="Duplicate case"):
        means("new.json")


def one(document):
    return {"new/run.json": document}


ADVISED = {
    "a confidence": one(rows(lambda n, s: {**answered(n, s), "score": 0.5 + n / 100})),
    "a school grade": one(rows(lambda n, s: {**answered(n, s), "grade": n % 5})),
    "every call succeeded": one(rows(lambda n, s: {**answered(n, s), "success": True})),
    "only answers": one(rows(lambda n, s: {"predicted": n * s, "correct": n})),
    "lists of samples": one(rows(lambda n, s: {"rewards": [s, s]})),
    "a list as the score": one(rows(lambda n, s: {"score": [s, s]})),
    "lists beside totals": one({"accuracy": 0.75, "ids": list(range(12)), "scores": RIGHT}),
    "a list beside totals": one({"accuracy": 0.75, "scores": RIGHT}),
    "tests and collectors": one(
        {"collectors": [{"id": "c", "score": 1, "result": []}], "tests": rows(lambda n, s: {"score": s, "line": n})}
    ),
    "a file for each case": {f"new/task_{n}.json": {"success": bool(s)} for n, s in enumerate(RIGHT)},
    "a folder for each": {f"new/t{n}/report.json": {f"t{n}": {"resolved": bool(s)}} for n, s in enumerate(RIGHT)},
}


@pytest.mark.parametrize("name", ADVISED)
def test_the_advice_of_a_note_or_an_error_gives_the_right_number(name, write, cli, stored, caplog):
    for path, document in ADVISED[name].items():
        write(path, json.dumps(document))
    source = "new/run.json" if len(ADVISED[name]) == 1 else "new"
    is_noted = name in ("a confidence", "a school grade", "every call succeeded")
    told = cli("run", "summary", "--from", source, status=0 if is_noted else 2).stderr + caplog.text
    flags = re.search(r"(?:add|as in) (--(?!score).*?)(?:, with this|\.$|\. See)", told, re.MULTILINE)[1]
    write("FILE.sql", told.partition("in the file: ")[2])
    cli("ingest", source, "--arm", "new", *shlex.split(flags))
    assert stored("select count(*), avg(score) from results") == [(12, 0.75)]


@pytest.mark.parametrize(
    ("make", "is_doubted"),
    [
        (lambda n, s: {**answered(n, s), "score": s or n / 20}, False),
        (lambda n, s: {"correct": s}, False),
        (lambda n, s: {"correct": s or -1}, True),
        (lambda n, s: {"correct": n}, True),
    ],
)
def test_only_a_doubtful_score_gets_a_note(make, is_doubted, write, cli, caplog):
    write("new.json", json.dumps(rows(make)))
    cli("ingest", "new.json")
    assert bool(re.search("has the value|does not follow", caplog.text)) == is_doubted
    assert ("has the value" in cli("peek", "new.json").stdout) == is_doubted


@pytest.mark.parametrize("closing", [{"Mean": 0.75, "Std": 0.45}, {"Overall Accuracy": 0.75}, {"**SUMMARY**": 0.75}])
def test_closing_figures_are_no_cases(closing, write):
    write("new.json", json.dumps(PLAIN + [{"id": name, "score": score} for name, score in closing.items()]))
    with pytest.raises(EvalsqlError, match=r"record 13: .* is the total or mean"):
        means("new.json")


def test_a_case_may_be_called_summary(write):
    write("new.json", json.dumps([*rows(lambda n, s: {"score": 1})[1:], {"id": "summary", "score": 1}]))
    assert means("new.json") == {"score": 1}


def test_a_file_of_failures_is_read_only_with_the_rest(write):
    for name, score in (("failed", 0), ("passed", 1)):
        write(f"new/{name}.json", json.dumps([row for row in PLAIN if row["score"] == score]))
    assert means("new") == {"score": 0.75}
    with pytest.raises(EvalsqlError, match="lists only failures"):
        means("new/failed.json")


def test_indented_objects_in_a_row_are_named_as_such(write):
    write("new.jsonl", "\n".join(json.dumps(row, indent=2) for row in PLAIN))
    with pytest.raises(EvalsqlError, match="Put each on one line"):
        means("new.jsonl")
