"""promptfoo's JSON and JSON Lines. One file holds every arm: each provider with each prompt."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from evalsql.readers.files import unpacking
from evalsql.readers.harness_run import NoScores, Row, Run
from evalsql.readers.harnesses import case_rows, convert, settings
from evalsql.readers.harnesses.log_files import at, numbered, records
from evalsql.readers.harnesses.promptfoo import assertions, format_2, naming, sums
from evalsql.readers.harnesses.promptfoo.results import Result, read_result
from evalsql.text import counted

_EXPORT = "Export it with a current promptfoo: `promptfoo eval -o results.json`."


def read(path: Path) -> list[Run]:
    export, summary, placed = _open(path)
    prompts = dict(enumerate(summary.get("prompts") or []))
    arms: dict[int, list[Result]] = defaultdict(list)
    for place, result in placed:
        with at(path, place):
            index = int(result["promptIdx"])
            arms[index].append(read_result(result, prompts.get(index, {}).get("raw")))
    if not arms:
        raise NoScores(f"{path} holds no results. {_EXPORT}")
    naming.identify(arms)
    names = naming.arm_names(arms)
    # The same for every arm, though an error leaves a row without its weights.
    weights = {pair for results in arms.values() for result in results for pair in result.weights.items()}
    uneven = {metric for metric, count in Counter(metric for metric, _ in weights).items() if count > 1}
    runs = []
    for index, results in sorted(arms.items()):
        naming.refuse_lookalikes(path, export, results)
        metrics = {name for result in results for name in result.case.scores}
        run = Run(names[index], _rows(results), convert.text(summary.get("timestamp")))
        run.config = _config(export, results[0], prompts.get(index, {}))
        run.contracts = {metric: _contract(metric, results, metric in uneven) for metric in metrics}
        run.totals = list(sums.totals(prompts.get(index, {}).get("metrics"), results, uneven))
        if unchecked := sum(not result.assertions for result in results):
            run.notes.append(f"'{run.arm}' has {counted(unchecked, 'result')} with no assertions, which always pass.")
        runs.append(run)
    return runs


def _rows(results: list[Result]) -> Iterator[Row]:
    for result in results:
        for metric, score in result.case.scores.items():
            row = case_rows.row(result.case.fields, metric, score)
            if metric in result.ungraded:
                row |= {"score": None, "error": result.outage}
            if metric in result.weights:
                row["meta"] = row["meta"] | {"assertion_weight": result.weights[metric]}
            if reason := result.reasons.get(None if metric in ("pass", "score") else metric.removeprefix("named.")):
                row["meta"] = row["meta"] | {"reason": reason}
            yield row


def _contract(metric: str, results: list[Result], is_weighted: bool) -> dict[str, str]:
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


def _open(path: Path) -> tuple[dict[str, Any], dict[str, Any], Iterator[tuple[str, Any]]]:
    """The export, the summary inside it, and the results. JSON Lines has only the last."""
    if not unpacking.head(path).lstrip().startswith((b"{", b"[\n", b"[\r", b"[{")):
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


def _config(export: dict[str, Any], result: Result, prompt: dict[str, Any]) -> dict[str, Any]:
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
