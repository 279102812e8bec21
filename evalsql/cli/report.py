"""report, and compare, which is the report that people run most."""

from typing import Any

import click

from evalsql.cli import options
from evalsql.cli.named import NamedCommands, ParameterCommand
from evalsql.query.catalog import Catalog
from evalsql.reports.definition import find_report, report_files
from evalsql.reports.report import FORMATS


def _report(catalog: Catalog, name: str) -> click.Command:
    definition = find_report(catalog, name)

    def action(values: dict[str, Any], given: dict[str, Any]) -> None:
        database, output = options.take_database(values), options.take_output(values, FORMATS)
        output.protect(database, values["params"], *given.values())
        text = database.report(name, **given).render(output.format, colour=output.colour)
        with output.open() as out:
            out.write(text.encode())

    shared = [*options.data_options(), *options.output_options(FORMATS)]
    return ParameterCommand(name, definition.help, definition.parameters, shared, action)


report_command = NamedCommands(
    "report",
    "Run a report: compare, sweep, burn or your own. -o picks .html, .md, .yaml or .json.",
    report_files,
    _report,
)


def __getattr__(name: str) -> click.Command:
    """`compare_command` reads the query files, so it is made only when asked for."""
    if name != "compare_command":
        raise AttributeError(name)
    return _report(Catalog(), "compare")
