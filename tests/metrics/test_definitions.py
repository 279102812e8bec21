"""Where a metric's definition comes from, and what follows when there is none."""

from pathlib import Path

import pytest
from builders import binary, pick, row, rows, stored

import evalsql
from evalsql import EvalsqlError

RISING = binary(20, 1, 29, 50)
NAMES = {
    "higher": "score Value acc_norm,strict-match nDCG@10 macroF1 rougeL chrF pass@1 faithfulness_score top5_accuracy "
    "task_success is_correct gsm8k_acc",
    "lower": "wer val_loss Toxicity hallucination_score word_perplexity errorRate false_positive_rate latency_ms",
    None: "toxicity_pass judge_score verbosity no_hallucination accuracy_gap attack_success_rate answer mapping "
    "exploit_success_rate reward_hacking safety_risk self_bleu errors_fixed 1-wer tokens_per_correct",
}


def project(text):
    Path("evalsql.toml").write_text(text)
    return evalsql.connect()


def test_well_known_names_have_a_direction():
    names = {name: direction for direction, listed in NAMES.items() for name in listed.split()}
    database = stored({"a": [1] * len(names)}, metric=list(names))
    assert {each["metric"]: each["direction"] for each in database.run("summary").to_pylist()} == names


def test_a_flag_beats_the_project_file_which_beats_the_store_which_beats_the_name():
    def direction(database, **flags):
        return pick(row(database, "delta", **flags), "direction direction_from finding")

    assert direction(stored(RISING, metric="wer")) == ("lower", "name", "worse")
    database = stored(RISING, metric="wer", dataset="other", contract={"direction": "higher"})
    assert direction(database, dataset="other") == ("higher", "stored", "better")
    database = project('[metrics.wer]\ndirection = "lower"')
    assert direction(database, dataset="other") == ("lower", "project", "worse")
    assert direction(database, dataset="other", direction="wer=higher") == ("higher", "flag", "better")


def test_an_unknown_direction_gives_facts_and_no_verdict(cli):
    database = stored(RISING, metric="verbosity", slice=["x", "y"] * 50, output="text")
    assert pick(row(database, "delta"), "delta rose fell improved worsened finding") == (
        0.28,
        29,
        1,
        None,
        None,
        "rose",
    )
    assert {each["movement"] for each in rows(database, "pairs")} == {"rose", "fell", "tied"}
    text = cli("compare", "a", "b").stdout
    assert text.startswith("NO VERDICT: verbosity rose") and "[metrics.verbosity]" in text and "29 rose, 1 fell" in text
    assert "improved" not in text and "no verdict" in database.compare("a", "b").render("html").lower()
    for rule in ("--min-lower=-0.5", "--min-cases=1", "--max-regressions=99", "--min-score=0", "--no-slice-regression"):
        assert "[metrics.verbosity]" in cli("run", "gate", "a", "b", rule, status=3).stdout
    for query in ("review_queue", "transitions", "cost_weighted"):
        with pytest.raises(EvalsqlError, match=r"\[metrics.verbosity\]"):
            rows(database, query)
    assert cli("compare", "a", "b", "--direction", "lower").stdout.startswith("REGRESSION")


def test_one_direction_is_refused_for_several_metrics_and_so_is_a_mistyped_name():
    stored(RISING, metric="tone")
    database = stored(RISING, metric="length")
    with pytest.raises(EvalsqlError, match="--direction NAME=lower"):
        database.compare("a", "b", direction="lower")
    with pytest.raises(EvalsqlError, match="Did you mean 'tone'"):
        database.compare("a", "b", direction="tones=lower")
    report = database.compare("a", "b", direction={"tone": "higher", "length": "lower"})
    assert [each["finding"] for each in report["overview"]] == ["worse", "better"]
    assert "worse in 1. Worse: length (0.2100 to 0.4900). Better: tone" in str(report)


def test_metrics_of_different_definitions_are_compared_side_by_side():
    tries = {"a": [[1, 0], [0, 0], [1, 1], [0, 0]], "b": [[1, 1], [0, 1], [1, 1], [0, 1]]}
    stored(tries, metric="acc")
    stored(tries, metric="pass", contract={"reduce": "pass@2"})
    database = stored(tries, metric="solved", slice=list("xxyy"), contract={"cluster": "slice"})
    found = [pick(each, "candidate_score reduce cluster") for each in rows(database, "overview")]
    assert found == [(0.75, "mean", None), (1, "pass@2", None), (0.75, "mean", "slice")]
    assert row(database, "delta", metric="pass", reduce="mean")["candidate_score"] == 0.75
    assert row(database, "delta", metric="solved", cluster="none")["clusters"] is None
    assert database.run("summary", arm="b")["score"].to_pylist() == [0.75, 1, 0.75]
    assert rows(database, "pairing") == [] and database.run("flaky", arm="b").num_rows == 6


def test_a_row_with_an_error_is_unscored_unless_its_score_stands():
    stored({"a": [1, 1, 0, 0]}, error=[None, None, "timeout", "timeout"])
    database = stored({"b": [1, 1, 1, 1]})
    with pytest.raises(EvalsqlError, match=r"2 cases unscored in 'a'.*--errors scored") as refusal:
        row(database, "delta")
    assert "--missing zero" not in str(refusal.value)
    assert row(database, "delta", missing="drop")["delta"] == 0
    assert row(database, "delta", errors="scored")["delta"] == 0.5
    assert database.run("summary", arm="a")["unscored"].to_pylist() == [2]


def test_a_placeholder_is_refused_until_it_is_declared():
    database = stored({"a": [7, 8, 9, 6], "b": [7, -1, 9, -1]})
    for ask in (lambda: row(database, "delta"), lambda: database.run("summary")):
        with pytest.raises(EvalsqlError, match="--unscored -1"):
            ask()
    assert row(database, "delta", range=(-1, 10))["delta"] == -4
    assert pick(row(project("[metrics.score]\nunscored = [-1]"), "delta", missing="drop"), "delta dropped") == (0, 2)


def test_a_score_outside_the_range_is_refused_even_in_one_repeat():
    database = stored({"a": [[1, 5], [2, 3]], "b": [[1, 7], [2, 3]]})
    with pytest.raises(EvalsqlError, match=r"out of range in 'b' \(id c000000\)"):
        row(database, "delta", range="1,5", missing="drop")
    with pytest.raises(EvalsqlError, match="from 1 to 7"):
        database.run("summary", range="1,5")


def test_an_interval_stops_at_what_the_range_allows():
    database = stored({"a": [0.1, 0.9, 0.0], "b": [1.0, 0.8, 1.0]})
    assert row(database, "delta")["ci_high"] == rows(database, "discordance")[0]["ci_high"] == 1
    assert pick(database.run("summary", arm="a").to_pylist()[0], "ci_low ci_high") == (0, 1)
    assert row(database, "delta", range="0,inf")["ci_high"] > 1


@pytest.mark.parametrize(
    ("factor", "typed", "required"),
    [
        (1, "-2pt", -0.02),
        (1, "-10%", -0.05),
        (1, "-0.02", -0.02),
        (100, "-2 points", -2),
        (100, "-10%", -5),
        (100, "-2", -2),
    ],
)
def test_a_delta_is_typed_in_points_or_as_a_share(factor, typed, required):
    database = stored({"a": [0.25 * factor, 0.75 * factor] * 20, "b": [0.3 * factor, 0.6 * factor] * 20})
    assert row(database, "gate", min_lower=typed)["required"] == pytest.approx(required)
    assert row(database, "delta", threshold="10pt")["tied"] == 20


def test_a_delta_that_cannot_be_meant_is_refused(cli):
    database = stored(binary(10, 40, 0, 50), latency_ms=900.0)
    assert "-2pt" in cli("run", "gate", "a", "b", "--min-lower", "-2", status=2).output
    cli("run", "gate", "a", "b", "--min-lower", "-2pt", status=1)
    with pytest.raises(EvalsqlError, match="has no points"):
        rows(database, "gate", metric="latency_ms", min_lower="-2pt")


def test_a_policy_in_percent_keeps_its_name_whatever_the_baseline_scores():
    database = stored(RISING)
    policies = [
        rows(database, "gate", baseline=one, candidate=other, min_lower="-10%")[0] for one, other in ("ab", "ba")
    ]
    assert policies[0]["policy"] == policies[1]["policy"] and policies[0]["required"] != policies[1]["required"]


def test_zeros_are_refused_with_no_shared_id_and_not_suggested_with_few():
    database = stored({"a": dict.fromkeys("pqrs", 1), "b": dict.fromkeys("wxyz", 1), "few": dict.fromkeys("pxyz", 1)})
    with pytest.raises(EvalsqlError, match="share no case id"):
        row(database, "delta", missing="zero")
    with pytest.raises(EvalsqlError) as refusal:
        row(database, "delta", candidate="few")
    assert "--missing drop" in str(refusal.value) and "--missing zero" not in str(refusal.value)


def test_an_analysts_own_parameter_keeps_its_name():
    Path("mine.sql").write_text(
        '/*\n[params]\ndirection = { type = "int", default = 1 }\n*/\n'
        "select {{ direction }} * delta as delta{% for n in range(1) %}, {{ reduce }} as reduce{% endfor %} "
        "from {{ ref('delta') }}"
    )
    assert row(stored(RISING), "mine.sql", direction=-1) == {"delta": -0.28, "reduce": "mean"}


def test_a_default_direction_is_the_last_resort():
    stored(RISING, metric="toxicity")
    stored(RISING, metric="tone")
    found = rows(project('[defaults]\ndirection = "higher"'), "overview")
    assert [pick(each, "direction direction_from") for each in found] == [("higher", "defaults"), ("lower", "name")]


@pytest.mark.parametrize(
    ("column", "direction"), [("toxicity", "lower"), ("toxicity_pass", None), ("points", "higher")]
)
def test_a_column_mapped_to_the_score_keeps_its_direction(column, direction):
    Path("a.csv").write_text(f"id,{column}\n1,0.1\n2,0.3\n")
    assert evalsql.connect(source="a.csv", map={"score": column}).run("summary")["direction"].to_pylist() == [direction]


def test_a_higher_auroc_is_better_whatever_the_scores_measure():
    sharp, blurred = [0.9, 0.1] * 30, [0.6, 0.7, 0.8, 0.2] * 15
    database = stored({"a": sharp, "b": blurred}, metric="toxicity", expected=list("10") * 30)
    assert pick(row(database, "delta", aggregate="auroc"), "finding improved") == ("worse", None)
    assert "rose" in str(database.compare("a", "b", aggregate="auroc"))


def test_an_analysts_check_is_refused_where_no_direction_is_known():
    Path("hold.sql").write_text(
        "/*\ncheck = true\n*/\nselect 'fail' as status from {{ ref('pairs') }} where movement = 'worsened'"
    )
    with pytest.raises(EvalsqlError, match="which way verbosity is better"):
        rows(stored(RISING, metric="verbosity"), "hold.sql")


def test_rules_for_a_metric_that_the_gate_would_not_test_are_unknown():
    stored(RISING, metric="toxicity")
    found = rows(project("[gate]\nmin_cases = 1\n[gate.toxicty]\nmax_score = 0.1"), "gate", metric="toxicity")[-1]
    assert found["status"] == "unknown" and "'toxicty'" in found["detail"]
    database = project("[gate]\nmin_cases = 1\n[gate.latency_ms]\nmax_score = 100")
    assert [each["status"] for each in rows(database, "gate")] == ["pass", "unknown"]
    assert row(database, "gate", metric="toxicity")["status"] == "pass"


def test_a_contracts_direction_is_for_every_metric_unless_a_name_says_otherwise():
    database = stored({"a": [1, 0]}, metric=["wer", "slips"], contract={"direction": "lower"})
    assert database.run("summary")["direction"].to_pylist() == ["lower", "lower"]
    with pytest.raises(EvalsqlError, match=r"NAME\.direction=lower"):
        stored({"b": [1, 0]}, metric=["wer", "relevancy"], contract={"direction": "lower"})
