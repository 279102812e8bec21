"""audit."""

from typing import Any

import click

from evalsql.audit import audit, contract_step
from evalsql.cli import options
from evalsql.cli.named import ParameterCommand
from evalsql.cli.queries import emit
from evalsql.output.formats import FORMATS
from evalsql.query.files.catalog import Catalog

HELP = """Check that two numbers measure the same thing: accept (exit 0), reject (1) or abstain (3).

Give two arms, two files of results, or two metric documents, each a .json or .yaml path or a git REV:path.
Several candidates give one table, and the exit status of the worst."""
_CATALOG = Catalog()


def _action(values: dict[str, Any], given: dict[str, Any]) -> None:
    database, output = options.take_database(values, _CATALOG), options.take_output(values, FORMATS)
    output.protect(database, values["params"], *given.values(), *values["_others"])
    baseline, candidate = given.pop("baseline", None), given.pop("candidate", None)
    with audit(database.location, _CATALOG, baseline, [candidate, *values["_others"]], given) as answer:
        emit(answer, output)


_SHARED = [*options.data_options(), *options.output_options(FORMATS)]
audit_command = ParameterCommand("audit", HELP, _CATALOG.parameters(contract_step(_CATALOG)), _SHARED, _action)
audit_command.params.insert(2, click.Argument(["_others"], nargs=-1, metavar="[CANDIDATE]..."))
