"""The texts that name groups of cases: the keys of --by, and the terms of --where."""

import json
import re
from typing import NamedTuple

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_TERM = (
    rf'\s*({_QUOTED}|[^\s=<>!"][^=<>!"]*?)\s*(<=|>=|!=|==?|<|>)\s*({_QUOTED}|[^\s"].*?)(?:\s+(?:and|AND)\s+(?=\S)|\s*$)'
)
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
MOST_PARTS = 20


class Term(NamedTuple):
    name: str
    operator: str
    # None for the cases that have no value.
    value: str | float | None


def keys(text: str) -> list[str]:
    """The names between commas. There are none if it is one name."""
    names = list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
    return names if "," in text and len(names) <= MOST_PARTS else []


def terms(text: str) -> list[Term]:
    """The terms of a condition such as `lang=de and tokens>500`. There are none if it is not one."""
    found: list[Term] = []
    pattern, position = re.compile(_TERM), 0
    while position < len(text):
        if len(found) == 2 * MOST_PARTS or not (match := pattern.match(text, position)):
            return []
        name, operator, value = match[1], match[2].replace("==", "="), match[3]
        if operator in ("=", "!="):
            found.append(Term(_unquoted(name), operator, None if value == "null" else _unquoted(value)))
        elif re.fullmatch(_NUMBER, value):
            found.append(Term(_unquoted(name), operator, float(value)))
        else:
            return []
        position = match.end()
    return found


def printable(condition: str) -> str:
    """The same condition, in characters that survive a terminal. Any other can only stand inside its quotes."""
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in condition).replace(
        "\x7f", "\\u007f"
    )


def _unquoted(word: str) -> str:
    return json.loads(word).encode(errors="replace").decode() if word.startswith('"') else word
