"""Charts: a Vega-Lite file and some rows become SVG. A chart reads those rows and nothing else."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.output.markup import visible
from evalsql.output.media import width
from evalsql.output.values import plain
from evalsql.query.files.query_files import Query, blamed_on
from evalsql.resources import QUERIES
from evalsql.text import one_line

SUFFIX = ".vl.json"
THEME = QUERIES / "reports" / "page" / "chart_theme.json"
MOST_ROWS = 5000
LABEL_WIDTH = 56
# Vega groups rows in plain JavaScript objects, where these keys are taken.
_TAKEN_IN_JAVASCRIPT = re.compile(
    r"__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf"
)


def beside(query: Query) -> Path:
    """Where a query's own chart is, if it has one."""
    return query.path.with_name(query.name + SUFFIX)


def load(path: Path) -> dict[str, Any]:
    """The specification in a file, which may refer to nothing outside itself."""
    with blamed_on(path):
        try:
            specification = json.loads(path.read_text(encoding="utf-8-sig"))
        except json.JSONDecodeError as error:
            raise EvalsqlError(f"The chart is not valid JSON: {error}.") from None
        if not isinstance(specification, dict):
            raise EvalsqlError('A chart is one Vega-Lite object, such as {"mark": "bar", "encoding": {...}}.')
        if outside := next((key for key, _ in _entries(specification) if key in ("url", "href")), None):
            raise EvalsqlError(
                f'A chart draws its query\'s rows, and cannot load or link to anything else. Remove "{outside}".'
            )
    return dict(_with_texts(specification, visible))


def draw(path: Path, rows: Sequence[Mapping[str, Any]], settings: Mapping[str, Any] | None = None) -> str:
    """The rows as an SVG document. `settings` replace the values of the specification's own `params`."""
    import vl_convert

    specification = load(path)
    with blamed_on(path):
        if len(rows) > MOST_ROWS:
            raise EvalsqlError(f"A chart takes at most {MOST_ROWS:,} rows. Group or filter them in the query.")
        _check_fields(specification, rows)
        labelled = _with_texts(plain([list(rows), settings or {}]), _labeller())
        try:
            svg = vl_convert.vegalite_to_svg(
                json.dumps(_filled(specification, *labelled)),
                config=json.loads(THEME.read_text(encoding="utf-8")),
                allowed_base_urls=[],
            )
        except ValueError as error:
            cause = re.split(r"\n\s+at ", str(error))[0].splitlines()[-1]
            raise EvalsqlError(f"Vega-Lite cannot draw this: {cause}") from None
        # Vega only logs an error that it meets while drawing, and returns an empty picture.
        if "role-mark" not in svg:
            raise EvalsqlError("Vega-Lite drew nothing. Check the chart's expressions and transforms.")
    return svg


def _filled(specification: dict[str, Any], rows: list[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    filled = specification | {"data": {"name": "rows"}, "datasets": specification.get("datasets", {}) | {"rows": rows}}
    for name, value in settings.items():
        declared = {parameter["name"]: parameter for parameter in specification.get("params", ())}
        if name not in declared:
            raise unknown("chart parameter", name, declared)
        declared[name]["value"] = value
    return filled


def _check_fields(specification: dict[str, Any], rows: Sequence[Mapping[str, Any]]) -> None:
    """Vega-Lite draws a mistyped field as nothing, or as "undefined". Transforms make fields that cannot be told."""
    entries = list(_entries({key: value for key, value in specification.items() if key != "data"}))
    if rows and not any(key in ("transform", "data") for key, _ in entries):
        for field in (value for key, value in entries if key == "field" and isinstance(value, str)):
            if field.replace("\\", "") not in rows[0] and re.split(r"[.\[]", field)[0] not in rows[0]:
                raise unknown("column", field, rows[0])


def _entries(node: Any) -> Iterator[tuple[str, Any]]:
    """Every key and value, at any depth."""
    if isinstance(node, dict):
        yield from node.items()
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _entries(child)


def _with_texts(node: Any, change: Callable[[str], str]) -> Any:
    """Every text changed, at any depth. vl-convert aborts the whole process on a character that XML forbids."""
    if isinstance(node, dict):
        return {visible(key): _with_texts(value, change) for key, value in node.items()}
    if isinstance(node, list):
        return [_with_texts(item, change) for item in node]
    return change(node) if isinstance(node, str) else node


def _labeller() -> Callable[[str], str]:
    """Users' text as short labels on one line. Texts that differ stay different, so that no two bars merge."""
    uses: Counter[str] = Counter()

    @cache
    def label(text: str) -> str:
        short = _shortened(one_line(visible(text)))
        uses[short] += 1
        if uses[short] > 1:
            return f"{short} ({uses[short]})"
        return short + "\N{ZERO WIDTH SPACE}" if _TAKEN_IN_JAVASCRIPT.fullmatch(short) else short

    return label


def _shortened(text: str) -> str:
    """Cut in the middle. Vega's own `limit` is slow, and fails when it splits an emoji."""
    if len(text) <= LABEL_WIDTH and width(text) <= LABEL_WIDTH:
        return text
    kept = (LABEL_WIDTH if text.isascii() else LABEL_WIDTH // 2) // 2 - 1
    return f"{text[:kept]}…{text[-kept:]}"
