"""Running the scans of per-case rows on Spark. pyspark is imported only when a session is opened."""

from evalsql.spark.opening import open_engine
from evalsql.spark.translate import untranslatable

__all__ = ["open_engine", "untranslatable"]
