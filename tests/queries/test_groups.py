"""--by on every kind of column, and each group handed back to --where."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from builders import pick, row, rows, save, stored

import evalsql

AWKWARD = [
    "a and b",
    'say "x"',
    "null",
    "",
    " padded ",
    "it's",
    "$(ls)`x`",
    "a,b",
    "x=1",
    "-n",
    "é\n\x1b[2J\u202e",
    "\\",
]


def records(count=240):
    draw = random.Random(3)
    for number in range(count):
        case = {
            "case_id": f"q{number:03}",
            "expected": "yes" if number % 3 else "no",
            "tags": [["a", "b"], ["b"], ["c", "a", "a"], [], None][number % 5],
            "user": {"tier": "pro" if number % 2 else "free", "age": 20 + number % 50},
            "tokens": 10 * number + 0.5,
            "level": number % 4,
            "doc_id": number % 30,
            "odd key, too": AWKWARD[number % len(AWKWARD)],
        }
        for arm in "ab":
            for repeat in range(2):
                yield case | {"arm": arm, "repeat": repeat, "score": draw.random()}


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups")
    database = evalsql.connect(folder / "results.duckdb")
    database.ingest(save(folder / "results.jsonl", list(records())))
    return database


def sizes(database, by):
    return {each["slice"]: each["cases"] for each in rows(database, "discordance", by=by)}


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("user.tier", {"free": 120, "pro": 120}),
        ("expected", {"yes": 160, "no": 80}),
        ("tags", {"a": 96, "b": 96, "c": 48, "[]": 48, None: 48}),
        ("level", {"0": 60, "1": 60, "2": 60, "3": 60}),
        ("doc_id", {str(number): 8 for number in range(30)}),
        ("tokens:2", {"tokens<=1190.5": 120, "tokens>1190.5": 120}),
        ("tokens:exact", {f"{10 * number}.5": 1 for number in range(240)}),
        (
            ["user.tier", "expected"],
            {
                f"user.tier={tier} and expected={label}": 80 if label == "yes" else 40
                for tier in ("free", "pro")
                for label in ("yes", "no")
            },
        ),
    ],
)
def test_a_column_is_grouped_by_its_kind(database, by, expected):
    assert sizes(database, by) == expected


def test_numbers_are_cut_at_their_quartiles(database):
    low, middle, high = np.quantile(
        [10 * number + 0.5 for number in range(240)], [0.25, 0.5, 0.75], method="inverted_cdf"
    )
    names = [
        f"tokens<={low}",
        f"tokens>{low} and tokens<={middle}",
        f"tokens>{middle} and tokens<={high}",
        f"tokens>{high}",
    ]
    assert sizes(database, "tokens") == dict.fromkeys(names, 60)
    summary = database.run("summary", arm="a", by="tokens").to_pylist()
    assert {each["slice"]: each["cases"] for each in summary} == dict.fromkeys(names, 60)


@pytest.mark.parametrize("by", ["odd key, too", "tags,user.age:2"])
def test_each_group_lists_its_own_cases(database, by):
    for group in rows(database, "discordance", by=by):
        listed = rows(database, "pairs", where=group["condition"])
        assert len(listed) == group["cases"], group["condition"]
        assert np.mean([each["delta"] for each in listed]) == pytest.approx(group["delta"])


def test_a_case_in_two_groups_counts_once_overall(database):
    deltas = {each["case_id"]: each for each in rows(database, "pairs")}
    rest = [each["delta"] for each in deltas.values() if "a" not in (json.loads(each["meta"]).get("tags") or [])]
    (group,) = (each for each in rows(database, "discordance", by="tags") if each["slice"] == "a")
    assert group["rest_delta"] == pytest.approx(np.mean(rest))
    assert database.compare("a", "b", by="tags", format="json")["delta"] == rows(database, "delta")


@pytest.mark.parametrize(
    "definition",
    [
        {"aggregate": "p50"},
        {"formula": "sum(score) / sum(tokens)"},
        {"cluster": "repeat"},
        {"threshold": 0.3},
        {"aggregate": "auroc"},
    ],
    ids=str,
)
def test_an_element_s_figures_are_those_of_its_cases_alone(database, definition):
    alone = evalsql.connect(source=save(Path("a.jsonl"), [each for each in records() if "a" in (each["tags"] or [])]))
    (group,) = (each for each in rows(database, "discordance", by="tags", **definition) if each["slice"] == "a")
    figures = "cases rose improved baseline_score delta ci_low"
    assert pick(group, figures) == pytest.approx(pick(row(alone, "discordance", **definition), figures))


def test_a_dropped_case_is_reported_once_whatever_its_groups():
    database = stored({"a": [1, 1, 0], "b": [None, 0, 0]}, tags=['["x", "y"]', "['x', 'z']", "[draft]"])
    report = database.compare("a", "b", by="tags", missing="drop", format="json")
    assert {each["slice"] for each in report["discordance"]} == {"x", "z", "[draft]"}
    assert [note for note in report.notes if "unscored" in note] == [
        next(note for note in report.notes if "1 case unscored" in note)
    ]


def test_a_macro_average_does_not_bin_its_key():
    levels = [level for level in range(30) for _ in range(2 + 5 * (level == 0))]
    database = stored({"a": [1] * len(levels), "b": [int(level > 0) for level in levels]}, level=levels)
    assert row(database, "delta", aggregate="macro", weigh="level")["delta"] == pytest.approx(-1 / 30)


@pytest.mark.parametrize(
    ("query", "given", "message"),
    [
        ("discordance", {"by": "level,tgas"}, "no meta key 'tgas'. Did you mean 'tags'"),
        ("pairs", {"where": "levle!=1"}, "no column 'levle'. Did you mean 'level'"),
        ("pairs", {"where": "user.tier=Pro"}, "No case has user.tier=Pro. Did you mean 'pro'"),
        ("review_queue", {"where": "level=1 and level=2"}, "No case meets"),
        ("pairs", {"where": "tokens>many"}, "Cannot read --where"),
    ],
)
def test_a_mistyped_group_is_refused(database, query, given, message):
    with pytest.raises(evalsql.EvalsqlError, match=message):
        rows(database, query, **given)


def test_flags_can_be_repeated(cli, database):
    arms = ["a", "b", "--db", database.path, "--format", "json"]
    assert len(json.loads(cli("run", "discordance", *arms, "--by", "level", "--by", "expected").stdout)) == 8
    assert len(json.loads(cli("run", "pairs", *arms, "--where", "level!=0", "--where", "tokens < 100").stdout)) == 7
