"""HELM."""

from pathlib import Path

from evalsql.readers.harnesses.head import Head

FILE_NAME = r"per_instance_stats\.json"
_MARKS = ("per_instance_stats", "run_specs")
_COMPANIONS = {
    *("run_spec", "scenario", "scenario_state", "stats", "instances", "display_predictions", "display_requests"),
    *("run_specs", "runs", "runs_to_run_suites", "groups", "groups_metadata", "schema", "summary", "costs"),
}


def wrote(head: Head) -> bool:
    return head.has_keys("instance_id", "train_trial_index", "stats") or is_companion(head.path)


def is_companion(path: Path) -> bool:
    """HELM's other files, of a run or of a suite. Few have signs of their own, so name and place decide."""
    name = path.name.removesuffix(".gz").removesuffix(".zst")
    if not name.endswith(".json"):
        return False
    in_groups = (folder for folder in path.parents[:2] if folder.name == "groups")
    entry = path if name.removesuffix(".json") in _COMPANIONS else next(in_groups, None)
    return entry is not None and any(any(entry.parent.glob(f"{mark}.json*")) for mark in _MARKS)
