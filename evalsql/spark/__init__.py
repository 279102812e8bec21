"""Running the scans of per-case rows on Spark. pyspark is imported only when a session is opened."""

from evalsql.spark.translate import formula_problem, untranslatable

__all__ = ["formula_problem", "untranslatable"]
