"""Users' text in HTML and SVG: escaped, with nothing hidden, and with the differences between two texts marked."""

import re
from html import escape

from markupsafe import Markup

# Control characters but tabs and line ends, the overrides that reorder text, and what XML forbids.
_HIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Scripts written without spaces are compared by character.
_TOKEN = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+|\s+|.")


def visible(text: str) -> str:
    """The text with those characters spelled out."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def differences(before: str | None, after: str | None) -> tuple[str | None, str | None]:
    """Both texts as HTML, with what only the first has in <del> and only the second in <ins>. None has no marks."""
    from rapidfuzz.distance import Indel

    if before is None or after is None:
        return before, after
    old, new = _TOKEN.findall(visible(before)), _TOKEN.findall(visible(after))
    edits = Indel.opcodes(old, new).as_list()
    removed = [(start, end) for edit, start, end, _, _ in edits if edit == "delete"]
    added = [(start, end) for edit, _, _, start, end in edits if edit == "insert"]
    return _marked(old, removed, "del"), _marked(new, added, "ins")


def _marked(tokens: list[str], spans: list[tuple[int, int]], tag: str) -> Markup:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [escape("".join(tokens[done:start])), f"<{tag}>{escape(''.join(tokens[start:end]))}</{tag}>"]
        done = end
    html = "".join([*pieces, escape("".join(tokens[done:]))])
    # Changed words that only a space divides read better as one mark.
    return Markup(re.sub(f"</{tag}>( ?)<{tag}>", r"\1", html))
