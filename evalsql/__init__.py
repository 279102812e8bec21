"""Read per-case eval results in SQL: what moved, whether it is noise, and what it costs."""

from evalsql.database import Database, connect
from evalsql.errors import EvalsqlError
from evalsql.notebook import shell
from evalsql.reports.report import Report
from evalsql.resources import VERSION

__version__ = VERSION

if shell():
    from evalsql.output.display import show_tables_in_notebooks

    show_tables_in_notebooks()

__all__ = ["Database", "EvalsqlError", "Report", "connect"]
