"""HELM run folders. Scores are in per_instance_stats.json; its companions hold the texts, settings and totals."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalsql.errors import listing
from evalsql.readers.harness_run import MACRO_OVER_TASKS, NoScores, Row, Run, Total
from evalsql.readers.harnesses import case_rows, convert, reasons, settings
from evalsql.readers.harnesses.case_rows import Case
from evalsql.readers.harnesses.helm import is_companion, judges
from evalsql.readers.harnesses.helm.schemas import Schema
from evalsql.readers.harnesses.log_files import at, existing, load, numbered, records

# Stats that describe the request, and say nothing of how good the answer was.
_BOOKKEEPING = (
    *("num_", "finish_reason_", "training_", "inference_"),
    *("batch_size", "prompt_truncated", "max_prob", "logprob"),
)
# HELM derives these for every run, but they measure a model only on a text that it was given.
_OF_A_TEXT = {
    "perplexity": "exp(-sum(logprob) / sum(num_perplexity_tokens))",
    "bits_per_byte": "-sum(logprob) / sum(num_bytes) / ln(2)",
    "logprob_per_byte": "sum(logprob) / sum(num_bytes)",
}
# Arguments in a run's name that say how the model was asked, not what.
ADAPTER_ARGUMENTS = {
    *("model", "model_deployment", "method", "max_train_instances", "max_eval_instances", "num_train_trials"),
    *("temperature", "data_augmentation", "groups", "prompt", "instructions", "stop", "output_format_instructions"),
    *("num_output_tokens", "num_prompt_tokens", "num_outputs", "num_trials", "newline", "global_prefix", "add_to_stop"),
    *("increase_max_tokens", "increase_temperature", "chatml", "format_prompt", "follow_format_instructions"),
    *("process_output", "eval_split"),
}

# An instance's id, its perturbation if any, and the trial.
Key = tuple[str, str, int]


def read(path: Path) -> list[Run]:
    if is_companion(path):
        message = f"{path} holds no per-case scores. Give the folders of HELM's runs."
        raise NoScores(message, quiet=True, instead=sorted(path.parent.glob("per_instance_stats.json*")))
    spec_path = existing(path.with_name("run_spec.json"))
    spec = load(spec_path) if spec_path else {}
    with at(spec_path or path):
        scenario, run = _describe(spec, path.absolute().parent)
    texts = dict(_texts(path))
    entries: dict[Key, list[Any]] = {}
    for place, entry in records(path):
        with at(path, place):
            # Each metric class adds an entry of its own for the same instance.
            stats = [(stat["name"], str(stat["name"]["name"]), stat) for stat in entry["stats"]]
            entries.setdefault(_key(entry["instance_id"], entry, entry), []).extend(stats)
    is_of_text = (spec.get("adapter_spec") or {}).get("method") == "language_modeling"
    with at(spec_path or path):
        panel = {judge for each in texts.values() for judge in judges.panel(each.get("annotations"))}
        cases = [_case(scenario, key, stats, texts.get(key, {}), spec) for key, stats in entries.items() if stats]
    schema = Schema(path.absolute().parent.parent)
    groups = [str(group) for group in spec.get("groups") or []] or [scenario.partition(":")[0]]
    main = schema.main_split(groups, {case.fields["meta"].get("split", "") for case in cases})
    parts: dict[str | None, list[Case]] = defaultdict(list, {None: []})
    for case in cases:
        parts[_dataset(case.fields["meta"], main)].append(case)
    metrics = case_rows.scored_metrics(cases) | {name: None for case in cases for name in case.fields["unjudged"]}
    totals = [total for total in _totals(path, scenario) if is_of_text or total.metric not in _OF_A_TEXT]
    named = {name for case in cases for name in case.scores}
    run.notes += case_rows.skipped_note(scenario, named - metrics.keys())
    if others := sorted(filter(None, parts)):
        run.notes.append(
            f"HELM's headline covers only the main split. Other cases are kept apart, in {listing(others)}."
        )
    run.suite, run.is_suite_macro = groups[0] or None, bool(spec.get("groups"))
    with at(spec_path or path):
        for metric in metrics:
            higher_is_better = schema.higher_is_better(metric, scenario)
            controls = judges.controls(spec, metric, panel)
            run.contracts[metric] = settings.contract(scenario, higher_is_better, **controls)
            if metric == "self_bleu":
                # How alike the outputs are, for which HELM names no direction.
                run.contracts[metric].setdefault("direction", case_rows.UNKNOWN)
            run.contracts[metric] |= {"formula": _OF_A_TEXT[metric]} if is_of_text and metric in _OF_A_TEXT else {}
    return [_part(run, scenario, dataset, members, totals) for dataset, members in parts.items() if members]


def _dataset(about: dict[str, Any], main: str | None) -> str | None:
    split = about.get("split", "")
    names = (split if split != main else "", "perturbed" if "perturbation" in about else "")
    return "/".join(filter(None, names)) or None


def _part(whole: Run, scenario: str, dataset: str | None, cases: list[Case], totals: list[Total]) -> Run:
    """Each split, sub-split and perturbation of the scenario is a task."""
    tasks = {case.fields["task"]: whole.task_config.get(scenario, {}) for case in cases}
    shared = {}
    if any("perturbation" in case.fields["meta"] for case in cases):
        shared["cluster"] = "instance"
    elif len(tasks) > 1:
        # HELM averages the sub-splits' figures.
        shared |= MACRO_OVER_TASKS
    if any(case.fields.get("error") and any(score is not None for score in case.scores.values()) for case in cases):
        shared["errors"] = "scored"
    return replace(
        whole,
        rows=_rows(cases, set(whole.contracts)),
        dataset=dataset,
        task_config=tasks,
        contracts={
            metric: {name: value for name, value in shared.items() if name != "aggregate" or "formula" not in own} | own
            for metric, own in whole.contracts.items()
        },
        totals=[total for total in totals if total.task in tasks],
    )


def _rows(cases: list[Case], metrics: set[str]) -> Iterator[Row]:
    for row in case_rows.rows(cases, metrics):
        if row["metric"] in row.pop("unjudged"):
            row["error"] = "No judge gave a verdict."
        yield row


def _describe(spec: dict[str, Any], folder: Path) -> tuple[str, Run]:
    """The scenario with its arguments, and a run with no rows yet. Without a spec, the folder's name has both."""
    full_name = spec.get("name") or folder.name
    # Copies of the folder often have the colon replaced.
    name, _, listed = full_name.partition(":" if ":" in full_name.partition("=")[0] else "-")
    arguments = dict(pair.split("=", 1) for pair in listed.split(",") if "=" in pair)
    adapter = spec.get("adapter_spec") or {}
    asked = {key: value for key, value in arguments.items() if key in ADAPTER_ARGUMENTS or key in adapter}
    chosen = ",".join(f"{key}={value}" for key, value in arguments.items() if key not in asked)
    scenario = settings.arm_name(f"{name}:{chosen}" if chosen else name) if spec or arguments else ""
    model = adapter.get("model") or asked.get("model") or folder.name
    # No time is recorded, so the suite and the way of asking tell one model's runs apart.
    suite = [folder.parent.name] if folder.parent.parent.name == "runs" else []
    run_id = ",".join(suite + [f"{key}={value}" for key, value in asked.items() if key != "model"])
    run = Run(settings.arm_name(model), (), settings.arm_name(run_id) or None)
    of_model = {"model": model, "model_deployment": adapter.get("model_deployment")}
    settings.configure(run, scenario, [of_model], [{key: adapter[key] for key in adapter if key not in of_model}])
    return scenario, run


def _key(instance_id: Any, instance: dict[str, Any], request: dict[str, Any]) -> Key:
    perturbation = instance.get("perturbation") or {}
    label = str(perturbation.get("name", ""))
    # One perturbation can be applied with several settings or seeds.
    details = {
        key: value
        for key, value in perturbation.items()
        if key not in ("name", "robustness", "fairness", "computed_on") and value is not None
    }
    if details:
        label += f"-{convert.digest(convert.canonical(details))[:6]}"
    return str(instance_id), label, int(request["train_trial_index"])


def _task(scenario: str, context: dict[str, Any], perturbation: str = "") -> str:
    """HELM totals each split apart."""
    return "/".join(filter(None, (scenario, context.get("split"), context.get("sub_split"), perturbation)))


def _case(scenario: str, key: Key, stats: list[Any], texts: dict[str, Any], spec: dict[str, Any]) -> Case:
    instance, perturbation, trial = key
    context = stats[0][0]
    values = {name: convert.number(stat.get("mean")) for _, name, stat in stats}
    annotations, stands = texts.pop("annotations", None), texts.pop("stands", False)
    task = _task(scenario, context, perturbation)
    identity = case_rows.identity(scenario, f"{instance}/{perturbation}" if perturbation else instance)
    about = {
        "instance": case_rows.identity(scenario, instance)["case_id"],
        "perturbation": perturbation or None,
        "prompt_truncated": values.get("prompt_truncated"),
        "prompt_digest": texts.pop("prompt_digest", None),
        **{name: context.get(name) for name in ("split", "sub_split")},
    }
    shared = {
        **identity,
        "task": task,
        "slice": task,
        "repeat": trial,
        "tokens_in": convert.count(values.get("num_prompt_tokens")),
        "tokens_out": convert.count(values.get("num_output_tokens")),
        "latency_ms": convert.milliseconds(values.get("inference_runtime")),
        "meta": settings.labels(about, are_content=True) | reasons.about(reason=judges.reason(annotations)),
        **texts,
    }
    scores = {name: value for name, value in values.items() if not _is_bookkeeping(name)}
    if (spec.get("adapter_spec") or {}).get("method") == "language_modeling":
        # A long text takes several requests.
        sums = {name: convert.number(stat.get("sum")) for _, name, stat in stats}
        counts = {name: sums.get(name) for name in ("logprob", "num_perplexity_tokens", "num_bytes")}
        shared["meta"] |= counts
        scores |= _of_a_text(*counts.values())
    shared["unjudged"] = [*judges.unjudged(spec, annotations)]
    scores |= dict.fromkeys(shared["unjudged"])
    return Case(shared, dict.fromkeys(scores) if texts.get("error") and not stands else scores)


def _is_bookkeeping(stat: str) -> bool:
    return stat not in _OF_A_TEXT and (stat.startswith(_BOOKKEEPING) or stat.endswith("_annotator_success"))


def _of_a_text(logprob: float | None, tokens: float | None, size: float | None) -> dict[str, float | None]:
    if logprob is None or not tokens or not size:
        return dict.fromkeys(_OF_A_TEXT)
    return {
        "perplexity": math.exp(min(-logprob / tokens, 700)),
        "bits_per_byte": -logprob / size / math.log(2),
        "logprob_per_byte": logprob / size,
    }


def _texts(path: Path) -> Iterator[tuple[Key, dict[str, Any]]]:
    """Each case's question, answers and error, from the full state or else from the two lighter files."""
    if state := existing(path.with_name("scenario_state.json")):
        with at(state):
            requests = numbered(load(state)["request_states"], "request")
        for place, request in requests:
            with at(state, place):
                instance = request["instance"]
                yield _key(instance["id"], instance, request), _asked(instance) | _answered(request)
        return
    instances, predictions = (existing(path.with_name(name)) for name in ("instances.json", "display_predictions.json"))
    if instances and predictions:
        with at(instances):
            asked = {_key(item["id"], item, {"train_trial_index": 0})[:2]: _asked(item) for item in load(instances)}
        for place, prediction in records(predictions):
            with at(predictions, place):
                key = _key(prediction["instance_id"], prediction, prediction)
                output = convert.text(prediction.get("mapped_output") or prediction.get("predicted_text"))
                yield key, asked.get(key[:2], {}) | {"output": output}


def _asked(instance: dict[str, Any]) -> dict[str, Any]:
    references = instance.get("references") or []
    right = [reference["output"].get("text") for reference in references if "correct" in reference["tags"]]
    options = [reference["output"].get("text") for reference in references] if len(right) < len(references) else []
    return {
        "input": case_rows.question(instance["input"].get("text", ""), options),
        "expected": convert.text(right or None),
    }


def _answered(request: dict[str, Any]) -> dict[str, Any]:
    if request.get("reference_index") is not None:
        # Each option is scored by a request of its own, and none of them is the answer.
        return {}
    result = request.get("result") or {}
    output = convert.text((result.get("completions") or [{}])[0].get("text"))
    return {
        "output": convert.text((request.get("output_mapping") or {}).get((output or "").strip(), output)),
        "error": convert.text(result.get("error") or "The request failed.") if result.get("success") is False else None,
        # As when a provider refuses the prompt, which HELM scores as an empty answer.
        "stands": (result.get("error_flags") or {}).get("is_fatal") is False,
        "annotations": request.get("annotations"),
        "prompt_digest": convert.digest(str(request["request"].get("prompt"))),
    }


def _totals(path: Path, scenario: str) -> Iterator[Total]:
    if stats := existing(path.with_name("stats.json")):
        for place, stat in records(stats):
            with at(stats, place):
                context, mean = stat["name"], convert.number(stat.get("mean"))
                # Worst-case robustness and fairness figures go by the same names.
                if mean is not None and not context.get("perturbation") and not _is_bookkeeping(context["name"]):
                    yield Total(context["name"], mean, _task(scenario, context))
