import copy
import json
import subprocess
from pathlib import Path

import pytest
import yaml

import evalsql

BASELINE = {
    "comparison_contract": {
        "schema_version": 1,
        "population": {"identity": "tickets-2026-06", "rows": 120},
        "controls": {"decision_threshold": 0.65},
        "primary_metric": {"name": "f1", "definition": "escalations", "unit": "fraction", "aggregation": "global"},
    },
    "metrics": {"f1": {"value": 0.7368}},
}
STATUS = {"accept": 0, "reject": 1, "abstain": 3}
ABSENT = object()


def document(name, changes=(), value=0.7826):
    """The baseline with changes, each at a path below the contract, or below the root if it starts with `metrics`."""
    content = copy.deepcopy(BASELINE)
    for path, new in {"metrics/f1/value": value, **dict(changes)}.items():
        *parents, key = path.split("/")
        holder = content if path.startswith("metrics") else content["comparison_contract"]
        for parent in parents:
            holder = holder[parent]
        holder.pop(key) if new is ABSENT else holder.update({key: new})
    Path(name).write_text(json.dumps(content) if name.endswith(".json") else yaml.safe_dump(content))
    return name


@pytest.fixture
def old():
    return document("old.json", value=0.7368)


def audit(baseline, candidate, **parameters):
    """The decision, and the boundaries that did not pass."""
    rows = evalsql.connect().audit(baseline, candidate, **parameters).to_pylist()
    (decision,) = {row["decision"] for row in rows}
    return decision, [row["boundary"] for row in rows if row["status"] != "pass"]


@pytest.mark.parametrize(
    ("changes", "decision", "boundaries", "delta"),
    [
        ({}, "accept", [], 0.0458),
        ({"metrics/false_positive_rate": {"value": 0.2}}, "accept", [], 0.0458),
        ({"population/identity": "tickets-2026-07"}, "reject", ["population"], 0.0458),
        ({"primary_metric/unit": "percent", "metrics/f1/value": 78.2609}, "reject", ["unit"], 77.5241),
        ({"controls/decision_threshold": 0.50}, "reject", ["control.decision_threshold"], 0.0458),
        ({"schema_version": 2}, "reject", ["schema_version"], 0.0458),
        ({"population/identity": ABSENT}, "abstain", ["population"], 0.0458),
        ({"population/identity": " "}, "abstain", ["population"], 0.0458),
        ({"population/identity": ABSENT, "population/rows": 121}, "reject", ["population", "rows"], 0.0458),
        ({"primary_metric/definition": "macro"}, "reject", ["definition"], 0.0458),
        ({"primary_metric/aggregation": "mean"}, "reject", ["aggregation"], 0.0458),
        ({"primary_metric/direction": "lower"}, "reject", ["direction"], 0.0458),
        (
            {"primary_metric/direction": "higher", "schema_version": "1.0", "population/rows": 120.0},
            "accept",
            [],
            0.0458,
        ),
        ({"primary_metric/name": "f2", "metrics": {"f2": 0.7826}}, "reject", ["metric"], 0.0458),
        ({"primary_metric/name": ABSENT}, "abstain", ["metric"], 0.0458),
        ({"controls": ABSENT}, "abstain", ["control.decision_threshold"], 0.0458),
        ({"metrics": {}}, "abstain", ["value"], None),
        ({"metrics/f1/value": float("nan")}, "abstain", ["value"], None),
        ({"judge": {"model": "j2"}}, "abstain", ["judge.model"], 0.0458),
    ],
)
def test_each_boundary_decides(cli, old, changes, decision, boundaries, delta):
    new = document("new.yaml", changes)
    rows = json.loads(cli("audit", old, new, "--format", "json", status=STATUS[decision]).stdout)
    assert [row["boundary"] for row in rows if row["status"] != "pass"] == boundaries
    assert all(row["decision"] == decision and row["mechanical_delta"] == pytest.approx(delta) for row in rows)
    assert not Path("results.duckdb").exists()


def test_a_field_missing_from_both_abstains_but_controls_are_optional():
    for changes, expected in [
        ({"controls": {}}, ("accept", [])),
        ({"primary_metric/unit": None}, ("abstain", ["unit"])),
    ]:
        assert audit(document("a.json", changes), document("b.json", changes)) == expected


@pytest.mark.parametrize("suffix", [".json", ".yaml"])
@pytest.mark.parametrize(("before", "after"), [("1.1", "1.10"), ("20260601123456789012", "20260601123456789013")])
def test_identities_that_are_equal_as_floats_still_differ(suffix, before, after):
    for name, identity in (("a", before), ("b", after)):
        path = Path(document(name + suffix, {"population/identity": 424242}))
        path.write_text(path.read_text().replace("424242", identity))
    assert audit("a" + suffix, "b" + suffix) == ("reject", ["population"])


def test_white_space_counts_in_a_control_and_not_in_a_definition():
    old = document("a.json", {"controls/stop": "\n", "primary_metric/definition": "exact match"})
    new = document("b.yaml", {"controls/stop": "\n\n", "primary_metric/definition": "exact\u00a0match\n"})
    assert audit(old, new) == ("reject", ["control.stop"])


def test_added_and_removed_metrics_are_listed():
    old, new = document("a.json", {"metrics/recall": 0.8}), document("b.json", {"metrics/auc": {"value": 0.9}})
    *_, added, removed = evalsql.connect().audit(old, new).to_pylist()
    assert (added["boundary"], added["candidate"], added["detail"][:5]) == ("metrics.auc", "0.9", "added")
    assert (removed["boundary"], removed["detail"][:7], removed["decision"]) == ("metrics.recall", "removed", "accept")


def test_plain_metric_files_give_the_difference_and_abstain():
    Path("a.json").write_text('{"f1": 0.5, "auc": 0.9}')
    Path("b.json").write_text('{"f1": 0.75, "auc": 0.9}')
    row = evalsql.connect().audit("a.json", "b.json", metric="f1").to_pylist()[0]
    assert (row["mechanical_delta"], row["decision"]) == (0.25, "abstain")


def test_the_page_gives_the_difference_then_the_boundaries_then_the_decision(cli, old):
    new = document("new.json", {"primary_metric/unit": "percent\x1b[2J"}, value=78.2609)
    page = cli("audit", old, new, status=1).stdout
    assert page.index("+77.5241") < page.index("schema_version") < page.index("REJECT: the contract differs (unit)")
    assert "\x1b" not in page


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["new.json", "new.yml"])
def test_documents_as_windows_saves_them(old, name, encoding):
    path = Path(document(name))
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert audit(name, old) == audit(name, name) == ("accept", [])


def test_a_document_comes_from_any_git_revision(cli, old):
    for command in ("init -q", "add old.json", "-c user.name=t -c user.email=t@example.com commit -qm baseline"):
        subprocess.run(["git", *command.split()], check=True)
    document(old, {"schema_version": 2})
    assert audit(f"HEAD:{old}", old) == ("reject", ["schema_version"])
    assert "git says" in cli("audit", "HEAD:other.json", old, status=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("new.json", '{"comparison_contract": {', "new.json: Expecting"),
        ("new.json", '{"metrics": {"f1": 1, "f1": 2}}', "'f1' appears twice"),
        ("new.yaml", "metrics:\n  f1: 1\n  f1: 2", "'f1' appears twice"),
        ("new.yaml", "metrics: [", "line 1"),
        ("new.yaml", "# Nothing.", "is empty"),
        ("new.yaml", "- 1", "must map names to values"),
        ("new.yaml", "metrics: {f1: 78%}", "plain number"),
        ("new.yaml", "metrics: {f1: true}", "plain number"),
        ("new.yaml", "a: &a [*a]", "Circular"),
        ("new.yaml", "comparison_contract: {primary_metric: {direction: up}}", "higher or lower"),
        ("new.csv", "case_id,score", "two documents"),
        ("new.json", None, "No such file"),
    ],
)
def test_a_bad_document_says_why(cli, old, name, text, message):
    if text:
        Path(name).write_text(text)
    assert message in cli("audit", old, name, status=2).stderr


def test_the_output_never_replaces_a_document(cli, old):
    assert "would overwrite" in cli("audit", old, old, "-o", old, status=2).stderr


@pytest.fixture
def diff(fixtures):
    """What DVC 3.68 printed for a changed threshold, list and second file, and a removed and an added parameter."""
    return fixtures / "contracts/params_diff.json"


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        ("decision.threshold", ("reject", ["control.decision.threshold"])),
        ("decision", ("reject", ["control.decision.threshold"])),
        ("retrieval.json:top_k,train.layers", ("reject", ["control.top_k", "control.train.layers"])),
        ("train.old", ("abstain", ["control.train.old"])),
        ("judge.model", ("abstain", ["control.judge.model"])),
        (None, ("accept", [])),
    ],
)
def test_a_changed_dvc_parameter_counts_when_it_is_a_control(old, diff, control, expected):
    assert audit(old, old, params_diff=diff, control=control) == expected


def test_dvc_lists_nothing_when_nothing_changed_and_everything_with_all(old):
    assert audit(old, old, params_diff={}, control="seed") == ("abstain", ["control.seed"])
    everything = {"params.yaml": {"seed": {"old": 1, "new": 1, "diff": 0}}}
    assert audit(old, old, params_diff=everything, control="seed") == ("accept", [])
    with pytest.raises(evalsql.EvalsqlError, match="no parameter 'judge'"):
        audit(old, old, params_diff=everything, control="judge")


@pytest.mark.parametrize("control", ["decision.treshold", "decision_threshold", "threshold"])
def test_a_mistyped_control_does_not_pass_as_unchanged(cli, old, diff, control):
    refusal = cli("audit", old, old, "--params-diff", diff, "--control", control, status=2).stderr
    assert "Did you mean 'decision.threshold'" in refusal


@pytest.mark.parametrize("text", ["[]", "3", '{"threshold": 0.5}', '{"decision": {"threshold": 0.5}}', "a: 1"])
def test_another_kind_of_file_is_not_taken_for_an_empty_diff(cli, old, text):
    Path("diff.json").write_text(text)
    assert "--params-diff" in cli("audit", old, old, "--params-diff", "diff.json", "--control", "x", status=2).stderr


def test_a_control_needs_a_diff(cli, old):
    assert "Add --params-diff" in cli("audit", old, old, "--control", "x", status=2).stderr


def test_several_candidates_give_one_table(cli, fixtures):
    baseline, same, percent, vague = (
        fixtures / "contracts" / name
        for name in ("baseline.json", "candidate.yaml", "percent.yaml", "no_identity.yaml")
    )
    rows = evalsql.connect().audit(baseline, [vague, same, percent]).to_pylist()
    assert [(row["decision"], row["differs"], row["missing"]) for row in rows] == [
        ("abstain", [], ["population"]),
        ("accept", [], []),
        ("reject", ["unit"], []),
    ]
    assert "1 of 2 candidates" in cli("audit", baseline, same, vague, status=3).stdout
    cli("audit", baseline, vague, percent, status=1)
