"""Users' text in HTML and SVG: escaped, with nothing hidden, and with the differences between two texts marked."""

import re
from html import escape
from itertools import cycle, pairwise
from unicodedata import category

from markupsafe import Markup

from evalsql.text import control_characters

# A page can show tabs and line ends. The additions are what XML forbids.
_HIDDEN = re.compile("[" + control_characters(but="\t\n\r\u2028\u2029") + r"\ud800-\udfff\ufffe\uffff]")
# Scripts written without spaces are compared by character.
_TOKEN = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+|\s+|.")
_SIGNS = {" ": "␣", "\n": "↵", "\t": "→"}
_MOST_SIGNS = 20


def visible(text: str) -> str:
    """The text with those characters spelled out."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def differ_in_spacing(before: str | None, after: str | None) -> bool:
    return (
        before is not None
        and after is not None
        and before != after
        and "".join(before.split()) == "".join(after.split())
    )


def differences(
    before: str | None, after: str | None, *, cut: bool = False, are_endings: bool = False
) -> tuple[str | None, str | None]:
    """Both texts as HTML, with what only the first has in <del> and only the second in <ins>. None has no marks.

    Texts that were `cut` short end at different words, which is no difference between them. Endings begin at
    different words.
    """
    from rapidfuzz.distance import Indel

    if before is None or after is None:
        return before, after
    old, new = _TOKEN.findall(visible(before)), _TOKEN.findall(visible(after))
    edits = Indel.opcodes(old, new).as_list()
    if cut:
        # The last word may be a part of one, and a space stands before it.
        edits = [edit for edit in edits if edit[1] < len(old) - 2 and edit[3] < len(new) - 2] or edits
    if are_endings:
        edits = [edit for edit in edits if edit[1] > 2 and edit[3] > 2] or edits
    removed = [(start, end) for edit, start, end, _, _ in edits if edit == "delete"]
    added = [(start, end) for edit, _, _, start, end in edits if edit == "insert"]
    return _marked(old, removed, "del"), _marked(new, added, "ins")


def _marked(tokens: list[str], spans: list[tuple[int, int]], tag: str) -> Markup:
    # Pieces between these edges are plain and marked in turn.
    edges = [0]
    for start, end in spans:
        # Changed words that only a space divides read better as one mark.
        if len(edges) > 1 and tokens[edges[-1] : start] in ([], [" "]):
            edges[-1] = end
        else:
            edges += [start, end]
    pieces = ("".join(tokens[start:end]) for start, end in pairwise([*edges, len(tokens)]))
    return Markup("".join(_mark(text, tag) if odd else escape(text) for text, odd in zip(pieces, cycle([False, True]))))


def _mark(text: str, tag: str) -> str:
    """A mark with nothing to see gets signs for its characters, which the style sheet shows and a copy leaves out."""
    if any(category(letter)[0] not in "ZC" for letter in text):
        return f"<{tag}>{escape(text)}</{tag}>"
    signs = "".join(_SIGNS.get(letter) or ascii(letter)[1:-1] for letter in text[:_MOST_SIGNS])
    return f'<{tag} data-signs="{signs}{"…" * (len(text) > _MOST_SIGNS)}">{text}</{tag}>'
