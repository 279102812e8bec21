"""The direction that a metric's name implies. The words are in metric_names.toml, and the rule is an SQL function."""

import re
from collections.abc import Iterable
from functools import cache

from evalsql.query.files.query_files import parse_header
from evalsql.query.templates.cache import remembered
from evalsql.resources import QUERIES
from evalsql.sqltext import literal

KINDS = ("alone", "higher", "lower", "everyday_higher", "everyday_lower", "neutral", "unclear")


def direction_sql(name: str, among: Iterable[str] | None = None) -> str:
    """SQL for the direction of the SQL `name`. If that is known to be `among` some, other words only slow planning."""
    names = None if among is None else " ".join(among).lower()

    patterns = (
        rf"^{_either(names, 'alone')}\n|{_anywhere(names, 'higher', 'everyday_higher')}",
        _anywhere(names, "lower", "everyday_lower"),
        rf"^([^a-z\n]|{_either(names, *KINDS[:-1])})+\n|{_anywhere(names, 'higher', 'lower')}",
        rf"^[0-9 ]*-|{_anywhere(names, 'unclear')}",
    )
    return f"direction_by_name({name}, {', '.join(map(literal, patterns))})"


def has_word(name: str, direction: str) -> bool:
    spaced = re.sub("([a-z])([A-Z])", r"\1 \2", name).lower()
    return bool(re.search(_anywhere(None, direction, f"everyday_{direction}"), spaced))


def _either(names: str | None, *kinds: str) -> str:
    words = (word for kind in kinds for word in _words()[kind] if names is None or word.split("_")[0] in names)
    return f"({'|'.join(words).replace('_', '[^a-z]?') or '$^.'})"


def _anywhere(names: str | None, *kinds: str) -> str:
    return f"(^|[^a-z]){_either(names, *kinds)}([^a-z]|$)"


@cache
def _words() -> dict[str, list[str]]:
    source = (QUERIES / "metric_names.toml").read_text(encoding="utf-8")
    return remembered(f"metric names\n{source}", lambda: parse_header(source, dict.fromkeys(KINDS, list)))
