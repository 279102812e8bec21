"""Read per-case eval results in SQL: what moved, whether it is noise, and what it costs."""

from evalsql.errors import EvalsqlError

__version__ = "0.1.0"
__all__ = ["EvalsqlError"]
