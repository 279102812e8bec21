"""log."""

import json
from typing import Any

import click

from evalsql.cli import options
from evalsql.database import connect
from evalsql.ledger.record_kinds import CHECKPOINT, FIELDS, FIELDS_OF, READ, VARIANT


@click.group("log")
def log_command() -> None:
    """Write the eval-set ledger: variants, checkpoints and reads."""


def _entry_command(kind: str, described: str) -> None:
    fields = {name: FIELDS[name] for name in FIELDS_OF[kind]}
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
