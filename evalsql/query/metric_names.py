"""The direction that a metric's name implies. The words are in metric_names.toml, and the rule is an SQL function."""

import re
from collections.abc import Iterable
from functools import cache

from evalsql.query.cache import remembered
from evalsql.query.files import parse_header
from evalsql.resources import QUERIES
from evalsql.sqltext import literal

KINDS = ("alone", "higher", "lower", "everyday_higher", "everyday_lower", "neutral", "unclear")


def direction_sql(name: str, among: Iterable[str] | None = None) -> str:
    """SQL for the direction of the SQL `name`. If that is known to be `among` some, other words only slow planning."""
    names = None if among is None else " ".join(among).lower()

    def either(*kinds: str) -> str:
        words = (word for kind in kinds for word in _words()[kind] if names is None or word.split("_")[0] in names)
        return f"({'|'.join(words).replace('_', '[^a-z]?') or '$^.'})"

    def anywhere(*kinds: str) -> str:
        return f"(^|[^a-z]){either(*kinds)}([^a-z]|$)"

    patterns = (
        rf"^{either('alone')}\n|{anywhere('higher', 'everyday_higher')}",
        anywhere("lower", "everyday_lower"),
        rf"^([^a-z\n]|{either(*KINDS[:-1])})+\n|{anywhere('higher', 'lower')}",
        rf"^[0-9 ]*-|{anywhere('unclear')}",
    )
    return f"direction_by_name({name}, {', '.join(map(literal, patterns))})"


def has_word(name: str, direction: str) -> bool:
    spaced = re.sub("([a-z])([A-Z])", r"\1 \2", name).lower()
    words = "|".join(_words()[direction] + _words()[f"everyday_{direction}"]).replace("_", "[^a-z]?")
    return bool(re.search(f"(?<![a-z])({words})(?![a-z])", spaced))


@cache
def _words() -> dict[str, list[str]]:
    source = (QUERIES / "metric_names.toml").read_text(encoding="utf-8")
    return remembered(f"metric names\n{source}", lambda: parse_header(source, dict.fromkeys(KINDS, list)))
