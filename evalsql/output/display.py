"""Arrow tables as tables in IPython and Jupyter. Their class cannot be extended, so IPython is told how to show it."""

import json
from typing import TYPE_CHECKING, Any

from evalsql.notebook import for_caller, shell
from evalsql.output.media import Terminal
from evalsql.output.tables import plain_table, shown_cell
from evalsql.text import counted, one_line

if TYPE_CHECKING:
    import pyarrow

MOST_ROWS, MOST_COLUMNS = 50, 40


def show_tables_in_notebooks() -> None:
    for media_type, show in (("text/plain", _text), ("text/html", _html)):
        formatter = shell().display_formatter.formatters[media_type]
        # By name, which spares importing pyarrow.
        if "pyarrow.lib.Table" not in formatter:
            formatter.for_type("pyarrow.lib.Table", show)


def _text(table: "pyarrow.Table", printer: Any, _cycle: bool) -> None:
    lines = plain_table(Terminal(), table.column_names[:MOST_COLUMNS], _first_rows(table))
    printer.text("\n".join([*(lines if table.num_columns else ()), *map(one_line, _remarks(table))]))


def _html(table: "pyarrow.Table") -> str:
    from html import escape

    def element(tag: str, text: str) -> str:
        # The classes keep MathJax from reading text between dollar signs as a formula.
        return f'<{tag} class="tex2jax_ignore mathjax_ignore">{escape(one_line(text))}</{tag}>'

    header = "".join(element("th", name) for name in table.column_names[:MOST_COLUMNS])
    rows = ("".join(element("td", shown_cell(value)) for value in row) for row in _first_rows(table))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    remarks = "".join(element("p", remark) for remark in _remarks(table))
    return f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>{remarks}"


def _first_rows(table: "pyarrow.Table") -> list[tuple[Any, ...]]:
    columns = table.slice(0, MOST_ROWS).columns[:MOST_COLUMNS]
    return list(zip(*(column.to_pylist() for column in columns), strict=True))


def _remarks(table: "pyarrow.Table") -> list[str]:
    sizes = ((table.num_rows, MOST_ROWS, "row"), (table.num_columns, MOST_COLUMNS, "column"))
    size = ", ".join(f"first {most} of " * (count > most) + counted(count, noun) for count, most, noun in sizes)
    try:
        notes = json.loads((table.schema.metadata or {}).get(b"notes", b"[]"))
    except ValueError:  # Another library's table may use the key.
        notes = []
    return [f"({size})", *(f"Note: {for_caller(str(each))}" for each in (notes if isinstance(notes, list) else ()))]
