"""The longer statements, which are kept as files."""

from pathlib import Path


def statement(name: str, **parts: str) -> str:
    return Path(__file__).with_name("sql").joinpath(f"{name}.sql").read_text(encoding="utf-8").format(**parts)
