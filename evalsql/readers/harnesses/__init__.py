"""Eval harnesses' own result files, recognised by content."""

from pathlib import Path

from evalsql.readers.run import Harness

NAMES: tuple[str, ...] = ()


def find(path: Path, name: str | None = None) -> Harness | None:
    """The harness with this name or, without one, the harness that wrote the file. None for an ordinary table."""
    return None
