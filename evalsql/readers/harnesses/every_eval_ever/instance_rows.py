"""Every Eval Ever's instance-level JSON Lines, schemas 0.2.0 to 0.3.0, with the aggregate file beside it."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from evalsql.credentials import masked
from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import case_rows, convert, reasons, settings
from evalsql.readers.harnesses.case_rows import Case
from evalsql.readers.harnesses.log_files import at, existing, load, plain_name, records

# The metric of rows that do not name theirs.
UNNAMED = "score"
# The score that stands for none, where a metric says that it has such a level.
UNKNOWN_LEVEL = -1


def read(path: Path) -> list[Run]:
    tasks: dict[tuple[str, str, str], list[Case]] = defaultdict(list)
    # What the aggregate file calls each task.
    names: dict[str, str] = {}
    for place, sample in records(path):
        with at(path, place):
            if "model_info" in sample:
                samples = existing(path.with_name(f"{plain_name(path)}_samples.jsonl"))
                message = f"{path} holds only totals. Put its _samples.jsonl file beside it."
                raise NoScores(message, quiet=True, instead=[samples] if samples else [])
            case = _case(sample)
            task = names[sample["evaluation_name"]] = case.fields["task"]
            tasks[str(sample["model_id"]), str(sample["evaluation_id"]), task].append(case)
    companion = existing(path.with_name(plain_name(path).removesuffix("_samples") + ".json"))
    aggregate = load(companion) if companion and companion != path else {}
    runs = []
    with at(companion or path):
        for (model, evaluation_id, task), cases in tasks.items():
            listed = aggregate.get("evaluation_results") or []
            results = [result for result in listed if names.get(result["evaluation_name"]) == task]
            run = _run(settings.arm_name(model), task, cases, results)
            run.run_id = masked(str(aggregate.get("evaluation_timestamp") or evaluation_id.rpartition("/")[2]))
            details = (aggregate.get("model_info") or {}).get("additional_details") or {}
            generation = [result.get("generation_config") or {} for result in results]
            of_task = [each.get(key) for each in generation for key in ("generation_args", "additional_details")]
            settings.configure(run, task, [{"model": model, "model_args": details.get("model_args")}], of_task)
            runs.append(run)
    return runs


def _case(sample: dict[str, Any]) -> Case:
    asked, metadata = sample["input"], sample.get("metadata") or {}
    usage, performance = sample.get("token_usage") or {}, sample.get("performance") or {}
    # The lm-eval converter appends the filter, which the metric's name already has.
    task = str(sample["evaluation_name"])
    if sample.get("evaluation_result_id"):
        task = task.removesuffix(f"/{metadata.get('filter')}")
    # Converted Inspect logs put the time spent waiting in latency_ms, far below the time spent generating.
    times = [convert.number(performance.get(key)) for key in ("latency_ms", "generation_time_ms")]
    extracted = [answer.get("extracted_value") for answer in sample.get("answer_attribution") or []]
    about = {"extracted": extracted[-1] if extracted else None}
    shared = {
        **case_rows.identity(task, sample["sample_id"]),
        "repeat": int(metadata["epoch"]) - 1 if "epoch" in metadata else int(metadata.get("train_trial_index", 0)),
        "input": case_rows.question(asked["raw"], asked.get("choices")),
        # sample_hash covers the few-shot prompt in converted lm-eval runs, and so does their input.
        "input_digest": convert.text(metadata.get("doc_hash")),
        "expected": convert.text(asked.get("reference") or None),
        "output": _output(sample),
        "error": convert.text(sample.get("error") or None),
        "tokens_in": convert.count(usage.get("input_tokens")),
        "tokens_out": convert.count(usage.get("output_tokens")),
        "latency_ms": max((time for time in times if time is not None), default=None),
        "meta": settings.labels(about, are_content=True) | settings.labels(metadata),
    }
    shared["meta"] |= _why(sample, shared)
    # The schema requires a score, so a converter with none to give writes 0.
    score = None if shared["error"] else convert.number(sample["evaluation"]["score"])
    return Case(shared, {str(sample.get("evaluation_result_id") or UNNAMED): score})


def _why(sample: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    evaluation, choices = sample["evaluation"], sample["input"].get("choices")
    turns = sample.get("messages") or sample.get("interactions") or []
    answer = shared["meta"].get("extracted", shared["output"])
    return reasons.of_messages(turns) | reasons.about(
        reason=reasons.among((sample.get("metadata") or {}) | evaluation),
        turns=convert.count(evaluation.get("num_turns")),
        tool_calls=convert.count(evaluation.get("tool_calls_count")),
        expected_option=_option(shared["expected"], choices),
        output_option=_option(answer, choices),
    )


def _option(answer: str | None, choices: list[Any] | None) -> str | None:
    """Converted lm-eval runs name an option by its index, and others by its letter."""
    texts = [str(choice).strip() for choice in choices or ()]
    by_index = {str(index): text for index, text in enumerate(texts)}
    return by_index[answer] if answer in by_index and answer not in texts else reasons.lettered(answer, texts)


def _output(sample: dict[str, Any]) -> str | None:
    if sample.get("output"):
        return convert.text(sample["output"]["raw"])
    turns = sample.get("messages") or sample.get("interactions") or []
    return next((convert.text(turn.get("content")) for turn in reversed(turns) if turn["role"] == "assistant"), None)


def _run(arm: str, task: str, cases: list[Case], results: list[dict[str, Any]]) -> Run:
    named = {name for case in cases for name in case.scores} - {UNNAMED}
    by_metric = {result.get("evaluation_result_id") or UNNAMED: result for result in results}
    unnamed = [case for case in cases if UNNAMED in case.scores]
    converted = any("prompt_hash" in case.fields["meta"] for case in unnamed)
    if (named or converted or by_metric.keys() - {UNNAMED}) and not any(case.scores[UNNAMED] for case in unnamed):
        # Metrics have names here, so a zero that belongs to none of them is a placeholder.
        for case in unnamed:
            case.scores = dict.fromkeys(named)
    elif len(results) == 1 and not named:
        by_metric = {UNNAMED: results[0]}
    metrics = {name for case in cases for name in case.scores}
    run = Run(arm, case_rows.rows(cases, metrics), suite=task)
    run.notes = case_rows.skipped_note(task, [] if metrics else by_metric.keys() or [UNNAMED])
    for metric, result in sorted(by_metric.items()):
        declared = result.get("metric_config") or {}
        run.contracts[metric] = _contract(task, declared)
        if (mean := convert.number((result.get("score_details") or {}).get("score"))) is not None:
            run.totals.append(Total(metric, mean, task))
        for case in cases if declared.get("has_unknown_level") else ():
            if case.scores.get(metric) == UNKNOWN_LEVEL:
                case.scores[metric] = None
    return run


def _contract(task: str, declared: dict[str, Any]) -> dict[str, str]:
    lower, judging = declared.get("lower_is_better"), declared.get("llm_scoring") or {}
    judges = [
        {
            "model": (judge.get("model_info") or {}).get("id"),
            **{key: judge.get(key) for key in ("temperature", "weight")},
        }
        for judge in judging.get("judges") or []
    ]
    contract = settings.contract(
        task,
        None if lower is None else not lower,
        judge=sorted(judges, key=convert.canonical),
        judge_prompt=judging.get("input_prompt"),
        jury=judging.get("aggregation_method"),
        levels=declared.get("level_names"),
    )
    if declared.get("metric_unit"):
        contract["unit"] = str(declared["metric_unit"]).replace("proportion", "fraction")
    return contract
