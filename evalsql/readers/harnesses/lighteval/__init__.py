"""lighteval."""

from evalsql.readers.harnesses.head import Head

FILE_NAME = r"details_.+_\d{4}-\d\d-\d\dT[\d.-]+\.parquet"


def wrote(head: Head) -> bool:
    return (
        head.has_keys("config_general")
        or head.has_columns("doc", "model_response", "metric", "gold_index")
        or head.has_columns("example", "full_prompt", "metrics")
    )
