"""The Python API. The command line calls this and adds nothing to it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from evalsql.errors import EvalsqlError
from evalsql.location import DEFAULT_DATABASE, Location
from evalsql.metrics.fields import FIELDS, by_metric
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.project import find_project
from evalsql.readers.read_options import ReadOptions
from evalsql.reports.definition import find_report
from evalsql.reports.report import Report, build_report
from evalsql.session import Session, open_session
from evalsql.store import schema

if TYPE_CHECKING:
    import pyarrow

    from evalsql.editing.case_notes import Noted
    from evalsql.gate import Decision
    from evalsql.ingest import Ingested
    from evalsql.ingest.peeking import Peeked
    from evalsql.ledger import Ledger
    from evalsql.query.answer import Answer
    from evalsql.sharing import Exported

PathLike = str | os.PathLike[str]


def connect(
    path: PathLike | None = None,
    *,
    source: Any = None,
    queries: PathLike | Sequence[PathLike] = (),
    spark: Any = None,
    table: str | None = None,
    **reading: Any,
) -> "Database":
    """A handle on a database, or on result files read in place. It opens nothing until it is used.

    Args:
        path: The database. Default: `EVALSQL_DB`, the project's, else results.duckdb, unless files are read in place.
        source: Files, folders, globs or data frames to query in place of the stored results.
        queries: More folders of query files.
        spark: A SparkSession or a Spark URL on which to scan `source` or `table`.
        table: A Spark table of results.
        **reading: How to read `source`, as for `Database.ingest`.
    """
    named = os.environ.get("EVALSQL_DB") or find_project().database
    implied = Path(named).expanduser() if named else None
    database = Path(path).expanduser() if path else implied or DEFAULT_DATABASE
    location = Location(database, _several(source), _read_options(reading), spark, table, bool(path or named), implied)
    return Database(location, partial(Catalog, _several(queries)))


class Database:
    """Results and the queries that read them. An idle handle holds no lock, so it never blocks an ingest."""

    def __init__(self, location: Location, catalog: Callable[[], Catalog]) -> None:
        self.location = location
        # Called for each use, so that an edit to a query file shows in a running notebook.
        self.catalog = catalog

    def __repr__(self) -> str:
        return f"<evalsql.Database {self.path}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close."""

    @property
    def path(self) -> Path:
        return self.location.database

    def ingest(
        self,
        source: Any,
        *,
        replace: bool = False,
        into: str | None = None,
        campaign: str | None = None,
        **reading: Any,
    ) -> "Ingested":
        """Store results in one transaction, from paths, folders, globs, or Arrow, pandas or Polars frames.

        Args:
            source: One of those, or a list of them. A database or an export is merged whole.
            replace: First drop what the arm holds for the datasets and metrics in this call.
            into: `slice_costs`, `slices`, `arms` or `log`, to store that instead of results. Any other name makes a
                table of your own.
            campaign: With `into="log"`, the campaign of entries that name none.
            **reading: `arm`, `dataset`, `map`, `score`, `exact_match`, `compute`, `positive`, `reader`, `encoding`,
                `contract`, `rows`, `arm_columns`, `knobs` and `duplicates`.
                Also `direction`, `range`, `unscored`, `errors`, `aggregate`, `formula`, `controls`, `reduce` and
                `cluster`, each as one value or a dict by metric. `at` and `commit` are the run's time and commit.
        """
        from evalsql.ingest import ingest
        from evalsql.store.exports import exports_in

        told = {name: reading.pop(name, None) for name in FIELDS}
        declared = {name: by_metric(name, value) for name, value in told.items() if value is not None and value != ()}
        options = _read_options(reading | {"declared": declared})
        exports = [exports_in(each) for each in _several(source)]
        if any(exports):
            from evalsql.sharing import merge

            if not all(exports) or into is not None or options != ReadOptions():
                raise EvalsqlError(
                    f"{max(exports)[0]} is a whole export, which is merged as it is. Give it no other files, and no "
                    "options but --replace and --campaign. To take only some arms, `evalsql export` those from it."
                )
            return merge(self.path, list(chain(*exports)), replace=replace, campaign=campaign)
        options = options if into is not None else find_project().reading(options)
        return ingest(self.path, _several(source), options, replace=replace, into=into, campaign=campaign)

    def peek(self, source: Any, **reading: Any) -> "Peeked":
        """What `ingest` would read from `source` and why, with the same reading options. It stores nothing.

        Print it, or look at its `tables`, `series`, `notes` and `problem`, which is the error that reading would give.
        """
        from evalsql.ingest.peeking import peek

        if not (sources := _several(source)):
            raise EvalsqlError("There is nothing to peek at. Give files, folders, globs or data frames.")
        return peek(sources, find_project().reading(_read_options(reading)))

    def init(self) -> Path:
        """Write a commented evalsql.toml in the working folder, from these results. It never overwrites one."""
        from evalsql.init import write_project

        return write_project(self.location, self.catalog())

    def arm(self, name: str) -> str:
        """The stored arm that NAME@latest or NAME@previous stands for. Any other name is returned as it is."""
        from evalsql.query.runs import stored_arm

        return stored_arm(self.path, name)

    def remove(self, arm: str) -> int:
        """Remove an arm, and return how many rows it had."""
        from evalsql.editing.removal import remove

        return remove(self.path, self.arm(arm))

    def rename(self, arm: str, new: str) -> None:
        """Rename an arm, also in the ledger and in the `arm` column of your own tables."""
        from evalsql.editing.renaming import rename

        rename(self.path, self.arm(arm), new)

    def export(self, target: PathLike, *, arms: str | Sequence[str] | None = None, replace: bool = False) -> "Exported":
        """Write a fresh copy, which `ingest` merges back whole.

        Args:
            target: A .duckdb file, or a folder for Parquet files.
            arms: Only these, and nothing of the others.
            replace: Overwrite an earlier export.
        """
        from evalsql.sharing import export

        if self.location.sources or self.location.table:
            raise EvalsqlError("An export is made from a database, not from files read in place. Ingest them first.")
        chosen = [arms] if isinstance(arms, str) else list(() if arms is None else arms)
        if arms is not None and not chosen:
            raise EvalsqlError("The list of arms is empty. Name some or, to export them all, leave it out.")
        return export(self.path, Path(target).expanduser(), list(map(self.arm, chosen)), replace=replace)

    def remove_table(self, name: str) -> int:
        """Remove a table of your own, and return how many rows it had."""
        from evalsql.editing.removal import remove_table

        return remove_table(self.path, name)

    def note(
        self,
        cases: Any,
        text: str,
        *,
        status: str,
        dataset: str | None = None,
        metric: str | None = None,
        force: bool = False,
    ) -> "Noted":
        """Note what you concluded about one case or a list of them. It changes no score.

        Args:
            cases: An id, or a list or column of them.
            text: The note.
            status: `known`, `bad-label` or `fixed`.
            dataset: Only in this dataset.
            metric: Only for this metric.
            force: Accept a case, dataset or metric that is not stored.
        """
        from evalsql.editing.case_notes import add_note, case_ids

        return add_note(self.path, case_ids(cases), text, status, dataset, metric, force)

    def remove_notes(self, cases: Any, *, dataset: str | None = None, metric: str | None = None) -> int:
        """Remove these cases' notes, and return how many there were."""
        from evalsql.editing.case_notes import case_ids, remove_notes

        return remove_notes(self.path, case_ids(cases), dataset, metric)

    def run(self, query: PathLike, /, **parameters: Any) -> "pyarrow.Table":
        """The rows of a named query or a .sql file. A check's verdict is in its `status` column."""
        with self.answer(query, parameters) as answer:
            return answer.to_arrow()

    def sql(self, sql: str, params: Mapping[str, Any] | Sequence[Any] = (), /, **named: Any) -> "pyarrow.Table":
        """The rows of one ad hoc SELECT.

        Args:
            sql: It reads a value as `$name` or `?`, and a data frame as a table called `name`.
            params: A dict of those, or a list with a value for each `?`.
            **named: More of them.
        """
        from evalsql.query.ad_hoc import frames_and_values

        tables, frames, values = frames_and_values(params, named)
        needs_database = self.needs_database(sql)
        with open_session(self.location, self.catalog(), tables, frames, needs_database=needs_database) as session:
            return session.ad_hoc(sql, values).to_arrow()

    def queries(self) -> "pyarrow.Table":
        """The named queries: `name`, `origin` and `help`."""
        from evalsql.query.listing import listing

        with listing(self.catalog()) as answer:
            return answer.to_arrow()

    def show(self, query: PathLike, /, **parameters: Any) -> str:
        """A query and all it reads, for any DuckDB client: the SQL that runs here or, with no data, for any data."""
        from evalsql.named_queries import shown

        catalog = self.catalog()
        return shown(self.location, catalog, catalog.root(str(query)), parameters)

    def compare(self, baseline: Any, candidate: Any, **parameters: Any) -> Report:
        """The whole reading of two arms, each given by name or as a file, folder or data frame."""
        return self.report("compare", baseline=baseline, candidate=candidate, **parameters)

    def gate(self, *arms: Any, policy: Any = None, format: str | None = None, **parameters: Any) -> "Decision":
        """Decide a release on every dataset and metric. The result is true only if it passed.

        Args:
            *arms: The baseline and the candidate, or the candidate alone: names, files, folders or data frames.
            policy: A TOML file of rules, or a dict like one. Default: the project's [gate], else `no_regression`.
            format: With html, the cases that only the page shows are read now, and not when it is rendered.
            **parameters: Rules, which win over the policy, and options of the comparison.
        """
        from evalsql.gate import decide

        free = [side for side in ("baseline", "candidate") if side not in parameters]
        if len(arms) > len(free):
            raise EvalsqlError("A gate takes one baseline and one candidate. Give its rules by keyword.")
        named = dict(zip(reversed(free), reversed(arms), strict=False))
        return decide(self.location, self.catalog(), named | parameters, policy, format)

    def report(self, name: str, /, *, format: str | None = None, **parameters: Any) -> Report:
        """Run a report's queries, which share one scan of the results.

        If only one `format` will be rendered, naming it skips the queries that only the HTML page needs.
        """
        catalog = self.catalog()
        return build_report(self.location, catalog, find_report(catalog, name), parameters, format)

    def audit(self, baseline: Any, candidate: Any, *others: Any, **parameters: Any) -> "pyarrow.Table":
        """The metric contract check of two arms, or of two metric documents given as paths or git `REV:path`.

        With several candidates, given in turn or as a list, there is one row for each.
        """
        from evalsql.audit import audit

        with audit(self.location, self.catalog(), baseline, [*_several(candidate), *others], parameters) as answer:
            return answer.to_arrow()

    @property
    def log(self) -> "Ledger":
        """The eval-set ledger: `log.variant(...)`, `log.checkpoint(...)` and `log.read(...)`."""
        from evalsql.ledger import Ledger

        return Ledger(self.path, self.answer)

    def answer(self, query: PathLike, parameters: Mapping[str, Any]) -> AbstractContextManager["Answer"]:
        """Like `run`, but the rows can be streamed while the block lasts."""
        from evalsql.named_queries import answer

        catalog = self.catalog()
        return answer(self.location, catalog, catalog.root(str(query)), parameters)

    def session(self, *, needs_database: bool = True) -> AbstractContextManager[Session]:
        """The data, open for ad hoc SQL while the block lasts."""
        return open_session(self.location, self.catalog(), {}, {}, needs_database=needs_database)

    def needs_database(self, sql: str) -> bool:
        """SQL that names none of the tables, such as a call of a function, runs without one."""
        return self.path.exists() or schema.names_a_table(sql)


def _several(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _read_options(reading: dict[str, Any]) -> ReadOptions:
    reading |= {name: tuple(_several(reading.get(name))) for name in ("score", "compute", "arm_columns", "knobs")}
    texts = ("positive", "reader", "at", "commit")
    reading |= {name: str(reading[name]) for name in texts if reading.get(name) is not None}
    reading.pop("project", None)
    return ReadOptions(**reading)
