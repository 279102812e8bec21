"""One look at the data: queries that are answered together, and share their work."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from evalsql.errors import EvalsqlError, listing
from evalsql.location import Location
from evalsql.query import ad_hoc
from evalsql.query.answer import Answer
from evalsql.query.arm_notes import tell_stored
from evalsql.query.compiling.with_data import RunningCompiler, ShowingCompiler
from evalsql.query.engines.engine import Engine, explained
from evalsql.query.facts.definitions import definitions_in
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.functions import called
from evalsql.query.files.parameters import Parameter
from evalsql.query.names import look_up_names
from evalsql.query.origin import Origin
from evalsql.sources import Request, sides_among, source_for
from evalsql.text import collecting_notes, note

Result = TypeVar("Result")


class Session:
    def __init__(self, engine: Engine, origin: Origin, notes: Collection[str] = ()) -> None:
        self.engine, self.origin, self.values = engine, origin, origin.values
        self._compiler = RunningCompiler(origin.catalog, engine, origin.definitions)
        self._notes = notes

    def notes(self) -> list[str]:
        """What bears on the meaning of the rows so far."""
        tell_stored(self.engine.connection, self._compiler.comparisons(), in_place=self.origin.reads_files)
        return [self.origin.shareable(message) for message in self._notes]

    def fix(self, values: Mapping[str, Any]) -> None:
        """Give the queries these values too."""
        self.values = {**self.values, **values}
        self.origin = replace(self.origin, given={**self.origin.given, **values}, values=self.values)

    def by_campaign(self, read: Callable[[], Result]) -> Result:
        """What `read` gives. Where it covers every campaign, one that is refused does not stop the others."""
        try:
            return read()
        except EvalsqlError as error:
            if self.values.get("campaign", ()) is not None:
                raise
            from evalsql.ledger.book import campaign_names
            from evalsql.ledger.incomplete import without_incomplete

            def read_some(campaigns: tuple[str, ...]) -> Result:
                self._compiler.forget_guards()
                self.fix({"campaign": campaigns})
                return read()

            return without_incomplete(read_some, campaign_names(self.engine.connection), error)

    def answer(self, step: Step) -> Answer:
        relation = self._compiler.relation(step, self.values)
        if step.query.check and not step.query.builtin:
            self._refuse_undirected(step)
        pieces = partial(self.engine.batches, relation) if step.query.batches else None
        return Answer(self.engine.select(relation), step.query, self.origin, pieces, self.notes())

    def _refuse_undirected(self, step: Step) -> None:
        """With no direction nothing has worsened, so an analyst's check would pass whatever happened."""
        for row in self._compiler.comparisons():
            if row["baseline"] and row["direction"] is None:
                raise EvalsqlError(
                    f"{step.query.path} is a check, and it is not known which way {row['metric']} is better. Give it a "
                    "direction under [metrics.NAME] in evalsql.toml, or with --direction."
                )

    def show(self, step: Step) -> str:
        return ShowingCompiler(self.origin.catalog, self._compiler).standalone(step, self.values)

    def rows(self, step: Step, changed: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        return self._compiler.rows(step, {**self.values, **(changed or {})})

    def ad_hoc(self, sql: str, values: Mapping[str, Any] | None = None) -> Answer:
        """The session's own values are data frames, which the SQL reads by their names."""
        with explained("The SQL"):
            functions = called([sql], self.origin.catalog.functions)
            statement = ad_hoc.statement(sql, self.values, values or {})
            self.engine.placeholders.values.update(values or {})
            return Answer(self.engine.ad_hoc(statement, functions), notes=self.notes())


@contextmanager
def open_session(
    location: Location,
    catalog: Catalog,
    parameters: Mapping[str, Parameter],
    values: Mapping[str, Any],
    *,
    needs_database: bool = True,
) -> Iterator[Session]:
    """The database is locked, for reading, only while the session is open."""
    given = {name: value for name, value in values.items() if value is not None}
    if "sweep" in given:  # Only a database can hold one, so that names the database too.
        location = replace(location, is_named=True)
    sides = sides_among(location, {name: value for name, value in given.items() if parameters[name].takes_arm})
    request = Request(
        location,
        sides=list(sides.values()),
        names_arms=any(parameters[name].names in ("arm", "runs") for name in given.keys() - sides.keys()),
        arms=[str(given[name]) for name in given if name not in sides and parameters[name].names == "arm"],
        ranks_arms="sweep" in parameters and "baseline" not in given,
        tables=[(parameters[name], value) for name, value in given.items() if parameters[name].type == "table"],
        needs_database=needs_database,
        functions=(*catalog.own_functions.values(), catalog.project.replace),
    )
    with collecting_notes(catalog.notes.values()) as notes, source_for(request)(request) as opened:
        if replaced := catalog.project.replace:
            note(f"{catalog.project.path} replaces the built-in {listing(sorted(replaced))}.")
        named = {**values, **dict(zip(sides, opened.side_arms, strict=True))}
        definitions, engine = definitions_in(catalog.project, parameters, values), opened.engine
        if _names_runs(parameters, named):
            from evalsql.query.runs import refuse_on_spark, resolve_runs

            changed, definitions.runs = resolve_runs(engine, catalog, opened.side_arms, parameters, named)
            refuse_on_spark(location, parameters, definitions.runs)
            is_default = values.get("missing") == "refuse" and "missing" not in getattr(values, "given", ())
            changed |= {"missing": "drop"} if definitions.runs.are_compared and is_default else {}
            values, named = {**values, **changed}, named | changed
        look_up_names(engine, definitions, parameters, named)
        yield Session(engine, Origin(location, catalog, values, named, definitions), notes)


def _names_runs(parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> bool:
    return values.get("new") is True or any(
        each.names == "runs" or (each.names in ("arm", "opponent") and "@" in str(values.get(name)))
        for name, each in parameters.items()
    )
