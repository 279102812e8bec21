"""The metric contract check, on two arms or on two metric documents."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from evalsql.audit.document_files import read_pair
from evalsql.audit.documents import contract_fields
from evalsql.errors import EvalsqlError
from evalsql.location import Location
from evalsql.query.answer import Answer
from evalsql.query.compiling.with_data import RunningCompiler
from evalsql.query.engines.engine import Engine, confine
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.parameters import resolve
from evalsql.readers.read_options import ReadOptions
from evalsql.session import open_session
from evalsql.store import empty
from evalsql.text import collecting_notes


def contract_step(catalog: Catalog, *, documents: bool = False) -> Step:
    """The built-in `contract` query. On documents it reads their fields in place of the arms'."""
    stand_in = {"_contract_fields": catalog.step(catalog.find("_document_fields", builtin=True))} if documents else {}
    return catalog.step(catalog.find("contract", builtin=True), stand_in)


@contextmanager
def audit_pair(
    location: Location, catalog: Catalog, baseline: Any, candidate: Any, parameters: Mapping[str, Any]
) -> Iterator[Answer]:
    """One row per boundary. Each side is an arm, a file or frame of results, or a metric document."""
    step = contract_step(catalog)
    declared = catalog.options(catalog.parameters(step))
    values = resolve(declared, {**parameters, "baseline": baseline, "candidate": candidate})
    documents = read_pair(baseline, candidate)
    if documents is None:
        with open_session(location, catalog, declared, values) as session:
            yield session.answer(step)
        return
    if values["dataset"] or location.sources or location.reading != ReadOptions():
        raise EvalsqlError(
            "A metric document holds its own contract. Leave out --dataset, --from and the options that read results."
        )
    values["fields"] = json.dumps(contract_fields(*documents, metric=values["metric"]))
    with without_database(catalog, contract_step(catalog, documents=True), values) as answer:
        yield answer


@contextmanager
def without_database(
    catalog: Catalog, step: Step, values: Mapping[str, Any], earlier_notes: Iterable[str] = ()
) -> Iterator[Answer]:
    with empty() as connection, collecting_notes(earlier_notes) as notes:
        engine = Engine(connection)
        confine(connection)
        relation = RunningCompiler(catalog, engine).relation(step, values)
        yield Answer(engine.select(relation), relation.query, notes=list(notes))
