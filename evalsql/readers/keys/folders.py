"""A folder that is one arm: files that repeat its cases are repeats, and files that restart their ids are tasks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from duckdb.sqltypes import BIGINT

from evalsql.errors import listing
from evalsql.readers.columns import casts, names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.files.finding import ANY_SUFFIX
from evalsql.readers.keys.batch import Batch, places
from evalsql.readers.keys.repeats import natural
from evalsql.readers.staging.staged_table import Column, by_origin
from evalsql.sqltext import literal
from evalsql.text import counted, note

# Files are compared on the cases whose digests come first, which are the same ones in each.
COMPARED = 200
SAMPLES = """
    select _table, _origin, digest, label
    from (
        select distinct _table, _origin, md5(concat_ws('|', arm, dataset, metric, case_id)) as digest, label from {keys}
    )
    qualify row_number() over (partition by _table, _origin order by digest, label) <= {most}
"""
# The share of their cases that repeats have in common.
SAME = 0.7
PIECES = re.compile(r"(?i)(^|[^a-z])(part|shard|batch|chunk|task|fold|split|rank|level|set)[-_ ]?\d")


class File(NamedTuple):
    table: int
    origin: int
    path: Path
    # Digests of each case's key, and of what it asks.
    cases: frozenset[tuple[str, str | None]]


def read_files(batch: Batch, *, are_repeats: bool) -> None:
    files = [origin.file for table in batch.tables for origin in table.origins]
    if not batch.is_one_arm or any(file.is_named for file in files) or len(files) < 2:
        return
    is_sharded = len({place for table in batch.tables for place in places(table)}) == 1
    if (is_sharded and len({file.on_disk.parent for file in files}) == 1) or not batch.opens_with_duplicates():
        return
    tasks = _tasks(_sampled(batch), are_repeats)
    if tasks is None or _differ_in_variant(batch):
        return
    is_restarted = any(_ids(one[0]) & _ids(other[0]) for n, one in enumerate(tasks) for other in tasks[:n])
    labels = _labels(tasks) if is_restarted else []
    if is_restarted and (len(set(labels)) < len(tasks) or not all(labels)):
        return
    folder = files[0].found_in[0]
    if is_restarted:
        _prefix_ids(batch, {file[:2]: label for task, label in zip(tasks, labels, strict=True) for file in task})
        note(f"{folder}: ids restart on other inputs, so these are tasks, and begin each id: {listing(labels)}.")
    if len(most := max(tasks, key=len)) > 1:
        _number_repeats(batch, {file[:2]: number for task in tasks for number, file in enumerate(task)})
        told = listing(str(file.path) for file in most)
        note(f"{folder}: files that hold the same cases are read as {counted(len(most), 'repeat')}: {told}.")


def _differ_in_variant(batch: Batch) -> bool:
    """Files that name different methods or configurations are no repeats."""
    found = set()
    for table in batch.tables:
        for column in (each for each in table.others if names.among(each.name, names.VARIANTS)):
            text = casts.text(column)
            each_file = f"select min({text}) from {table.relation} group by _origin having min({text}) = max({text})"
            found |= {(column.key, value) for (value,) in table.fetch(each_file)}
    return len(found) > len(dict(found))


def _asked(table: ResultTable) -> str:
    fields = table.fields
    column = table.asked or fields.get("input_digest") or fields.get("expected") or fields.get("slice")
    return f"md5({casts.text(column)})" if column else casts.NO_TEXT


def _sampled(batch: Batch) -> list[File]:
    cases = defaultdict(set)
    for table, origin, *case in batch.fetch(SAMPLES.format(keys=batch.keys(_asked), most=COMPARED)):
        cases[table, origin].add(tuple(case))
    files = [File(*at, batch.tables[at[0]].origins[at[1]].file.on_disk, frozenset(own)) for at, own in cases.items()]
    return sorted(files, key=lambda file: natural(str(file.path)))


def _tasks(files: Sequence[File], are_repeats: bool) -> list[list[File]] | None:
    """The files of each task. None if it is not clear how some two relate."""
    tasks: list[list[File]] = []
    for file in files:
        shares = [len(file.cases & task[0].cases) / max(len(file.cases), len(task[0].cases)) for task in tasks]
        if shares and max(shares) >= SAME:
            task = tasks[shares.index(max(shares))]
            if not (are_repeats or any(asked for _, asked in file.cases) or _are_named_alike(file, task[0])):
                return None
            task.append(file)
        elif any(_is_copy(file, own) for own, *_ in tasks):
            return None
        else:
            tasks.append([file])
    return tasks


def _is_copy(file: File, other: File) -> bool:
    """Expected answers are often equal by chance, so only most of them being equal shows the same cases."""
    return 2 * len(file.cases & other.cases) > len(_ids(file) & _ids(other))


def _ids(file: File) -> set[str]:
    return {digest for digest, _ in file.cases}


def _are_named_alike(file: File, other: File) -> bool:
    """With no inputs to compare, run1 and run2 are repeats, but math and code, or part1 and part2, may not be."""
    differing = [pair for pair in zip(file.path.parts, other.path.parts, strict=False) if pair[0] != pair[1]]
    masked = [[re.sub(r"[0-9a-f]{7,}|\d+|(?<=[-_])[a-z](?=\.|$)", "#", name) for name in pair] for pair in differing]
    return all(one == two for one, two in masked) and not any(PIECES.search(name) for name, _ in differing)


def _labels(tasks: Sequence[Sequence[File]]) -> list[str]:
    """The words that all of a task's paths have and some other's lack, which leaves out the arm and the repeat."""
    words = {file: _words(file.path) for task in tasks for file in task}
    common = set.intersection(*map(set, words.values()))
    own = ([word for word in words[task[0]] if all(word in words[file] for file in task)] for task in tasks)
    return ["_".join(dict.fromkeys(word for word in each if word not in common)) for each in own]


def _words(path: Path) -> list[str]:
    text = re.sub(r"\d{4}-?\d\d-?\d\d([T_ -]?\d\d([-:_.]?\d\d){1,2}(\.\d+)?)?", "", ANY_SUFFIX.sub("", str(path), 1))
    return re.findall(r"[^\W_]+", text)


def _prefix_ids(batch: Batch, labels: dict[tuple[int, int], str]) -> None:
    for number, table in enumerate(batch.tables):
        task = by_origin([literal(labels.get((number, origin), "")) for origin in range(len(table.origins))])
        own, reason = table.fields["case_id"], "ids restart in each task's file"
        sql = f"({task} || '/' || nullif({table.value('case_id')}, ''))"
        table.refield("case_id", Column(f"{{task}}/{{{own.name}}}", sql), reason)
        if "slice" not in {*table.fields, *table.mapped}:
            table.refield("slice", Column("{task}", task), reason)


def _number_repeats(batch: Batch, numbers: dict[tuple[int, int], int]) -> None:
    [(step,)] = batch.fetch(f"select max(repeat) + 1 from {batch.keys()}")
    for number, table in enumerate(batch.tables):
        first = by_origin([str(step * numbers.get((number, origin), 0)) for origin in range(len(table.origins))])
        sql = f"({first} + coalesce({table.value('repeat')}, 0))"
        table.refield("repeat", Column("the order of the files", sql, BIGINT), "the files hold the same cases")
