"""A sample's requests, and for multiple choice the option that each metric picked, which lm-eval does not log."""

from collections.abc import Callable, Iterable
from operator import truediv
from typing import Any

from evalsql.readers.harnesses import reasons

# How each multiple-choice metric scales an option's log-likelihood before it picks the largest.
_OPTION_SIZES: dict[str, Callable[[str], int]] = {
    "acc": lambda option: 1,
    "acc_norm": len,
    "acc_bytes": lambda option: len(option.encode()),
}


def chosen(sample: dict[str, Any], shared: dict[str, Any], delimiter: str) -> dict[str, dict[str, Any]]:
    """By metric, the fields that say what was picked. `output` is spelled as the target is: by index or by text."""
    if not (asked := option_count(sample)):
        return {}
    likelihoods = [float(response[0]) for response in sample["filtered_resps"][:asked]]
    options = [_argument(request, 1).removeprefix(delimiter) for request in requests(sample)]
    target, texts = str(sample.get("target")), _texts(sample, options[:asked])
    by_text = not target.isdigit() and len(set(options)) > 1
    picks = {}
    for metric, size in _OPTION_SIZES.items():
        if metric == "acc" or metric in sample:
            scaled = list(map(truediv, likelihoods, (size(option) or 1 for option in options)))
            picks[metric] = scaled.index(max(scaled))
    right = _right(target, options[:asked], picks["acc"], sample.get("acc"))
    expected = texts[right] if right is not None and texts[right] != target else None
    fields = {}
    for metric, best in picks.items():
        output = options[best] if by_text else str(best)
        about = reasons.about(expected_option=expected, output_option=texts[best] if texts[best] != output else None)
        fields[metric] = {"output": output, "meta": shared["meta"] | about}
    return fields


def _right(target: str, options: list[str], picked: int, score: object) -> int | None:
    """A target of digits is an index, unless it is an option's own text. Then only the score can tell."""
    fitting = {index for index, option in enumerate(options) if target in (option, str(index))}
    if len(fitting) > 1 and score in (0, 1):
        fitting = {each for each in fitting if (each == picked) == score}
    return fitting.pop() if len(fitting) == 1 else None


def _texts(sample: dict[str, Any], options: list[str]) -> list[str]:
    contexts = [str(_argument(request, 0)) for request in requests(sample)][: len(options)]
    if len(set(options)) == 1:
        # As in WinoGrande, the options end the contexts, and share one continuation.
        words = [context.split(" ") for context in contexts]
        start = next((at for at, each in enumerate(zip(*words, strict=False)) if len(set(each)) > 1), -1)
        return [" ".join(own[start:]) for own in words]
    return [reasons.lettered(option, contexts[0]) or option for option in options]


def written(sample: dict[str, Any], answer: object) -> dict[str, Any]:
    """The options' texts, where the model wrote a letter."""
    target = sample.get("target")
    if not isinstance(target, str) or len(target) > 4 or not (asked := list(requests(sample))):
        return {}
    prompt = str(_argument(asked[0], 0))
    if not (expected := reasons.lettered(target, prompt)):
        return {}
    return reasons.about(expected_option=expected, output_option=reasons.lettered(answer, prompt))


def option_count(sample: dict[str, Any]) -> int:
    """How many options a multiple-choice case has. 0 for any other."""
    responses = sample["filtered_resps"]
    if len(responses) < 2 or not isinstance(responses[0], list) or len(responses[0]) != 2:
        return 0
    # For mutual information the options are asked a second time, without the question.
    return len(responses) // 2 if "acc_mutual_info" in sample else len(responses)


def requests(sample: dict[str, Any]) -> Iterable[Any]:
    """Requests and their arguments are lists before 0.4.3, and objects since."""
    logged = sample.get("arguments", [])
    return logged.values() if isinstance(logged, dict) else list(logged)


def _argument(request: Any, index: int) -> Any:
    return request[f"arg_{index}" if isinstance(request, dict) else index]
