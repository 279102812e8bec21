"""Tracing a line of rendered SQL back to the line of the file that wrote it."""

import re
from collections.abc import Sequence
from typing import Self

from jinja2 import nodes

from evalsql.errors import EvalsqlError
from evalsql.text import control_characters

_MARK = re.compile(r"\0(\d+)\0")
# Text captured by these can be compared or filtered, so it must stay as written.
_CAPTURING = (nodes.Macro, nodes.AssignBlock, nodes.FilterBlock, nodes.CallBlock)
_CONTROL = re.compile("[" + control_characters(but="\t\n") + "]")


class LineError(EvalsqlError):
    """A fault at a line of the file being read; `blamed_on` adds the file."""

    def __init__(self, problem: str, line: int | None) -> None:
        super().__init__(problem)
        self.line = line


class Rendered(str):
    """SQL that knows, for each of its lines, the line of its file."""

    lines: Sequence[int] = ()

    @classmethod
    def of(cls, sql: str, lines: Sequence[int]) -> Self:
        rendered = cls(sql)
        rendered.lines = lines
        return rendered


def file_line(sql: str, line: int) -> int:
    """The file's line for this line of SQL. SQL that no template made is its own file."""
    lines = getattr(sql, "lines", None)
    return int(lines[min(max(line, 1), len(lines)) - 1]) if lines else line


def mark(node: nodes.Node) -> None:
    """Make a template write its line numbers into its output, for `unmark` to take out."""
    for child in node.iter_child_nodes():
        if isinstance(child, nodes.TemplateData):
            numbered = enumerate(child.data.split("\n"), child.lineno)
            child.data = "\n".join(f"\0{number}\0{line}" for number, line in numbered)
        elif not isinstance(child, _CAPTURING):
            mark(child)


def unmark(marked: str) -> Rendered:
    lines = [1]
    for text in marked.split("\n") if "\0" in marked else ():
        lines.append(int(numbers[-1]) if (numbers := _MARK.findall(text)) else lines[-1])
    sql = Rendered.of(_MARK.sub("", marked), lines[1:])
    refuse_control_codes(sql)
    return sql


def refuse_control_codes(sql: str) -> None:
    """They are invisible in an editor, and `show` would send them to a terminal."""
    if found := _CONTROL.search(sql):
        raise LineError(
            f"There is an invisible control character here. Remove it, or write it as chr({ord(found[0])}).",
            file_line(sql, sql.count("\n", 0, found.start()) + 1),
        )
