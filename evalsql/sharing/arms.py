"""Merges what is known of arms. Each side fills the other's gaps, and they must agree on the rest."""

from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.ingest import descriptions
from evalsql.ingest.keyed_rows import Disagreement, changed
from evalsql.ingest.run_times import SOURCES

# Runs are told apart task by task, in `_task_runs`, so an arm may hold several.
NOT_COMPARED = ("run_id", "config", "started_at", "time_from")


def merge_arms(connection: DuckDBPyConnection, theirs: str, replace: bool) -> int:
    """Gives how many stored arms learned something."""
    stored, given = descriptions.stored_arms(connection), descriptions.stored_arms(connection, f"{theirs}.arms")
    changed(connection, f"insert into arms by name from {theirs}.arms anti join arms as old using (arm)")
    merged = [_merged(stored[arm], given[arm], replace) for arm in sorted(stored.keys() & given.keys())]
    if learned := [each for each in merged if each != stored[each["arm"]]]:
        descriptions.save_arms(connection, learned)
    return len(learned)


def _merged(old: dict[str, Any], new: dict[str, Any], replace: bool) -> dict[str, Any]:
    def joined(ours: dict[str, Any], theirs: dict[str, Any], free: tuple[str, ...] = ()) -> dict[str, Any]:
        known = {name: value for name, value in theirs.items() if value is not None or name not in ours}
        for name, value in known.items():
            if not replace and name not in free and ours.get(name) not in (None, value):
                problem = f"The {name} of arm '{old['arm']}' is {ours[name]!r} in yours, but {value!r} in theirs."
                raise Disagreement(problem, old["arm"])
        return ours | {name: value for name, value in known.items() if replace or ours.get(name) is None}

    # As in an ingest, the best source gives the time. Two people who read one file each have a time of their own.
    if old["time_from"] == new["time_from"] == "given":
        joined({"started_at": old["started_at"]}, {"started_at": new["started_at"]})
    timed = [each for each in (old, new) if each["started_at"]]
    dated = min(timed, key=lambda each: (SOURCES.index(each["time_from"]), each["started_at"]), default=old)
    dated = new if replace and new["time_from"] not in (None, "ingest") else dated
    config = joined(old["config"] or {}, new["config"] or {}) or None
    return joined(old, new, NOT_COMPARED) | {"config": config} | {name: dated[name] for name in NOT_COMPARED[2:]}
