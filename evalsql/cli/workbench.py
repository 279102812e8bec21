"""new and check."""

import shlex
from pathlib import Path

import click

from evalsql.cli import completion
from evalsql.cli.options import database_option, queries_option
from evalsql.query.files.catalog import builtin_functions
from evalsql.query.files.project import NAME
from evalsql.text import counted, printable


@click.command("new")
@click.argument("name")
@click.option(
    "--like", metavar="QUERY", shell_complete=completion.queries, help="Start from a copy of this query or function."
)
@click.option("--queries", default="queries", metavar="DIR", help="The folder to write in. Default: ./queries.")
def new_command(name: str, like: str | None, queries: str) -> None:
    """Start a query of your own, with a data test beside it."""
    from evalsql.workbench import new

    lines = [f"Wrote {path}" for path in new(name, like=like, folder=queries)]
    words = shlex.join([name.removesuffix(".sql"), *(["--queries", queries] if queries != "queries" else [])])
    then = f"`evalsql check {words}`, then `evalsql run {words} --help`"
    if like == name or like in builtin_functions():
        then = f'edit it. To use it in place of {like} everywhere, call it that and put replace = ["{like}"] in {NAME}'
    click.echo(printable("\n".join([*lines, f"Next: {then}."])))


@click.command("check", params=[queries_option()])
@click.argument("names", nargs=-1, metavar="[NAME|FILE.sql]...", shell_complete=completion.queries)
@click.option("--spark", is_flag=True, help="Also report SQL that will not translate to Spark.")
@database_option
def check_command(names: tuple[str, ...], queries: tuple[str, ...], spark: bool, db: Path | None) -> None:
    """Lint your queries and run their data tests. It needs no database, and exits 1 on any fault."""
    from evalsql.workbench import check

    checked = check(names, queries=queries, spark=spark, db=db)
    for fault in checked.faults:
        click.echo(printable(str(fault)))
    click.echo(
        f"Checked {checked.queries:,} {'query' if checked.queries == 1 else 'queries'} and ran "
        f"{counted(checked.tests, 'test')}: {counted(len(checked.faults), 'fault') if checked.faults else 'no faults'}."
    )
    click.get_current_context().exit(1 if checked.faults else 0)
