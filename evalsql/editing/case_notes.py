"""Notes on cases: what a reviewer concluded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing, spelling_hint, unknown
from evalsql.ingest.sql_files import statement
from evalsql.query.engines.engine import KNOWN_NAMES
from evalsql.text import counted

STATUSES = ("known", "bad-label", "fixed")
_NOT_STORED = "If its results are read in place, or are yet to come, add --force."


@dataclass(frozen=True)
class Noted:
    cases: tuple[str, ...]
    status: str
    database: Path
    # The datasets that share one of these ids, if the note was not limited to one.
    shared_by: tuple[str, ...]
    has_results: bool

    def __str__(self) -> str:
        sentences = [f"Noted {counted(len(self.cases), 'case')} as {self.status}."]
        if self.shared_by:
            sentences.append(f"It applies in each of {listing(self.shared_by)}; --dataset limits a note to one.")
        if not self.has_results:
            sentences.append(f"{self.database} holds no results. Name it with --db when you read files in place.")
        return " ".join(sentences)


def case_ids(given: Any) -> list[str]:
    ids = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return list(dict.fromkeys(_storable(str(each)) for each in ids))


def add_note(
    database: Path, cases: Sequence[str], text: str, status: str, dataset: str | None, metric: str | None, force: bool
) -> Noted:
    if status not in STATUSES:
        raise unknown("status", status, STATUSES)
    if not cases or not isinstance(text, str) or not text.strip():
        raise EvalsqlError('Give at least one case and then the text, as in `evalsql note q17 --status known "why"`.')
    with store.writing(database) as connection:
        has_results = bool(connection.execute("from _series limit 1").fetchall())
        homes = dict(connection.execute(statement("datasets_of_cases", "editing"), [cases, dataset]).fetchall())
        if has_results and not force:
            _refuse_unknown(connection, [case for case in cases if case not in homes], dataset, metric)
            if _is_a_case(connection, text):
                raise EvalsqlError(
                    f"'{text}' is a case, and the note's text comes last. If it is the text, add --force."
                )
        connection.execute(statement("add_notes", "editing"), [cases, dataset, metric, status, _storable(text)])
    shared_by = sorted({name for names in homes.values() if len(names) > 1 for name in names})
    return Noted(tuple(cases), status, database, tuple(shared_by), has_results)


def remove_notes(database: Path, cases: Sequence[str], dataset: str | None, metric: str | None) -> int:
    """Remove every note on these cases or, with a dataset or metric, those that name it. Gives how many there were."""
    with store.reading(database):  # Writing would create a database where there is none.
        pass
    with store.writing(database) as connection:
        removed = connection.execute(statement("remove_notes", "editing"), [cases, dataset, metric]).fetchall()
        if lacking := sorted({*cases} - {case for (case,) in removed}):
            raise EvalsqlError(f"There is no such note on {listing(lacking)}. `evalsql run notes` lists them.")
    return len(removed)


def _refuse_unknown(
    connection: DuckDBPyConnection, absent: Sequence[str], dataset: str | None, metric: str | None
) -> None:
    for kind, name in (("dataset", dataset), ("metric", metric)):
        if name is not None and name not in (
            known := [each for (each,) in connection.execute(KNOWN_NAMES[kind]).fetchall()]
        ):
            raise EvalsqlError(f"{unknown(kind, name, known)} {_NOT_STORED}")
    if absent:
        nearest = "select case_id from _cases order by jaro_winkler_similarity(case_id, ?) desc, case_id limit 5"
        near = [case for (case,) in connection.execute(nearest, [absent[0]]).fetchall() if case != absent[0]]
        place = f" in the dataset '{dataset}'" if dataset else ""
        raise EvalsqlError(f"There is no case {listing(absent)}{place}. {spelling_hint(absent[0], near)} {_NOT_STORED}")


def _is_a_case(connection: DuckDBPyConnection, text: str) -> bool:
    return bool(connection.execute("from _cases where case_id = ?", [_storable(text)]).fetchall())


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
