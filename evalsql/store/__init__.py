"""The results database: opening it safely, and keeping its schema current."""

from evalsql.store.database_files import log_path
from evalsql.store.opening import attached, empty, holding, in_memory, reading, writing

__all__ = ["attached", "empty", "holding", "in_memory", "log_path", "reading", "writing"]
