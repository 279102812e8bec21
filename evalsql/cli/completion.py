"""Shell completion. It never waits for the database and never prints an error: it offers nothing instead."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import click
import duckdb

from evalsql.database import connect
from evalsql.errors import EvalsqlError
from evalsql.query.engines.engine import Engine
from evalsql.query.files.catalog import Catalog
from evalsql.sqltext import literal
from evalsql.store import in_memory

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]
# Slices are left out, since listing them scans every result.
LISTED_KINDS = ("arm", "dataset", "metric")


def matching(names: Iterable[str], typed: str, *, or_files: bool = True) -> list["CompletionItem"]:
    from click.shell_completion import CompletionItem

    found = [CompletionItem(name) for name in sorted(names) if name.startswith(typed) and name.isprintable()]
    return [CompletionItem(typed, type="file")] if or_files and not found else found


def queries(ctx: click.Context, _parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    given = ctx.params.get("queries")
    folders = filter(os.path.isdir, given if isinstance(given, tuple) else ())
    return matching(Catalog(folders).names(), typed)


def stored_names(kind: str) -> Completer | None:
    """Completes the arms, datasets or metrics in the command's database. An arm may also be a path."""

    def complete(ctx: click.Context, _parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
        names: Iterable[str] = ()
        with suppress(duckdb.Error, EvalsqlError, OSError, RuntimeError):
            path = connect(ctx.params.get("db")).path
            # Unlike `store.reading`, this neither waits for a writer nor upgrades the file.
            with in_memory() as connection:
                connection.execute(
                    f"attach {literal(str(path.resolve()))} as store (type duckdb, read_only); use store"
                )
                names = Engine(connection).known_names(kind)
        return matching(names, typed, or_files=kind == "arm")

    return complete if kind in LISTED_KINDS else None
