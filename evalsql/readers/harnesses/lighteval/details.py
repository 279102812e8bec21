"""lighteval's details Parquet: flat text (0.4 to 0.7), flat and typed (0.8 to 0.10), or three structs (0.11 on)."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError
from evalsql.readers.harness_run import MACRO_OVER_TASKS, NoScores, Row, Run
from evalsql.readers.harnesses import case_rows, convert, reasons, settings
from evalsql.readers.harnesses.corpus import Rebuilt
from evalsql.readers.harnesses.lighteval.results_file import Task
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


class Case(NamedTuple):
    fields: dict[str, Any]
    # Under each metric, a number or the ingredients of a corpus's figure.
    values: dict[str, Any]
    # How many options were ranked. 0 if the model wrote its answer.
    options: int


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
            _explain(cases[-1])
            label = detail.get("doc", {}).get("task_name") or label
    if not cases:
        raise NoScores(f"{path} holds no samples. Rerun lighteval with --save-details.")
    arm, results_path = _model_and_results(path, time)
    results = load_shared(results_path) if results_path else {}
    with at(results_path or path):
        return [_run(cases, arm, time, label, results)]


def _explain(case: Case) -> None:
    """A judge's words are logged among the metrics. Options that are letters have their texts in the question."""
    question, output = case.fields["input"], case.fields["meta"].get("extracted", case.fields["output"])
    expected = reasons.lettered(case.fields["expected"], question)
    case.fields["meta"] |= reasons.about(
        reason=reasons.among(case.values),
        expected_option=expected,
        output_option=expected and reasons.lettered(output, question),
    )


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
    if label not in totals:
        label = next((key for key in totals if label and _letters(key) == _letters(label)), label)
    task = Task(label or "", results)
    metrics: dict[str, tuple[list[Case], Rebuilt | None]] = {}
    run = Run(settings.arm_name(general.get("model_name") or arm), _rows(metrics), time)
    of_model = {key: general.get(key) for key in _MODEL_KNOBS} | {"model_name": general.get("model_name") or arm}
    of_task = {key: (general | task.config).get(key) for key in _TASK_KNOBS}
    of_task["num_fewshot"] = int(shots) if (shots := task.label.rpartition("|")[2]).isdecimal() else None
    settings.configure(run, task.name, [general.get("model_config"), of_model], [of_task])
    for names, own in _by_method(cases):
        _identify(own, task.name, len(task.config.get("evaluation_splits") or []) > 1, general.get("num_fewshot_seeds"))
        for metric in names:
            holders = [case for case in own if metric in case.values]
            if any(convert.number(case.values[metric]) is not None for case in holders):
                metrics[metric] = holders, None
            elif rebuilt := _rebuilt(run, task, metric, holders):
                metrics[metric] = holders, rebuilt
    run.notes += case_rows.skipped_note(task.name, {name for case in cases for name in case.values} - metrics.keys())
    for metric in metrics | dict.fromkeys(task.figures()):
        contract = run.contracts[metric] = task.contract(metric)
        run.totals += task.headlines(metric)
        if metric in metrics:
            _place(run, task, metric, contract, metrics[metric][1])
    return run


def _rebuilt(run: Run, task: Task, metric: str, cases: list[Case]) -> Rebuilt | None:
    try:
        return task.rebuilt(metric, [case.values[metric] for case in cases], max(case.options for case in cases))
    except EvalsqlError as missing:
        run.notes.append(str(missing))
        return None


def _place(run: Run, task: Task, metric: str, contract: dict[str, str], rebuilt: Rebuilt | None) -> None:
    """A dataset has one definition of a metric, so a task with a formula or a direction of its own is a dataset."""
    if rebuilt:
        contract |= rebuilt.contract
    if task.name and (rebuilt or task.is_contrary(metric)):
        run.datasets[metric] = task.name
    elif len(task.peers(metric)) > 1:
        contract |= MACRO_OVER_TASKS


def _rows(metrics: dict[str, tuple[list[Case], Rebuilt | None]]) -> Iterator[Row]:
    for metric, (cases, rebuilt) in metrics.items():
        for index, case in enumerate(cases):
            number = convert.number(case.values[metric])
            yield rebuilt.row(index, case.fields, metric) if rebuilt else case_rows.row(case.fields, metric, number)


def _by_method(cases: list[Case]) -> list[tuple[list[str], list[Case]]]:
    """A task that both ranks options and generates has a row for each way, with nulls under the other's metrics."""
    filled = [frozenset(name for name, value in case.values.items() if value is not None) for case in cases]
    methods: list[frozenset[str]] = []
    for names in filter(None, dict.fromkeys(filled)):
        methods = [each for each in methods if not each & names] + [
            names.union(*(each for each in methods if each & names))
        ]
    method_of = {name: method for method in methods for name in method}
    # A row with no score at all goes with those that were answered in the same way.
    alike = {bool(case.options): method_of[min(names)] for case, names in zip(cases, filled, strict=True) if names}
    members: dict[frozenset[str], list[Case]] = {method: [] for method in methods}
    for case, names in zip(cases, filled, strict=True) if methods else ():
        members[method_of[min(names)] if names else alike.get(bool(case.options), methods[0])].append(case)
    return [(sorted(method), own) for method, own in members.items()]


def _letters(label: str) -> str:
    return re.sub(r"[\W_]", "", label)


def _identify(cases: list[Case], task: str | None, several_splits: bool, seeds: int | None) -> None:
    """Rows are shuffled and `doc.id`, where there is one, restarts in each split; the question fills the gap."""
    keys = [(case.fields.pop("id"), convert.digest(case.fields["input"])[: convert.SHORT_DIGEST]) for case in cases]
    ambiguous = several_splits or len(set(keys)) > len(dict(keys))
    occurrences: Counter[str] = Counter()
    for case, (position, digest) in zip(cases, keys, strict=True):
        name = digest if position is None else f"{position}-{digest}" if ambiguous else str(position)
        occurrence = occurrences[name]
        occurrences[name] += 1
        if (seeds or 1) > 1:
            case.fields.update(case_rows.identity(task, name), repeat=occurrence)
        else:
            case.fields.update(case_rows.identity(task, f"{name}#{occurrence + 1}" if occurrence else name))


def _nested(detail: dict[str, Any]) -> Case:
    doc, response = detail["doc"], detail["model_response"]
    texts, choices = response.get("text") or [], doc.get("choices") or []
    likelihoods = [] if texts else response.get("logprobs") or []
    about = {
        "extracted": convert.text(response.get("text_post_processed") or None),
        "prompt_digest": convert.digest(convert.canonical(response["input"])) if response.get("input") else None,
    }
    # When the model writes its answer, the choices are the right answers, and no part of the question.
    shared = _shared(doc["query"], doc.get("instruction"), choices if likelihoods else [], texts, likelihoods) | {
        "id": doc.get("id"),
        "expected": _gold(choices, doc.get("gold_index")),
        "tokens_in": _tokens(response.get("input_tokens")),
        "tokens_out": _tokens(response.get("output_tokens")) if texts else None,
        "meta": settings.labels(about, are_content=True) | settings.labels(doc.get("specific")),
    }
    return Case(shared, dict(detail["metric"].items()), len(choices) if likelihoods else 0)


def _flat(detail: dict[str, Any]) -> Case:
    detail |= {key: _literal(detail[key]) for key in _LITERAL_COLUMNS if isinstance(detail.get(key), str)}
    predictions, choices = detail.get("predictions") or [], detail.get("choices") or []
    pairs = [item for item in predictions if isinstance(item, list | tuple) and item and not isinstance(item[0], str)]
    texts = [] if pairs else predictions
    shared = _shared(detail["example"], detail.get("instruction"), choices, texts, [pair[0] for pair in pairs]) | {
        "id": None,
        "expected": convert.text(detail.get("gold") or None) or _gold(choices, detail.get("gold_index")),
        # The prompt is listed once for each option.
        "tokens_in": _tokens((detail.get("input_tokens") or [])[:1]),
        "tokens_out": _tokens(detail.get("cont_tokens")) if texts else None,
        "meta": settings.labels({"prompt_digest": convert.digest(str(detail["full_prompt"]))}, detail.get("specifics")),
    }
    return Case(shared, dict(detail["metrics"].items()), len(pairs))


def _shared(query: str, instruction: Any, options: list[Any], texts: Any, likelihoods: list[float]) -> dict[str, Any]:
    # The likeliest option stands for the output. A metric that normalises by length may have picked another.
    ranked = sorted(zip(likelihoods, options, strict=False), key=lambda pair: -pair[0])
    return {
        "input": case_rows.question(query.removeprefix(instruction or ""), options),
        "output": convert.text(ranked[0][1] if ranked else texts or None),
    }


def _gold(choices: list[Any], index: Any) -> str | None:
    indexes = index if isinstance(index, list) else [index]
    return convert.text([choices[item] for item in indexes if item in range(len(choices))] or None)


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
