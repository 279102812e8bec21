"""The search against a brute-force one, and what compare makes of it."""

import json
import re
import shlex
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from builders import pick, row, rows, rows_of, save, stored
from scipy import stats

import evalsql


def candidates(columns):
    singles = []
    for name, values in columns.items():
        if isinstance(values, list):
            singles += [(name, f"{name}={tag}", np.array([tag in each for each in values])) for tag in "xyz"]
        elif values.dtype.kind == "i":
            low, high = (np.percentile(values, each, method="inverted_cdf") for each in ([10, 25, 50], [50, 75, 90]))
            singles += [(name, f"{name}<={cut}", values <= cut) for cut in low]
            singles += [(name, f"{name}>{cut}", values > cut) for cut in high]
        else:
            singles += [(name, f"{name}={value}", values == value) for value in np.unique(values)]
    yield from ((text, [inside]) for _, text, inside in singles)
    for (name, text, inside), (other_name, other_text, other) in combinations(
        sorted(singles, key=lambda each: each[0]), 2
    ):
        if name != other_name:
            yield f"{text} and {other_text}", [inside, other]


def brute_force(deltas, columns):
    left, counts = np.ones(len(deltas), bool), None
    for _ in range(3):
        tests = []
        for text, parents in candidates(columns):
            inside = np.all(parents, axis=0)
            own, rest = deltas[inside & left], deltas[~inside & left]
            if min(len(own), len(rest)) >= 20 and (
                len(parents) == 1 or all(len(own) < (each & left).sum() for each in parents)
            ):
                error = np.sqrt(
                    sum(max(each.var(ddof=1), deltas[left].var(ddof=1)) / len(each) for each in (own, rest))
                )
                p_value = 2 * stats.t.sf(abs(own.mean() - rest.mean()) / error, min(len(own), len(rest)) - 1)
                tests.append((len(parents), p_value, text, inside, own, rest))
        counts = counts or {depth: sum(each[0] == depth for each in tests) for depth in (1, 2)}
        depth, p_value, text, inside, own, rest = min(tests, key=lambda each: each[1] * counts[each[0]])
        if p_value * counts[depth] * 2 < 0.05:
            yield text, len(own), (inside & ~left).sum(), own.mean(), rest.mean(), p_value * counts[depth] * 2
            left &= ~inside


def test_the_finds_are_those_of_a_brute_force_search():
    draw, count = np.random.default_rng(1), 1500
    columns = {
        "lang": draw.choice(["de", "en", "ja"], count),
        "user.tier": draw.choice(["free", "pro", "team"], count),
        "tokens": draw.integers(0, 5000, count),
        "tags": [[tag for tag in "xyz" if draw.random() < 0.2] for _ in range(count)],
    }
    deltas = draw.normal(0, 1, count) - 1.5 * ((columns["lang"] == "de") & (columns["user.tier"] == "pro"))
    deltas += 1.2 * (columns["tokens"] > 4500) - 0.6 * np.array(["y" in each for each in columns["tags"]])
    described = {"lang": list(columns["lang"]), "tokens": columns["tokens"].tolist(), "tags": columns["tags"]}
    database = stored(
        {"a": [0] * count, "b": deltas}, **described, user=[{"tier": each} for each in columns["user.tier"]]
    )
    found, expected = rows(database, "explain"), list(brute_force(deltas, columns))
    assert len(expected) == 3
    assert [each["condition"] for each in found] == [each[0] for each in expected]
    for find, wanted in zip(found, expected, strict=True):
        assert pick(find, "cases overlap delta rest_delta p_adjusted") == pytest.approx(wanted[1:], rel=1e-6, abs=0)
        assert len(rows(database, "pairs", where=find["condition"])) == find["cases"] + find["overlap"]


def broken_where(value, **columns):
    """A third of 120 cases have this kind, and fail in b."""
    kinds = [value if number % 3 == 0 else f"plain {number % 3}" for number in range(120)]
    return stored({"a": [1] * 120, "b": [int(kind != value) for kind in kinds]}, kind=kinds, **columns)


def test_compare_explains_in_every_format_and_its_command_lists_the_cases(cli):
    value = 'it\'s `x` and <b>$(y)</b> "z"\n\u202e\x7f'
    report = broken_where(value, lang=["de", "en"] * 60).compare("a", "b")
    (find,) = json.loads(report.render("json"))["explain"]
    assert (json.loads(find["condition"].removeprefix("kind=")), find["cases"]) == (value, 40)
    assert "more where kind=" in report["reading"][0]["reason"]
    assert "In common" in report.render("markdown")
    assert "have in common" in report.render("html") and "<b>$(y)" not in report.render("html")
    (command,) = re.findall(r"List them with `evalsql (.*)`", report.render("table"))
    assert len(json.loads(cli(*shlex.split(command), "--format", "json").stdout)) == 40


def test_compare_searches_only_when_it_can_and_says_when_it_could_not():
    database = broken_where("table", doc=[number // 2 for number in range(120)])
    assert "explain" not in database.compare("a", "a", format="json")
    assert "explain" not in database.compare("a", "b", format="json", explain=False)
    clustered = database.compare("a", "b", format="json", cluster="doc")
    assert "explain" not in clustered and "what the cases have in common" in str(clustered)
    limited = database.compare("a", "b", format="json", max_candidates=10)
    assert limited["explain"][0]["condition"] == "kind=table" and "the limit is 10" in limited.notes[-1]


@pytest.mark.parametrize(
    ("gains", "verdict", "sentence"),
    [(40, "localized", "The total did not move"), (160, "trade", "better overall but worse where kind=table")],
)
def test_a_verdict_does_not_hide_a_group_that_broke(gains, verdict, sentence):
    before = [1] * 40 + [0] * gains + [1] * (360 - gains)
    database = stored({"a": before, "b": [0] * 40 + [1] * 360}, kind=["table"] * 40 + ["x", "y", "z"] * 120)
    reading = row(database, "reading")
    assert reading["verdict"] == verdict and sentence in reading["reason"]


def test_churn_needs_a_search_that_found_nothing():
    before = [1, 0] * 100
    arms = {"a": before, "rerun": before, "b": [1 - score for score in before]}
    database = stored(arms, lang=["de", "de", "en", "en"] * 50)
    assert "no pattern by metadata" in row(database, "reading", null_arm="rerun")["reason"]
    assert row(database, "reading", null_arm="rerun", explain=False)["verdict"] == "undetermined"


def test_a_slice_that_fell_less_than_the_rest_is_not_named_as_the_cause():
    after = [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80
    database = stored({"a": [1] * 200, "b": after}, slice=["hard"] * 100 + ["easy"] * 100)
    assert {pick(each, "finding differs_from_rest") for each in rows(database, "discordance")} == {("worse", True)}
    assert "more on hard than elsewhere" in row(database, "reading")["reason"]


def test_what_varies_over_repeats_or_is_in_one_arm_does_not_describe_a_case():
    records = [
        {"arm": arm, "case_id": number, "repeat": repeat, "score": int(arm == "a" or number >= 30)}
        | {"doc": {"judge": (number < 30) + repeat * (number == 50), "page": number % 2}}
        | ({"late": number < 30} if arm == "b" else {})
        for arm in "ab"
        for number in range(90)
        for repeat in range(2)
    ]
    database = evalsql.connect(source=save(Path("results.jsonl"), records))
    assert pick(row(database, "explain_scope"), "columns left_out") == (["doc.page"], ["doc.judge", "late"])
    for columns, message in [("late", "does not describe a case"), ("dok", "Did you mean 'doc'")]:
        with pytest.raises(evalsql.EvalsqlError, match=message):
            rows(database, "explain", columns=columns)


def test_a_wide_table_is_refused_before_any_pair_is_counted():
    draw = np.random.default_rng(0)
    cases = {"case_id": np.arange(400)} | {f"flag_{number}": draw.choice(["on", "off"], 400) for number in range(400)}
    arms = [pyarrow.table(cases | {"arm": [arm] * 400, "score": draw.integers(0, 2, 400)}) for arm in "ab"]
    with pytest.raises(evalsql.EvalsqlError, match=r"320,000 candidate groups, and the limit is 200,000.*--depth 1"):
        rows(evalsql.connect(source=pyarrow.concat_tables(arms)), "explain")


@pytest.mark.parametrize("options", [{"baseline": "n@last7"}, {"baseline": "n@2", "missing": "zero"}])
def test_a_case_that_one_run_lacks_does_not_hide_the_columns(options):
    kinds = ["table"] * 30 + ["text"] * 70
    stored({"n@1": [1] * 100, "n@2": [1] * 99, "n@3": [0] * 30 + [1] * 70}, kind=kinds)
    find = rows(evalsql.connect(), "explain", candidate="n@3", **options)[0]
    assert pick(find, "condition cases delta") == ("kind=table", 30, -1)


@pytest.mark.parametrize(
    ("query", "options"),
    [("explain", {"baseline": "n@2", "candidate": "n@3", "missing": "zero"}), ("history_events", {})],
)
def test_a_failed_call_with_part_of_its_metadata_does_not_hide_the_columns(query, options):
    arms = {"n@1": [1] * 100, "n@2": [1] * 100, "n@3": [None] + [0] * 29 + [1] * 70, "n@4": [0] * 30 + [1] * 70}
    records = rows_of(arms, kind=["table"] * 30 + ["text"] * 70, region="eu")
    records[200]["kind"] = None
    (found,) = evalsql.connect(source=pyarrow.Table.from_pylist(records)).run(query, **options).to_pylist()
    assert pick(found.get("common", [found])[0], "condition cases") == ("kind=table", 30)
