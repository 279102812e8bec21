"""Names the arms of files that do not name their own. Files that lie apart are arms apart."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.keyed_rows import add_new
from evalsql.ingest.summaries import Summary
from evalsql.readers.files.finding import InputFile, place_of
from evalsql.text import note

SAME_CONTENT = "select arm, path, digest from sources semi join _arm_places using (arm) where digest in ? order by all"


def tell_files_apart(
    summaries: Sequence[Summary], stored: Collection[tuple[str, Path]] = (), replace: bool = False
) -> None:
    """A file keeps its stem as its arm unless one elsewhere has it too. Then it takes as much of its path as needed."""
    members: dict[Path, list[Summary]] = defaultdict(list)
    for summary in summaries:
        if place := _place(summary):
            members[place].append(summary)
    known = {place: arm for arm, place in stored}
    taken = dict(stored)
    choices = {place: [own[0].names.arm, *tails(place)] for place, own in members.items() if place not in known}
    uses = Counter(name for names in choices.values() for name in set(names))
    moved = []
    for place, own in members.items():
        stem, arm = own[0].names.arm, known.get(place)
        if arm is None:
            free = (name for name in choices[place] if uses[name] == 1 and name not in taken)
            arm = unique(next(free, stem), taken)
            if replace and stem in taken and not any(known.get(other) == stem for other in members):
                raise EvalsqlError(
                    f"The arm '{stem}' is named after {taken[stem]}, not {own[0].origin.file.name}, so nothing was "
                    f"replaced. Leave --replace out to store this file as '{arm}'. An arm is overwritten from "
                    "another place only when --arm names it."
                )
            taken[arm] = place
            moved += [arm] * (arm != stem)
        for summary in own:
            summary.rename(arm=arm)
    if moved:
        note(f"Files of one name in different places are different arms: {listing(moved)}. --arm joins them.")


def stored_places(
    connection: DuckDBPyConnection,
    database: Path,
    summaries: Sequence[Summary],
    digests: Mapping[InputFile, str | None],
) -> list[tuple[str, Path]]:
    """The places that arms are named after, with the new place of any such file that has only been moved."""
    here = {digests[summary.origin.file]: summary for summary in summaries}
    moved = [
        (arm, place)
        for arm, path, digest in connection.execute(SAME_CONTENT, [list(here)]).fetchall()
        if not Path(path).exists() and (place := _place(here[digest])) and arm.rpartition("/")[2] == place.name
    ]
    rows = connection.execute("select arm, place from _arm_places order by all").fetchall()
    folder = database.resolve().parent
    return moved + [(arm, Path(os.path.normpath(folder / place))) for arm, place in rows]


def record_places(connection: DuckDBPyConnection, database: Path, summaries: Sequence[Summary]) -> None:
    rows = [
        {"arm": summary.names.arm, "place": spelling}
        for summary in summaries
        if (place := _place(summary)) and _is_named_after(summary, place)
        for spelling in (str(place), _relative(place, database.resolve().parent))
    ]
    add_new(connection, "_arm_places", rows)


def tails(path: Path) -> list[str]:
    """Its endings, shortest first, since these names end up in reports that are passed around."""
    return ["/".join(path.parts[start:]) for start in range(len(path.parts) - 1, 0, -1)]


def unique(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(each for n in count(2) if (each := f"{name} ({n})") not in taken)


def _place(summary: Summary) -> Path | None:
    """Where the summary's file lies, if nothing but its name says which arm it holds."""
    file, run = summary.origin.file, summary.origin.run
    if file.path is None or file.is_stream or summary.written.arm:
        return None
    if run and run.place:
        return run.place
    if run and (run.run_id or not file.on_disk.name.startswith(run.arm)):
        return None
    fields = {column.name for column in summary.table.fields.values() if column.is_partition}
    return file.on_disk.parent.resolve() / run.arm if run else place_of(file.on_disk, fields)


def _is_named_after(summary: Summary, place: Path) -> bool:
    """Under any other name, which only --arm gives, the same file may be stored as a second arm."""
    arm = summary.names.arm
    return not {arm, re.sub(r" \(\d+\)$", "", arm)}.isdisjoint([summary.origin.file.stem, *tails(place)])


def _relative(place: Path, folder: Path) -> str:
    return os.path.relpath(place, folder) if place.anchor == folder.anchor else str(place)
