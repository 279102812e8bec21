"""Checks results and puts them in the store, or mounts them for a query in place."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, near_matches
from evalsql.ingest.outcome import Ingested
from evalsql.readers.read_options import ReadOptions
from evalsql.text import aside

__all__ = ["TARGETS", "Ingested", "ingest"]

TARGETS = ("slice_costs", "slices", "arms", "log")


def ingest(
    database: Path,
    sources: Sequence[Any],
    options: ReadOptions,
    *,
    replace: bool = False,
    into: str | None = None,
    campaign: str | None = None,
) -> Ingested:
    """Store results, or what `into` names, in one transaction."""
    if not sources:
        raise EvalsqlError("There is nothing to ingest. Give files, folders, globs or data frames.")
    into = into.lower() if into and into.lower() in TARGETS else into
    if campaign is not None and into != "log":
        raise EvalsqlError("--campaign goes with --into log. Add that, or leave it out.")
    if into == "log":
        from evalsql.ingest.ledger_files import import_log

        if replace or options != ReadOptions():
            raise EvalsqlError("--into log takes no other option than --campaign: the ledger is never rewritten.")
        return Ingested(into=into, added=import_log(database, sources, campaign))
    if into is not None and into not in TARGETS:
        from evalsql.ingest.own_tables import store_own_table

        stored = store_own_table(database, sources, options, into, replace)
        for meant in near_matches(into, TARGETS):
            aside(
                f"{stored.into} is a table of your own, which no built-in query reads unasked. If you meant "
                f"--into {meant}, remove it with `evalsql rm --table {stored.into}`."
            )
        return stored
    if into:
        from evalsql.ingest.side_tables import store_side_table

        return store_side_table(database, sources, options, into, replace)
    from evalsql.ingest.storing import store_results

    return store_results(database, sources, options, replace=replace)
