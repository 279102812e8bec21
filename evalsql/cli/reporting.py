"""report, and compare, which is the report that people run most."""

from typing import Any

import click

from evalsql.cli import options
from evalsql.cli.named import NamedCommands, ParameterCommand
from evalsql.query.files.catalog import Catalog
from evalsql.reports.definition import find_report, report_files
from evalsql.reports.report import ONE_QUERY_FORMATS, Report


class _Format(click.Choice[str]):
    """Lets the report explain a format that only `run` writes, where click would just list the choices."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return value if value in ONE_QUERY_FORMATS else super().convert(value, param, ctx)


def _report(catalog: Catalog, name: str) -> click.Command:
    definition = find_report(catalog, name)

    def action(values: dict[str, Any], given: dict[str, Any]) -> None:
        # `compare` read its catalog before --queries was parsed.
        database = options.take_database(values, None if values["queries"] else catalog)
        output = options.Output(Report.format_for(values["format"], values["output"]), values["output"])
        output.protect(database, values["params"], *given.values())
        text = database.report(name, format=output.format, **given).render(output.format, colour=output.colour)
        with output.open(shows_notes=True) as out:
            out.write(text.encode())

    format_option, output_option = options.output_options(Report.FORMATS)
    format_option.type = _Format(Report.FORMATS)
    shared = [*options.data_options(), format_option, output_option]
    return ParameterCommand(name, definition.help, definition.parameters, shared, action)


report_command = NamedCommands(
    "report",
    "Run a report: compare, history, leaderboard, sweep, burn or your own. -o picks .html, .md, .yaml or .json.",
    report_files,
    _report,
)


def __getattr__(name: str) -> click.Command:
    """`compare_command` reads the query files, so it is made only when asked for."""
    if name != "compare_command":
        raise AttributeError(name)
    return _report(Catalog(), "compare")
