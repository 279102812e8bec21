"""Files written by the real harnesses give the means and case counts recorded in the corpus's manifest."""

import json
import math
import os
import re
from pathlib import Path

import pytest

import evalsql

CORPUS = os.environ.get("EVALSQL_CORPUS")
MANIFEST = json.loads(Path(CORPUS, "MANIFEST.json").read_text()) if CORPUS else []
REFUSED = {
    r"lm-evaluation-harness/output/": "older than 0.4.0",
    r"no-samples|test_eval_set": "holds no samples",
    r"_dPiJifoW": "inspect score",
    r"promptfoo.*\.csv|node-package|simple-test": "promptfoo eval -o results.json",
    r"out\.test$": "again with -q",
    r"toy_mt|toy_ppl": "no per-case number",
}
# The mean over cases that each of the manifest's figures stands for. The rest are corpus-level.
MEANS = {
    "mean": lambda value, n: value,
    "sum": lambda value, n: value / n,
    "exp(-mean)": lambda value, n: -math.log(value),
}
HELM_USAGE = {
    "num_prompt_tokens": "tokens_in",
    "num_output_tokens": "tokens_out",
    "inference_runtime": "latency_ms / 1000",
}


def refusal(entry):
    return next((message for pattern, message in REFUSED.items() if re.search(pattern, entry["file"])), None)


def entries(refused):
    chosen = [entry for entry in MANIFEST if entry["role"] == "per-case" and bool(refusal(entry)) == refused]
    return pytest.mark.parametrize("entry", chosen, ids=lambda entry: entry["file"][-70:])


def metric_name(entry, truth):
    """What evalsql calls the manifest's metric."""
    name = truth["metric"]
    if entry["format"] == "every-eval-ever":
        return name.rpartition(" / ")[2].replace("None", "score")
    if entry["format"] == "swe-bench":
        return "resolved"
    return "exact_match" if name in HELM_USAGE else name.removesuffix(",none").replace("perplexity", "log_likelihood")


def recount(db, entry, truth, arms):
    value, arm = HELM_USAGE.get(truth["metric"], "score"), truth["arm"]
    unit, conditions = "case_id", [f"metric = '{metric_name(entry, truth)}'"]
    if entry["format"] == "promptfoo":
        # promptfoo's figures are over rows, with errors as 0.
        value, unit = "coalesce(score, 0)", "arm, case_id, repeat"
        if arm != "(all)":
            provider, prompt = arm.partition(": ")[2].split(" | ")
            (name,) = (name for name in arms if name == provider or name.startswith(f"{provider} | {prompt}"))
            conditions.append(f"arm = '{name}'")
    elif len(arms) > 1:
        conditions.append(f"arm = '{arm}'")
    if "split" in truth:
        conditions.append(f"meta ->> 'split' = '{truth['split']}'")
    where = " and ".join(f"({condition})" for condition in conditions)
    cases = f"select {truth.get('reducer', 'mean')}({value}) as value from results where {where} group by {unit}"
    return db.sql(f"select count(value) as n, avg(value) as mean from ({cases})").to_pylist()[0]


@entries(refused=False)
def test_a_file_gives_its_recount(entry, corpus, caplog):
    db = evalsql.connect("results.duckdb")
    db.ingest(corpus / entry["file"])
    arms = db.sql("select arm from arms").column("arm").to_pylist()
    truths = [truth for truth in entry["truth"] if truth["how"] in MEANS]
    assert truths
    for truth in truths:
        expected = {"n": truth["n"], "mean": MEANS[truth["how"]](truth["recount"], truth["n"])}
        assert recount(db, entry, truth, arms) == pytest.approx(expected, abs=1e-9), truth
    differs = any(truth["agrees"] is False for truth in truths)
    assert bool(re.search("its own total|recount", caplog.text, re.IGNORECASE)) == differs, caplog.text


@entries(refused=True)
def test_a_file_with_nothing_to_compare_says_why(entry, corpus, caplog):
    with pytest.raises(evalsql.EvalsqlError) as raised:
        evalsql.connect("results.duckdb").ingest(corpus / entry["file"])
    assert refusal(entry) in f"{raised.value}{caplog.text}"
