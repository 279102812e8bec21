"""What a guard's rows mean: refusals, which stop the command, and notes for the user."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from string import Template
from typing import Any

from evalsql.errors import spelling_hint
from evalsql.query.files.query_files import QueryTemplate
from evalsql.text import counted

Row = Mapping[str, Any]


@dataclass
class Objections:
    refusals: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def in_columns(rows: Sequence[Row]) -> Objections:
    return Objections(
        [_with_hint(row) for row in rows if row.get("refusal")], [row["note"] for row in rows if row.get("note")]
    )


def in_layout(layout: QueryTemplate, values: Row, query: Callable[..., Any]) -> Objections:
    """The layout fetches the rows that it needs with `query`, and words them in `refuse` and `note` blocks."""
    found = Objections()

    def collector(sentences: list[str]) -> Callable[..., str]:
        def collect(caller: Callable[[], str]) -> str:
            sentences.append(re.sub(r" *\n\s*", " ", caller()).strip())
            return ""

        return collect

    layout.render(
        {"params": values},
        refuse=collector(found.refusals),
        note=collector(found.notes),
        query=query,
        counted=counted,
        listed=_listed,
        grouped=_grouped,
    )
    return found


def _with_hint(row: Row) -> str:
    if row.get("mistyped") is None:
        return str(row["refusal"])
    return f"{row['refusal']} {spelling_hint(row['mistyped'], filter(None, row['known'] or ()))}"


def _listed(rows: Sequence[Row], pattern: str, most: int = 5) -> str:
    rest = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return ", ".join(Template(pattern).substitute(row) for row in rows[:most]) + rest


def _grouped(rows: Iterable[Row], *columns: str) -> list[list[Row]]:
    """Rows that agree in these columns, in the order of each group's first row."""
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(itemgetter(*columns)(row), []).append(row)
    return list(groups.values())
