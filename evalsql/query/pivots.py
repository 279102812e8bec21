"""Parameters in a PIVOT. DuckDB must know its columns before it binds values, so they go in as quoted text."""

import re
from collections.abc import Mapping
from typing import Any

from evalsql.query.bindings import literal

_PIVOT = r"(?i)\bpivot(_wider)?\b"
_IN_LIST = r"(?i)(\b(?:on|for)\s+[\w.\"]+\s+in\s*)(\(\s*)?\{\{\s*(\w+)\s*\}\}(?(2)\s*\))"
# Comments and quoted text come first, so that a `$name` inside them is passed over.
_PLACEHOLDER = r"""(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|(?<!\w)\$(\w+)(?![\w$])"""


def spread_lists(template: str) -> str:
    """DuckDB reads `on arm in ['a', 'b']` as one true-or-false column, so such a list is written item by item."""
    if not re.search(_PIVOT, template):
        return template
    return re.sub(
        _IN_LIST, lambda found: f"{found[1]}({{{{ {found[3]} | each }}}})" + "\n" * _lost_lines(found), template
    )


def _lost_lines(found: re.Match[str]) -> int:
    return found[0].count("\n") - found[1].count("\n")


def bindable(sql: str, values: Mapping[str, Any]) -> str:
    """The SQL, on the same lines. If it pivots, each placeholder has become its value."""
    if "$" not in sql or not re.search(_PIVOT, sql):
        return sql
    return re.sub(_PLACEHOLDER, lambda found: literal("", values[found[1]]) if found[1] in values else found[0], sql)
