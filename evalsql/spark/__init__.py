"""Running the scans of per-case rows on Spark."""

from evalsql.spark.translate import untranslatable

__all__ = ["untranslatable"]
