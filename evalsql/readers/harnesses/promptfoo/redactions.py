"""promptfoo exports any long unbroken value as [REDACTED], which makes different tests look like repeats."""

import re
from typing import Any

from evalsql import credentials
from evalsql.readers.harnesses import convert

MARK = "[REDACTED]"
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def hidden(variables: dict[str, Any]) -> list[str]:
    """The variables that were redacted for their looks, and not as credentials."""
    marked = (name for name, value in variables.items() if MARK in (convert.text(value) or ""))
    return [name for name in marked if not credentials.is_named("credential", name)]


def recovered(variables: dict[str, Any], template: str, prompt: str) -> dict[str, Any]:
    """The variables, with those that the prompt as sent gives away."""
    lost = [name for name in hidden(variables) if variables[name] == MARK]
    if not lost:
        return variables
    found, rest = {}, prompt
    text, *pieces = _PLACEHOLDER.split(template)
    for name, after in zip(pieces[::2], pieces[1::2], strict=True):
        if not rest.startswith(text):
            return variables
        rest, text = rest.removeprefix(text), after
        if name not in lost:
            text = str(variables.get(name, "")) + after
            continue
        end = rest.find(after) if after else len(rest)
        found[name], rest = rest[:end], rest[end:]
    return variables | found if rest == text and all(found.values()) else variables
