"""`export` and `mv`."""

from pathlib import Path

import click

import evalsql
from evalsql.cli.completion import stored_names
from evalsql.cli.options import database_option
from evalsql.text import one_line


@click.command("export")
@click.argument("target", metavar="FILE.duckdb|FOLDER", type=click.Path(path_type=Path))
@click.argument("arms", nargs=-1, metavar="[ARM]...", shell_complete=stored_names("arm"))
@click.option("--arm", multiple=True, help="Only this arm, and nothing of the others. Repeatable.")
@click.option("--replace", is_flag=True, help="Overwrite an earlier export.")
@database_option
def export_command(target: Path, arms: tuple[str, ...], arm: tuple[str, ...], replace: bool, db: Path | None) -> None:
    """Write a fresh copy of the database, or of some arms: one file, or a folder of Parquet.

    `ingest` of either merges it back whole, with contracts, the ledger, notes and your own tables.
    """
    click.echo(evalsql.connect(db).export(target, arms=[*arms, *arm] or None, replace=replace))


@click.command("mv")
@click.argument("arm", shell_complete=stored_names("arm"))
@click.argument("new")
@database_option
def mv_command(arm: str, new: str, db: Path | None) -> None:
    """Rename an arm. Its contracts, totals, ledger entries and the `arm` column of your own tables follow."""
    evalsql.connect(db).rename(arm, new)
    click.echo(one_line(f"Renamed '{arm}' to '{new}'."))
