"""promptfoo's assertions: which scores each one feeds, and which of its settings define them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evalsql.readers.harnesses import case_rows, convert, settings

# failureReason 1 is a failed assertion, which also fills `error`.
REAL_ERROR = 2
_JUDGED = re.compile(
    r".+-rubric|model-graded-.+|context-.+|(answer|conversation)-relevance|factuality|g-eval|similar(:.+)?|classifier"
    r"|moderation|select-best|pi|trajectory:goal-success|promptfoo:redteam:.+"
)
_CODE = ("javascript", "python", "ruby", "webhook")
_OWN_SETTINGS = ("threshold", "weight", "transform", "contextTransform", "config")
_VARIES = "varies by test"


def flattened(
    listed: list[dict[str, Any]], vars_: dict[str, Any], metrics: tuple[str, ...] = ()
) -> Iterator[dict[str, Any]]:
    """Each assertion, with `feeds`: its own named score, and those of the sets around it."""
    for assertion in listed:
        feeds = (*metrics, *filter(None, [metric_of(assertion, vars_)]))
        yield assertion | {"feeds": feeds}
        yield from flattened(assertion.get("assert") or [], vars_, feeds)


def metric_of(assertion: dict[str, Any] | None, variables: dict[str, Any]) -> str | None:
    """None too where the name is a template that takes more than filling in."""
    template = str((assertion or {}).get("metric") or "")
    name = re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda found: str(variables.get(found[1], found[0])), template)
    return name if name and "{{" not in name else None


def fed_by(graded: dict[str, Any], listed: list[dict[str, Any]], variables: dict[str, Any]) -> set[str]:
    """The named scores of an assertion as a result quotes it, which is without the sets around it."""
    alike = [each for each in listed if all(each.get(key) == graded.get(key) for key in ("type", "value", "metric"))]
    return {name for each in alike for name in each["feeds"]} | set(filter(None, [metric_of(graded, variables)]))


def direction(name: str, feeding: list[dict[str, Any]]) -> str | None:
    """Of a named score. Code can return any number, and an assertion of no weight is often a counter."""
    coded = [each for each in feeding if str(each["type"]).removeprefix("not-") in _CODE]
    if not feeding or any(each.get("weight") == 0 for each in coded):
        return None
    return case_rows.direction_of_grade(name) if coded else "higher"


def controls(test: dict[str, Any], assertions: list[dict[str, Any]], metric: str | None) -> dict[str, Any]:
    """One test's settings that define `pass`, `score` (which is None here) or a named score."""
    options = test.get("options") or {}
    found: dict[str, list[Any]] = defaultdict(list)
    for assertion in assertions:
        if metric in (None, "pass") or metric.removeprefix("named.") in assertion["feeds"]:
            kind = str(assertion["type"])
            own = {name: assertion.get(name) for name in _OWN_SETTINGS if (name, assertion.get(name)) != ("weight", 1)}
            if _JUDGED.fullmatch(kind.removeprefix("not-")):
                found["judge"].append(_judge(assertion.get("provider") or options.get("provider")))
                own["rubricPrompt"] = assertion.get("rubricPrompt") or options.get("rubricPrompt")
                own["factuality"] = options.get("factuality") if kind.endswith("factuality") else None
            found[kind].append(settings.portable(own) or "default")
    whole = {
        "transform": options.get("transform") or options.get("postprocess"),
        "threshold": test.get("threshold") if metric == "pass" else None,
        "scoring": test.get("assertScoringFunction") if metric in (None, "pass") else None,
    }
    each = {name: values[0] if values.count(values[0]) == len(values) else values for name, values in found.items()}
    return each | {"test": settings.portable(whole) or "default"}


def _judge(provider: Any) -> Any:
    described = settings.of_judge(provider)
    return described["id"] if isinstance(described, dict) and described.keys() == {"id"} else described or "default"


def contract(by_case: dict[str, dict[str, Any]]) -> dict[str, str]:
    """A setting that the tests share is one field. Any other is a field for each test, so new tests change none."""
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    for own in by_case.values():
        for name, value in own.items():
            values[name][convert.canonical(value)] = value
    declared = {name: next(iter(each.values())) if len(each) == 1 else _VARIES for name, each in values.items()}
    stored = settings.contract(None, None, **declared)
    for name in (name for name in declared if len(values[name]) > 1):
        stored[f"control.{name}"] = _VARIES
        spelled = {text: settings.spelled(name, value) for text, value in values[name].items()}
        for case, own in by_case.items():
            if name in own:
                stored[f"control.{case}.{name}"] = spelled[convert.canonical(own[name])]
    return stored
