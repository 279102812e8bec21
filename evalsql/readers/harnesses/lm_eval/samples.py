"""lm-evaluation-harness samples files, from 0.4.0. They run to gigabytes, so rows are streamed."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import truediv
from pathlib import Path
from typing import Any

from evalsql.credentials import masked_path
from evalsql.readers.harness_run import NoScores, Row, Run, Total
from evalsql.readers.harnesses import fields, settings
from evalsql.readers.harnesses.lm_eval import is_totals
from evalsql.readers.harnesses.lm_eval.results_file import describe
from evalsql.readers.harnesses.log_files import at, fault, plain_name, records, time_in_name

_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash", "scores_per_repeat"),
}
_CONTENT = (str, list, dict)
# How each multiple-choice metric scales an option's log-likelihood before it picks the largest.
_OPTION_SIZES: dict[str, Callable[[str], int]] = {
    "acc": lambda option: 1,
    "acc_norm": len,
    "acc_bytes": lambda option: len(option.encode()),
}


def read(path: Path) -> list[Run]:
    for place, first in islice(records(path), 1):
        with at(path, place):
            if is_totals(first):
                raise _only_totals(path)
            if isinstance(first.get("arguments"), list) and isinstance(first["arguments"][0], str):
                raise NoScores(
                    f"{masked_path(path)} is from an lm-eval older than 0.4.0. Rerun a later one with --log_samples."
                )
    return [_Samples(path).run]


def _only_totals(path: Path) -> NoScores:
    pattern = "*.jsonl*" if plain_name(path) == "results" else f"samples_*_{time_in_name(path)}.*"
    message = f"{path} holds only lm-eval's totals, with no samples beside it. Rerun with --log_samples."
    return NoScores(message, quiet=True, instead=sorted(path.parent.glob(pattern)))


class _Samples:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.task = describe(path)
        self.run = Run(self.task.arm, self._rows(), self.task.run_id)
        settings.configure(self.run, self.task.name, self.task.of_model, self.task.of_task)
        self.occurrences: Counter[str] = Counter()
        # The stored name of each (metric, filter).
        self.names: dict[tuple[str, str], str] = {}
        # The doc ids of each (metric, filter) that has held no number yet.
        self.skipped: dict[tuple[str, str], list[Any]] = {}
        if self.task.filters is None:
            shown = masked_path(path)
            self.run.notes.append(f"No results file goes with {shown}, so its settings and totals are unknown.")

    def _rows(self) -> Iterator[Row]:
        for place, sample in records(self.path):
            with at(self.path, place):
                yield from self._sample_rows(sample, place)
        self.run.notes += fields.skipped_note(self.task.name, {metric for metric, _ in self.skipped})

    def _sample_rows(self, sample: dict[str, Any], place: str) -> Iterator[Row]:
        shared, chosen = self._shared_fields(sample), self._chosen_options(sample)
        filter_name = str(sample.get("filter") or self._filter_by_order(shared["case_id"], place))
        for metric in sample.get("metrics") or [key for key in sample if key not in _NOT_METRICS]:
            value = sample[metric]
            # NumPy's numbers and booleans are logged as text, but so are a task's own remarks.
            if isinstance(value, str) and (value in ("True", "False") or self._is_metric(metric, filter_name)):
                value = fields.spelled_number(value)
            name = self.names.get((metric, filter_name))
            if not name and (isinstance(value, _CONTENT) or metric == "bypass"):
                self.skipped.setdefault((metric, filter_name), []).append(sample["doc_id"])
                continue
            if not name:
                name = self._declare(metric, filter_name)
                # It is a metric after all, so the cases before this one were unscored.
                for doc_id in self.skipped.pop((metric, filter_name), ()):
                    yield fields.row(fields.identity(self.task.name, doc_id), name, None)
            row = fields.row(shared, name, fields.number(value))
            if metric in chosen:
                row["output"] = chosen[metric]
            yield row

    def _is_metric(self, key: str, filter_name: str) -> bool:
        return (key, filter_name) in self.names or f"{key},{filter_name}" in self.task.totals

    def _shared_fields(self, sample: dict[str, Any]) -> dict[str, Any]:
        doc, target = sample["doc"], sample.get("target")
        generations, extracted = sample["resps"][0], sample["filtered_resps"][0]
        # A rolling log-likelihood is logged as text too, but its request has no second argument.
        generated = isinstance(generations[0], str) and all(len(request) > 1 for request in _requests(sample))
        about = {
            "group": self.task.group,
            "prompt_digest": sample.get("prompt_hash"),
            "extracted": fields.text(extracted) if generated else None,
        }
        return fields.identity(self.task.name, sample["doc_id"]) | {
            "input": _question(doc, target),
            "input_digest": str(sample.get("doc_hash") or fields.digest(json.dumps(doc, indent=2, ensure_ascii=False))),
            # From 0.4.3 the harness itself applies str().
            "expected": None if target is None else str(target),
            # Of several generations, no single one is what was scored.
            "output": fields.text(generations[0] if len(generations) == 1 else extracted) if generated else None,
            "meta": settings.labels(doc, about, are_content=True),
        }

    def _filter_by_order(self, case_id: str, place: str) -> str:
        """Before 0.4.7 a case's k-th row belongs to the task's k-th filter."""
        filters = list(self.task.filters or ["none"])
        self.occurrences[case_id] += 1
        if self.occurrences[case_id] <= len(filters):
            return filters[self.occurrences[case_id] - 1]
        problem = (
            "once per filter, and the filters cannot be named without the run's results file. Put it beside this one."
            if self.task.filters is None
            else "more often than the results file has filters. Rerun the harness into an empty folder."
        )
        raise fault(self.path, place, f"case '{case_id}' appears {problem}")

    def _chosen_options(self, sample: dict[str, Any]) -> dict[str, str]:
        """The option that each metric picked, which is not logged, spelled as the target is: by index or by text."""
        responses = sample["filtered_resps"]
        if len(responses) < 2 or not isinstance(responses[0], list) or len(responses[0]) != 2:
            return {}
        # For mutual information the options are asked a second time, without the question.
        asked = len(responses) // 2 if "acc_mutual_info" in sample else len(responses)
        likelihoods = [float(response[0]) for response in responses[:asked]]
        options = [_argument(request, 1).removeprefix(self.task.target_delimiter) for request in _requests(sample)]
        by_text = not str(sample.get("target")).isdigit() and len(set(options)) > 1
        chosen = {}
        for metric in _OPTION_SIZES.keys() & sample.keys():
            scaled = list(map(truediv, likelihoods, (size or 1 for size in map(_OPTION_SIZES[metric], options))))
            best = scaled.index(max(scaled))
            chosen[metric] = options[best] if by_text else str(best)
        return chosen

    def _declare(self, metric: str, filter_name: str) -> str:
        """Record a metric's contract and total, when its first score is met, and give the name it is stored under."""
        task, stored = self.task, metric
        options = dict(task.metrics.get(metric, {}))
        options.pop("metric", None)
        higher = options.pop("higher_is_better", None)
        aggregation = options.pop("aggregation", "perplexity" if metric == "perplexity" else "mean")
        total = task.totals.get(f"{metric},{filter_name}")
        if aggregation == "perplexity":
            stored = "log_likelihood" if metric == "perplexity" else f"{metric}_log_likelihood"
            higher, total = True, -math.log(total) if total else None
            self.run.notes.append(f"'{metric}' is stored as '{stored}', higher is better: its total is exp(-mean).")
        elif aggregation not in ("mean", "nanmean"):
            total = None
            self.run.notes.append(f"lm-eval's total of '{metric}' in {task.name} is not the mean that is shown here.")
        name = self.names[metric, filter_name] = stored if filter_name == "none" else f"{stored},{filter_name}"
        steps = (task.filters or {}).get(filter_name)
        self.run.contracts[name] = settings.contract(
            task.name, higher, version=task.version, filter=steps, scoring=options
        )
        if total is not None:
            self.run.totals.append(Total(name, total, task.name, task.cases))
        return name


def _question(doc: dict[str, Any], target: object) -> str:
    """The document for a reader, less its answer. The prompt will not do: it is mostly few-shot examples."""
    parts = {key: value for key, value in doc.items() if isinstance(value, _CONTENT) and value != target}
    if len(parts) == 1:
        return str(*parts.values())
    return "\n".join(f"{key}: {value}" for key, value in parts.items() if value)


def _requests(sample: dict[str, Any]) -> Iterable[Any]:
    """Requests and their arguments are lists before 0.4.3, and objects since."""
    requests = sample.get("arguments", [])
    return requests.values() if isinstance(requests, dict) else list(requests)


def _argument(request: Any, index: int) -> Any:
    return request[f"arg_{index}" if isinstance(request, dict) else index]
