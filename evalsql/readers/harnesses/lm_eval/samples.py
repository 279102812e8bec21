"""lm-evaluation-harness samples files, from 0.4.0. They run to gigabytes, so rows are streamed."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from evalsql.credentials import masked_path
from evalsql.readers.harness_run import NoScores, Row, Run
from evalsql.readers.harnesses import case_rows, convert, reasons, settings
from evalsql.readers.harnesses.corpus import Rebuilt
from evalsql.readers.harnesses.lm_eval import choices, is_totals
from evalsql.readers.harnesses.lm_eval.metrics import Metric
from evalsql.readers.harnesses.lm_eval.results_file import describe
from evalsql.readers.harnesses.log_files import at, fault, plain_name, records, time_in_name

_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash", "scores_per_repeat"),
}
_CONTENT = (str, list, dict)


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
        self.run = Run(self.task.arm, self._rows(), self.task.run_id, commit=self.task.commit)
        settings.configure(self.run, self.task.name, self.task.of_model, self.task.of_task)
        self.occurrences: Counter[str] = Counter()
        self.metrics: dict[tuple[str, str], Metric] = {}
        # Each sample's doc id, and how many samples each filter has.
        self.doc_ids: list[Any] = []
        self.samples: Counter[str] = Counter()
        self.most_options = 0
        if self.task.filters is None:
            shown = masked_path(path)
            self.run.notes.append(f"No results file goes with {shown}, so its settings and totals are unknown.")

    def _rows(self) -> Iterator[Row]:
        for place, sample in records(self.path):
            with at(self.path, place):
                yield from self._sample_rows(sample, place)
        if rebuilt := self._declare():
            yield from self._rebuilt_rows(rebuilt)

    def _sample_rows(self, sample: dict[str, Any], place: str) -> Iterator[Row]:
        shared = self._shared_fields(sample)
        chosen = choices.chosen(sample, shared, self.task.target_delimiter)
        filter_name = str(sample.get("filter") or self._filter_by_order(shared["case_id"], place))
        position = len(self.doc_ids)
        self.doc_ids.append(sample["doc_id"])
        self.samples[filter_name] += 1
        self.most_options = max(self.most_options, choices.option_count(sample))
        for key in sample.get("metrics") or [key for key in sample if key not in _NOT_METRICS]:
            value, metric = sample[key], self.metrics.get((key, filter_name))
            if metric is None:
                metric = self.metrics[key, filter_name] = Metric(self.task, key, filter_name)
            if isinstance(value, str):
                value = metric.spelled(value)
            if not metric.has_numbers:
                if isinstance(value, _CONTENT) or key == "bypass" or (value is None and metric.expects_lists):
                    metric.held[position] = value if metric.expects_lists else None
                    continue
                metric.has_numbers = True
                # It is a plain metric after all, so the cases before this one were unscored.
                for earlier in metric.held:
                    yield case_rows.row(
                        case_rows.identity(self.task.name, self.doc_ids[earlier]), metric.numbers_name, None
                    )
                metric.rows = len(metric.held)
                metric.held = dict.fromkeys(metric.held if metric.is_perplexity else ())
            if not metric.applies(position, score := convert.number(value)):
                continue
            yield case_rows.row(shared | chosen[key] if key in chosen else shared, metric.numbers_name, score)

    def _declare(self) -> list[tuple[Metric, Rebuilt]]:
        """Record contracts and totals. Gives the metrics whose rows had to wait for the whole file."""
        for key in self.task.totals:
            name, _, filter_name = key.rpartition(",")
            if (name, filter_name) not in self.metrics:
                self.metrics[name, filter_name] = Metric(self.task, name, filter_name)
        rebuilt, skipped = [], []
        for metric in self.metrics.values():
            # lm-eval counts a task's cases, and a metric may be of only some.
            is_of_all = max(metric.rows, len(metric.held)) == self.samples[metric.filter]
            cases = self.task.cases if is_of_all else None
            metric.note_inapplicable(self.run)
            if metric.rows:
                metric.declare_numbers(self.run, cases)
            if metric.held and (formula := metric.rebuild(self.run, cases, self.most_options)):
                rebuilt.append((metric, formula))
            elif not metric.rows:
                metric.declare_figure(self.run)
                skipped += [metric.metric] if metric.held else []
        self.run.notes += case_rows.skipped_note(self.task.name, skipped)
        return rebuilt

    def _rebuilt_rows(self, rebuilt: list[tuple[Metric, Rebuilt]]) -> Iterator[Row]:
        """Reads the file again, which spares holding its texts."""
        indexes = [{position: index for index, position in enumerate(metric.held)} for metric, _ in rebuilt]
        for position, (place, sample) in enumerate(records(self.path)):
            with at(self.path, place):
                shared = self._shared_fields(sample)
                shared |= choices.chosen(sample, shared, self.task.target_delimiter).get("acc", {})
                for (metric, formula), index in zip(rebuilt, indexes, strict=True):
                    if position in index:
                        yield formula.row(index[position], shared, metric.name)

    def _shared_fields(self, sample: dict[str, Any]) -> dict[str, Any]:
        doc, target = sample["doc"], sample.get("target")
        generations, extracted = sample["resps"][0], sample["filtered_resps"][0]
        # A rolling log-likelihood is logged as text too, but its request has no second argument.
        generated = isinstance(generations[0], str) and all(len(request) > 1 for request in choices.requests(sample))
        about = {
            "group": self.task.group,
            "prompt_digest": sample.get("prompt_hash"),
            "extracted": convert.text(extracted) if generated else None,
        }
        meta = settings.labels(doc, about, are_content=True)
        if generated:
            meta |= choices.written(sample, extracted)
        if remarks := {key: sample[key] for key in sample if key not in _NOT_METRICS and type(sample[key]) is str}:
            meta |= reasons.about(reason=reasons.among(remarks))
        return case_rows.identity(self.task.name, sample["doc_id"]) | {
            "input": _question(doc, target),
            "input_digest": str(
                sample.get("doc_hash") or convert.digest(json.dumps(doc, indent=2, ensure_ascii=False))
            ),
            # From 0.4.3 the harness itself applies str().
            "expected": None if target is None else str(target),
            # Of several generations, no single one is what was scored.
            "output": convert.text(generations[0] if len(generations) == 1 else extracted) if generated else None,
            "meta": meta,
        }

    def _filter_by_order(self, case_id: str, place: str) -> str:
        """Before 0.4.7 a case's k-th row belongs to the task's k-th filter."""
        filters = self.task.filters or ["none"]
        self.occurrences[case_id] += 1
        if self.occurrences[case_id] <= len(filters):
            return filters[self.occurrences[case_id] - 1]
        problem = (
            "once per filter, and the filters cannot be named without the run's results file. Put it beside this one."
            if self.task.filters is None
            else "more often than the results file has filters. Rerun the harness into an empty folder."
        )
        raise fault(self.path, place, f"case '{case_id}' appears {problem}")


def _question(doc: dict[str, Any], target: object) -> str:
    """The document for a reader, less its answer. The prompt will not do: it is mostly few-shot examples."""
    parts = {key: value for key, value in doc.items() if isinstance(value, _CONTENT) and value != target}
    if len(parts) == 1:
        return str(*parts.values())
    return "\n".join(f"{key}: {value}" for key, value in parts.items() if value)
