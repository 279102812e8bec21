"""The texts that name groups of cases: the keys of --by, and the terms of --where."""

import json
import re
from typing import NamedTuple

from evalsql.errors import EvalsqlError

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_TERM = (
    rf'\s*({_QUOTED}|[^\s=<>!"][^=<>!"]*?)\s*(<=|>=|!=|==?|<|>)\s*({_QUOTED}|[^\s"].*?)(?:\s+(?:and|AND)\s+(?=\S)|\s*$)'
)
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_KEY = rf'\s*({_QUOTED}|[^\s,"][^,]*?)(?::(exact|[2-9]|[1-9]\d))?\s*(?:,|$)'
EXACT = ":exact"
DEFAULT_BINS = 4
MOST_KEYS = 10
MOST_TERMS = 40


class Key(NamedTuple):
    name: str
    # How many ranges its numbers are cut into. With 0, each value is a group as it stands, even a list.
    bins: int


class Term(NamedTuple):
    name: str
    operator: str
    # None for the cases that have no value.
    value: str | float | None


def keys(text: str) -> list[Key]:
    """The keys of a text such as `lang,tokens:8`. Where the text could also be one column's name, that comes first."""
    whole = Key(text, 0 if text == "slice" else DEFAULT_BINS)
    matches = list(re.finditer(_KEY, text))
    if "".join(match[0] for match in matches) != text:
        return [whole]
    found = [Key(_unquoted(match[1]), _bins(match[1], match[2])) for match in matches]
    if len(found) > MOST_KEYS:
        raise EvalsqlError(f"--by takes at most {MOST_KEYS} keys. To search many columns, use `evalsql run explain`.")
    is_unambiguous = len(found) == 1 and (found[0].name == text or text.endswith(EXACT))
    return found if is_unambiguous else [whole, *dict.fromkeys(found)]


def exactly(name: str) -> str:
    """The --by that makes one group of each value of this column."""
    return json.dumps(name, ensure_ascii=False) + EXACT


def _bins(name: str, given: str | None) -> int:
    if given == "exact" or name == "slice":
        return 0
    return int(given or DEFAULT_BINS)


def terms(text: str) -> list[Term]:
    """The terms of a condition such as `lang=de and tokens>500`. There are none if it is not one."""
    found: list[Term] = []
    pattern, position = re.compile(_TERM), 0
    while position < len(text):
        if len(found) == MOST_TERMS or not (match := pattern.match(text, position)):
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
