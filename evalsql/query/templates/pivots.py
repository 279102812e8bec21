"""Parameters in a PIVOT. DuckDB must know its columns before it binds values, so they go in as quoted text."""

import re
from collections.abc import Mapping
from typing import Any

from evalsql.query.templates.bindings import with_values

_PIVOT = r"(?i)\bpivot(_wider)?\b"
_IN_LIST = r"(?i)(\b(?:on|for)\s+[\w.\"]+\s+in\s*)(\(\s*)?\{\{\s*(\w+)\s*\}\}(?(2)\s*\))"


def has_pivot(sql: str) -> bool:
    return bool(re.search(_PIVOT, sql))


def spread_lists(template: str) -> str:
    """DuckDB reads `on arm in ['a', 'b']` as one true-or-false column, so such a list is written item by item."""
    if not has_pivot(template):
        return template
    return re.sub(
        _IN_LIST, lambda found: f"{found[1]}({{{{ {found[3]} | each }}}})" + "\n" * _lost_lines(found), template
    )


def _lost_lines(found: re.Match[str]) -> int:
    return found[0].count("\n") - found[1].count("\n")


def bindable(sql: str, values: Mapping[str, Any]) -> str:
    """The SQL, on the same lines. If it pivots, each placeholder has become its value."""
    return with_values(sql, values) if "$" in sql and has_pivot(sql) else sql
