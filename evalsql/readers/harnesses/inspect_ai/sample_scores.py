"""What Inspect's logs and its sample tables share: how scores, token counts and runs are spelled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from evalsql.errors import listing
from evalsql.readers.harness_run import Row, Run
from evalsql.readers.harnesses import case_rows, convert, reasons
from evalsql.readers.harnesses.case_rows import Case
from evalsql.readers.harnesses.inspect_ai.judges import is_built_in

# N is no answer, which is wrong and not missing.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "no": 0.0}
_INPUT_TOKENS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
_FAILURES = {"grader_failed": "The grader failed.", "scoring_failed": "The scorer could not run."}
# Older versions score this as incorrect.
_NO_GRADE = "Grade not found in model output"


@dataclass
class Sample(Case):
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    # By metric: the value as logged, and the fields that only that metric's row has.
    values: dict[str, Any] = field(default_factory=dict)
    own: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    reasons: dict[str, str] = field(default_factory=dict)
    # By scorer.
    failures: dict[str, str] = field(default_factory=dict)


def number(value: Any) -> float | None:
    score = convert.spelled_number(value)
    return _GRADES.get(value, _WORDS.get(value.lower(), score)) if isinstance(value, str) else score


class Scores:
    """Converts one run's scores."""

    def __init__(self) -> None:
        # Each metric's scorer, in the order met.
        self.scorer_of: dict[str, str] = {}

    def sample(self, shared: dict[str, Any], marks: dict[str, dict[str, Any]]) -> Sample:
        """`marks` has what each scorer gave: a value, and perhaps a reason, an explanation and metadata."""
        sample = Sample(shared, {})
        for scorer, mark in marks.items():
            about = mark["metadata"] if isinstance(mark.get("metadata"), dict) else {}
            reason = "grader_failed" if str(mark.get("explanation")).startswith(_NO_GRADE) else mark.get("reason")
            if failure := _FAILURES.get(str(reason or about.get("unscored_reason"))):
                sample.failures[scorer] = failure
                continue
            for metric, value in _by_metric(scorer, mark["value"]):
                self.scorer_of[metric] = scorer
                sample.values[metric], sample.scores[metric] = value, number(value)
                if "sum_log_probs" in about:
                    sample.own[metric]["meta"] = {"num_tokens": convert.number(about.get("num_tokens"))}
                if why := _why(mark, shared):
                    sample.reasons[metric] = why
        return sample

    def metrics(self, samples: list[Sample]) -> list[str]:
        """A scorer that failed on every sample still has its metric, so that the outage is seen."""
        metrics = list(case_rows.scored_metrics(samples))
        failed = {scorer: scorer for sample in samples for scorer in sample.failures}
        silent = [scorer for scorer in failed if scorer not in map(self.scorer_of.get, metrics)]
        self.scorer_of |= failed
        return metrics + silent

    def rows(self, samples: list[Sample], metrics: list[str]) -> Iterator[Row]:
        """A sample that errored has no scores, so each metric gets an unscored row."""
        for sample in samples:
            for metric in metrics:
                own = sample.own.get(metric, {})
                row = case_rows.row(sample.fields | own, metric, sample.scores.get(metric))
                if "meta" in own:
                    row["meta"] = sample.fields["meta"] | own["meta"]
                if metric in sample.reasons:
                    row["meta"] = row["meta"] | {"reason": sample.reasons[metric]}
                row["error"] = row["error"] or sample.failures.get(self.scorer_of[metric])
                yield row

    def run(self, arm: str, run_id: str | None, samples: list[Sample], metrics: list[str]) -> Run:
        unreadable = defaultdict(set)
        for sample in samples:
            for metric, value in sample.values.items():
                if sample.scores[metric] is None and isinstance(value, str | list | dict):
                    unreadable[metric].add(f"{convert.text(value)!s:.40}")
        task = samples[0].fields["task"]
        notes = case_rows.skipped_note(task, unreadable.keys() - set(metrics)) + [
            f"'{metric}' is unscored where it reads {listing(sorted(values))}, which Inspect counts as 0 by default."
            for metric, values in unreadable.items()
            if metric in metrics
        ]
        return Run(arm, self.rows(samples, metrics), run_id, notes=notes, suite=task)

    def declared(self, samples: list[Sample], metric: str, kind: str, is_accuracy: bool) -> dict[str, str]:
        """The direction, where the scorer `kind` measures correctness, and whether errored samples were scored."""
        is_graded = any(sample.values.get(metric) in ("C", "I") for sample in samples)
        contract: dict[str, str] = {}
        if is_built_in(kind) or is_accuracy or is_graded:
            contract["direction"] = case_rows.direction_of_grade(metric)
        if any(sample.fields["error"] and sample.scores.get(metric) is not None for sample in samples):
            contract["errors"] = "scored"
        return contract


def _why(mark: dict[str, Any], shared: dict[str, Any]) -> str | None:
    """Inspect's own scorers give the model's output as their explanation, which says nothing new."""
    explanation, limit = convert.text(mark.get("explanation")) or "", shared["meta"].get("limit")
    is_echo = explanation.strip() in (str(shared.get("output")).strip(), str(mark.get("answer")).strip())
    stopped = f"Stopped at the {limit} limit." if limit else None
    return reasons.joined([stopped, mark.get("reason") if is_echo or not explanation else explanation])


def options(choices: Any, target: Any, marks: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The texts of the right option and of the one picked, which Inspect names by their letters."""
    picked = (reasons.lettered(mark.get("answer"), choices) for mark in marks.values())
    right = ",".join(map(str, target)) if isinstance(target, list) else target
    return reasons.about(
        expected_option=reasons.lettered(right, choices), output_option=next(filter(None, picked), None)
    )


def _by_metric(scorer: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from ((f"{scorer}.{key}", item) for key, item in value.items())
    else:
        yield scorer, value


def usage(by_model: dict[str, Any], model: object) -> dict[str, Any]:
    """Tokens and cost of the model under test, leaving out its graders. Inspect counts cached input apart."""
    used = by_model.get(str(model))
    if not used:
        return {}
    return {
        "tokens_in": sum(convert.count(used.get(key)) or 0 for key in _INPUT_TOKENS),
        "tokens_out": convert.count(used.get("output_tokens")),
        "cost": convert.number(used.get("total_cost")),
    }


def model_settings(spec: dict[str, Any]) -> list[Any]:
    names = ("model", "model_base_url")
    return [spec.get("model_args"), spec.get("model_generate_config"), {name: spec.get(name) for name in names}]


def run_id(created: object, task_id: object) -> str:
    """When the task started. A grid of tasks starts within one second, so part of the task's id follows."""
    time = datetime.fromisoformat(str(created))
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H-%M-%S}_{task_id or ''!s:.6}".rstrip("_")
