"""Pages: Jinja templates that turn rows into one HTML file, which needs nothing outside itself."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from evalsql.errors import unknown
from evalsql.output import charts, layouts, markup
from evalsql.output.queue import Queue, Sample
from evalsql.query.files.catalog import Step
from evalsql.query.origin import ELSEWHERE, Origin
from evalsql.resources import QUERIES, VERSION

SUFFIX = ".html.jinja"
PARTS = layouts.BUILTIN / "page"
# The page of a report or query that has no template of its own.
SECTIONS = layouts.BUILTIN / f"sections{SUFFIX}"
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Section:
    """One query's part of a page."""

    rows: Sequence[Row]
    # How many rows the query has, when `rows` are only the first of them.
    total: int
    # None for ad hoc SQL.
    step: Step | None = None


def render(
    template: Path,
    sections: Mapping[str, Section],
    origin: Origin | None,
    context: Mapping[str, Any],
    notes: Sequence[str] = (),
    samples: Sequence[Sample] = (),
) -> str:
    """The page from this template or, if there is no such file, with a plain section for each query."""
    used = template if template.exists() else SECTIONS
    queries = _Queries(template.parent, sections, origin)
    # No bytecode cache: a file of sentences is also compiled for the text layouts, which escape differently.
    jinja = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader([used.parent, layouts.BUILTIN, PARTS]),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (PARTS / "page.js").read_text(encoding="utf-8")
    jinja.globals |= layouts.FIGURES | {
        "version": VERSION,
        "script": Markup(script),
        "script_digest": b64encode(sha256(script.encode()).digest()).decode(),
        "result_notes": notes,
        "elsewhere": ELSEWHERE,
        "differences": markup.differences,
        "differ_in_spacing": markup.differ_in_spacing,
        "fitting": _fitting,
        "about": queries.about,
        "sql": queries.sql,
        "command": queries.command,
        "chart": queries.chart,
        "review": Queue(samples, origin),
    }
    rows = {name: section.rows for name, section in sections.items()}
    # A query may be called `number` or `chart`. It is then only in `sections`.
    by_name = {name: found for name, found in rows.items() if name not in jinja.globals}
    with layouts.rendering(used):
        return jinja.get_template(used.name).render({**by_name, "sections": rows, "status": None, **context}) + "\n"


def framed(page: str, title: str) -> str:
    """A page inside a notebook, where neither's styles or scripts can reach the other."""
    # Without a base of its own, a link to a section would load the notebook into the frame.
    document = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    quoted = Markup(document.replace("&", "&amp;").replace('"', "&quot;"))
    return Markup(
        '<iframe title="{}" sandbox="allow-scripts" srcdoc="{}" '
        'style="width:100%;height:760px;resize:vertical;border:1px solid #d8dde3;border-radius:6px"></iframe>'
    ).format(title, quoted)


class _Queries:
    """What a template can ask about its queries, by name."""

    def __init__(self, folder: Path, sections: Mapping[str, Section], origin: Origin | None) -> None:
        self._sections, self._origin = sections, origin
        self._charts = _chart_files(folder, sections)
        self._chart_numbers = count()

    def about(self, name: str) -> dict[str, Any]:
        section = self._section(name)
        return {
            "help": section.step.query.help if section.step else "",
            "total": section.total,
            "has_chart": name in self._charts,
            "too_many_to_chart": section.total > charts.MOST_ROWS,
        }

    def sql(self, name: str) -> str:
        step = self._section(name).step
        return self._origin.sql(step) if self._origin and step else ""

    def command(self, name: str, /, **values: Any) -> str:
        """Empty for a private step, which people do not run. The query need not be one of the page's."""
        if not self._origin or name.startswith("_"):
            return ""
        catalog = self._origin.catalog
        step = self._sections[name].step if name in self._sections else catalog.step(catalog.find(name, builtin=True))
        return self._origin.command(step, **values) if step else ""

    def chart(self, name: str, rows: Iterable[Row] | None = None, /, **settings: Any) -> Markup:
        """The chart of this name, drawn from the rows of the query of that name or from these."""
        if name not in self._charts:
            raise unknown("chart", name, self._charts)
        svg = charts.draw(self._charts[name], list(self._section(name).rows if rows is None else rows), settings)
        # Each chart numbers its clip paths and gradients from the start, and ids are shared by the whole page.
        return Markup(re.sub(r'( id="|="url\(#)(?=clip|gradient)', rf"\1chart{next(self._chart_numbers)}-", svg))

    def _section(self, name: str) -> Section:
        if name not in self._sections:
            raise unknown("query on this page called", name, self._sections)
        return self._sections[name]


def _chart_files(folder: Path, sections: Mapping[str, Section]) -> dict[str, Path]:
    """By name: those beside the template, else those beside the page's queries, else the built-in ones."""

    def named(paths: Iterable[Path]) -> dict[str, Path]:
        return {path.name.removesuffix(charts.SUFFIX): path for path in paths}

    found = named(QUERIES.rglob(f"*{charts.SUFFIX}"))
    # An analyst's query does not inherit the chart of a built-in with the same name, whose columns may differ.
    found |= {name: charts.beside(section.step.query) for name, section in sections.items() if section.step}
    found |= named(folder.glob(f"*{charts.SUFFIX}")) if folder != layouts.BUILTIN else {}
    return {name: path for name, path in found.items() if path.is_file()}


def _fitting(rows: Iterable[Row], macro: Callable[[Row], str], megabytes: float) -> list[tuple[Row, str]]:
    """The first rows, each with the HTML that the macro makes of it, for as long as they fit in this size."""
    kept, room = [], megabytes * 1e6
    for row in rows:
        html = macro(row)
        room -= len(html.encode())
        if room < 0:
            break
        kept.append((row, html))
    return kept


def _visible(value: object) -> str:
    text = markup.visible(str(value))
    return Markup(text) if isinstance(value, Markup) else text
