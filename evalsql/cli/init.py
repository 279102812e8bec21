"""`init`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import evalsql
from evalsql.cli.options import database_option
from evalsql.cli.reading import reading_options, take_read_options
from evalsql.init import refuse_second_file


@click.command("init", params=[*reading_options])
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@database_option
def init_command(paths: tuple[str, ...], db: Path | None, **values: Any) -> None:
    """Write a commented evalsql.toml from the results at hand.

    It describes the files that you give; else the database; else the results in this folder. The options go into it.
    """
    refuse_second_file()
    path = evalsql.connect(db, source=paths, **asdict(take_read_options(values))).init()
    click.echo(f"Wrote {path}. Check each metric's direction, and choose one where it is unknown.")
