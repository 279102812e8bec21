"""Users' text in HTML and SVG: escaped, with nothing hidden, and with the differences between two texts marked."""

import re
from itertools import groupby

from markupsafe import Markup, escape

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
    removed, added = [False] * len(old), [False] * len(new)
    for edit in Indel.editops(old, new):
        if edit.tag == "delete":
            removed[edit.src_pos] = True
        else:
            added[edit.dest_pos] = True
    return _marked(old, removed, "del"), _marked(new, added, "ins")


def _marked(tokens: list[str], changed: list[bool], tag: str) -> Markup:
    # A space between two changed words joins them into one mark, which is easier to read.
    for position in range(1, len(tokens) - 1):
        if changed[position - 1] and changed[position + 1] and tokens[position] == " ":
            changed[position] = True
    pieces, start = [], 0
    for is_changed, run in groupby(changed):
        end = start + len(list(run))
        text = escape("".join(tokens[start:end]))
        pieces.append(f"<{tag}>{text}</{tag}>" if is_changed else text)
        start = end
    return Markup("".join(pieces))
