"""Tools for people who write queries: a starter, and a check that needs no database."""

from evalsql.workbench.checking import Checked, check
from evalsql.workbench.starting import new

__all__ = ["Checked", "check", "new"]
