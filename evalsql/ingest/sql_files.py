"""The SQL files of this package. `{name}` in one stands for a relation; values are bound."""

from functools import cache
from pathlib import Path


@cache
def _text(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def statement(name: str, **relations: str) -> str:
    return _text(name).format(**relations)
