"""The SQL files of this package. `{name}` in one stands for a piece of SQL; values are bound."""

from pathlib import Path


def statement(name: str, **fragments: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8").format(**fragments)
