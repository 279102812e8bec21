"""Parquet saved from Inspect's `samples_df`. It can hold many logs, and names them only through `evals_df`."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from evalsql.readers.harness_run import NoScores, Run
from evalsql.readers.harnesses import fields, settings
from evalsql.readers.harnesses.fields import Case, unpacked
from evalsql.readers.harnesses.head import Head
from evalsql.readers.harnesses.inspect_ai import inspect_scores
from evalsql.readers.harnesses.inspect_samples import wrote
from evalsql.readers.harnesses.log_files import at, parquet_records

_LOG_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d+-]+_(?P<task>[^/\\]+)_[A-Za-z0-9]+\.(?:eval|json)$")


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
    task = fields.text(log.get("task_name")) or (named["task"] if named else None)
    scores = inspect_scores.Scores()
    cases = []
    for place, sample in samples:
        with at(path, place):
            cases.append(_case(sample, task, log.get("model"), scores))
    run_id = inspect_scores.run_id(log["created"], log.get("task_id")) if log.get("created") else str(log["eval_id"])
    run, metrics = scores.run(settings.arm_name(log.get("model") or log["eval_id"]), run_id, cases)
    of_model = [unpacked(part) for part in inspect_scores.model_settings(log)]
    settings.configure(run, task, of_model, [{"args": _prefixed(log, "task_arg_") or log.get("task_args")}])
    run.contracts = dict.fromkeys(metrics, settings.contract(task, version=settings.version(log.get("task_version"))))
    if not log.get("model"):
        run.notes.append(
            f"{path} names no model, so each arm is an eval_id. For names, save `evals_df` as evals.parquet."
        )
    if not metrics:
        run.notes.append(f"Left out eval_id '{log['eval_id']}' of {path}: none of its samples has a score.")
    return run


def _case(sample: dict[str, Any], task: str | None, model: str | None, scores: inspect_scores.Scores) -> Case:
    asked, used = sample.get("input"), unpacked(sample.get("model_usage")) or {}
    shared = {
        **fields.identity(task, sample["id"]),
        "repeat": int(sample["epoch"]) - 1,
        # This matches the log's input, and so its digest, unless Inspect shortened it.
        "input": fields.question(asked.removeprefix("user:\n"), unpacked(sample.get("choices"))) if asked else None,
        "expected": fields.text(sample.get("target") or None),
        "error": fields.text(sample.get("error") or None),
        "latency_ms": fields.milliseconds(sample.get("working_time") or sample.get("total_time")),
        **inspect_scores.usage(used, model or (next(iter(used)) if len(used) == 1 else None)),
        "meta": settings.labels({"limit": sample.get("limit")}, _prefixed(sample, "metadata_")),
    }
    return Case(shared, scores.of({name: unpacked(value) for name, value in _prefixed(sample, "score_").items()}))


def _prefixed(sample: dict[str, Any], prefix: str) -> dict[str, Any]:
    # With the eval's columns added, each row also repeats the log's totals under score_headline_.
    return {
        column.removeprefix(prefix): value
        for column, value in sample.items()
        if column.startswith(prefix) and not column.startswith("score_headline_")
    }
