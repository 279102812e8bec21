"""One promptfoo result: what an arm answered to a test, and the scores that it got."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from evalsql import credentials
from evalsql.readers.harnesses import convert, settings
from evalsql.readers.harnesses.case_rows import Case
from evalsql.readers.harnesses.promptfoo import assertions, explanations, redactions


@dataclass
class Result:
    case: Case
    position: int
    provider: dict[str, Any]
    prompt: str
    # Tests with equal variables and different assertions are different cases, not repeats.
    variant: str
    test: dict[str, Any]
    assertions: list[dict[str, Any]]
    # By metric: what the score weighed in promptfoo's total, and the score that it gave where the grader failed.
    weights: dict[str, float]
    ungraded: dict[str, float]
    outage: str | None
    redacted: list[str]
    # By named score. Under None, for the whole test.
    reasons: dict[str | None, str | None]


def read_result(result: dict[str, Any], template: str | None) -> Result:
    test, response = result.get("testCase") or {}, result.get("response") or {}
    grading = result.get("gradingResult") or {}
    given = test.get("vars", result["vars"]) or {}
    # promptfoo adds these while it runs.
    variables = {name: value for name, value in given.items() if name[:2] != "__" and name != "_conversation"}
    whole = redactions.recovered(
        variables, template or result["prompt"].get("label") or "", str(result["prompt"]["raw"])
    )
    listed = list(assertions.flattened(test.get("assert") or [], variables))
    reason = result.get("failureReason")
    errored = reason == assertions.REAL_ERROR or (reason is None and bool(result.get("error")) and not grading)
    # A cached response took no time and no tokens, which says nothing about the provider.
    fresh = not errored and not response.get("cached")
    tokens = (response.get("tokenUsage") or {}) if fresh else {}
    about = {
        "description": test.get("description"),
        "cached": response.get("cached"),
        "prompt_digest": convert.digest(str(result["prompt"]["raw"])),
    }
    meta = settings.labels(variables, about, are_content=True) | settings.labels(test.get("metadata"))
    meta = explanations.counts(response) | meta
    # Variables fill a provider's templates as well as the prompt's, so they can hold its key.
    shown = {
        name: "[secret]" if credentials.is_named("credential", name) else value for name, value in variables.items()
    }
    shared = {
        "slice": convert.text(meta.get("slice", meta.get("category"))),
        "input": convert.canonical(shown),
        "input_digest": convert.digest(convert.canonical(whole)),
        "expected": "\n".join(_spell(assertion) for assertion in listed) or None,
        "output": convert.text(response.get("output")),
        "error": convert.text(result.get("error") or "error") if errored else None,
        "tokens_in": convert.count(tokens.get("prompt")),
        "tokens_out": convert.count(tokens.get("completion")),
        "latency_ms": convert.number(result.get("latencyMs")) if fresh else None,
        "cost": convert.number(response.get("cost")),
        "meta": meta,
    }
    provider = result["provider"]
    scores, weights = _scores(result, listed, variables, errored)
    outage, affected = _outage(grading, listed, variables)
    return Result(
        Case(shared, scores),
        int(result["testIdx"]),
        {"id": provider["id"], "label": provider.get("label") or provider["id"]},
        result["prompt"].get("label") or "",
        convert.canonical([test.get("description"), shared["expected"]]),
        test,
        listed,
        weights,
        {metric: scores[metric] or 0 for metric in affected if metric in scores and not errored},
        outage,
        redactions.hidden(whole),
        {} if errored else explanations.by_metric(result, listed, variables),
    )


def _spell(assertion: dict[str, Any]) -> str:
    value = convert.text(assertion.get("value", assertion.get("threshold")))
    if value and value.startswith("file://"):
        value = settings.portable(value)
    elif value and assertion["type"].endswith("webhook"):
        value = credentials.masked(value)
    return f"{assertion['type']}: {value}" if value else str(assertion["type"])


def _scores(
    result: dict[str, Any], listed: list[dict[str, Any]], variables: dict[str, Any], errored: bool
) -> tuple[dict[str, float | None], dict[str, float]]:
    """Each metric's score, and each named score's weight."""
    if errored:
        return dict.fromkeys(["pass", "score", *(named_metric(name) for each in listed for name in each["feeds"])]), {}
    grading = result.get("gradingResult") or {}
    stated, parts = grading.get("namedScoreWeights") or {}, grading.get("componentResults") or []
    counts = Counter(assertions.metric_of(part.get("assertion"), variables) for part in parts if part)
    scores = {"pass": convert.number(result["success"]), "score": convert.number(result["score"])}
    weights = {}
    for name, value in (result.get("namedScores") or {}).items():
        score, weight = convert.number(value), float(stated.get(name, counts[name] or 1))
        # Before it recorded weights, promptfoo gave the sum over a test's assertions.
        scores[named_metric(name)] = score if score is None or name in stated else score / weight
        weights[named_metric(name)] = weight
    return scores, weights


def _outage(
    grading: dict[str, Any], listed: list[dict[str, Any]], variables: dict[str, Any]
) -> tuple[str | None, set[str]]:
    """What a grader that failed said, and the metrics that needed it. promptfoo counts this as a failed assertion."""
    parts = [part for part in grading.get("componentResults") or [grading] if part]
    failed = [part for part in parts if (part.get("metadata") or {}).get("graderError")]
    affected = set()
    for assertion in (part.get("assertion") or {} for part in failed):
        affected |= set(map(named_metric, assertions.fed_by(assertion, listed, variables))) | (
            set() if assertion.get("weight") == 0 else {"pass", "score"}
        )
    return (f"The grader failed: {failed[0].get('reason')}" if failed else None), affected


def named_metric(metric: str) -> str:
    return f"named.{metric}" if metric in ("pass", "score") else metric
