"""promptfoo's version 3 JSON and JSON Lines. One file holds every arm: each provider with each prompt."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from evalsql.credentials import masked
from evalsql.readers.files.unpacking import opened
from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import fields, settings, shapes
from evalsql.readers.harnesses.fields import Case
from evalsql.readers.harnesses.log_files import at, numbered, records
from evalsql.text import counted

LABEL_LENGTH = 60
# failureReason 1 is a failed assertion, which also fills `error`.
REAL_ERROR = 2
_EXPORT = "Export it with a current promptfoo: `promptfoo eval -o results.json`."


@dataclass
class _Result:
    case: Case
    position: int
    provider: dict[str, Any]
    prompt: str
    # Tests with equal variables and different assertions are different cases, not repeats.
    variant: str
    # What each named score weighed in promptfoo's total.
    weights: dict[str, Any]


def read(path: Path) -> list[Run]:
    export, summary, placed = _open(path)
    arms: dict[int, list[_Result]] = defaultdict(list)
    for place, result in placed:
        with at(path, place):
            arms[int(result["promptIdx"])].append(_result(result))
    if not arms:
        raise NoScores(f"{path} holds no results. {_EXPORT}")
    _identify(arms)
    names, prompts = _arm_names(arms), dict(enumerate(summary.get("prompts") or []))
    runs = []
    for index, results in sorted(arms.items()):
        cases = [result.case for result in results]
        metrics = {name for case in cases for name in case.scores}
        run = Run(names[index], fields.rows(cases, metrics), fields.text(summary.get("timestamp")))
        run.config = _config(export, results[0], prompts.get(index, {}))
        run.contracts = {metric: settings.contract(None) for metric in metrics}
        run.contracts["pass"] |= {"direction": "higher", "unit": "fraction"}
        run.totals = list(_totals(prompts.get(index, {}).get("metrics"), results))
        if unchecked := sum(case.fields["expected"] is None for case in cases):
            run.notes.append(f"'{run.arm}' has {counted(unchecked, 'result')} with no assertions, which always pass.")
        runs.append(run)
    return runs


def _open(path: Path) -> tuple[dict[str, Any], dict[str, Any], Iterator[tuple[str, Any]]]:
    """The export, the summary inside it, and the results. JSON Lines has only the last."""
    with opened(path) as file:
        if not file.read(64).lstrip().startswith((b"{", b"[\n", b"[\r", b"[{")):
            raise NoScores(f"{path} is promptfoo's CSV, which rounds scores and has no stable ids. {_EXPORT}")
    placed = records(path)
    place, first = next(placed)
    if "results" not in first:
        return {}, {}, chain([(place, first)], placed)
    summary = first["results"] if isinstance(first["results"], dict) else first
    if str(summary["version"]) != "3":
        raise NoScores(f"{path} is in promptfoo's format {summary['version']}, and only 3 is read. {_EXPORT}")
    return first, summary, numbered(summary["results"], "result")


def _result(result: dict[str, Any]) -> _Result:
    test, response = result.get("testCase") or {}, result.get("response") or {}
    grading = result.get("gradingResult") or {}
    given = test.get("vars", result["vars"]) or {}
    # promptfoo adds these while it runs.
    variables = {name: value for name, value in given.items() if name[:2] != "__" and name != "_conversation"}
    assertions = list(_assertions(test.get("assert") or []))
    reason = result.get("failureReason")
    errored = reason == REAL_ERROR or (reason is None and bool(result.get("error")) and not grading)
    # A cached response took no time and no tokens, which says nothing about the provider.
    fresh = not errored and not response.get("cached")
    tokens = (response.get("tokenUsage") or {}) if fresh else {}
    about = {
        "description": test.get("description"),
        "cached": response.get("cached"),
        "prompt_digest": fields.digest(str(result["prompt"]["raw"])),
    }
    meta = settings.labels(variables, about, are_content=True) | settings.labels(test.get("metadata"))
    # Variables fill a provider's templates as well as the prompt's, so they can hold its key.
    shown = {name: "[secret]" if shapes.is_named("credential", name) else value for name, value in variables.items()}
    shared = {
        "slice": fields.text(meta.get("slice", meta.get("category"))),
        "input": fields.canonical(shown),
        "input_digest": fields.digest(fields.canonical(variables)),
        "expected": "\n".join(_spell(assertion) for assertion in assertions) or None,
        "output": fields.text(response.get("output")),
        "error": fields.text(result.get("error") or "error") if errored else None,
        "tokens_in": fields.count(tokens.get("prompt")),
        "tokens_out": fields.count(tokens.get("completion")),
        "latency_ms": fields.number(result.get("latencyMs")) if fresh else None,
        "cost": fields.number(response.get("cost")),
        "meta": meta,
    }
    provider = result["provider"]
    return _Result(
        Case(shared, _scores(result, assertions, errored)),
        int(result["testIdx"]),
        {"id": provider["id"], "label": provider.get("label") or provider["id"]},
        result["prompt"].get("label") or "",
        fields.canonical([test.get("description"), shared["expected"]]),
        grading.get("namedScoreWeights") or {},
    )


def _assertions(listed: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for assertion in listed:
        yield assertion
        yield from _assertions(assertion.get("assert") or [])


def _spell(assertion: dict[str, Any]) -> str:
    value = fields.text(assertion.get("value", assertion.get("threshold")))
    if value and value.startswith("file://"):
        value = settings.portable(value)
    elif value and assertion["type"].endswith("webhook"):
        value = masked(value)
    return f"{assertion['type']}: {value}" if value else str(assertion["type"])


def _scores(result: dict[str, Any], assertions: list[dict[str, Any]], errored: bool) -> dict[str, float | None]:
    if errored:
        names = [str(assertion["metric"]) for assertion in assertions if assertion.get("metric")]
        return dict.fromkeys(["pass", "score", *(_named(name) for name in names if "{{" not in name)])
    named = {_named(name): fields.number(value) for name, value in (result.get("namedScores") or {}).items()}
    return {"pass": fields.number(result["success"]), "score": fields.number(result["score"]), **named}


def _named(metric: str) -> str:
    return f"named.{metric}" if metric in ("pass", "score") else metric


def _identify(arms: dict[int, list[_Result]]) -> None:
    """A case is its variables. Each repeat has a position of its own, so repeats are counted, in test order."""
    variants = defaultdict(set)
    for index, results in arms.items():
        for result in results:
            variants[index, result.case.fields["input_digest"]].add(result.variant)
    ambiguous = {variables for (_, variables), kinds in variants.items() if len(kinds) > 1}
    for results in arms.values():
        repeats: Counter[str] = Counter()
        for result in sorted(results, key=lambda result: result.position):
            variables = result.case.fields["input_digest"]
            case_id = variables[: fields.SHORT_DIGEST]
            if variables in ambiguous:
                case_id += f"-{fields.digest(result.variant)[:6]}"
            result.case.fields |= {"case_id": case_id, "repeat": repeats[case_id]}
            repeats[case_id] += 1


def _arm_names(arms: dict[int, list[_Result]]) -> dict[int, str]:
    """The provider; with the prompt where there are several; with the arm's number where that is not enough."""
    prompts = {index: settings.arm_name(first.prompt) for index, (first, *_) in arms.items()}
    names = {}
    for index, (first, *_) in arms.items():
        provider, prompt = settings.arm_name(first.provider["label"]), " ".join(prompts[index].split())[:LABEL_LENGTH]
        names[index] = f"{provider} | {prompt.rstrip()}" if len(set(prompts.values())) > 1 else provider
    uses = Counter(names.values())
    return {index: f"{name} #{index}" if uses[name] > 1 else name for index, name in names.items()}


def _config(export: dict[str, Any], result: _Result, prompt: dict[str, Any]) -> dict[str, Any]:
    providers = (export.get("config") or {}).get("providers")
    listed = [each for each in (providers if isinstance(providers, list) else []) if isinstance(each, dict)]
    labelled = [(each.get("label") or each.get("id"), each.get("config")) for each in listed]
    # A result can spell a provider's path in full.
    matches = [config for label, config in labelled if label == result.provider["label"]] or [
        config for label, config in labelled if settings.arm_name(label) == settings.arm_name(result.provider["label"])
    ]
    about = {
        "provider": result.provider["id"],
        "prompt": prompt.get("raw") or result.prompt,
        "promptfoo_version": (export.get("metadata") or {}).get("promptfooVersion"),
    }
    return settings.config(matches[0] if len(matches) == 1 else None, about)


def _totals(sums: dict[str, Any] | None, results: list[_Result]) -> Iterator[Total]:
    """promptfoo's sums over rows. It counts an error as 0, so errors leave the divisor."""
    if not sums:
        return
    errors = sum(result.case.fields["error"] is not None for result in results)
    scored = sums["testPassCount"] + sums["testFailCount"] + sums.get("testErrorCount", 0) - errors
    if scored > 0:
        yield Total("pass", sums["testPassCount"] / scored, over_rows=True)
        yield Total("score", sums["score"] / scored, over_rows=True)
    for name, weight in (sums.get("namedScoreWeights") or {}).items():
        # A weighted mean is the plain one only when every row weighs the same.
        if weight and len({result.weights[name] for result in results if name in result.weights}) == 1:
            yield Total(_named(name), sums["namedScores"][name] / weight, over_rows=True)
