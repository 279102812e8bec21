"""log."""

import json
from typing import Any

import click

from evalsql.cli import options
from evalsql.cli.queries import emit
from evalsql.database import connect
from evalsql.ledger.record_kinds import CHECKPOINT, FIELDS, FIELDS_OF, MOVED_FROM, READ, VARIANT
from evalsql.output.formats import FORMATS


@click.group("log")
def log_command() -> None:
    """Write and list the eval-set ledger: variants, checkpoints and reads."""


def _entry_command(kind: str, described: str) -> None:
    fields = {name: FIELDS[name] for name in FIELDS_OF[kind] if name != MOVED_FROM}
    flags = options.parameter_options(field for field in fields.values() if field.name != "kept")
    if kind == VARIANT:
        flags.insert(4, click.Option(["--kept/--discarded", " /--no-kept"], default=None, help=fields["kept"].help))
    if kind != READ:
        unscored = "`drop` lets --arm log the score of the cases that have one."
        flags.append(
            click.Option(["--missing"], type=click.Choice(["refuse", "drop"]), default="refuse", help=unscored)
        )

    @log_command.command(kind.lower(), help=described, params=[*flags])
    @options.database_option
    @click.option("--format", type=click.Choice(["table", "json"]), default="table", help="Default: table.")
    def append(**values: Any) -> None:
        given = options.take_parameters(values, fields)
        logged = connect(values["db"]).log.append(kind, given, values.get("missing", "refuse"))
        click.echo(json.dumps([logged], indent=2, ensure_ascii=False) if values["format"] == "json" else str(logged))


_entry_command(VARIANT, "Log an edit and its dev score, whether it was kept or not.")
_entry_command(CHECKPOINT, "Log a dev and a holdout score, and see how much of the gain transferred.")
_entry_command(READ, "Log a read of a dataset that was not a checkpoint.")


@log_command.command("list", params=[*options.output_options(FORMATS)])
@options.database_option
@click.option("--campaign", multiple=True, help="Only this campaign. Repeatable.")
@click.option("--withdrawn", is_flag=True, help="Also list the entries that were withdrawn or moved away.")
def list_entries(**values: Any) -> None:
    """List the entries, with the ids that --corrects, --withdraws and `log move` take."""
    database, output = connect(values["db"]), options.take_output(values, FORMATS)
    output.protect(database)
    with database.log.listing(values["campaign"], withdrawn=values["withdrawn"]) as answer:
        emit(answer, output)


@log_command.command("move")
@click.argument("campaign")
@click.argument("to")
@click.option("--variant", multiple=True, metavar="ID", help="Only this variant. Repeatable.")
@click.option("--checkpoint", multiple=True, metavar="NUMBER", help="Only this checkpoint. Repeatable.")
@click.option("--read", multiple=True, metavar="NUMBER", help="Only this read. Repeatable.")
@options.database_option
def move(campaign: str, to: str, db: Any, **chosen: Any) -> None:
    """Move the entries of CAMPAIGN, or those named, to the campaign TO."""
    click.echo("\n".join(map(str, connect(db).log.move(campaign, to, **chosen))))


@log_command.command("export", params=[*options.output_options(["jsonl"])])
@options.database_option
@click.option("--campaign", multiple=True, help="Only this campaign. Repeatable.")
def export(**values: Any) -> None:
    """Write the ledger as JSON Lines, which `ingest --into log` reads back."""
    database, output = connect(values["db"]), options.take_output(values, ["jsonl"])
    output.protect(database)
    text = database.log.export(values["campaign"])
    with output.open() as out:
        out.write(text.encode())
