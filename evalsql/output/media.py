"""The two media for people, the terminal and Markdown: how each escapes text and draws a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from evalsql.text import one_line

# Column widths come from this many rows, so that a long table streams.
ROWS_MEASURED = 2000
_COLOURS = {"good": "green", "bad": "red", "open": "yellow"}
# These are compiled on first use, which spares the terminal.
# Underscores inside a word, as in most ids, mean nothing to Markdown.
_MARKDOWN_SIGNS = r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )|:(?=//)|(?<=www)\."
_MAYBE_MARKDOWN = r"[^A-Za-z0-9 .,/+-]|www"
_MENTIONS = r"(?<!\w)[@#](?=\w)"


class Terminal:
    def __init__(self, *, colour: bool = False) -> None:
        self._colour = colour

    def text(self, text: str) -> str:
        return text if text.isprintable() else one_line(text)

    def strong(self, text: str, tone: str = "") -> str:
        import click

        return click.style(self.text(text), bold=True, fg=_COLOURS.get(tone)) if self._colour else self.text(text)

    def code(self, text: str) -> str:
        return f"`{self.text(text)}`"

    def fold(self, title: str) -> str:
        return self.strong(title)

    def unfold(self) -> str:
        return ""

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool]) -> Iterator[str]:
        """Lines of aligned columns. Without a header, the first column labels the rows."""
        cells = map(self._cells, chain([header] if header else [], rows))
        measured = list(islice(cells, ROWS_MEASURED))
        widths = [max(map(width, column)) for column in zip(*measured, strict=True)]
        aligned = "  ".join(f"%{size if right else -size}s" for size, right in zip(widths, numeric, strict=False))
        for number, row in enumerate(chain(measured, cells)):
            line = aligned % tuple(row)
            yield (line if line.isascii() else "  ".join(map(_padded, row, widths, numeric))).rstrip()
            if header and number == 0:
                yield "  ".join("-" * size for size in widths)

    def _cells(self, row: Sequence[str]) -> Sequence[str]:
        return row if "".join(row).isprintable() else [one_line(cell) for cell in row]


class Markdown:
    def text(self, text: str) -> str:
        escaped = re.sub(_MARKDOWN_SIGNS, r"\\\g<0>", one_line(text))
        # A word joiner keeps "@name" and "#12" in a pull request comment from notifying anyone.
        return re.sub(_MENTIONS, r"\g<0>&#8288;", escaped)

    def strong(self, text: str, tone: str = "") -> str:
        return f"**{self.text(text)}**"

    def code(self, text: str) -> str:
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {one_line(text)} {fence}" if "`" in text else f"`{one_line(text)}`"

    def fold(self, title: str) -> str:
        """Opens a part that a reader expands with a click."""
        from html import escape

        return f"<details><summary>{escape(one_line(title))}</summary>"

    def unfold(self) -> str:
        return "</details>"

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool]) -> Iterator[str]:
        yield self._row(header or [""] * len(numeric))
        yield "|" + "|".join("---:" if right else "---" for right in numeric) + "|"
        yield from map(self._row, rows)

    def _row(self, cells: Sequence[str]) -> str:
        # One look at the whole row spares most rows the escaping of each cell.
        is_plain = not re.search(_MAYBE_MARKDOWN, " ".join(cells))
        return "| " + " | ".join(cells if is_plain else map(self.text, cells)) + " |"


Medium = Terminal | Markdown


def width(text: str) -> int:
    """The terminal cells that text takes."""
    # Everything below the combining accents, and the box drawing of our own plots, is one cell wide.
    if text.isascii() or all(letter < "\u0300" or "\u2500" <= letter <= "\u25cf" for letter in text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, size: int, right: bool) -> str:
    padding = " " * (size - width(text))
    return padding + text if right else text + padding
