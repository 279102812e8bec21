"""Checking archived sweep reports: that each closes and, given a database, that its numbers come out again."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from evalsql.database import Database, PathLike
from evalsql.verify.archive import read_reports
from evalsql.verify.closing import open_ends, unchecked
from evalsql.verify.recomputing import differences

if TYPE_CHECKING:
    import pyarrow


def verify(reports: PathLike | Iterable[PathLike], database: Database | None = None) -> "pyarrow.Table":
    """One row for each report that passes and for each fault found: `file`, `status`, `field` and `problem`.

    Args:
        reports: YAML or JSON files written by `report sweep` or by a person, or folders of them.
        database: Results to recompute each report from. Without one, only its own arithmetic is checked.
    """
    import pyarrow

    paths = map(Path, reports if isinstance(reports, Iterable) and not isinstance(reports, str) else [reports])
    if database and not database.location.sources:
        # A database that cannot be opened is no fault of the reports.
        database.sql("from arms limit 0")
    rows: list[dict[str, str]] = []
    for path, report in read_reports(paths):
        faults = [*open_ends(report), *(differences(report, database) if database else ())]
        found = [{"status": "fail", "field": field, "problem": problem} for field, problem in faults]
        found += [{"status": "unknown", "field": field, "problem": problem} for field, problem in unchecked(report)]
        rows += [{"file": str(path), **row} for row in found or [{"status": "pass"}]]
    columns = dict.fromkeys(["file", "status", "field", "problem"], pyarrow.string())
    return pyarrow.Table.from_pylist(rows, pyarrow.schema(columns))
