"""Rows as plain data, for JSON, YAML and charts."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any


def plain(value: Any, unknown: str | None = None) -> Any:
    """Only what JSON and YAML share: no NaN, no decimals, no dates. `unknown` is written for what is null."""
    if isinstance(value, Mapping):
        return {str(key): plain(item, unknown) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, unknown) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else unknown
    return unknown if value is None else value if isinstance(value, str | int) else str(value)


def as_yaml(document: Any) -> str:
    """Keys in their own order, one to a line, and a list of plain values on one line."""
    import yaml

    class Dumper(yaml.SafeDumper):
        def represent_list(self, data: Iterable[Any]) -> yaml.SequenceNode:
            flat = not any(isinstance(item, dict | list) for item in data)
            return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=flat)

    Dumper.add_representer(list, Dumper.represent_list)
    return yaml.dump(document, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=120)
