"""What Inspect's logs and its sample tables share: how scores, token counts and runs are spelled."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from evalsql.errors import listing
from evalsql.readers.harness_run import Run
from evalsql.readers.harnesses import fields
from evalsql.readers.harnesses.fields import Case

# N is no answer, which is wrong and not missing.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "no": 0.0}
_INPUT_TOKENS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")


class Scores:
    """Converts one run's scores, and remembers the values that are not numbers."""

    def __init__(self) -> None:
        self.unreadable: dict[str, set[str]] = {}

    def of(self, values: dict[str, Any]) -> dict[str, float | None]:
        """A sample's score by metric, from its value by scorer."""
        return {metric: self._number(metric, value) for metric, value in _by_metric(values)}

    def _number(self, metric: str, value: Any) -> float | None:
        score = fields.spelled_number(value)
        if isinstance(value, str):
            score = _GRADES.get(value, _WORDS.get(value.lower(), score))
        if score is None and isinstance(value, str | list | dict):
            self.unreadable.setdefault(metric, set()).add(f"{fields.text(value)!s:.40}")
        return score

    def run(self, arm: str, run_id: str | None, cases: list[Case]) -> tuple[Run, list[str]]:
        """The run and its metrics. A sample that errored has no scores, so each metric gets an unscored row."""
        metrics = list(fields.scored_metrics(cases))
        rows = (fields.row(case.fields, metric, case.scores.get(metric)) for case in cases for metric in metrics)
        notes = fields.skipped_note(cases[0].fields["task"], self.unreadable.keys() - set(metrics)) + [
            f"'{metric}' is unscored where it reads {listing(sorted(values))}, which Inspect counts as 0 by default."
            for metric, values in self.unreadable.items()
            if metric in metrics
        ]
        return Run(arm, rows, run_id, notes=notes), metrics


def _by_metric(values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for scorer, value in values.items():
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
        "tokens_in": sum(fields.count(used.get(key)) or 0 for key in _INPUT_TOKENS),
        "tokens_out": fields.count(used.get("output_tokens")),
        "cost": fields.number(used.get("total_cost")),
    }


def model_settings(spec: dict[str, Any]) -> list[Any]:
    names = ("model", "model_base_url")
    return [spec.get("model_args"), spec.get("model_generate_config"), {name: spec.get(name) for name in names}]


def run_id(created: object, task_id: object) -> str:
    """When the task started. A grid of tasks starts within one second, so part of the task's id follows."""
    time = datetime.fromisoformat(str(created))
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H-%M-%S}_{task_id or ''!s:.6}".rstrip("_")
