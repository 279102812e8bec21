"""audit."""

from functools import partial
from typing import Any

import click

from evalsql.audit import audit, contract_step
from evalsql.cli import options
from evalsql.cli.named import ParameterCommand
from evalsql.cli.queries import emit
from evalsql.output.formats import FORMATS
from evalsql.query.catalog import Catalog

HELP = """Check that two numbers measure the same thing: accept (exit 0), reject (1) or abstain (3).

Give two arms, two files of results, or two metric documents, each a .json or .yaml path or a git REV:path."""


def _action(catalog: Catalog, values: dict[str, Any], given: dict[str, Any]) -> None:
    database, output = options.take_database(values, catalog), options.take_output(values, FORMATS)
    output.protect(database, values["params"], *given.values())
    baseline, candidate = given.pop("baseline", None), given.pop("candidate", None)
    with audit(database.location, catalog, baseline, candidate, given) as answer:
        emit(answer, output)


def _command() -> click.Command:
    catalog = Catalog()
    shared = [*options.data_options(), *options.output_options(FORMATS)]
    return ParameterCommand(
        "audit", HELP, catalog.parameters(contract_step(catalog)), shared, partial(_action, catalog)
    )


audit_command = _command()
