"""Passing a database, or some of its arms, to someone else, and merging what they pass back."""

from evalsql.sharing.exporting import Exported, export
from evalsql.sharing.merging import merge

__all__ = ["Exported", "export", "merge"]
