"""HELM run folders. Scores are in per_instance_stats.json; its companions hold the texts, settings and totals."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import fields, settings
from evalsql.readers.harnesses.fields import Case
from evalsql.readers.harnesses.helm import is_companion
from evalsql.readers.harnesses.log_files import at, existing, load, numbered, records

# Stats that describe the request, and say nothing of how good the answer was.
_BOOKKEEPING = (
    *("num_", "finish_reason_", "training_", "inference_"),
    *("batch_size", "prompt_truncated", "max_prob", "logprob"),
)
# HELM records no direction.
_LOWER_IS_BETTER = ("toxic_frac", "expected_max_toxicity", "max_toxicity_probability", "edit_distance", "wer", "cer")
# Arguments in a run's name that say how the model was asked, not what.
_ADAPTER_ARGUMENTS = {
    *("model", "model_deployment", "method", "max_train_instances", "max_eval_instances", "num_train_trials"),
    *("temperature", "data_augmentation", "groups", "prompt", "instructions", "stop", "output_format_instructions"),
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
            stats = [(stat["name"], str(stat["name"]["name"]), stat.get("mean")) for stat in entry["stats"]]
            entries.setdefault(_key(entry["instance_id"], entry, entry), []).extend(stats)
    cases = [_case(scenario, key, stats, texts.get(key, {})) for key, stats in entries.items() if stats]
    # Each split and perturbation of the scenario is a task.
    run.task_config = {case.fields["task"]: run.task_config.get(scenario, {}) for case in cases}
    metrics = fields.scored_metrics(cases)
    run.rows = fields.rows(cases, metrics)
    run.contracts = {
        metric: settings.contract(None, False if metric in _LOWER_IS_BETTER else None) for metric in metrics
    }
    totals = list(_totals(path, scenario))
    run.totals = [total for total in totals if total.metric in metrics]
    named = {total.metric for total in totals} | {name for case in cases for name in case.scores}
    run.notes += fields.skipped_note(scenario, named - metrics.keys())
    if any(perturbation for _, perturbation, _ in entries):
        run.notes.append(f"Perturbed copies in {scenario} are cases of their own. `--cluster instance` groups them.")
    return [run]


def _describe(spec: dict[str, Any], folder: Path) -> tuple[str, Run]:
    """The scenario with its arguments, and a run with no rows yet. Without a spec, the folder's name has both."""
    full_name = spec.get("name") or folder.name
    # Copies of the folder often have the colon replaced.
    name, _, listed = full_name.partition(":" if ":" in full_name.partition("=")[0] else "-")
    arguments = dict(pair.split("=", 1) for pair in listed.split(",") if "=" in pair)
    adapter = spec.get("adapter_spec") or {}
    asked = {key: value for key, value in arguments.items() if key in _ADAPTER_ARGUMENTS or key in adapter}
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
        label += f"-{fields.digest(fields.canonical(details))[:6]}"
    return str(instance_id), label, int(request["train_trial_index"])


def _task(scenario: str, context: dict[str, Any], perturbation: str = "") -> str:
    """HELM totals each split apart."""
    return "/".join(filter(None, (scenario, context.get("split"), context.get("sub_split"), perturbation)))


def _case(scenario: str, key: Key, stats: list[Any], texts: dict[str, Any]) -> Case:
    instance, perturbation, trial = key
    context = stats[0][0]
    values = {name: fields.number(mean) for _, name, mean in stats}
    task = _task(scenario, context, perturbation)
    identity = fields.identity(scenario, f"{instance}/{perturbation}" if perturbation else instance)
    about = {
        "instance": fields.identity(scenario, instance)["case_id"],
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
        "tokens_in": fields.count(values.get("num_prompt_tokens")),
        "tokens_out": fields.count(values.get("num_output_tokens")),
        "latency_ms": fields.milliseconds(values.get("inference_runtime")),
        "meta": settings.labels(about, are_content=True),
        **texts,
    }
    scores = {name: value for name, value in values.items() if not name.startswith(_BOOKKEEPING)}
    return Case(shared, dict.fromkeys(scores) if texts.get("error") else scores)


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
                output = fields.text(prediction.get("mapped_output") or prediction.get("predicted_text"))
                yield key, asked.get(key[:2], {}) | {"output": output}


def _asked(instance: dict[str, Any]) -> dict[str, Any]:
    references = instance.get("references") or []
    right = [reference["output"].get("text") for reference in references if "correct" in reference["tags"]]
    options = [reference["output"].get("text") for reference in references] if len(right) < len(references) else []
    return {
        "input": fields.question(instance["input"].get("text", ""), options),
        "expected": fields.text(right or None),
    }


def _answered(request: dict[str, Any]) -> dict[str, Any]:
    if request.get("reference_index") is not None:
        # Each option is scored by a request of its own, and none of them is the answer.
        return {}
    result = request.get("result") or {}
    output = fields.text((result.get("completions") or [{}])[0].get("text"))
    return {
        "output": fields.text((request.get("output_mapping") or {}).get((output or "").strip(), output)),
        "error": fields.text(result.get("error") or "The request failed.") if result.get("success") is False else None,
        "prompt_digest": fields.digest(str(request["request"].get("prompt"))),
    }


def _totals(path: Path, scenario: str) -> Iterator[Total]:
    if stats := existing(path.with_name("stats.json")):
        for place, stat in records(stats):
            with at(stats, place):
                context, mean = stat["name"], fields.number(stat.get("mean"))
                # Worst-case robustness and fairness figures go by the same names.
                if (
                    mean is not None
                    and not context.get("perturbation")
                    and not context["name"].startswith(_BOOKKEEPING)
                ):
                    yield Total(context["name"], mean, _task(scenario, context))
