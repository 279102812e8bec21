"""Why a promptfoo result got its scores, and how much work an agent did for it."""

from collections import defaultdict
from typing import Any

from evalsql import credentials
from evalsql.readers.harnesses import convert, reasons
from evalsql.readers.harnesses.promptfoo import assertions

_EMPTY = ("Assertion passed", "All assertions passed", "No assertions", "Grading passed")


def by_metric(
    result: dict[str, Any], listed: list[dict[str, Any]], variables: dict[str, Any]
) -> dict[str | None, str | None]:
    """What the failed assertions said or, if none failed, the others. Under None, for the whole test."""
    whole = result.get("gradingResult") or {"pass": result["success"], "reason": result.get("error")}
    parts = [part for part in whole.get("componentResults") or () if part]
    # A test can miss its threshold, for which only the whole has words.
    graded: dict[str | None, list[Any]] = defaultdict(list, {None: [*parts, whole]})
    for part in parts or [whole]:
        for name in assertions.fed_by(part.get("assertion") or {}, listed, variables):
            graded[name].append(part)
    secrets = [str(value) for name, value in variables.items() if value and credentials.is_named("credential", name)]
    return {name: _said(own, secrets) for name, own in graded.items()}


def _said(parts: list[dict[str, Any]], secrets: list[str]) -> str | None:
    telling = [part for part in parts if not part.get("pass")] or parts
    text = reasons.joined(part.get("reason") for part in telling if part.get("reason") not in _EMPTY)
    # A reason may quote a variable, or a webhook's URL.
    for secret in secrets:
        text = text and text.replace(secret, "[secret]")
    return text and credentials.masked(text)


def counts(response: dict[str, Any]) -> dict[str, Any]:
    """Agent providers report these. A plain model's output may be a list of the tools that it called."""
    about, output = response.get("metadata"), response.get("output")
    about = about if isinstance(about, dict) else {}
    calls = about.get("toolCalls", output.get("tool_calls") if isinstance(output, dict) else None)
    if calls is None and isinstance(output, list):
        calls = [each for each in output if isinstance(each, dict) and each.get("type") in ("function", "tool_use")]
    messages = about["messages"] if isinstance(about.get("messages"), list) else []
    return reasons.of_messages([each for each in messages if isinstance(each, dict)]) | reasons.about(
        turns=convert.count(about.get("numTurns")),
        tool_calls=len(calls) if isinstance(calls, list) and (calls or "toolCalls" in about) else None,
    )
