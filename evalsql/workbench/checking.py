"""`check`: lint each query, then run the data tests beside it."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalsql import store
from evalsql.database import connect
from evalsql.errors import EvalsqlError
from evalsql.output import charts, layouts
from evalsql.query.files.catalog import Catalog, builtin_functions, files_in
from evalsql.query.files.functions import called
from evalsql.query.files.query_files import Query, QueryFileError, blamed_on, read_source
from evalsql.reports.definition import find_report, report_files
from evalsql.resources import QUERIES
from evalsql.text import aside
from evalsql.workbench import datatests
from evalsql.workbench.binding import Binder
from evalsql.workbench.given import Scratch
from evalsql.workbench.known_tables import known_tables
from evalsql.workbench.linting import Linter


@dataclass
class Checked:
    queries: int = 0
    tests: int = 0
    # Each has a `path`, a `line` and a `problem`.
    faults: list[QueryFileError] = field(default_factory=list)


def check(
    names: Sequence[str] = (), *, queries: Iterable[str | Path] = (), spark: bool = False, db: str | Path | None = None
) -> Checked:
    """Check these queries or .sql files. With no names: every query of your own or, if there is none, the built-ins."""
    # A test says all that it needs, so the project's defaults are checked and then set aside.
    catalog = Catalog(queries)
    catalog.options({})
    catalog.project = replace(catalog.project, defaults={})
    for name in names:
        if not (Path(name).is_file() if name.lower().endswith(".sql") else name in catalog.own_files):
            catalog.find(name)
    checked = Checked(faults=[] if names else [*_folder_faults(catalog), *_unread_copies(catalog)])
    checked.faults += _formulas_unfit_for_spark(catalog) if spark and not names else []
    if not (names or catalog.own_files or catalog.own_functions):
        aside("There is no query of yours in ./queries, EVALSQL_PATH or --queries. Checking the built-in ones.")
    with store.empty() as connection, tempfile.TemporaryDirectory() as folder, _without_notes():
        scratch = Scratch(Path(folder))
        binder = Binder(connection, lambda: known_tables(connect(db).path, catalog, list(names), scratch))
        linter = Linter(catalog, binder, spark=spark)
        for function in () if names else catalog.own_functions.values():
            with _collected(checked.faults, function.path):
                binder.define(called([function.signature], catalog.functions))
        for name in names or sorted(catalog.own_files) or (() if catalog.own_functions else catalog.names()):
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
            aside(f"{path}: only a data test can check all of this, as {reason}.")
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


def _formulas_unfit_for_spark(catalog: Catalog) -> Iterator[QueryFileError]:
    for name, fields in catalog.project.metrics.items():
        if "formula" in fields:
            from evalsql.spark import formula_problem

            if problem := formula_problem(fields["formula"]):
                yield QueryFileError(catalog.project.path, f"On Spark: In the formula of {name}: {problem}")


def _unread_copies(catalog: Catalog) -> Iterator[QueryFileError]:
    """Copies of a built-in step or function whose edits have no effect."""
    project, read = catalog.project, set[str]()
    for name in catalog.own_files:
        with suppress(EvalsqlError):
            query = catalog.find(name)
            named = {each for target, using, *_ in query.dependencies for each in (target, *using.values())}
            read |= named.union(query.refusals) - {name}
    copies: dict[str, tuple[Path, int | None]] = {
        **{name: (paths[0], None) for name, paths in catalog.own_files.items() if name[0] == "_" and name not in read},
        **{name: (function.path, function.line) for name, function in catalog.own_functions.items()},
    }
    for name in (copies.keys() & {*catalog.builtin_files, *builtin_functions()}) - project.replace:
        advice = f'Add "{name}" to `replace` in {project.path}, or give it another name.'
        yield QueryFileError(
            copies[name][0], f"Nothing reads this copy of the built-in {name}. {advice}", copies[name][1]
        )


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
