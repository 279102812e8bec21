"""Parquet saved from Inspect's `samples_df`. It can hold many logs, and names them only through `evals_df`."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import case_rows, convert, settings
from evalsql.readers.harnesses.convert import unpacked
from evalsql.readers.harnesses.head import Head
from evalsql.readers.harnesses.inspect_ai import declared_figures, sample_scores
from evalsql.readers.harnesses.inspect_ai.judges import Judges
from evalsql.readers.harnesses.inspect_ai.sample_scores import Sample, Scores
from evalsql.readers.harnesses.inspect_samples import wrote
from evalsql.readers.harnesses.log_files import at, parquet_records

_LOG_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d+-]+_(?P<task>[^/\\]+)_[A-Za-z0-9]+\.(?:eval|json)$")
# What `SampleScores` adds for each scorer.
_DETAILS = ("answer", "explanation", "reason", "metadata")
_PERPLEXITY = re.compile(r"(target_)?perplexity\d*")
_FIGURES = ("accuracy", "mean", "stderr", "std", "var", "bootstrap_stderr", *declared_figures.PERPLEXITIES)


def read(path: Path) -> list[Run]:
    logs = defaultdict(list)
    for place, sample in parquet_records(path):
        if "sample_id" not in sample:
            raise NoScores(
                f"{path} lists Inspect's logs, not their samples. Give the logs, or `samples_df`.", quiet=True
            )
        logs[sample["eval_id"]].append((place, sample))
    evals = _evals_beside(path)
    runs = [_run(path, samples, evals.get(eval_id, {})) for eval_id, samples in logs.items()]
    if not any(run.contracts for run in runs):
        raise NoScores(f"No sample in {path} has a numeric score. Give Inspect's scored logs themselves.")
    return runs


def _evals_beside(path: Path) -> dict[str, dict[str, Any]]:
    """The rows of the `evals_df` tables in the same folder, by eval_id. Only files named for it are opened."""
    evals = {}
    for other in sorted(path.parent.glob("*evals*.parquet")):
        if other != path and wrote(Head(other)):
            for _, row in parquet_records(other):
                if "sample_id" in row:
                    break
                evals[row["eval_id"]] = row
    return evals


def _run(path: Path, samples: list[tuple[str, dict[str, Any]]], described: dict[str, Any]) -> Run:
    log = described | samples[0][1]
    named = _LOG_NAME.search(log.get("log") or "")
    task = convert.text(log.get("task_name")) or (named["task"] if named else None)
    scores, scorers = Scores(), _scorers([sample for _, sample in samples], described)
    cases = []
    for place, sample in samples:
        with at(path, place):
            cases.append(_case(sample, task, log.get("model"), scores, scorers))
    run_id = sample_scores.run_id(log["created"], log.get("task_id")) if log.get("created") else str(log["eval_id"])
    metrics = scores.metrics(cases)
    run = scores.run(settings.arm_name(log.get("model") or log["eval_id"]), run_id, cases, metrics)
    of_model = [unpacked(part) for part in sample_scores.model_settings(log)]
    settings.configure(run, task, of_model, [{"args": _prefixed(log, "task_arg_") or log.get("task_args")}])
    for metric in metrics:
        _define(run, log | {"task": task}, cases, metric, scores)
    if not log.get("model"):
        run.notes.append(
            f"{path} names no model, so each arm is an eval_id. For names, save `evals_df` as evals.parquet."
        )
    if not metrics:
        run.notes.append(f"Left out eval_id '{log['eval_id']}' of {path}: none of its samples has a score.")
    return run


def _scorers(samples: list[dict[str, Any]], described: dict[str, Any]) -> list[str]:
    """Not every score_ column is a scorer's: there are a score's details, and the log's totals on each row."""
    names = list(_prefixed(samples[0], "score_"))
    details = {f"{name}_{detail}" for name in names for detail in _DETAILS}
    # With the eval's columns, the totals come before the sample's own id.
    columns = list(samples[0])
    leading = columns[: columns.index("id")] if "task_name" in columns[: columns.index("id")] else []

    def is_total(name: str) -> bool:
        values = {convert.canonical(sample[f"score_{name}"]) for sample in samples}
        has_totals = "score_headline_value" in columns or "completed_samples" in columns
        is_so_placed = has_totals and (f"score_{name}" in leading or name.endswith(tuple(f"_{n}" for n in _FIGURES)))
        return len(values) == 1 and "_" in name and (f"score_{name}" in described or is_so_placed)

    return [name for name in names if name not in details and not is_total(name)]


def _define(run: Run, log: dict[str, Any], cases: list[Sample], metric: str, scores: Scores) -> None:
    """A table has the log's reducer and totals, but not its scorers' options, groups or clusters."""
    scorer, task = scores.scorer_of[metric], log["task"]
    key = metric.removeprefix(f"{scorer}.")
    reducers = unpacked(log.get("epochs_reducer"))
    reducers = reducers.split(",") if isinstance(reducers, str) and reducers else reducers
    reducer = declared_figures.first_reducer({"epochs": log.get("epochs"), "epochs_reducer": reducers})
    stems = [f"{stem}{end}" for stem in (f"{scorer}_{key}", key) for end in (f"_{reducer}", "")]
    stated = {
        kind: value
        for kind in ("perplexity_per_token", "perplexity_per_seq", "accuracy", "mean")
        for stem in stems
        if (value := convert.number(log.get(f"score_{stem}_{kind}"))) is not None
    }
    if _PERPLEXITY.fullmatch(scorer) or "perplexity_per_token" in stated:
        is_counted = any("meta" in case.own.get(metric, {}) for case in cases)
        kind = "perplexity_per_token" if is_counted else "perplexity_per_seq"
    else:
        kind = next(iter(stated), "mean")
    definition = declared_figures.Definition([declared_figures.Figure(kind, {})], reducer)
    spec = {"task": task, "task_version": log.get("task_version"), "model_roles": unpacked(log.get("model_roles"))}
    # A judge that is neither a role nor the model itself shows only in the usage.
    others = sorted({name for case in cases for name in case.metadata["models"]} - {log.get("model")})
    judges = Judges(spec | {"model": others or log.get("model")} if log.get("model") else spec | {"model": None})
    contract = judges.contract(scorer) | scores.declared(cases, metric, scorer, kind == "accuracy")
    run.contracts[metric] = contract | definition.contract()
    if not log.get("epochs"):
        del run.contracts[metric]["reduce"]
    name = metric if declared_figures.reduce(reducer) else f"{metric},{reducer}"
    headline = convert.number(log.get("score_headline_value"))
    is_headed = (log.get("score_headline_name"), log.get("score_headline_score") or scorer) == (scorer, key)
    if is_headed and headline is not None and log.get("score_headline_metric"):
        stated.setdefault(log["score_headline_metric"], headline)
    for each, value in stated.items():
        is_own = each == kind or {each, kind} <= set(declared_figures.MEANS)
        run.totals.append(Total(name if is_own else f"{name},{each}", value, task))


def _case(sample: dict[str, Any], task: str | None, model: str | None, scores: Scores, scorers: list[str]) -> Sample:
    asked, used = sample.get("input"), unpacked(sample.get("model_usage")) or {}
    shared = {
        **case_rows.identity(task, sample["id"]),
        "repeat": int(sample["epoch"]) - 1,
        # This matches the log's input, and so its digest, unless Inspect shortened it.
        "input": case_rows.question(asked.removeprefix("user:\n"), unpacked(sample.get("choices"))) if asked else None,
        "expected": convert.text(sample.get("target") or None),
        "error": convert.text(sample.get("error") or None),
        "latency_ms": convert.milliseconds(sample.get("working_time") or sample.get("total_time")),
        **sample_scores.usage(used, model or (next(iter(used)) if len(used) == 1 else None)),
        "meta": settings.labels(
            {"limit": sample.get("limit"), "turns": convert.count(sample.get("turn_count"))},
            _prefixed(sample, "metadata_"),
        ),
    }
    marks = {
        scorer: {detail: unpacked(sample.get(f"score_{scorer}_{detail}")) for detail in _DETAILS}
        | {"value": unpacked(sample[f"score_{scorer}"])}
        for scorer in scorers
    }
    shared["meta"] |= sample_scores.options(unpacked(sample.get("choices")), sample.get("target"), marks)
    case = scores.sample(shared, marks)
    case.metadata = {"models": list(used)}
    return case


def _prefixed(sample: dict[str, Any], prefix: str) -> dict[str, Any]:
    # With the eval's columns added, each row also repeats the log's totals under score_headline_.
    return {
        column.removeprefix(prefix): value
        for column, value in sample.items()
        if column.startswith(prefix) and not column.startswith("score_headline_")
    }
