"""Names that differ only in letter case or outer spaces. They may be meant to, so the user is only told."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evalsql.errors import listing
from evalsql.ingest.keyed_rows import add_new
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import statement
from evalsql.ingest.summaries import Names, shown
from evalsql.text import counted, note

ALIKE = "differ only in letter case or outer spaces"
ADVICE = "If they are meant to be one, spell them alike and read them again."


def note_lookalikes(incoming: Incoming, *, keep: bool = False) -> None:
    """A split slice changes every result on these arms, so `keep` stores that note with them."""
    stored = incoming.fetch("select arm, dataset, metric from _series")
    for position, kind in enumerate(Names._fields):
        new = {names[position] for names in incoming.names.values()}
        for twins in _twins(row[position] for row in stored):
            if not new.isdisjoint(twins):
                note(f"The {kind}s {listing(twins)} {ALIKE}, and are kept apart. {ADVICE}")
    sliced = [table for table in incoming.tables if "slice" in table.fields]
    said = note_slices(incoming.fetch, [(table.value("slice"), table.relation) for table in sliced])
    if said and keep:
        add_new(incoming.connection, "_run_notes", [each.noting(said) for each in incoming.summaries])


def note_slices(fetch: Callable[[str], list[Any]], sources: Sequence[tuple[str, str]]) -> str | None:
    """`sources` has the SQL of each label and of its rows. Gives the note, if one was needed."""
    labels = " union all ".join(f"select distinct {label} as label from {rows}" for label, rows in sources)
    for one, other, total in fetch(statement("lookalike_labels", labels=labels)) if sources else ():
        more = f" So {'does' if total == 2 else 'do'} {counted(total - 1, 'more pair')}." if total > 1 else ""
        said = f"The slices {shown(one)} and {shown(other)} {ALIKE}, and are counted apart.{more} {ADVICE}"
        note(said)
        return said
    return None


def _twins(names: Iterable[str]) -> list[list[str]]:
    alike = defaultdict(set)
    for name in names:
        alike[name.strip().casefold()].add(name)
    return sorted(sorted(each) for each in alike.values() if len(each) > 1)
