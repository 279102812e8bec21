"""Files written by the real harnesses give the means and case counts recorded in the corpus's manifest."""

import json
import math
import os
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import pytest
from harnesses.support import query

import evalsql

CORPUS = os.environ.get("EVALSQL_CORPUS")
MANIFEST = json.loads(Path(CORPUS, "MANIFEST.json").read_text()) if CORPUS else []
REFUSED = {
    r"lm-evaluation-harness/output/": "older than 0.4.0",
    r"no-samples|test_eval_set": "holds no samples",
    r"_dPiJifoW": "inspect score",
    r"promptfoo.*\.csv|simple-test": "promptfoo eval -o results.json",
    r"out\.test$": "again with -q",
    r"every-eval-ever/.*toy_(mt|ppl)": "no per-case number",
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
    "inference_runtime": "seconds",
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


def rows_of(truth, entry, rows):
    """The rows that one of the manifest's figures is over."""
    arms, arm = {row["arm"] for row in rows}, truth["arm"]
    if entry["format"] == "promptfoo" and arm != "(all)":
        provider, prompt = re.sub(r"^[^|]*?\d+: ", "", arm).split(" | ")
        prompt = " ".join(prompt.split())[:59].rstrip()
        arms = {name for name in arms if name == provider or name.startswith(f"{provider} | {prompt}")}
    elif entry["format"] == "inspect-samples-df":
        arms = {arm}
    metric = metric_name(entry, truth)
    return [
        row for row in rows if row["arm"] in arms and row["metric"] == metric and row["split"] == truth.get("split")
    ]


def recount(truth, entry, rows):
    if entry["format"] == "promptfoo":
        # promptfoo's figures are over rows, with errors as 0.
        return [row["score"] or 0 for row in rows]
    repeats = defaultdict(list)
    for row in rows:
        if (value := row[HELM_USAGE.get(truth["metric"], "score")]) is not None:
            repeats[row["case_id"]].append(value)
    return list(map(max if truth.get("reducer") == "max" else fmean, repeats.values()))


@entries(refused=False)
def test_a_file_gives_its_recount(entry, corpus, caplog):
    everything = "select *, meta ->> 'split' as split, latency_ms / 1000 as seconds from results"
    rows = evalsql.connect(source=corpus / entry["file"]).sql(everything).to_pylist()
    truths = [truth for truth in entry["truth"] if truth["how"] in MEANS]
    assert truths or entry["format"] == "lm-eval"
    for truth in truths:
        values = recount(truth, entry, rows_of(truth, entry, rows))
        mean = MEANS[truth["how"]](truth["recount"], truth["n"])
        assert (len(values), fmean(values)) == pytest.approx((truth["n"], mean), abs=1e-9), truth
    differs = any(truth["agrees"] is False for truth in truths)
    assert bool(re.search("own totals differ|but the harness reported", caplog.text)) == differs, caplog.text


@pytest.mark.parametrize(
    "entry",
    [entry for entry in MANIFEST if re.search("samples_toy_(bool|ll|mt|ppl)", entry["file"])],
    ids=lambda entry: entry["file"][-70:],
)
def test_a_corpus_metric_gives_the_harnesss_figure(entry, corpus, cli):
    path = corpus / entry["file"]
    for truth in entry["truth"]:
        (row,) = query(cli, "delta", path, path, "--metric", truth["metric"].removesuffix(",none"))
        assert row["baseline_score"] == pytest.approx(truth["reported"])


@entries(refused=True)
def test_a_file_with_nothing_to_compare_says_why(entry, corpus, caplog):
    with pytest.raises(evalsql.EvalsqlError) as raised:
        evalsql.connect("results.duckdb").ingest(corpus / entry["file"])
    assert refusal(entry) in f"{raised.value}{caplog.text}"
