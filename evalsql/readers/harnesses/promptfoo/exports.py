"""promptfoo's JSON and JSON Lines. One file holds every arm: each provider with each prompt."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from evalsql.credentials import masked
from evalsql.readers.files.unpacking import opened
from evalsql.readers.harness_run import NoScores, Row, Run, Total
from evalsql.readers.harnesses import fields, settings, shapes
from evalsql.readers.harnesses.fields import Case
from evalsql.readers.harnesses.log_files import at, fault, numbered, records
from evalsql.readers.harnesses.promptfoo import assertions, explanations, format_2, redactions
from evalsql.text import counted

LABEL_LENGTH = 60
_EXPORT = "Export it with a current promptfoo: `promptfoo eval -o results.json`."


@dataclass
class _Result:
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


def read(path: Path) -> list[Run]:
    export, summary, placed = _open(path)
    prompts = dict(enumerate(summary.get("prompts") or []))
    arms: dict[int, list[_Result]] = defaultdict(list)
    for place, result in placed:
        with at(path, place):
            index = int(result["promptIdx"])
            arms[index].append(_result(result, prompts.get(index, {}).get("raw")))
    if not arms:
        raise NoScores(f"{path} holds no results. {_EXPORT}")
    _identify(arms)
    names = _arm_names(arms)
    # The same for every arm, though an error leaves a row without its weights.
    weights = {pair for results in arms.values() for result in results for pair in result.weights.items()}
    uneven = {metric for metric, count in Counter(metric for metric, _ in weights).items() if count > 1}
    runs = []
    for index, results in sorted(arms.items()):
        _refuse_lookalikes(path, export, results)
        metrics = {name for result in results for name in result.case.scores}
        run = Run(names[index], _rows(results), fields.text(summary.get("timestamp")))
        run.config = _config(export, results[0], prompts.get(index, {}))
        run.contracts = {metric: _contract(metric, results, metric in uneven) for metric in metrics}
        run.totals = list(_totals(prompts.get(index, {}).get("metrics"), results, uneven))
        if unchecked := sum(not result.assertions for result in results):
            run.notes.append(f"'{run.arm}' has {counted(unchecked, 'result')} with no assertions, which always pass.")
        runs.append(run)
    return runs


def _rows(results: list[_Result]) -> Iterator[Row]:
    for result in results:
        for metric, score in result.case.scores.items():
            row = fields.row(result.case.fields, metric, score)
            if metric in result.ungraded:
                row |= {"score": None, "error": result.outage}
            if metric in result.weights:
                row["meta"] = row["meta"] | {"assertion_weight": result.weights[metric]}
            if reason := result.reasons.get(None if metric in ("pass", "score") else metric.removeprefix("named.")):
                row["meta"] = row["meta"] | {"reason": reason}
            yield row


def _contract(metric: str, results: list[_Result], is_weighted: bool) -> dict[str, str]:
    in_order = sorted(results, key=lambda result: result.position)
    tests = {result.case.fields["case_id"]: result for result in in_order if metric in result.case.scores}
    name = None if metric == "score" else metric
    contract = assertions.contract(
        {case: assertions.controls(each.test, each.assertions, name) for case, each in tests.items()}
    )
    own = metric.removeprefix("named.") if metric in ("named.pass", "named.score") else metric
    feeding = [each for result in tests.values() for each in result.assertions if own in each["feeds"]]
    if direction := "higher" if metric in ("pass", "score") else assertions.direction(own, feeding):
        contract["direction"] = direction
    if metric == "pass":
        contract["unit"] = "fraction"
    if is_weighted:
        contract["formula"] = "sum(score * assertion_weight) / sum(assertion_weight)"
    return contract


def _refuse_lookalikes(path: Path, export: dict[str, Any], results: list[_Result]) -> None:
    """Results with redacted variables are repeats only if nothing says otherwise."""
    options = (export.get("runtimeOptions"), (export.get("config") or {}).get("evaluateOptions"))
    stated = [int(each["repeat"]) for each in options if each and each.get("repeat")]
    sent = defaultdict(set)
    for result in (result for result in results if result.redacted):
        shared = result.case.fields
        sent[shared["case_id"]].add(shared["meta"].get("prompt_digest"))
        if len(sent[shared["case_id"]]) > 1 or (export and shared["repeat"] >= max(stated, default=1)):
            raise fault(
                path,
                "",
                f"promptfoo redacted the variable '{result.redacted[0]}', so different tests look alike. "
                "Give each test a description, or a short id among its variables, and run it again.",
            )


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
    if str(summary["version"]) == "2" and "table" in summary:
        summary = format_2.upgraded(summary)
    elif str(summary["version"]) != "3":
        raise NoScores(f"{path} is in promptfoo's format {summary['version']}, and only 2 and 3 are read. {_EXPORT}")
    return first, summary, numbered(summary["results"], "result")


def _result(result: dict[str, Any], template: str | None) -> _Result:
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
        "prompt_digest": fields.digest(str(result["prompt"]["raw"])),
    }
    meta = settings.labels(variables, about, are_content=True) | settings.labels(test.get("metadata"))
    meta = explanations.counts(response) | meta
    # Variables fill a provider's templates as well as the prompt's, so they can hold its key.
    shown = {name: "[secret]" if shapes.is_named("credential", name) else value for name, value in variables.items()}
    shared = {
        "slice": fields.text(meta.get("slice", meta.get("category"))),
        "input": fields.canonical(shown),
        "input_digest": fields.digest(fields.canonical(whole)),
        "expected": "\n".join(_spell(assertion) for assertion in listed) or None,
        "output": fields.text(response.get("output")),
        "error": fields.text(result.get("error") or "error") if errored else None,
        "tokens_in": fields.count(tokens.get("prompt")),
        "tokens_out": fields.count(tokens.get("completion")),
        "latency_ms": fields.number(result.get("latencyMs")) if fresh else None,
        "cost": fields.number(response.get("cost")),
        "meta": meta,
    }
    provider = result["provider"]
    scores, weights = _scores(result, listed, variables, errored)
    outage, affected = _outage(grading, listed, variables)
    return _Result(
        Case(shared, scores),
        int(result["testIdx"]),
        {"id": provider["id"], "label": provider.get("label") or provider["id"]},
        result["prompt"].get("label") or "",
        fields.canonical([test.get("description"), shared["expected"]]),
        test,
        listed,
        weights,
        {metric: scores[metric] or 0 for metric in affected if metric in scores and not errored},
        outage,
        redactions.hidden(whole),
        {} if errored else explanations.by_metric(result, listed, variables),
    )


def _spell(assertion: dict[str, Any]) -> str:
    value = fields.text(assertion.get("value", assertion.get("threshold")))
    if value and value.startswith("file://"):
        value = settings.portable(value)
    elif value and assertion["type"].endswith("webhook"):
        value = masked(value)
    return f"{assertion['type']}: {value}" if value else str(assertion["type"])


def _scores(
    result: dict[str, Any], listed: list[dict[str, Any]], variables: dict[str, Any], errored: bool
) -> tuple[dict[str, float | None], dict[str, float]]:
    """Each metric's score, and each named score's weight."""
    if errored:
        return dict.fromkeys(["pass", "score", *(_named(name) for each in listed for name in each["feeds"])]), {}
    grading = result.get("gradingResult") or {}
    stated, parts = grading.get("namedScoreWeights") or {}, grading.get("componentResults") or []
    counts = Counter(assertions.metric_of(part.get("assertion"), variables) for part in parts if part)
    scores = {"pass": fields.number(result["success"]), "score": fields.number(result["score"])}
    weights = {}
    for name, value in (result.get("namedScores") or {}).items():
        score, weight = fields.number(value), float(stated.get(name, counts[name] or 1))
        # Before it recorded weights, promptfoo gave the sum over a test's assertions.
        scores[_named(name)] = score if score is None or name in stated else score / weight
        weights[_named(name)] = weight
    return scores, weights


def _outage(
    grading: dict[str, Any], listed: list[dict[str, Any]], variables: dict[str, Any]
) -> tuple[str | None, set[str]]:
    """What a grader that failed said, and the metrics that needed it. promptfoo counts this as a failed assertion."""
    parts = [part for part in grading.get("componentResults") or [grading] if part]
    failed = [part for part in parts if (part.get("metadata") or {}).get("graderError")]
    affected = set()
    for assertion in (part.get("assertion") or {} for part in failed):
        affected |= set(map(_named, assertions.fed_by(assertion, listed, variables))) | (
            set() if assertion.get("weight") == 0 else {"pass", "score"}
        )
    return (f"The grader failed: {failed[0].get('reason')}" if failed else None), affected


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


def _totals(sums: dict[str, Any] | None, results: list[_Result], uneven: set[str]) -> Iterator[Total]:
    """promptfoo's sums over rows, less the rows that are unscored here, which it counts as failures."""
    if not sums:
        return
    errors = sum(result.case.fields["error"] is not None for result in results)
    rows = sums["testPassCount"] + sums["testFailCount"] + sums.get("testErrorCount", 0) - errors
    weights = (sums.get("namedScoresCount") or {}) | (sums.get("namedScoreWeights") or {})
    stated = {"pass": (sums["testPassCount"], rows), "score": (sums["score"], rows)}
    stated |= {_named(name): (total, weights.get(name)) for name, total in (sums.get("namedScores") or {}).items()}
    metrics = {metric for result in results for metric in result.case.scores}
    for metric, (total, weight) in stated.items():
        if fields.number(total) is None:
            continue
        if metric not in metrics and weight is None:
            # A derived metric is a figure, not a sum.
            yield Total(metric, total)
            continue
        lost = [(each.ungraded[metric], each.weights.get(metric, 1)) for each in results if metric in each.ungraded]
        if (left := (weight or 0) - sum(share for _, share in lost)) > 1e-9:
            mean = (total - sum(score * share for score, share in lost)) / left
            yield Total(metric, mean, over_rows=metric not in uneven)
