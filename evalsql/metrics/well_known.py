"""The names of well-known metrics."""

from functools import cache

from evalsql.resources import QUERIES


@cache
def metric_words() -> dict[str, list[str]]:
    """By which way is better."""
    import tomllib

    return tomllib.loads((QUERIES / "metric_names.toml").read_text(encoding="utf-8"))
