"""Ids that are new in each run pair nothing. Cases then pair on another id, or on their input."""

import re
from collections.abc import Sequence

from evalsql.readers.columns import casts, ids, kinds, names
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.keys.batch import Batch
from evalsql.readers.staging.staged_table import Column
from evalsql.sqltext import literal
from evalsql.text import note

INPUT = "input"
OF_CASES = "task_id test_id prompt_id task_name test_name case_name"
RANDOM = re.compile(r"(?=[0-9]*[a-f])[0-9a-f]{8}")
POSITIONS = "idx index no num number"
# Whether the label is as good as an id: every row has one, no key has two rows, and most of an arm's are in another.
PAIRS = """
    with keys as (select *, count(*) over (partition by arm, dataset, metric, label, repeat) as copies from {keys}),
    shared as (select dataset, label from keys group by dataset, label having count(distinct arm) > 1)
    select max(copies) = 1 and min(coalesce(own, '')) <> '', count(shared.label) * 2 >= count(*)
    from (select arm, dataset, copies, label as own from keys) as keys
    left join shared on shared.dataset = keys.dataset and shared.label = own
    group by arm
"""


def alternatives(table: ResultTable) -> dict[str, Column]:
    """What else could say which case a row is, best first."""
    if table.is_of_harness or "case_id" in table.mapped:
        return {}
    others = [each for each in table.others if names.is_id(each.name) and not names.among(each.name, POSITIONS)]
    # A customer's or a document's id could match by chance, so it serves only where the id is plainly made up.
    first = table.first_rows.get(table.fields["case_id"], ()) if others else ()
    is_random = bool(first) and all(RANDOM.search(text or "") for text in first)
    found = {each.key: each for each in others if is_random or names.among(each.name, OF_CASES)}
    return found | ({INPUT: table.asked} if table.asked else {})


def pair_across(batches: Sequence[Batch]) -> None:
    """Each batch is one side of a comparison, or all the other files."""
    tables = [table for batch in batches for table in batch.tables]
    shared = (
        [key for key in alternatives(tables[0]) if all(key in alternatives(each) for each in tables)] if tables else []
    )
    if not shared or (len(tables) == 1 and len(tables[0].origins) == 1 and "arm" not in tables[0].fields):
        return
    first = [set(table.first_rows.get(table.fields["case_id"], ())) for table in tables]
    is_whole = all(len(text or "") < kinds.CHARACTERS for own in first for text in own)
    if is_whole and any(first[0] & own for own in first[1:]):
        return
    fetch = batches[0].fetch
    [(probe,)] = fetch(f"select {tables[0].value('case_id')} from {tables[0].relation} limit 1") or [(None,)]
    keys = _keys(batches, None)
    if fetch(f"select count(distinct arm) from {keys} where case_id = {literal(probe or '')}")[0][0] != 1:
        return
    if fetch(f"select count(distinct arm) from {keys}")[0][0] < 2:
        return
    if fetch(f"select 1 from {keys} group by case_id having count(distinct arm) > 1 limit 1"):
        return
    for key in shared:
        found = fetch(PAIRS.format(keys=_keys(batches, key)))
        if all(is_unique for is_unique, _ in found) and any(is_shared for _, is_shared in found):
            old, new = tables[0].fields["case_id"].name, alternatives(tables[0])[key].name
            note(f"No '{old}' is in two arms, so cases pair on '{new}'.")
            for table in tables:
                column = alternatives(table)[key]
                table.refield(
                    "case_id", ids.from_input(column) if key == INPUT else column, f"'{old}' is new in each run"
                )
            return


def _keys(batches: Sequence[Batch], key: str | None) -> str:
    def label(table: ResultTable) -> str:
        return casts.text(alternatives(table)[key]) if key else "''"

    selects = (
        f"select '{number}:' || arm as arm, dataset, metric, case_id, repeat, label from {batch.keys(label)}"
        for number, batch in enumerate(batches)
        if batch.tables
    )
    return f"({' union all '.join(selects)})"
