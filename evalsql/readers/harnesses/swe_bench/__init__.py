"""SWE-bench."""

from evalsql.readers.harnesses.head import Head


def wrote(head: Head) -> bool:
    has_counts = head.has_keys("total_instances", "resolved_instances")
    return has_counts or head.has_keys("resolved_ids", "unresolved_ids", "error_ids")
