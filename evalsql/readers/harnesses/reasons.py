"""The keys of `meta` that tell a reader of the review queue why a case got its score."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evalsql.readers.case_fields import REASON_WORDS

_NAMED = re.compile(rf"(?:^|[_ .])(?:{REASON_WORDS}|judge_response)(?:$|[_ .])")
_NOT_OF_A_SCORE = ("finish_", "stop_")
_LETTERS = re.compile(r"\s*\(?([A-Z](?:, ?[A-Z])*)[.)]?\s*")


def about(**values: object) -> dict[str, Any]:
    """Those that are known."""
    return {key: value for key, value in values.items() if value is not None and value != ""}


def joined(texts: Iterable[object]) -> str | None:
    return "\n".join(dict.fromkeys(text.strip() for text in texts if isinstance(text, str) and text.strip())) or None


def among(logged: Mapping[str, Any]) -> str | None:
    """What judges wrote, of all that a task logged beside its scores. Several are each named."""
    found = {
        key: text
        for key, value in logged.items()
        if isinstance(value, str | list) and _NAMED.search(key.lower()) and not key.startswith(_NOT_OF_A_SCORE)
        if (text := joined(value if isinstance(value, list) else [value]))
    }
    return joined(found.values() if len(found) == 1 else (f"{key}: {text}" for key, text in found.items()))


def lettered(answer: object, options: Sequence[object] | str | None) -> str | None:
    """The text of the options that an answer such as B or A,C names. `options` may be a prompt that lists them."""
    if not options or not isinstance(answer, str) or not (found := _LETTERS.fullmatch(answer)):
        return None
    letters, texts = (
        re.findall("[A-Z]", found[1]),
        dict(enumerate(map(str, options))) if isinstance(options, list) else {},
    )
    if isinstance(options, str):
        # Any worked examples come first, so the question's own options are the last to start from A.
        for letter, text in re.findall(r"(?m)^[ \t]*\(?([A-Z])[.):][ \t]+(\S.*)", options):
            if letter == "A" and not options.rstrip().endswith(f"A: {text.rstrip()}"):
                texts = {0: text}
            elif ord(letter) - ord("A") == len(texts):
                texts[len(texts)] = text
    elif answer.strip() in map(str.strip, texts.values()):
        return None
    named = [texts.get(ord(letter) - ord("A"), "").strip() for letter in letters]
    return "; ".join(named) if all(named) and len(texts) > 1 else None


def of_messages(messages: Sequence[Any]) -> dict[str, int]:
    """How often the model spoke, and how many tools it called. Messages that it was given are not its own."""
    own = [each for each in messages if each.get("role") == "assistant" and each.get("source") != "input"]
    return {"turns": len(own), "tool_calls": sum(len(each.get("tool_calls") or ()) for each in own)} if own else {}
