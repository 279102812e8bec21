"""Recipes and readers of one's own, and what recognising costs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from harnesses.support import recounts, save

import evalsql
from evalsql.readers import registry

RECIPE = """
[recognise]
words = ['"quizzer"']
keys = ["quizzer"]

[run]
arm = "first.quizzer"

[cases]
each = "first.items"
case_id = "case.n"

[scores.slips]
score = "case.slips"

[metrics.slips]
direction = "lower"

[[totals]]
metric = "'slips'"
value = "first.mean"
"""
QUIZ = {"quizzer": "m", "mean": 2, "items": [{"n": 1, "slips": 1}, {"n": 2, "slips": 3}]}
READER = """
from evalsql.readers.harness_run import Run

def wrote(head):
    return head.text.startswith(b"#marks")

def read(path):
    lines = path.read_text().splitlines()[1:]
    return [Run("marked", ({"case_id": line[0], "metric": "mark", "score": int(line[2])} for line in lines))]
"""


@pytest.fixture
def installed():
    """The environment of a process that has a package with a recipe, a Python reader, and a broken entry."""
    save("site/quizzer/__init__.py", "import pathlib\nRECIPE = pathlib.Path(__file__).with_name('recipe.toml')\n")
    save("site/quizzer/recipe.toml", RECIPE)
    save("site/quizzer/marks.py", READER)
    save("site/quizzer-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: quizzer\nVersion: 1.0\n")
    entries = "[evalsql.readers]\nquiz = quizzer:RECIPE\nmarks = quizzer.marks\nbroken = quizzer.gone\n"
    save("site/quizzer-1.0.dist-info/entry_points.txt", entries)
    return os.environ | {"PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(Path("site").absolute())])}


def test_another_packages_recipe_and_reader_are_found(installed, process):
    save("runs/quiz.json", QUIZ)
    save("runs/marks.txt", "#marks\na 1\nb 0\n")
    result = process("run", "summary", "--from", "runs", "--format", "json", env=installed)
    found = {(row["arm"], row["metric"], row["score"]) for row in json.loads(result.stdout)}
    assert found == {("m", "slips", 2), ("marked", "mark", 0.5)}
    assert "'broken' cannot be loaded" in result.stderr


def test_another_packages_fault_names_the_package(installed, process):
    result = process("ingest", save("marks.txt", "a\nb\n"), "--reader", "marks", env=installed, status=2)
    assert "The reader 'marks' failed on marks.txt" in result.stderr
    assert "package quizzer" in result.stderr


def test_a_recipe_is_named_by_a_flag_or_by_the_project(cli, monkeypatch):
    save("quiz.toml", RECIPE)
    save("sub/quiz.json", QUIZ)
    cli("ingest", "sub", "--reader", "quiz.toml")
    save("evalsql.toml", '[read]\nreader = "quiz.toml"\n')
    monkeypatch.chdir("sub")
    assert recounts("quiz.json") == {("slips", None): (2, True)}


def test_a_recipe_for_tables():
    save("r.toml", '[columns]\ncase_id = "Nr"\nmetrics = "m_(.+)"\nreason = "Why"\n')
    db = evalsql.connect(source=save("t.csv", "Nr,m_tone,Why\n1,4,Curt\n"), reader="r.toml")
    assert db.sql("select case_id, metric, score, meta ->> 'reason' as why from results").to_pylist() == [
        {"case_id": "1", "metric": "tone", "score": 4, "why": "Curt"}
    ]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[run]", "[run", "not valid"),
        ("case_id =", "caseid =", "Did you mean 'case_id'?"),
        ('"case.n"', '"cas.n"', "Did you mean 'case'?"),
        ('"case.n"', '"case.n +"', "case_id in [cases] is not an expression"),
        ('"case.n"', '"case.n | nope"', "nope"),
        ("\"'slips'\"", '"slips"', "Text goes in quotes"),
        ('"lower"', '"down"', "one of higher, lower"),
        ('"case.n"', '"case.id"', "case 1: it has no case_id"),
        ('"case.slips"', '"first.quizzer"', "case 1: the score is 'm', not a number"),
        ('"case.slips"', '"case.slips / 0"', "quiz.json, case 1"),
        ('"case.n"', '"case.__class__"', "it has no case_id"),
        ('"case.n"', '"case.keys()"', "quiz.json, case 1"),
        ('"first.items"', '"first.quizzer"', "not a list"),
    ],
)
def test_a_mistake_in_a_recipe_is_explained(old, new, said, cli):
    save("quiz.toml", RECIPE.replace(old, new))
    assert said in cli("ingest", save("quiz.json", QUIZ), "--reader", "quiz.toml", status=2).stderr


LOOKALIKES = {
    "suite.json": {"testCases": [{"id": 1, "score": 1}]},
    "judged.jsonl": [{"question_id": 1, "model": "a", "judge": "j", "score": 9, "turn": 1}],
    "trials.jsonl": [{"id": 1, "trial_name": "a", "is_resolved": True, "score": 1}],
    "trials.json": [{"id": 1, "trial_name": "a", "is_resolved": True, "score": 1}],
    "users.jsonl": [{"id": 1, "info": {"user_info": {"name": "a"}}, "score": 1}],
    "counts.jsonl": [{"id": n, "accuracy": 1, "correct_count": 2, "total_count": 2} for n in (1, 2)],
    "quoting.jsonl": [{"id": 1, "output": '<testsuite name="a"> "testRunData"', "score": 1}],
    "quoting.csv": "id,output,score\n1,<testsuite>,1\n",
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_an_ordinary_file_is_no_recipes(name):
    assert registry.recognised(save(name, LOOKALIKES[name])) is None


@pytest.mark.parametrize(
    "columns",
    [
        "id user_input response score faithfulness",
        "question answer exact_match",
        "id eval/score",
        "task_id completion passed",
    ],
)
def test_an_ordinary_table_is_no_recipes(columns):
    assert registry.for_table(columns.split(), None) is None


def test_ordinary_files_parse_no_recipe():
    save("runs/a.csv", "id,input,output,score\n1,a,b,1\n")
    save("runs/b.jsonl", [{"id": 1, "question": "a", "response": "b", "correct": True}])
    script = "import sys, evalsql; evalsql.connect(source='runs').sql('from results'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "evalsql.readers.recipes.shelf" in loaded
    assert "evalsql.readers.recipes.recipe" not in loaded
