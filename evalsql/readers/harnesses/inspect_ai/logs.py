"""Inspect AI logs, as .eval or .json."""

import glob
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from evalsql.readers.harness_run import NoScores, Run
from evalsql.readers.harnesses import case_rows, convert, reasons, settings
from evalsql.readers.harnesses.inspect_ai import declared_figures, eval_archive, sample_metrics, sample_scores
from evalsql.readers.harnesses.inspect_ai.judges import Judges
from evalsql.readers.harnesses.inspect_ai.sample_scores import Sample, Scores
from evalsql.readers.harnesses.log_files import at, load, numbered

_RUN_KNOBS = ("limit", "epochs", "epochs_reducer", "message_limit", "token_limit", "time_limit")


def read(path: Path) -> list[Run]:
    log, samples = _open(path)
    spec, status = log["eval"], log.get("status", "started")
    if status != "success" and (retry := _retry(path, log)):
        raise NoScores(f"{path} is an unfinished attempt. Its retry, {retry.name}, takes its place.")
    scores, judges = Scores(), Judges(spec)
    cases = {}
    for place, sample in samples:
        with at(path, place):
            case = _case(sample, spec, scores)
            judges.watch(sample)
            # Ids 1 and "1" stay two samples here, for ingest to refuse.
            cases[sample["id"], case.fields["repeat"]] = case
    if not cases:
        raise NoScores(f"{path} holds no samples. Run `inspect eval` again without --no-log-samples.")
    run = _run(path, log, list(cases.values()), scores, judges)
    _configure(run, log)
    run.successor = _rescored(path, spec) or _merged(path, status, len(cases))
    if status != "success":
        run.notes.append(f"{path} has the status '{status}', so cases may be missing.")
    return [run]


def _run(path: Path, log: dict[str, Any], samples: list[Sample], scores: Scores, judges: Judges) -> Run:
    spec, results = log["eval"], log.get("results") or {}
    definitions = declared_figures.definitions(log, scores.scorer_of)
    # A log that was cut short cannot be held to its figures.
    is_whole = len(samples) >= results.get("completed_samples", 0)
    regraded = [sample_metrics.regrade(samples, *each) for each in definitions.items() if is_whole]
    metrics = scores.metrics(samples)
    if not metrics:
        raise NoScores(f"No sample in {path} has a numeric score. Score the log with `inspect score`, or rerun it.")
    definitions = declared_figures.definitions(log, scores.scorer_of)
    defined = {}
    for metric in metrics:
        sample_metrics.label(samples, metric, definitions[metric])
        for name, definition in {
            metric: definitions[metric],
            **sample_metrics.perplexities(samples, metric, definitions[metric]),
        }.items():
            defined[name], scores.scorer_of[name] = definition, scores.scorer_of[metric]
    run_id = sample_scores.run_id(spec["created"], spec.get("task_id"))
    run = scores.run(settings.arm_name(spec["model"]), run_id, samples, list(defined))
    run.commit = settings.commit(spec.get("revision"))
    run.notes += filter(None, regraded)
    for metric, definition in defined.items():
        scorer, headline = scores.scorer_of[metric], definition.headline
        kind = declared_figures.unqualified(judges.scorers.get(scorer, {}).get("name", scorer))
        declared = scores.declared(samples, metric, kind, bool(headline and headline.kind == "accuracy"))
        run.contracts[metric] = judges.contract(scorer) | declared | definition.contract()
        if not declared_figures.reduce(definition.reducer):
            reductions = log.get("reductions") if log.get("samples") else eval_archive.reductions(path)
            sample_metrics.add_reduced(run, samples, metric, scorer, definition.reducer, reductions)
    is_unreduced = (spec.get("config") or {}).get("epochs_reducer") == []
    for metric, definition in definitions.items():
        for total in sample_metrics.totals(samples, metric, definition, set(run.contracts)):
            if (total := replace(total, over_rows=is_unreduced)) not in run.totals:
                run.totals.append(total)
    return run


def _open(path: Path) -> tuple[Any, Iterable[tuple[str, Any]]]:
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            return eval_archive.header(path), eval_archive.samples(path)
    log = load(path)
    return log, numbered(log.get("samples") or [], "sample")


def _retry(path: Path, log: dict[str, Any]) -> Path | None:
    """A later attempt at the same task in the same folder. Inspect ends a log's name with its task id."""
    task_id, created = str(log["eval"].get("task_id")), datetime.fromisoformat(log["eval"]["created"])
    for other in sorted(path.parent.glob(f"*_{glob.escape(task_id)}.*"), reverse=True):
        if other != path and {".eval", ".json"} & set(other.suffixes):
            spec = _open(other)[0]["eval"]
            if spec.get("task_id") == task_id and datetime.fromisoformat(spec["created"]) > created:
                return other
    return None


def _rescored(path: Path, spec: dict[str, Any]) -> Path | None:
    """`inspect score` writes a copy beside the log."""
    copy = path.with_stem(f"{path.stem}-scored")
    return copy if copy.is_file() and _open(copy)[0]["eval"].get("task_id") == spec.get("task_id") else None


def _merged(path: Path, status: str, samples: int) -> Path | None:
    """The log that this shard, as it now stands, was merged into. Shards lie in NAME.shards/SHARD/."""
    shards = path.absolute().parent.parent
    for merged in (shards.with_suffix(suffix) for suffix in (".eval", ".json") if shards.suffix == ".shards"):
        ledger = (_open(merged)[0]["eval"].get("shards") or {}).get("ledger", []) if merged.is_file() else []
        if any((entry["log"], entry["status"], entry["samples"]) == (path.name, status, samples) for entry in ledger):
            return merged
    return None


def _case(sample: dict[str, Any], spec: dict[str, Any], scores: Scores) -> Sample:
    attachments, output = sample.get("attachments") or {}, sample.get("output") or {}
    marks = sample.get("scores") or {}
    choice = (output.get("choices") or [{}])[0]
    completion = output.get("completion") or choice.get("message", {}).get("content")
    error = convert.text((sample.get("error") or {}).get("message"))
    if sample.get("invalidation"):
        error, marks = f"Invalidated: {sample['invalidation'].get('reason') or 'no reason given'}", {}
    times = (sample.get("working_time"), sample.get("total_time"), output.get("time"))
    about = {
        "extracted": next((mark["answer"] for mark in marks.values() if mark.get("answer")), None),
        "stop_reason": choice.get("stop_reason"),
        "limit": (sample.get("limit") or {}).get("type"),
        "retries": len(sample.get("error_retries") or []) or None,
    }
    about |= reasons.of_messages(sample.get("messages") or []) | reasons.about(turns=sample.get("turn_count"))
    shared = {
        **case_rows.identity(str(spec["task"]), sample["id"]),
        "repeat": int(sample["epoch"]) - 1,
        "input": case_rows.question(_input(sample["input"], attachments), sample.get("choices")),
        "expected": convert.text(sample.get("target") or None),
        "output": None if completion is None else _content(completion, attachments),
        "error": error,
        "latency_ms": convert.milliseconds(next((time for time in times if time is not None), None)),
        **sample_scores.usage(sample.get("model_usage") or {}, spec["model"]),
        "meta": settings.labels(about, are_content=True) | settings.labels(sample.get("metadata")),
    }
    shared["meta"] |= sample_scores.options(sample.get("choices"), sample.get("target"), marks)
    case = scores.sample(shared, marks)
    case.id, case.metadata = str(sample["id"]), sample.get("metadata") or {}
    return case


def _input(messages: Any, attachments: dict[str, str]) -> str:
    """Roles and content only: message ids are new on every run."""
    if isinstance(messages, str):
        return _content(messages, attachments)
    turns = (f"{message['role']}:\n{_content(message['content'], attachments).strip()}\n" for message in messages)
    return "\n".join(turns).removeprefix("user:\n")


def _content(content: Any, attachments: dict[str, str]) -> str:
    """Text, with attachments resolved, reasoning left out, and a digest standing for each piece of media."""
    if isinstance(content, str):
        key = content.removeprefix("attachment://")
        return content if key == content else str(attachments.get(key, content))
    parts = []
    for part in content:
        kind = part["type"]
        body = _content(convert.text(part.get(kind)) or "", attachments)
        if kind != "reasoning":
            parts.append(body if kind == "text" else f"[{kind} {convert.digest(body)[: convert.SHORT_DIGEST]}]")
    return "\n".join(parts)


def _configure(run: Run, log: dict[str, Any]) -> None:
    spec, plan = log["eval"], log.get("plan") or {}
    of_task = {
        "args": spec.get("task_args"),
        "solver": " > ".join(str(step["solver"]) for step in plan.get("steps") or []),
        "solver_args": {str(step["solver"]): step.get("params") for step in plan.get("steps") or []},
        "roles": spec.get("model_roles"),
        "generate": plan.get("config"),
        **{key: (spec.get("config") or {}).get(key) for key in _RUN_KNOBS},
        "inspect_version": (spec.get("packages") or {}).get("inspect_ai"),
    }
    settings.configure(run, str(spec["task"]), sample_scores.model_settings(spec), [of_task])
