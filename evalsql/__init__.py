"""Read per-case eval results in SQL: what moved, whether it is noise, and what it costs."""

__version__ = "0.1.0"

from evalsql.database import Database, connect
from evalsql.errors import EvalsqlError
from evalsql.reports.report import Report

__all__ = ["Database", "EvalsqlError", "Report", "connect"]
