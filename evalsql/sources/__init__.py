"""Where a query's rows come from: the database, files read in place, or Spark. Each is a `Source`."""

from evalsql.sources.protocol import Opened, Request, Source
from evalsql.sources.sides import sides_among
from evalsql.sources.stored import open_stored

__all__ = ["Opened", "Request", "sides_among", "source_for"]


def source_for(request: Request) -> Source:
    """The readers and Spark are imported only when needed, to keep start-up short."""
    if request.location.spark is not None or request.location.table:
        from evalsql.sources.spark import open_spark

        return open_spark
    if request.location.sources or request.sides:
        from evalsql.sources.in_place import open_in_place

        return open_in_place
    return open_stored
