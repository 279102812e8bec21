"""lm-evaluation-harness."""

from typing import Any

from evalsql.readers.harnesses.head import Head

FILE_NAME = r"samples_.+_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl"


def wrote(head: Head) -> bool:
    return head.has_keys("doc_id", "doc", "resps", "filtered_resps") or is_totals(head.record)


def is_totals(record: dict[str, Any]) -> bool:
    """Whether this is the results file, whose keys read `metric,filter`."""
    results = record.get("results")
    tasks = results.values() if isinstance(results, dict) else []
    return any(isinstance(totals, dict) and any("," in key or key == "alias" for key in totals) for totals in tasks)
