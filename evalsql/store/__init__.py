"""The results database: opening it safely, and keeping its schema current."""

from evalsql.store.opening import attached, empty, in_memory, reading, writing

__all__ = ["attached", "empty", "in_memory", "reading", "writing"]
