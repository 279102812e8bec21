"""How evalsql's own messages speak of flags. It is read from the source, so that there is no list to keep."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Stands for a flag or a value that is filled in when the message is made.
FILLED = "*"
FLAG = r"--[a-z]+(?:-[a-z]+)*(?![\w-])"
_PACKAGE = Path(__file__).parent.parent
_JOINT = r"""["']\s*(?:(?:\|\||~|\+)\s*|\n\s*)f?["']"""
_FILLED_FLAG = r"--\{\w+\}[\w-]*|\{+[^{}\n]*\bflags?\b[^{}\n]*\}+"


@dataclass(frozen=True)
class Phrases:
    # Each flag with the word before it, and with the word after it.
    before: set[tuple[str, str]]
    after: set[tuple[str, str]]
    # The names that are declared as a parameter, a field or an argument, and the booleans among them.
    keywords: set[str]
    switches: set[str]
    # The words that stand alone in quotes, as the values of a choice do.
    values: set[str]


@cache
def phrases() -> Phrases:
    # In a checkout `queries` is a link, which a search from above does not follow.
    paths = {*_PACKAGE.rglob("*.py"), *(_PACKAGE / "queries").rglob("*"), *(_PACKAGE / "ingest").rglob("*.sql")}
    wanted = (path for path in paths if path.suffix in (".py", ".sql", ".jinja") and path.parent.name != "notebook")
    source = "\n".join(path.read_text(encoding="utf-8") for path in sorted(wanted))
    prose = " ".join(re.sub(_FILLED_FLAG, "--filled", re.sub(_JOINT, "", source)).split())
    before, after = set(), set()
    for found in re.finditer(FLAG, prose):
        flag = FILLED if found[0] == "--filled" else found[0]
        before.add((word_before(prose, found.start()), flag))
        is_filled = re.match(r""" ?['"]? ?(\|\||~)| ['"]?[{$%]""", prose[found.end() : found.end() + 6])
        after.add((flag, FILLED if is_filled else word_after(prose, found.end())))
    switches = re.findall(r'\b(\w+)(?: = \{ type = "bool"|", "bool"|: bool\b)', source)
    declared = re.findall(r'\b(\w+)(?: = \{ |: [A-Za-z"]+[^\n=]* = )|[a-z]\(\s*"(\w+)", ', source)
    keywords = {*switches, *(name for names in declared for name in names)}
    return Phrases(before, after, keywords, set(switches), set(re.findall(r"""["']([a-z]\w*)["']""", source)))


def word_before(text: str, position: int) -> str:
    """Empty where a sentence, a bracket or a list starts."""
    found = re.search(r"(\w+),? $", text[max(position - 40, 0) : position])
    return found[1].lower() if found else ""


def word_after(text: str, position: int) -> str:
    found = re.match(r" (\w+)", text[position : position + 40])
    return found[1] if found else ""
