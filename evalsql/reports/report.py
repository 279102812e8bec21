"""A report's rows, and each form they can be written in."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from evalsql.errors import EvalsqlError, unknown
from evalsql.location import Location
from evalsql.output import layouts, saving
from evalsql.output.media import Markdown, Terminal
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import resolve
from evalsql.query.origin import Origin
from evalsql.reports.definition import Definition
from evalsql.session import Session, open_session
from evalsql.text import without_notes

if TYPE_CHECKING:
    from evalsql.output.queue import Sample

ONE_QUERY_FORMATS = ("csv", "parquet", "svg")
Rows = list[dict[str, Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Report(Mapping[str, Rows]):
    """Maps each query that ran to its rows. Printing it gives the terminal view, and a notebook shows the page."""

    FORMATS: ClassVar[tuple[str, ...]] = ("table", "markdown", "json", "jsonl", "yaml", "html")

    definition: Definition
    origin: Origin
    sections: Mapping[str, Rows]
    # The rows that only the page shows. None when the report was made for another format.
    page_sections: Mapping[str, Rows] | None
    # What bears on the meaning of the rows, such as a metric that was left out.
    notes: list[str]
    # The cases that the page holds. With None, they are read when it is rendered, from what `remake` makes.
    samples: Sequence["Sample"] | None = ()
    remake: Callable[[], "Report"] | None = None

    @property
    def parameters(self) -> Mapping[str, Any]:
        return {name: self.origin.values[name] for name in self.definition.parameters}

    def __getitem__(self, query: str) -> Rows:
        return self.sections[query]

    def __iter__(self) -> Iterator[str]:
        return iter(self.sections)

    def __len__(self) -> int:
        return len(self.sections)

    def __repr__(self) -> str:
        return self.render("table")

    def _repr_html_(self) -> str | None:
        from evalsql.output import pages

        return None if self.page_sections is None else str(pages.framed(self._page(), self.definition.name))

    def render(self, format: str, *, colour: bool = False) -> str:
        """The report as table, markdown, json, jsonl, yaml or html."""
        if format in ("table", "markdown"):
            layout = self.definition.template(layouts.SUFFIX)
            return layouts.render(
                layout if layout.exists() else layouts.BUILTIN / f"sections{layouts.SUFFIX}",
                Terminal(colour=colour) if format == "table" else Markdown(),
                {**self.sections, "sections": self.sections, "params": self.parameters},
                self.notes,
                self.origin,
            )
        if format == "html":
            return self._page()
        if format not in self.FORMATS:
            raise unknown("report format", format, self.FORMATS)
        from evalsql.output.values import as_yaml, plain

        if format == "jsonl":
            sections = {**self, self._notes_key(self): [{"note": message} for message in self.notes]}
            rows = ({"query": query, **row} for query, rows in sections.items() for row in rows)
            return "".join(json.dumps(plain(row), ensure_ascii=False) + "\n" for row in rows)
        document = plain(self._document(), self.definition.unknown)
        return as_yaml(document) if format == "yaml" else json.dumps(document, ensure_ascii=False, indent=2) + "\n"

    def save(self, path: str | Path) -> None:
        """Write the report in the format that the extension stands for."""
        text = self.render(self.format_for(None, Path(path)))
        with saving.atomically(Path(path)) as out:
            out.write(text.encode())

    @classmethod
    def format_for(cls, named: str | None, path: Path | None) -> str:
        """The format named or implied by the file. Those that hold a single table get a pointer to `run`."""
        if (wanted := named or (path and saving.EXTENSIONS.get(path.suffix.lower()))) in ONE_QUERY_FORMATS:
            raise EvalsqlError(
                f"A report is several tables, and {wanted} holds one. Write one query with `evalsql run`, such as "
                f"`evalsql run discordance BASELINE CANDIDATE -o slices.{wanted}` (`evalsql list` shows them all), "
                "or write the report as .html, .md, .json or .yaml."
            )
        return saving.choose_format(named, path, cls.FORMATS)

    def _document(self) -> dict[str, Any]:
        """What its JSON and YAML hold."""
        document = self[self.definition.document][0] if self.definition.document else self.sections
        return {**document, **({self._notes_key(document): self.notes} if self.notes else {})}

    @staticmethod
    def _notes_key(taken: Mapping[str, Any]) -> str:
        """An analyst's query or column may have the plain name."""
        return "evalsql_notes" if "notes" in taken else "notes"

    def _page(self) -> str:
        from evalsql.output import pages

        definition = self.definition
        if self.page_sections is None:
            raise EvalsqlError("This report was made for another format. Make it again without `format`.")
        sections = {
            name: pages.Section(rows, len(rows), definition.steps[name])
            for name, rows in {**self.sections, **self.page_sections}.items()
        }
        context = {"name": definition.name, "help": definition.help, "params": self.parameters}
        return pages.render(
            definition.template(pages.SUFFIX), sections, self.origin, context, self.notes, self._samples
        )

    @cached_property
    def _samples(self) -> Sequence["Sample"]:
        from evalsql.output.queue import Sample

        if self.samples is not None or not self.remake:
            return self.samples or ()
        with suppress(EvalsqlError), without_notes():
            again = self.remake()
            if repr(again.sections) == repr(self.sections):
                return again.samples or ()
        return [Sample({}, [], 'The results have changed since this report was made. Make it with format="html".')]


def build_report(
    location: Location, catalog: Catalog, definition: Definition, given: Mapping[str, Any], format: str | None = None
) -> Report:
    """The rows are read now, in one session, so that whatever is rendered later shows one state of the data."""
    values = resolve(definition.parameters, given)
    with open_session(location, catalog, definition.parameters, values) as session:
        session.fix(definition.fixed)
        report = session.by_campaign(partial(_read, session, definition, format))
    return replace(report, remake=partial(build_report, location, catalog, definition, given, "html"))


def _read(session: Session, definition: Definition, format: str | None) -> Report:
    chosen = {*list(definition.choose)[:1]} or {*definition.steps}
    for name, chooser in definition.choose.items():
        chosen |= {row["query"] for row in session.rows(chooser)} if name in chosen else set()
    steps = {name: step for name, step in definition.steps.items() if name in chosen}
    sections = {name: session.rows(step) for name, step in steps.items() if name not in definition.page}
    if format not in (None, "html"):
        return Report(definition, session.origin, sections, None, session.notes())
    from evalsql.reports.cases import read_cases

    page = {name: session.rows(step) for name, step in steps.items() if name in definition.page}
    notes = session.notes()
    samples = read_cases(session, definition, sections | page, can_wait=format is None)
    return Report(definition, session.origin, sections, page, notes, samples)
