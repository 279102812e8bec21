"""A report's rows, and each form they can be written in."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from evalsql.errors import unknown
from evalsql.output import files, layouts
from evalsql.output.media import Markdown, Terminal
from evalsql.query.catalog import Catalog
from evalsql.query.parameters import resolve
from evalsql.reports.definition import Definition
from evalsql.session import Location, open_session

FORMATS = ("table", "markdown", "json", "jsonl", "yaml", "html")
Rows = list[dict[str, Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Report(Mapping[str, Rows]):
    """Maps each query that ran to its rows. Printing it gives the terminal view."""

    definition: Definition
    parameters: Mapping[str, Any]
    sections: Mapping[str, Rows]

    def __getitem__(self, query: str) -> Rows:
        return self.sections[query]

    def __iter__(self) -> Iterator[str]:
        return iter(self.sections)

    def __len__(self) -> int:
        return len(self.sections)

    def __repr__(self) -> str:
        return self.render("table")

    def render(self, format: str, *, colour: bool = False) -> str:
        """The report as table, markdown, json, jsonl, yaml or html."""
        if format in ("table", "markdown"):
            layout = self.definition.template(layouts.SUFFIX)
            return layouts.render(
                layout if layout.exists() else layouts.BUILTIN / f"sections{layouts.SUFFIX}",
                Terminal(colour=colour) if format == "table" else Markdown(),
                {**self.sections, "sections": self.sections, "params": self.parameters},
            )
        if format == "jsonl":
            rows = ({"query": query, **row} for query, rows in self.items() for row in rows)
            return "".join(json.dumps(_plain(row), ensure_ascii=False) + "\n" for row in rows)
        document = _plain(self[self.definition.document][0] if self.definition.document else self.sections)
        if format == "json":
            return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
        if format == "yaml":
            import yaml

            return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=False, width=120)
        raise unknown("report format", format, FORMATS)

    def save(self, path: str | Path) -> None:
        """Write the report in the format that the extension stands for."""
        text = self.render(files.choose_format(None, Path(path), FORMATS))
        with files.atomically(Path(path)) as out:
            out.write(text.encode())


def build_report(location: Location, catalog: Catalog, definition: Definition, given: Mapping[str, Any]) -> Report:
    values = resolve(definition.parameters, given)
    with open_session(location, catalog, definition.parameters, values) as session:
        chosen = {row["query"] for row in session.rows(definition.choose)} if definition.choose else definition.steps
        sections = {name: session.rows(step) for name, step in definition.steps.items() if name in chosen}
        return Report(definition, session.values, sections)


def _plain(value: Any) -> Any:
    """Only what JSON and YAML share: no NaN, no decimals, no dates."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
