"""Layouts: Jinja templates that turn rows into a page of text, for the terminal and Markdown alike."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from evalsql.output import figures
from evalsql.output.media import Markdown, Medium
from evalsql.query.files.query_files import QueryFileError, blamed_on
from evalsql.query.origin import Origin
from evalsql.query.templates.cache import bytecode_cache
from evalsql.resources import QUERIES
from evalsql.text import counted, opening, some_of

SUFFIX = ".text.jinja"
BUILTIN = QUERIES / "reports"
# What every layout and page can call.
FIGURES: dict[str, Callable[..., Any]] = {
    "adjustment": {"holm": "Holm", "bh": "Benjamini-Hochberg"}.get,
    "amount": figures.amount,
    "change": figures.change,
    "counted": counted,
    "interval": figures.interval,
    "number": figures.number,
    "opening": opening,
    "p_value": figures.p_value,
    "percent": figures.percent,
    "plot": figures.plot,
    "reach": figures.reach,
    "score": figures.score,
    "some_of": some_of,
    "sparkline": figures.sparkline,
    "unit": figures.unit,
}


class Laid(str):
    """Text that is already in the medium's form. All else that a layout prints is escaped."""


def note_lines(notes: Sequence[str], medium: Medium) -> list[str]:
    """What closes every layout, so that none can leave it out."""
    return [medium.strong("Notes.", "open"), *(f"- {medium.text(message)}" for message in notes)]


@contextmanager
def rendering(path: Path) -> Iterator[None]:
    """A template's failure becomes an error that names its file."""
    with blamed_on(path):
        try:
            yield
        except (jinja2.TemplateRuntimeError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise QueryFileError(path, f"Jinja cannot render this: {error}") from None


def exported(path: Path, name: str, context: Mapping[str, Any]) -> Any:
    """What a template sets this name to."""
    jinja = SandboxedEnvironment(loader=jinja2.FileSystemLoader(path.parent), undefined=jinja2.StrictUndefined)
    with rendering(path):
        return getattr(jinja.get_template(path.name).make_module(dict(context)), name, None)


def render(
    layout: Path, medium: Medium, context: Mapping[str, Any], notes: Sequence[str] = (), origin: Origin | None = None
) -> str:
    def table(header: Sequence[str], rows: Iterable[Sequence[Any]], align: str = "") -> Laid:
        """`align` has an l or an r for each column."""
        cells = ([str(cell) for cell in row] for row in rows)
        return Laid("\n".join(medium.table(header, cells, [side == "r" for side in align.ljust(len(header))])))

    def records(rows: Sequence[Mapping[str, Any]]) -> Laid:
        from evalsql.output.tables import plain_table

        return Laid(
            "\n".join(plain_table(medium, list(rows[0]), (tuple(row.values()) for row in rows))) if rows else ""
        )

    @jinja2.pass_context
    def escaped(_context: object, value: object) -> str:
        return value if isinstance(value, Laid) else medium.text(str(value))

    jinja = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader([layout.parent, BUILTIN]),
        bytecode_cache=bytecode_cache(),
        undefined=jinja2.StrictUndefined,
        finalize=escaped,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= FIGURES | {
        "markdown": isinstance(medium, Markdown),
        "strong": lambda text, tone="": Laid(medium.strong(str(text), tone)),
        "code": lambda text: Laid(medium.code(str(text))),
        "table": table,
        "fold": lambda title: Laid(medium.fold(str(title))),
        "unfold": lambda: Laid(medium.unfold()),
        "records": records,
    }
    if origin:
        jinja.globals["command"] = replace(origin, hides_paths=isinstance(medium, Markdown)).command_named
    with rendering(layout):
        page = jinja.get_template(layout.name).render(context)
    if notes:
        page += "\n\n" + "\n".join(note_lines(notes, medium))
    return re.sub(r"\n{3,}", "\n\n", page).strip("\n") + "\n"
