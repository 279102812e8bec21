"""Finds the data at hand, and what its metrics look like."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.ingest.peeking import peek
from evalsql.location import Location
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import resolve
from evalsql.query.files.project import find_project
from evalsql.readers.columns.scores import BY_NAME
from evalsql.readers.columns.vocabulary import NoScoreColumn, Vocabulary
from evalsql.readers.files.finding import TABLE_SUFFIX
from evalsql.session import open_session

RESULT_FOLDERS = ("results", "runs", "logs", "outputs", "evals")
MOST_TRIED = 30
Metric = dict[str, Any]


@dataclass
class Survey:
    # The rows of _metric_survey.sql, by metric. `is_guess` marks a column of numbers in a table with no score.
    metrics: dict[str, Metric] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def add(self, name: str, rows: Sequence[Metric]) -> None:
        self.read.append(name)
        for row in rows:
            old = self.metrics.get(row["metric"], row)
            seen = [each[end] for each in (old, row) for end in ("lowest", "highest") if each[end] is not None]
            self.metrics[row["metric"]] = row | {
                "lowest": min(seen, default=None),
                "highest": max(seen, default=None),
                "placeholder": old["placeholder"] or row["placeholder"],
                "direction": row["direction"] if row["direction"] == old["direction"] else None,
            }


def survey(location: Location, catalog: Catalog) -> Survey:
    """Of the files that were given; else of the database; else of what lies in the working folder."""
    found = Survey()
    if location.sources:
        # One at a time, since they need not be arms that can stand side by side.
        for source in location.sources:
            name = Path(source).name if isinstance(source, str | Path) else "a data frame"
            found.add(name, _of_files(replace(location, sources=[source]), catalog))
    elif location.database.exists():
        found.add(location.database.name, _metrics(location, catalog))
    else:
        paths = list(_nearby())
        found.unread += map(str, paths[MOST_TRIED:])
        for path in paths[:MOST_TRIED]:
            try:
                found.add(str(path), _of_files(replace(location, sources=[path]), catalog))
            except EvalsqlError:
                found.unread.append(str(path))
    return found


def _nearby() -> Iterator[Path]:
    for path in sorted(Path().iterdir()):
        is_table = path.is_file() and (TABLE_SUFFIX.search(path.name) or path.suffix == ".eval")
        if (is_table and not path.name.startswith((".", "~$"))) or (path.is_dir() and path.name in RESULT_FOLDERS):
            yield path


def _of_files(location: Location, catalog: Catalog) -> list[Metric]:
    vocabulary = Vocabulary.of_results(location.reading)
    try:
        rows = _metrics(location, catalog)
    except NoScoreColumn as error:
        free = [name for name in error.columns if name and not vocabulary.meanings(name)]
        if not (rows := [] if "score" in vocabulary.mapped else _guessed(location, catalog, free)):
            raise
        return rows
    if any(row["metric"] == "score" for row in rows):
        return rows
    with _quietly():
        tables = peek(location.sources, find_project().reading(location.reading)).tables
    if not (by_name := [each for each in tables if any(own["why"] == BY_NAME for own in each.fields)]):
        return rows
    # Once the project names a column, only those that it names are read.
    return rows + _guessed(location, catalog, [name for table in by_name for name in table.unused])


def _guessed(location: Location, catalog: Catalog, columns: Sequence[str]) -> list[Metric]:
    rows = []
    for column in columns[:MOST_TRIED]:
        with suppress(EvalsqlError):
            rows += _metrics(replace(location, reading=replace(location.reading, score=[column])), catalog)
    return [row | {"is_guess": True} for row in rows if row["lowest"] is not None]


def _metrics(location: Location, catalog: Catalog) -> list[Metric]:
    step = catalog.step(catalog.find("_metric_survey", builtin=True))
    declared = catalog.parameters(step)
    with _quietly(), open_session(location, catalog, declared, resolve(declared, {})) as session:
        return session.rows(step)


@contextmanager
def _quietly() -> Iterator[None]:
    """A file may be read many times over, and no result is shown that its notes would bear on."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    logging.getLogger("evalsql").addFilter(drop)
    try:
        yield
    finally:
        logging.getLogger("evalsql").removeFilter(drop)
