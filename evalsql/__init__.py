"""Read per-case eval results in SQL: what moved, whether it is noise, and what it costs."""

from evalsql.database import Database, connect
from evalsql.errors import EvalsqlError
from evalsql.reports.report import Report
from evalsql.resources import VERSION

__version__ = VERSION

__all__ = ["Database", "EvalsqlError", "Report", "connect"]
