"""A metric document's contract, as the fields that the `contract` query compares."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.nested_data import leaves

CONTRACT = "comparison_contract"
# A document's paths, and the boundaries they are. Any other path in a contract is a boundary under its own name.
BOUNDARIES = {
    "population.identity": "population",
    "population.rows": "rows",
    "primary_metric": "metric",
    "primary_metric.name": "metric",
    **{f"primary_metric.{field}": field for field in ("definition", "unit", "aggregation", "direction")},
}
# A contract's own key of one of these names must not stand in for what the audit derives.
DERIVED = ("name", "value", "metrics")


class Number(str):
    """A number as it was written: 1.10 and 007 may be names."""


class Document:
    def __init__(self, name: str, content: Any) -> None:
        self.name = name
        if not self._mapping(content, "The document"):
            raise EvalsqlError(f"{name} is empty. Check the step that wrote it.")
        self.contract = dict(self._boundaries(self._mapping(content.get(CONTRACT), CONTRACT)))
        if self.contract.get("direction", "higher") not in ("higher", "lower"):
            raise EvalsqlError(f"{name}: direction is '{self.contract['direction']}'. Write higher or lower.")
        # Without `metrics` it is a plain file of names and values, as DVC's usually are.
        listed = self._mapping(content.get("metrics", content), "metrics")
        self.metrics = {
            str(metric): entry.get("value") if isinstance(entry, dict) else entry
            for metric, entry in listed.items()
            if metric != CONTRACT
        }

    def value(self, metric: str | None) -> tuple[str | None, str | None]:
        """The metric's value, or why there is none."""
        written = self.metrics.get(metric) if metric else None
        if written is None:
            return None, None if metric else "no primary metric is named; choose one with --metric"
        try:
            number = float(written.lower().replace(".nan", "nan").replace(".inf", "inf"))
        except (AttributeError, ValueError):
            raise EvalsqlError(
                f"{self.name}: the value of {metric} is {_text(written)}. Write it as a plain number, such as 0.75."
            ) from None
        return (repr(number), None) if math.isfinite(number) else (None, f"it is {written} in {self.name}")

    def _boundaries(self, contract: Mapping[Any, Any]) -> Iterator[tuple[str, str | None]]:
        seen = set()
        for path, value in leaves(contract):
            group, dot, rest = path.partition(".")
            renamed = {"controls": f"control{dot}{rest}"} | dict.fromkeys(DERIVED, f"contract.{path}")
            boundary = BOUNDARIES.get(path, renamed.get(group, path))
            if boundary in seen:
                raise EvalsqlError(f"{self.name}: the contract gives {boundary} twice. Keep one.")
            seen.add(boundary)
            if group == "controls" and dot:
                # A control such as a delimiter may be nothing but white space.
                yield boundary, None if value is None else _text(value)
            elif value not in (None, []) and (words := _text(value).split()):
                yield boundary, " ".join(words)

    def _mapping(self, value: Any, what: str) -> Mapping[Any, Any]:
        if value is not None and not isinstance(value, dict):
            raise EvalsqlError(f"{self.name}: {what} must map names to values. docs/contracts.md shows the layout.")
        return value or {}


def contract_fields(baseline: Document, candidate: Document, metric: str | None) -> list[dict[str, str | None]]:
    """Rows of side, field, value and doubt. `metric` picks the value where no document names a primary one."""
    sides = {"baseline": baseline, "candidate": candidate}
    primary = [name for document in sides.values() if (name := document.contract.get("metric"))]
    offered = primary or sorted({*baseline.metrics, *candidate.metrics})
    if metric and metric not in offered:
        raise unknown("primary metric" if primary else "metric", metric, offered)
    fallback = metric or (offered[0] if len(set(offered)) == 1 else None)
    rows: list[tuple[str | None, ...]] = []
    for side, document in sides.items():
        others = {
            f"metrics.{name}": value for name, value in document.metrics.items() if name not in (*primary, fallback)
        }
        fields = {"name": document.name, "direction": "higher", **document.contract}
        fields |= {field: value if isinstance(value, Number) else "present" for field, value in others.items()}
        rows += [(side, field, value, None) for field, value in fields.items()]
        rows.append((side, "value", *document.value(document.contract.get("metric", fallback))))
    return [dict(zip(("side", "field", "value", "doubt"), map(_encodable, row), strict=True)) for row in rows]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(item if isinstance(item, Number) else json.dumps(item) for item in value)}]"
    return value if isinstance(value, str) else json.dumps(value)


def _encodable(text: str | None) -> str | None:
    """JSON can spell half a character, which SQL cannot hold."""
    return text and text.encode(errors="backslashreplace").decode()
