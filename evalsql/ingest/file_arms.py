"""Names the arms of files that do not name their own. Files that lie apart are arms apart."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.task_rows import Group
from evalsql.readers.files.finding import Source, place_of
from evalsql.readers.staging.loading import create_table
from evalsql.text import note

SAME_CONTENT = "select arm, path, digest from sources semi join _arm_places using (arm) where digest in ? order by all"


def tell_files_apart(groups: Sequence[Group], stored: Collection[tuple[str, Path]] = (), replace: bool = False) -> None:
    """A file keeps its stem as its arm unless one elsewhere has it too. Then it takes as much of its path as needed."""
    members: dict[Path, list[Group]] = defaultdict(list)
    for group in groups:
        if place := _place(group):
            members[place].append(group)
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
                    f"The arm '{stem}' is named after {taken[stem]}, not {own[0].origin.source.name}, so nothing was "
                    f"replaced. Leave --replace out to store this file as '{arm}'. An arm is overwritten from "
                    "another place only when --arm names it."
                )
            taken[arm] = place
            moved += [arm] * (arm != stem)
        for group in own:
            group.rename(arm=arm)
    if moved:
        note(f"Files of one name in different places are different arms: {listing(moved)}. --arm joins them.")


def stored_places(
    connection: DuckDBPyConnection, database: Path, groups: Sequence[Group], digests: Mapping[Source, str | None]
) -> list[tuple[str, Path]]:
    """The places that arms are named after, with the new place of any such file that has only been moved."""
    here = {digests[group.origin.source]: group for group in groups}
    moved = [
        (arm, place)
        for arm, path, digest in connection.execute(SAME_CONTENT, [list(here)]).fetchall()
        if not Path(path).exists() and (place := _place(here[digest])) and arm.rpartition("/")[2] == place.name
    ]
    rows = connection.execute("select arm, place from _arm_places order by all").fetchall()
    folder = database.resolve().parent
    return moved + [(arm, Path(os.path.normpath(folder / place))) for arm, place in rows]


def record_places(connection: DuckDBPyConnection, database: Path, groups: Sequence[Group]) -> None:
    rows = [
        {"arm": group.names.arm, "place": spelling}
        for group in groups
        if (place := _place(group)) and _is_named_after(group, place)
        for spelling in (str(place), _relative(place, database.resolve().parent))
    ]
    create_table(connection, "_new_places", {"arm": "varchar", "place": "varchar"}, rows)
    connection.execute("insert into _arm_places from _new_places except from _arm_places")


def tails(path: Path) -> list[str]:
    """Its endings, shortest first, since these names end up in reports that are passed around."""
    return ["/".join(path.parts[start:]) for start in range(len(path.parts) - 1, 0, -1)]


def unique(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(each for n in count(2) if (each := f"{name} ({n})") not in taken)


def _place(group: Group) -> Path | None:
    """Where the group's file lies, if nothing but its name says which arm it holds."""
    source, run = group.origin.source, group.origin.run
    if source.path is None or source.is_stream or group.written.arm:
        return None
    if run and (run.run_id or not source.file.name.startswith(run.arm)):
        return None
    fields = {column.name for column in group.part.layout.fields.values() if column.is_partition}
    return source.file.parent.resolve() / run.arm if run else place_of(source.file, fields)


def _is_named_after(group: Group, place: Path) -> bool:
    """Under any other name, which only --arm gives, the same file may be stored as a second arm."""
    arm = group.names.arm
    return not {arm, re.sub(r" \(\d+\)$", "", arm)}.isdisjoint([group.origin.source.stem, *tails(place)])


def _relative(place: Path, folder: Path) -> str:
    return os.path.relpath(place, folder) if place.anchor == folder.anchor else str(place)
