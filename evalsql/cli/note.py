"""`note`."""

from pathlib import Path

import click

import evalsql
from evalsql.cli.options import database_option
from evalsql.editing.case_notes import STATUSES
from evalsql.text import counted, printable


@click.command("note")
@click.argument("words", nargs=-1, required=True, metavar='CASE... "TEXT"')
@click.option("--status", type=click.Choice(STATUSES), help="What you concluded. Required.")
@click.option("--dataset", help="Only in this dataset. Default: all.")
@click.option("--metric", help="Only for this metric. Default: all.")
@click.option("--force", is_flag=True, help="Accept a case, dataset or metric that is not stored.")
@click.option("--remove", is_flag=True, help="Remove the cases' notes instead. It takes no text.")
@database_option
def note_command(
    words: tuple[str, ...], status: str | None, force: bool, remove: bool, db: Path | None, **scope: str | None
) -> None:
    """Note what you concluded about some cases.

    The note is shown wherever the case is, and changes no score. `evalsql run notes` lists them.
    """
    if remove == bool(status):
        raise click.UsageError(f"Give either --status {'|'.join(STATUSES)} or --remove.")
    if status:
        click.echo(printable(str(evalsql.connect(db).note(words[:-1], words[-1], status=status, force=force, **scope))))
    else:
        click.echo(f"Removed {counted(evalsql.connect(db).remove_notes(words, **scope), 'note')}.")
