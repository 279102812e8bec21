"""`ingest` and `rm`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import evalsql
from evalsql.cli.options import database_option
from evalsql.cli.reading import reading_options, take_read_options
from evalsql.editing.removal import count_rows
from evalsql.metrics.fields import FIELDS
from evalsql.text import counted, one_line, printable

declaring_options = [
    click.Option([f"--{name}"], multiple=True, metavar=f"[METRIC=]{field.metavar}", help=field.help)
    for name, field in FIELDS.items()
]


@click.command("ingest", params=[*reading_options, *declaring_options])
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--arm", help="The arm's name, or a template such as '{model}@{date}'. Default: as the file says, else its stem."
)
@click.option("--dataset", help="The eval set or split. Default: what the file says, else 'default'.")
@click.option("--at", metavar="TIME", help="When the run started. Default: as the file or the name says, else now.")
@click.option("--commit", help="The commit that was run. Default: as the file says.")
@click.option("--replace", is_flag=True, help="First drop what the arm holds for these datasets, metrics and tasks.")
@click.option(
    "--into",
    metavar="NAME",
    help="Instead of results: slice_costs, slices, arms, log, or any other name for a table of your own.",
)
@click.option(
    "--campaign",
    help="With --into log, the campaign of records that name none. With an export, the name for one that conflicts.",
)
@database_option
def ingest_command(paths: tuple[str, ...], db: Path | None, **values: Any) -> None:
    """Store per-case results from files, folders or globs, or - for standard input. Merge an export.

    A call stores everything or nothing, and the same rows again change nothing. --direction and its kin are stored
    with the metric, and --replace keeps them.
    """
    reading = asdict(take_read_options(values))
    click.echo(printable(str(evalsql.connect(db).ingest(paths, **reading | values))))


@click.command("rm")
@click.argument("arm")
@click.option("--table", is_flag=True, help="Remove the table of your own with this name, instead of an arm.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@database_option
def rm_command(arm: str, table: bool, yes: bool, db: Path | None) -> None:
    """Remove an arm, with its results, contracts and configuration, or a table of your own."""
    database = evalsql.connect(db)
    arm = arm if table else database.arm(arm)
    if not yes:
        rows = count_rows(database.path, arm, is_table=table)
        question = f"Remove '{one_line(arm)}' and its {counted(rows, 'row')} from {database.path}?"
        try:
            click.confirm(question, abort=True, err=True)
        except click.Abort:
            raise evalsql.EvalsqlError("Nothing was removed. To remove without being asked, add --yes.") from None
    rows = database.remove_table(arm) if table else database.remove(arm)
    click.echo(f"Removed '{one_line(arm)}': {counted(rows, 'row')}.")
