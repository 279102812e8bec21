"""`check`: lint each query, then run the data tests beside it."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from evalsql import store
from evalsql.errors import EvalsqlError
from evalsql.output import charts, layouts
from evalsql.query.catalog import Catalog, files_in
from evalsql.query.files import Query, QueryFileError, blamed_on, read_source
from evalsql.reports.definition import find_report, report_files
from evalsql.resources import QUERIES
from evalsql.text import note
from evalsql.workbench import datatests
from evalsql.workbench.binding import Binder
from evalsql.workbench.given import Scratch
from evalsql.workbench.linting import Linter


@dataclass
class Checked:
    queries: int = 0
    tests: int = 0
    # Each has a `path`, a `line` and a `problem`.
    faults: list[QueryFileError] = field(default_factory=list)


def check(names: Sequence[str] = (), *, queries: Iterable[str | Path] = (), spark: bool = False) -> Checked:
    """Check these queries or .sql files. With no names: every query of your own or, if there is none, the built-ins."""
    catalog = Catalog(queries)
    for name in names:
        if not (Path(name).is_file() if name.lower().endswith(".sql") else name in catalog.own_files):
            catalog.find(name)
    checked = Checked(faults=[] if names else _folder_faults(catalog))
    if not (names or catalog.own_files):
        note("There is no query of yours in ./queries, EVALSQL_PATH or --queries. Checking the built-in ones.")
    with store.empty() as connection, tempfile.TemporaryDirectory() as folder, _without_notes():
        linter, scratch = Linter(catalog, Binder(connection), spark=spark), Scratch(Path(folder))
        for name in names or sorted(catalog.own_files) or catalog.names():
            checked.queries += 1
            with _collected(checked.faults, Path(catalog.own_files.get(name, [name])[0])):
                step = catalog.root(name)
                faults = list(linter.faults(step))
                checked.faults += faults + _presentation_faults(catalog, step.query)
                tests = datatests.tests_of(step.query.path)
                # Each test of a faulty query would only say the same again.
                for test in [] if faults else tests:
                    checked.tests += 1
                    checked.faults += filter(None, [test.failure(catalog, step, scratch)])
    for path, reason in linter.gaps.items():
        if not path.with_suffix(datatests.SUFFIX).exists():
            note(f"{path}: only a data test can check all of this, as {reason}.")
    distinct = {str(fault): fault for fault in checked.faults}.values()
    checked.faults = sorted(distinct, key=lambda fault: (fault.path, fault.line or 0))
    return checked


def _folder_faults(catalog: Catalog) -> list[QueryFileError]:
    """Tests that would never run, and reports that name no query."""
    faults: list[QueryFileError] = []
    for path in (path for folder in catalog.folders for path in files_in(folder, datatests.SUFFIX)):
        name = path.name[: -len(datatests.SUFFIX)]
        if not any(path.with_name(name + suffix).exists() for suffix in (".sql", ".SQL")):
            faults.append(QueryFileError(path, f"There is no {name}.sql beside these tests, so they cannot run."))
    for name, path in report_files(catalog).items():
        if not path.is_relative_to(QUERIES):
            with _collected(faults, path):
                find_report(catalog, name)
    return faults


def _presentation_faults(catalog: Catalog, query: Query) -> list[QueryFileError]:
    faults: list[QueryFileError] = []
    if (layout := query.path.with_suffix(layouts.SUFFIX)).exists():
        with _collected(faults, layout), blamed_on(layout):
            catalog.jinja.parse(read_source(layout))
    if (chart := charts.beside(query)).exists():
        with _collected(faults, chart):
            charts.load(chart)
    return faults


@contextmanager
def _collected(faults: list[QueryFileError], path: Path) -> Iterator[None]:
    try:
        yield
    except EvalsqlError as error:
        faults.append(error if isinstance(error, QueryFileError) else QueryFileError(path, str(error)))


@contextmanager
def _without_notes() -> Iterator[None]:
    """Notes about a test's made-up rows would bury the faults."""
    loggers = [logging.getLogger(name) for name in ("evalsql", "sqlglot")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
