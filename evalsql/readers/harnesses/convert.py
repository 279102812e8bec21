"""Turns a harness's loosely typed values into numbers, text and digests."""

import hashlib
import json
import math
from typing import Any

from evalsql.nested_data import parse_json

SHORT_DIGEST = 12


def number(value: object) -> float | None:
    """A finite number or a boolean as a float. Anything else is missing."""
    return float(value) if isinstance(value, (int, float)) and math.isfinite(value) else None


def spelled_number(value: object) -> float | None:
    """As `number`, also reading text such as '0.5' and 'False'."""
    if not isinstance(value, str):
        return number(value)
    try:
        return number(float({"true": "1", "false": "0"}.get(value.lower(), value)))
    except ValueError:
        return None


def count(value: object) -> int | None:
    return None if (amount := number(value)) is None else round(amount)


def milliseconds(seconds: object) -> float | None:
    return None if (amount := number(seconds)) is None else amount * 1000


def text(value: object) -> str | None:
    """Text as it is, a list of one as its item, and anything else as JSON."""
    if isinstance(value, list) and len(value) == 1:
        return text(value[0])
    return value if value is None or isinstance(value, str) else canonical(value)


def unpacked(value: Any) -> Any:
    """The object or list that was saved as this JSON text. Any other value stays as it is."""
    try:
        return parse_json(value.encode()) if isinstance(value, str) and value.startswith(("{", "[")) else value
    except ValueError:
        return value


def canonical(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def digest(content: str) -> str:
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
