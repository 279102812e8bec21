"""run, show, list and sql."""

from typing import Any

import click

from evalsql.cli import options
from evalsql.cli.named import NamedCommands, ParameterCommand
from evalsql.database import connect
from evalsql.named_queries import options_of
from evalsql.output import formats
from evalsql.query.answer import EXIT_STATUS, Answer
from evalsql.query.files.catalog import Catalog
from evalsql.query.listing import listing
from evalsql.text import printable


def emit(answer: Answer, output: options.Output) -> None:
    """Write the rows, then exit with a check's status."""
    status = EXIT_STATUS[answer.status]
    with output.open(shows_notes=formats.shows_notes(answer, output.format)) as out:
        formats.write(answer, output.format, out, colour=output.colour)
    click.get_current_context().exit(status)


def _run(catalog: Catalog, name: str) -> click.Command:
    step = catalog.root(name)

    def action(values: dict[str, Any], given: dict[str, Any]) -> None:
        database, output = options.take_database(values, catalog), options.take_output(values, formats.FORMATS)
        output.protect(database, step.query.path, values["params"], *given.values())
        with database.answer(name, given) as answer:
            emit(answer, output)

    shared = [*options.data_options(), *options.output_options(formats.FORMATS)]
    return ParameterCommand(name, step.query.help, options_of(catalog, step), shared, action)


def _show(catalog: Catalog, name: str) -> click.Command:
    step = catalog.root(name)

    def action(values: dict[str, Any], given: dict[str, Any]) -> None:
        sql = connect(values["db"], queries=values["queries"]).show(name, **given)
        # Values are already spelled out, which leaves names and help. A tab is SQL's own white space.
        click.echo("\t".join(map(printable, sql.split("\t"))))

    return ParameterCommand(name, step.query.help, options_of(catalog, step), options.data_options()[:1], action)


run_command = NamedCommands(
    "run", "Run a named query or a .sql file. `run NAME --help` lists its parameters.", Catalog.names, _run
)
show_command = NamedCommands(
    "show", "Print a query, with all it reads and calls, as SQL for any DuckDB client.", Catalog.names, _show
)


@click.command("list", params=[options.queries_option(), *options.output_options(formats.FORMATS)])
def list_command(**values: Any) -> None:
    """List the named queries, and where each comes from."""
    database, output = connect(queries=values["queries"]), options.take_output(values, formats.FORMATS)
    output.protect(database)
    with listing(database.catalog()) as answer:
        emit(answer, output)


@click.command("sql", params=[*options.data_options(), *options.output_options(formats.FORMATS)])
@click.argument("select")
def sql_command(select: str, **values: Any) -> None:
    """Run one SELECT, read-only."""
    database, output = options.take_database(values), options.take_output(values, formats.FORMATS)
    output.protect(database)
    with database.session(needs_database=database.needs_database(select)) as session:
        emit(session.ad_hoc(select), output)
