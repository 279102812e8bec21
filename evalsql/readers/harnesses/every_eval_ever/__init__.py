"""Every Eval Ever."""

from evalsql.readers.harnesses.head import Head


def wrote(head: Head) -> bool:
    is_sample, is_aggregate = head.has_keys("sample_id", "interaction_type"), head.has_keys("model_info")
    return head.has_keys("schema_version", "evaluation_id") and (is_sample or is_aggregate)
