"""The keys of several tables' rows, as one relation."""

from collections.abc import Callable, Sequence
from typing import Any

from evalsql.readers.columns import names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.files.finding import place_of
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import by_origin
from evalsql.sqltext import literal

KEY = "arm, dataset, metric, case_id, repeat"
FIRST = 100


class Batch:
    """A harness's runs have their keys already, and are left out."""

    def __init__(self, staging: Staging, tables: Sequence[ResultTable], *, is_one_arm: bool = False) -> None:
        self.staging, self.is_one_arm = staging, is_one_arm
        self.tables = [table for table in tables if not table.is_of_harness]

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.staging.fetch(query)

    def only(self, tables: Sequence[ResultTable]) -> "Batch":
        return Batch(self.staging, tables, is_one_arm=self.is_one_arm)

    @property
    def name(self) -> str:
        others = sum(len(table.origins) for table in self.tables) - 1
        return self.tables[0].origins[0].file.name + (f" and {others:,} more" if others else "")

    def keys(self, label: Callable[[ResultTable], str] = lambda table: "''") -> str:
        """Each row's `_table`, `_origin`, `_row` and key, and a `label`."""
        selects = (
            f"select {number} as _table, _origin, _row, {self.arm(table)} as arm, "
            f"coalesce({table.value('dataset')}, '') as dataset, {_metric(table)} as metric, "
            f"{table.value('case_id')} as case_id, coalesce({table.value('repeat')}, 0) as repeat, "
            f"{label(table)} as label from {table.relation}"
            for number, table in enumerate(self.tables)
        )
        return f"({' union all '.join(selects)})"

    def opens_with_duplicates(self) -> bool:
        """Whether one of the first cases comes twice, as it does where whole runs repeat. This is far quicker."""
        first = (f"(select {each.value('case_id')} from {each.relation} limit {FIRST})" for each in self.tables)
        rows = f"{self.keys()} where case_id in ({' union all '.join(first)})"
        return bool(self.fetch(f"select 1 from {rows} group by {KEY} having count(*) > 1 limit 1"))

    def has_duplicates(self, label: Callable[[ResultTable], str] = lambda table: "''") -> bool:
        rows = self.keys(label)
        # Hashes are quicker to count, and as many as there are rows proves that no key repeats.
        hashed = f"select count(*) = count(distinct hash({KEY}, label)) from {rows}"
        if self.staging.can_hash and self.fetch(hashed)[0][0]:
            return False
        return bool(self.fetch(f"select 1 from {rows} group by {KEY}, label having count(*) > 1 limit 1"))

    def label_varies(self, label: Callable[[ResultTable], str], within: str = KEY) -> bool:
        """Whether some rows that are alike in these columns have different labels."""
        varied = f"group by {within} having count(distinct label) > 1"
        return bool(self.fetch(f"select 1 from {self.keys(label)} {varied} limit 1"))

    def arm(self, table: ResultTable) -> str:
        """Equal for rows that will share an arm."""
        if "arm" in table.fields:
            return table.value("arm")
        return "''" if self.is_one_arm else by_origin([literal(place) for place in places(table)])


def places(table: ResultTable) -> list[str]:
    """Files that differ only in their shard, or in a folder that gives a field or a date, have one place."""
    given = [column for column in table.columns if column.is_partition]
    fields = {each.name for each in given if each in table.fields.values() or names.among(each.name, names.TIMES)}
    files = (origin.file for origin in table.origins)
    return [str(place_of(file.path, fields)) if file.path and not file.is_stream else file.name for file in files]


def _metric(table: ResultTable) -> str:
    if "metric" in table.fields:
        return table.value("metric")
    return literal(",".join(sorted(score.metric or "score" for score in table.scores)))
