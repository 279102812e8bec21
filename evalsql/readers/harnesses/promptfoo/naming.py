"""Which case and which arm a result is of. promptfoo gives neither an id."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from evalsql.readers.harnesses import convert, settings
from evalsql.readers.harnesses.log_files import fault
from evalsql.readers.harnesses.promptfoo.results import Result

LABEL_LENGTH = 60


def identify(arms: dict[int, list[Result]]) -> None:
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
            case_id = variables[: convert.SHORT_DIGEST]
            if variables in ambiguous:
                case_id += f"-{convert.digest(result.variant)[:6]}"
            result.case.fields |= {"case_id": case_id, "repeat": repeats[case_id]}
            repeats[case_id] += 1


def refuse_lookalikes(path: Path, export: dict[str, Any], results: list[Result]) -> None:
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


def arm_names(arms: dict[int, list[Result]]) -> dict[int, str]:
    """The provider; with the prompt where there are several; with the arm's number where that is not enough."""
    prompts = {index: settings.arm_name(first.prompt) for index, (first, *_) in arms.items()}
    names = {}
    for index, (first, *_) in arms.items():
        provider, prompt = settings.arm_name(first.provider["label"]), " ".join(prompts[index].split())[:LABEL_LENGTH]
        names[index] = f"{provider} | {prompt.rstrip()}" if len(set(prompts.values())) > 1 else provider
    uses = Counter(names.values())
    return {index: f"{name} #{index}" if uses[name] > 1 else name for index, name in names.items()}
