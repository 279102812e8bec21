"""`peek`."""

import json
from dataclasses import asdict
from typing import Any

import click

import evalsql
from evalsql.cli.reading import reading_options, take_read_options


@click.command("peek", params=[*reading_options])
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--arm", help="The arm's name, or a template such as '{model}@{date}'.")
@click.option("--dataset", help="The eval set or split, or a template.")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
def peek_command(paths: tuple[str, ...], format: str, **values: Any) -> None:
    """Show what would be read from result files and why, and what would be left unused.

    It stores nothing. If the files would be refused, it ends with that error.
    """
    reading = asdict(take_read_options(values))
    peeked = evalsql.connect().peek(paths, **reading | values)
    click.echo(json.dumps(asdict(peeked), indent=2) if format == "json" else str(peeked))
    if peeked.problem:
        raise evalsql.EvalsqlError(peeked.problem)
