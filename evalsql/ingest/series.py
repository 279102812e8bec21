"""Gives incoming rows their series keys, checks that no key comes twice, and sums each series up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.sql_files import statement
from evalsql.ingest.summaries import Counts, Names, Summary, shown
from evalsql.readers.case_fields import STORED, of_kind
from evalsql.readers.keys.advice import Row, on_duplicates
from evalsql.readers.staging.loading import Staging, write_rows
from evalsql.sqltext import literal
from evalsql.store.packing import ROW_GROUP
from evalsql.text import counted

KEYS = "(select series_key, 0 as _table, arm, dataset, metric, 0 as _origin, '' as task, true as is_whole from _series)"
FEW_SERIES = 4
COLUMNS = ", ".join(STORED)
# Equal keys mean equal outputs. The length in front keeps apart the known pairs of texts with one MD5.
KEYED_OUTPUT = "strlen(output) || ':' || output"
TEXT_BYTES = " + ".join(f"coalesce(strlen({text}), 0)" for text in ("input", "expected", "output", "meta::varchar"))


class Incoming:
    """Named rows, as series. Creates the view `_incoming` of the rows and the table `_keys` of their summaries."""

    def __init__(self, staging: Staging, summaries: Sequence[Summary]) -> None:
        self.connection, self.fetch, self._can_hash = staging.connection, staging.fetch, staging.can_hash
        self.summaries = summaries
        stored = self.fetch("select arm, dataset, metric, series_key from _series")
        keys = {Names(*names): key for *names, key in stored}
        self.stored_keys = set(keys.values())
        next_key = max(self.stored_keys, default=0) + 1
        self.names: dict[int, Names] = {}
        self.counts: dict[int, list[Counts]] = defaultdict(list)
        members = defaultdict(list)
        for summary in summaries:
            summary.series_key = keys.setdefault(summary.names, next_key + len(keys) - len(stored))
            self.names[summary.series_key] = summary.names
            self.counts[summary.series_key].append(summary.counts)
            members[summary.table].append(summary)
        # `_table` is a position in this list.
        self.tables = list(members)
        rows = [
            {"series_key": each.series_key, "_table": number, "_origin": each.origin_index, "task": each.task}
            | {"is_whole": not each.origin.run, **each.written._asdict()}
            for number, own in enumerate(members.values())
            for each in own
        ]
        write_rows(self.connection, "create or replace temp table _keys as {}", rows, like=KEYS)
        selects = (_keyed_select(number, own) for number, own in enumerate(members.values()))
        staging.create_view("_incoming", " union all ".join(selects))

    def check(self) -> set[int]:
        """Refuse a duplicate key or a case in two slices. Gives the series in which some case is repeated."""
        repeated = self.repeated("_incoming", self.counts)
        if repeated:
            self._refuse_duplicates(within("_incoming", repeated))
            self.refuse_torn_cases(within("_incoming", repeated))
        return repeated

    def repeated(self, relation: str, counts: Mapping[int, Sequence[Counts]]) -> set[int]:
        """The series that have fewer cases than rows."""
        alike = representatives(counts)
        rows = {key: sum(each.row_count for each in counts[key]) for key in alike}
        doubtful = list(alike)
        # Hashes are quicker to count, and as many as there are rows proves that no id repeats. Fewer prove nothing.
        hashed = self._can_hash and not any("repeat" in table.fields for table in self.tables)
        # Large series are counted sooner one at a time, if that takes only a few scans.
        are_apart = hashed and len(rows) <= FEW_SERIES and min(rows.values()) > ROW_GROUP
        for case in ["hash(case_id)"] * hashed + ["case_id"]:
            parts = (within(relation, keys) for keys in (zip(doubtful) if are_apart else [doubtful]))
            cases = (f"select series_key, count(distinct {case}) from {part} group by series_key" for part in parts)
            if not (doubtful := [key for query in cases for key, count in self.fetch(query) if count < rows[key]]):
                break
        return {same for key in doubtful for same in alike[key]}

    def refuse_torn_cases(self, rows: str) -> None:
        for key, case_id, one, other, total in self.fetch(statement("torn_cases", rows=rows)):
            more = f" So {'does' if total == 2 else 'do'} {counted(total - 1, 'more case')}." if total > 1 else ""
            raise EvalsqlError(
                f"Case {shown(case_id)} in {self.describe(key)} has two slice labels, {shown(one)} and {shown(other)}."
                f"{more} Give every repeat of a case the same slice, or ids that differ between slices."
            )

    def locate(self, table: int, origin: int, row: int) -> str:
        return self.tables[table].locate(origin, row)

    def describe(self, key: int) -> str:
        return str(self.names[key])

    def _refuse_duplicates(self, rows: str) -> None:
        if not (duplicates := self.fetch(statement("duplicate_keys", rows=rows))):
            return
        key, case_id, repeat, total = duplicates[0]
        where = f"series_key = {key} and case_id = {literal(case_id)} and repeat = {repeat}"
        first, second = self.fetch(f"select _table, _origin, _row from _incoming where {where} order by all limit 2")
        others = listing(dict.fromkeys(row[1] for row in duplicates if row[1] != case_id))
        more = f" There are {total:,} duplicate keys in all{others and f', as for {others}'}." if total > 1 else ""
        advice = on_duplicates(*(Row(self.tables[table], *place) for table, *place in (first, second)))
        raise EvalsqlError(
            f"Duplicate case {shown(case_id)} in {self.describe(key)}, repeat {repeat}: "
            f"at {self.locate(*first)} and at {self.locate(*second)}.{more} {advice}"
        )


def within(rows: str, keys: Iterable[int]) -> str:
    return f"(select * from {rows} where series_key in ({', '.join(map(str, keys))}))"


def representatives(counts: Mapping[int, Sequence[Counts]]) -> dict[int, list[int]]:
    """One series for each set of cases, with all the series that are known to hold that same set."""
    alike = defaultdict(list)
    for key, own in counts.items():
        alike[_fingerprint(own) or key].append(key)
    return {keys[0]: keys for keys in alike.values()}


def _fingerprint(counts: Sequence[Counts]) -> str | None:
    known = [each.fingerprint for each in counts if each.fingerprint is not None]
    return str(sum(known)) if len(known) == len(counts) else None


def record(
    connection: DuckDBPyConnection,
    names: Mapping[int, Names],
    counts: Mapping[int, Sequence[Counts]],
    repeated: set[int],
) -> None:
    """Give these series their rows in `_series`."""
    rows = [_series_row(key, names[key], own, key in repeated) for key, own in counts.items()]
    write_rows(connection, "insert into _series {}", rows, like="_series")


def _series_row(key: int, names: Names, counts: Sequence[Counts], repeated: bool) -> dict[str, object]:
    filled = {name for each in counts for name in each.filled}
    return {
        "series_key": key,
        **names._asdict(),
        "row_count": sum(each.row_count for each in counts),
        "repeated": repeated,
        "fingerprint": _fingerprint(counts),
        "largest": max(each.largest for each in counts),
        "has_inputs": "input_digest" in filled,
        "has_outputs": "output" in filled,
        "has_expected": "expected" in filled,
        "is_binary": not any(each.graded for each in counts),
        "usage": [name for name in of_kind("usage") if name in filled],
        "text_bytes": 0,
    }


def _keyed_select(number: int, summaries: Sequence[Summary]) -> str:
    """A constant key lets a query on other series skip the table. Else the join uses as few columns as will do."""
    rows = f"{number} as _table, _origin, _row, {COLUMNS} from ({summaries[0].table.select})"
    if len({summary.series_key for summary in summaries}) == 1:
        return f"select {summaries[0].series_key} as series_key, {rows}"
    joined = [name for name in Names._fields if len({getattr(each.written, name) for each in summaries}) > 1]
    if len({each.written for each in summaries}) < len({(each.written, each.series_key) for each in summaries}):
        joined.append("_origin")
    keys = f"select distinct series_key, {', '.join(joined)} from _keys where _table = {number}"
    return f"select series_key, {rows} join ({keys}) using ({', '.join(joined)})"
