"""One named query or .sql file: its options, its rows and its SQL."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from evalsql import gate
from evalsql.errors import EvalsqlError
from evalsql.location import Location
from evalsql.query.answer import Answer
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.facts.definitions import definitions_in
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.parameters import Parameter, resolve
from evalsql.session import open_session


def options_of(catalog: Catalog, step: Step) -> dict[str, Parameter]:
    declared = catalog.options(catalog.parameters(step))
    return gate.baseline_optional(declared) if gate.is_gate(step, declared) else declared


@contextmanager
def answer(location: Location, catalog: Catalog, step: Step, given: Mapping[str, Any]) -> Iterator[Answer]:
    declared = options_of(catalog, step)
    if gate.is_gate(step, declared):
        step, opened = gate.on_one_metric(catalog, step), gate.open_gate(location, catalog, declared, given)
    else:
        values = resolve(declared, given)
        opened = open_session(location, catalog, declared, values, needs_database=step.query.needs_database)
    with opened as session:
        read = partial(session.answer, step)
        yield session.by_campaign(read) if step.query.builtin else read()


def shown(location: Location, catalog: Catalog, step: Step, given: Mapping[str, Any]) -> str:
    """The SQL that runs on this database or, where the query cannot run, the SQL for any data."""
    declared = catalog.options(catalog.parameters(step))
    values = resolve(declared, given, complete=False)
    definitions = definitions_in(catalog.project, declared, values)
    # Only a rendering with placeholders shows one that stands in quotes.
    Compiler(catalog, None, definitions).standalone(step, values)
    if location.database.exists() and all(values[name] is not None for name in declared if declared[name].required):
        with suppress(EvalsqlError), open_session(location, catalog, declared, values) as session:
            return session.show(step)
    return Compiler(catalog, None, definitions, literals=True).standalone(step, values)
