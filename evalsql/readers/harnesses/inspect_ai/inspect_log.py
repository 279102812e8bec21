"""Inspect AI logs, as .eval or .json."""

import glob
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import fields, settings
from evalsql.readers.harnesses.fields import Case
from evalsql.readers.harnesses.inspect_ai import inspect_archive, inspect_scores
from evalsql.readers.harnesses.log_files import at, load, numbered

_RUN_KNOBS = ("limit", "epochs", "epochs_reducer", "message_limit", "token_limit", "time_limit")


def read(path: Path) -> list[Run]:
    log, samples = _open(path)
    spec, status = log["eval"], log.get("status", "started")
    if status != "success" and (retry := _retry(path, log)):
        raise NoScores(f"{path} is an unfinished attempt. Its retry, {retry.name}, takes its place.")
    scores = inspect_scores.Scores()
    cases = {}
    for place, sample in samples:
        with at(path, place):
            case = _case(sample, spec, scores)
            # Ids 1 and "1" stay two samples here, for ingest to refuse.
            cases[sample["id"], case.fields["repeat"]] = case
    if not cases:
        raise NoScores(f"{path} holds no samples. Run `inspect eval` again without --no-log-samples.")
    run_id = inspect_scores.run_id(spec["created"], spec.get("task_id"))
    run, metrics = scores.run(settings.arm_name(spec["model"]), run_id, list(cases.values()))
    if not metrics:
        raise NoScores(f"No sample in {path} has a numeric score. Score the log with `inspect score`, or rerun it.")
    _configure(run, log)
    run.contracts = {metric: _contract(spec, metric) for metric in metrics}
    run.totals = [total for total in _totals(log) if total.metric in metrics]
    run.notes += _cautions(path, log, status)
    return [run]


def _open(path: Path) -> tuple[Any, Iterable[tuple[str, Any]]]:
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            return inspect_archive.header(path), inspect_archive.samples(path)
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


def _case(sample: dict[str, Any], spec: dict[str, Any], scores: inspect_scores.Scores) -> Case:
    attachments, output = sample.get("attachments") or {}, sample.get("output") or {}
    marks = sample.get("scores") or {}
    choice = (output.get("choices") or [{}])[0]
    completion = output.get("completion") or choice.get("message", {}).get("content")
    error = fields.text((sample.get("error") or {}).get("message"))
    if sample.get("invalidation"):
        error, marks = f"Invalidated: {sample['invalidation'].get('reason') or 'no reason given'}", {}
    times = (sample.get("working_time"), sample.get("total_time"), output.get("time"))
    about = {
        "extracted": next((mark["answer"] for mark in marks.values() if mark.get("answer")), None),
        "stop_reason": choice.get("stop_reason"),
        "limit": (sample.get("limit") or {}).get("type"),
        "retries": len(sample.get("error_retries") or []) or None,
    }
    shared = {
        **fields.identity(str(spec["task"]), sample["id"]),
        "repeat": int(sample["epoch"]) - 1,
        "input": fields.question(_input(sample["input"], attachments), sample.get("choices")),
        "expected": fields.text(sample.get("target") or None),
        "output": None if completion is None else _content(completion, attachments),
        "error": error,
        "latency_ms": fields.milliseconds(next((time for time in times if time is not None), None)),
        **inspect_scores.usage(sample.get("model_usage") or {}, spec["model"]),
        "meta": settings.labels(about, are_content=True) | settings.labels(sample.get("metadata")),
    }
    return Case(shared, scores.of({scorer: mark["value"] for scorer, mark in marks.items()}))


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
        body = _content(fields.text(part.get(kind)) or "", attachments)
        if kind != "reasoning":
            parts.append(body if kind == "text" else f"[{kind} {fields.digest(body)[: fields.SHORT_DIGEST]}]")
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
    settings.configure(run, str(spec["task"]), inspect_scores.model_settings(spec), [of_task])


def _contract(spec: dict[str, Any], metric: str) -> dict[str, str]:
    scorer: dict[str, Any] = next(
        (scorer for scorer in spec.get("scorers") or [] if f"{metric}.".startswith(f"{scorer['name']}.")), {}
    )
    grader = (spec.get("model_roles") or {}).get("grader")
    return settings.contract(
        spec["task"],
        version=settings.version(spec.get("task_version")),
        # Spelled out when empty too, so that a scorer which gains an option differs.
        scoring=settings.portable(scorer.get("options")) or ("default" if scorer else None),
        grader=grader.get("model") if isinstance(grader, dict) else grader,
    )


def _reducers(log: dict[str, Any]) -> list[str]:
    config = log["eval"].get("config") or {}
    return (config.get("epochs_reducer") if (config.get("epochs") or 1) > 1 else None) or ["mean"]


def _totals(log: dict[str, Any]) -> Iterator[Total]:
    for score in (log.get("results") or {}).get("scores") or []:
        name, scorer, metrics = score["name"], score.get("scorer", score["name"]), score.get("metrics") or {}
        mean = fields.number((metrics.get("accuracy") or metrics.get("mean") or {}).get("value"))
        if mean is not None and (score.get("reducer") or _reducers(log)[0]) == "mean":
            metric = name if name == scorer else f"{scorer}.{name}"
            yield Total(metric, mean, str(log["eval"]["task"]))


def _cautions(path: Path, log: dict[str, Any], status: str) -> Iterator[str]:
    if status != "success":
        yield f"{path} has the status '{status}', so cases may be missing."
    if "mean" not in (reducers := _reducers(log)):
        yield f"Inspect reduced the epochs of {path} by '{reducers[0]}'. Here that is up to --reduce."
