"""Inspect AI's data frames, of samples or of the logs that hold them."""

from evalsql.readers.harnesses.head import Head


def wrote(head: Head) -> bool:
    is_samples = head.has_columns("sample_id", "eval_id", "id", "epoch")
    return is_samples or head.has_columns("eval_id", "task_id", "task_name", "model")
