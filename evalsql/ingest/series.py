"""Gives incoming rows their series keys, checks that no key comes twice, and sums each series up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.sql_files import statement
from evalsql.ingest.task_rows import USAGE, Group, Names, Tally, locate, shown
from evalsql.readers.columns.casts import Fetch
from evalsql.readers.result_tables import Part
from evalsql.readers.staging.loading import create_table
from evalsql.sqltext import literal
from evalsql.text import counted

KEY_TYPES = {
    **dict.fromkeys(("series_key", "_part", "_origin"), "integer"),
    **dict.fromkeys((*Names._fields, "task"), "varchar"),
    "is_whole": "boolean",
}
SERIES_TYPES = {
    "series_key": "integer",
    **dict.fromkeys(Names._fields, "varchar"),
    "row_count": "bigint",
    "fingerprint": "varchar",
    "largest": "double",
    **dict.fromkeys(("repeated", "has_inputs", "has_outputs", "has_expected", "is_binary"), "boolean"),
    "usage": "varchar[]",
}
STORED = (
    "case_id, repeat, score, slice, input, input_digest, expected, output, error, "
    "tokens_in, tokens_out, latency_ms, cost, meta, task"
)

# Equal keys mean equal outputs. The length in front keeps apart the known pairs of texts with one MD5.
KEYED_OUTPUT = "strlen(output) || ':' || output"
TEXT_BYTES = "coalesce(strlen(input), 0) + coalesce(strlen(expected), 0) + coalesce(strlen(output), 0)"


class Incoming:
    """Named groups of rows, as series. Creates the view `_incoming` of their rows and the table `_keys`."""

    def __init__(self, connection: DuckDBPyConnection, groups: Sequence[Group]) -> None:
        self.connection = connection
        self.groups = groups
        self.parts = list(dict.fromkeys(group.part for group in groups))
        stored = connection.execute("select arm, dataset, metric, series_key from _series").fetchall()
        keys = {Names(*names): key for *names, key in stored}
        self.stored_keys = set(keys.values())
        next_key = max(self.stored_keys, default=0) + 1
        self.names: dict[int, Names] = {}
        self.tallies: dict[int, list[Tally]] = defaultdict(list)
        for group in groups:
            group.series_key = keys.setdefault(group.names, next_key + len(keys) - len(stored))
            self.names[group.series_key] = group.names
            self.tallies[group.series_key].append(group.tally)
        self._create_view()

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def _create_view(self) -> None:
        numbers = {part: number for number, part in enumerate(self.parts)}
        members: dict[Part, list[Group]] = defaultdict(list)
        rows = []
        for group in self.groups:
            members[group.part].append(group)
            place = {"series_key": group.series_key, "_part": numbers[group.part], "_origin": group.origin_index}
            rows.append(place | group.written._asdict() | {"task": group.task, "is_whole": not group.origin.run})
        create_table(self.connection, "_keys", KEY_TYPES, rows)
        selects = [_keyed_select(numbers[part], part, groups) for part, groups in members.items()]
        self.select = " union all ".join(selects)
        self.connection.execute(f"create temp view _incoming as {self.select}")

    def check(self) -> set[int]:
        """Refuse a duplicate key or a case in two slices. Gives the series in which some case is repeated."""
        repeated = repeated_series(self.fetch, "_incoming", self.tallies)
        if repeated:
            rows = within("_incoming", repeated)
            if duplicates := self.fetch(statement("duplicate_keys", rows=rows)):
                raise self._duplicate(duplicates)
            check_slices(self.fetch, rows, self.names)
        return repeated

    def locate(self, part: int, origin: int, row: int) -> str:
        return locate(self.fetch, self.parts[part].table, origin, row)

    def _duplicate(self, duplicates: list[tuple[Any, ...]]) -> EvalsqlError:
        key, case_id, repeat, total = duplicates[0]
        where = f"series_key = {key} and case_id = {literal(case_id)} and repeat = {repeat}"
        first, second = self.fetch(f"select _part, _origin, _row from _incoming where {where} order by all limit 2")
        others = dict.fromkeys(row[1] for row in duplicates if row[1] != case_id)
        more = (
            f" There are {total:,} duplicate keys in all{', as for ' + listing(others) if others else ''}."
            if total > 1
            else ""
        )
        advice = (
            "If they are repeats, number them in a column and add --map repeat=COLUMN; else remove one."
            if first[:2] == second[:2]
            else "If these are different runs, ingest each with an --arm of its own; else give only one of them."
        )
        return EvalsqlError(
            f"Duplicate case {shown(case_id)} in {describe(self.names[key])}, repeat {repeat}: "
            f"at {self.locate(*first)} and at {self.locate(*second)}.{more} {advice}"
        )


def describe(names: Names) -> str:
    dataset = "" if names.dataset == "default" else f", dataset '{names.dataset}'"
    return f"arm '{names.arm}'{dataset}, metric '{names.metric}'"


def within(rows: str, keys: Iterable[int]) -> str:
    return f"(select * from {rows} where series_key in ({', '.join(map(str, keys))}))"


def fingerprint(tallies: Sequence[Tally]) -> str | None:
    halves = [(tally.fingerprint_high, tally.fingerprint_low) for tally in tallies]
    known = [(high << 64) + low for high, low in halves if high is not None and low is not None]
    return str(sum(known)) if known else None


def representatives(tallies: Mapping[int, Sequence[Tally]]) -> dict[int, list[int]]:
    """One series for each set of cases, with all the series that are known to hold that same set."""
    alike = defaultdict(list)
    for key, parts in tallies.items():
        alike[fingerprint(parts) or key].append(key)
    return {keys[0]: keys for keys in alike.values()}


def repeated_series(fetch: Fetch, rows: str, tallies: Mapping[int, Sequence[Tally]]) -> set[int]:
    alike = representatives(tallies)
    cases = fetch(f"select series_key, count(distinct case_id) from {within(rows, alike)} group by series_key")
    return {same for key, count in cases if count < sum(each.row_count for each in tallies[key]) for same in alike[key]}


def check_slices(fetch: Fetch, rows: str, names: Mapping[int, Names]) -> None:
    for key, case_id, one, other, total in fetch(statement("torn_cases", rows=rows)):
        more = f" So {'does' if total == 2 else 'do'} {counted(total - 1, 'more case')}." if total > 1 else ""
        raise EvalsqlError(
            f"Case {shown(case_id)} in {describe(names[key])} has two slice labels, {shown(one)} and {shown(other)}."
            f"{more} Give every repeat of a case the same slice, or ids that differ between slices."
        )


def record_series(
    connection: DuckDBPyConnection,
    names: Mapping[int, Names],
    tallies: Mapping[int, Sequence[Tally]],
    repeated: set[int],
) -> None:
    rows = [
        {
            "series_key": key,
            **names[key]._asdict(),
            "row_count": sum(tally.row_count for tally in parts),
            "repeated": key in repeated,
            "fingerprint": fingerprint(parts),
            "largest": max(tally.largest for tally in parts),
            "has_inputs": any(tally.inputs for tally in parts),
            "has_outputs": any(tally.outputs for tally in parts),
            "has_expected": any(tally.expected_answers for tally in parts),
            "is_binary": not any(tally.graded for tally in parts),
            "usage": [name for name in USAGE if any(getattr(tally, name) for tally in parts)],
        }
        for key, parts in tallies.items()
    ]
    create_table(connection, "_new_series", SERIES_TYPES, rows)
    connection.execute("delete from _series where series_key in (select series_key from _new_series)")
    connection.execute("insert into _series by name from _new_series")
    # Only stored rows have a fingerprint.
    if stored := [key for key, parts in tallies.items() if fingerprint(parts)]:
        connection.execute(statement("measure_text", rows=within("_results", stored)))


def _keyed_select(number: int, part: Part, groups: Sequence[Group]) -> str:
    """A constant key lets a query on other series skip the part. Otherwise the join uses as few columns as will do."""
    columns = f"{number} as _part, _origin, _row, {STORED}"
    if len({group.series_key for group in groups}) == 1:
        return f"select {groups[0].series_key} as series_key, {columns} from ({part.select})"
    joined = [name for name in Names._fields if len({getattr(group.written, name) for group in groups}) > 1]
    if len({group.written for group in groups}) < len({(group.written, group.series_key) for group in groups}):
        joined.append("_origin")
    keys = f"select distinct series_key, {', '.join(joined)} from _keys where _part = {number}"
    return f"select series_key, {columns} from ({part.select}) join ({keys}) using ({', '.join(joined)})"
