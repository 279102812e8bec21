"""lighteval's details Parquet: flat text (0.4 to 0.7), flat and typed (0.8 to 0.10), or three structs (0.11 on)."""

import ast
import re
from collections import Counter
from pathlib import Path
from typing import Any

from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import fields, settings
from evalsql.readers.harnesses.fields import Case
from evalsql.readers.harnesses.log_files import at, existing, load_shared, parquet_records, plain_name, time_in_name

_DETAILS_NAME = re.compile(r"details_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)")
_MODEL_KNOBS = ("model_sha", "model_dtype", "generation_parameters", "num_fewshot_seeds")
_TASK_KNOBS = ("max_samples", "generation_size", "stop_sequence")
_LITERAL_COLUMNS = (
    "metrics",
    "choices",
    "gold",
    "gold_index",
    "predictions",
    "specifics",
    "input_tokens",
    "cont_tokens",
)


def read(path: Path) -> list[Run]:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1" and path.suffix != ".parquet":
            raise _only_totals(path)
    named = _DETAILS_NAME.fullmatch(plain_name(path))
    label, time = named.groups() if named else (None, None)
    cases = []
    for place, detail in parquet_records(path):
        with at(path, place):
            cases.append(_nested(detail) if "doc" in detail else _flat(detail))
            label = detail.get("doc", {}).get("task_name") or label
    if not cases:
        raise NoScores(f"{path} holds no samples. Rerun lighteval with --save-details.")
    arm, results_path = _model_and_results(path, time)
    results = load_shared(results_path) if results_path else {}
    with at(results_path or path):
        return [_run(cases, arm, time, label, results)]


def _only_totals(path: Path) -> NoScores:
    folder, time = path.absolute().parent, time_in_name(path)
    root = next((parent for parent in folder.parents if parent.name == "results"), None)
    if root and root.with_name("details").is_dir():
        folder = root.with_name("details") / folder.relative_to(root)
    details = [*folder.glob(f"{time}/details_*.parquet"), *folder.glob(f"details_*_{time}.parquet")]
    message = f"{path} holds only lighteval's totals. Give the details folder that --save-details writes."
    return NoScores(message, quiet=True, instead=sorted(details))


def _model_and_results(path: Path, time: str | None) -> tuple[str, Path | None]:
    """Details lie in details/<model>/<time>/ and totals in results/<model>/, unless they were gathered together."""
    folder, name = path.absolute().parent, f"results_{time}.json"
    root = next((parent for parent in folder.parents if parent.name == "details"), None)
    if root and folder.name == time and root != folder.parent:
        model = folder.parent.relative_to(root)
        return model.as_posix(), existing(root.with_name("results") / model / name, folder / name)
    return folder.name if time else plain_name(path), existing(folder / name, folder.parent / name)


def _run(cases: list[Case], arm: str, time: str | None, label: str | None, results: dict[str, Any]) -> Run:
    general, totals = results.get("config_general", {}), results.get("results", {})
    # Copies made on Windows lose the | and : of the task in their names.
    label = next((key for key in totals if label and _letters(key) == _letters(label)), label) or ""
    task = _task(label)
    if sum(_task(key) == task for key in totals) > 1:
        task = label
    configs = results.get("config_tasks", {})
    config = configs.get(label) or configs.get(label.rpartition("|")[0]) or {}
    _identify(cases, task or None, len(config.get("evaluation_splits") or []) > 1, general.get("num_fewshot_seeds"))
    metrics = fields.scored_metrics(cases)
    run = Run(settings.arm_name(general.get("model_name") or arm), fields.rows(cases, metrics), time)
    run.notes += fields.skipped_note(task, {name for case in cases for name in case.scores} - metrics.keys())
    of_model = {key: general.get(key) for key in _MODEL_KNOBS} | {"model_name": general.get("model_name") or arm}
    of_task = {key: (general | config).get(key) for key in _TASK_KNOBS}
    of_task["num_fewshot"] = int(shots) if (shots := label.rpartition("|")[2]).isdecimal() else None
    settings.configure(run, task, [general.get("model_config"), of_model], [of_task])
    for metric in metrics:
        version, revision = settings.version(config.get("version")), config.get("hf_revision")
        higher = _declared(config, metric, "higher_is_better")
        run.contracts[metric] = settings.contract(task, higher, version=version, dataset_revision=revision)
        if _declared(config, metric, "corpus_level_fn") not in ("mean", None):
            run.notes.append(f"lighteval's total of '{metric}' in {task} may not be the mean that is shown here.")
        elif (mean := fields.number(totals.get(label, {}).get(metric))) is not None:
            run.totals.append(Total(metric, mean, task))
    return run


def _letters(label: str) -> str:
    return re.sub(r"[\W_]", "", label)


def _task(label: str) -> str:
    """The name in `suite|name|fewshot` or `name|fewshot`: runs that differ in few-shot count must still pair."""
    return re.sub(r"\|\d+$", "", label).rpartition("|")[2]


def _declared(config: dict[str, Any], metric: str, key: str) -> Any:
    """One setting of a metric. A group of metrics lists its names, and has an object for each setting."""
    for entry in config.get("metrics") or config.get("metric") or []:
        names, value = entry["metric_name"], entry.get(key)
        if metric == names or (isinstance(names, list) and metric in names):
            return value.get(metric) if isinstance(value, dict) else value
    return None


def _identify(cases: list[Case], task: str | None, several_splits: bool, seeds: int | None) -> None:
    """Rows are shuffled and `doc.id`, where there is one, restarts in each split; the question fills the gap."""
    keys = [(case.fields.pop("id"), fields.digest(case.fields["input"])[: fields.SHORT_DIGEST]) for case in cases]
    ambiguous = several_splits or len(set(keys)) > len(dict(keys))
    occurrences: Counter[str] = Counter()
    for case, (position, digest) in zip(cases, keys, strict=True):
        name = digest if position is None else f"{position}-{digest}" if ambiguous else str(position)
        occurrence = occurrences[name]
        occurrences[name] += 1
        if (seeds or 1) > 1:
            case.fields |= fields.identity(task, name) | {"repeat": occurrence}
        else:
            case.fields |= fields.identity(task, f"{name}#{occurrence + 1}" if occurrence else name)


def _nested(detail: dict[str, Any]) -> Case:
    doc, response = detail["doc"], detail["model_response"]
    texts, choices = response.get("text") or [], doc.get("choices") or []
    likelihoods = [] if texts else response.get("logprobs") or []
    about = {
        "extracted": fields.text(response.get("text_post_processed") or None),
        "prompt_digest": fields.digest(fields.canonical(response["input"])) if response.get("input") else None,
    }
    # When the model writes its answer, the choices are the right answers, and no part of the question.
    shared = _shared(doc["query"], doc.get("instruction"), choices if likelihoods else [], texts, likelihoods) | {
        "id": doc.get("id"),
        "expected": _gold(choices, doc.get("gold_index")),
        "tokens_in": _tokens(response.get("input_tokens")),
        "tokens_out": _tokens(response.get("output_tokens")) if texts else None,
        "meta": settings.labels(about, are_content=True) | settings.labels(doc.get("specific")),
    }
    return Case(shared, {name: fields.number(value) for name, value in detail["metric"].items()})


def _flat(detail: dict[str, Any]) -> Case:
    detail |= {key: _literal(detail[key]) for key in _LITERAL_COLUMNS if isinstance(detail.get(key), str)}
    predictions, choices = detail.get("predictions") or [], detail.get("choices") or []
    pairs = [item for item in predictions if isinstance(item, list | tuple) and item and not isinstance(item[0], str)]
    texts = [] if pairs else predictions
    shared = _shared(detail["example"], detail.get("instruction"), choices, texts, [pair[0] for pair in pairs]) | {
        "id": None,
        "expected": fields.text(detail.get("gold") or None) or _gold(choices, detail.get("gold_index")),
        # The prompt is listed once for each option.
        "tokens_in": _tokens((detail.get("input_tokens") or [])[:1]),
        "tokens_out": _tokens(detail.get("cont_tokens")) if texts else None,
        "meta": settings.labels({"prompt_digest": fields.digest(str(detail["full_prompt"]))}, detail.get("specifics")),
    }
    return Case(shared, {name: fields.number(value) for name, value in detail["metrics"].items()})


def _shared(query: str, instruction: Any, options: list[Any], texts: Any, likelihoods: list[float]) -> dict[str, Any]:
    # The likeliest option stands for the output. A metric that normalises by length may have picked another.
    ranked = sorted(zip(likelihoods, options, strict=False), key=lambda pair: -pair[0])
    return {
        "input": fields.question(query.removeprefix(instruction or ""), options),
        "output": fields.text(ranked[0][1] if ranked else texts or None),
    }


def _gold(choices: list[Any], index: Any) -> str | None:
    indexes = index if isinstance(index, list) else [index]
    return fields.text([choices[item] for item in indexes if item in range(len(choices))] or None)


def _tokens(ids: Any) -> int | None:
    """How many token ids these nested lists hold. API models log none, which means unknown."""
    return sum((_tokens(item) or 0) if isinstance(item, list) else 1 for item in ids or []) or None


def _literal(cell: str) -> Any:
    """A cell in Python notation. It is parsed, never run."""
    try:
        return ast.literal_eval(_PlainNumbers().visit(ast.parse(cell, mode="eval")))
    except (SyntaxError, MemoryError) as error:
        raise ValueError(f"{cell!r:.40} is not a Python literal") from error


class _PlainNumbers(ast.NodeTransformer):
    """Python prints `nan` and `np.float64(0.5)`, and cannot read them back as literals."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(float(node.id)) if node.id in ("nan", "inf") else node

    def visit_Call(self, node: ast.Call) -> Any:
        number = len(node.args) == 1 and re.fullmatch(r"np\.(float|int)\d+", ast.unparse(node.func))
        # Any other call is the printed form of an object, such as the inputs of a corpus-level metric.
        return self.visit(node.args[0]) if number else ast.Constant(None)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Constant({"True_": True, "False_": False}.get(node.attr))
