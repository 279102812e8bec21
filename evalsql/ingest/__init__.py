"""Checks results and puts them in the store, or mounts them for a query in place."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.ingest.outcome import Ingested
from evalsql.ingest.removal import count_rows, remove
from evalsql.readers.read_options import ReadOptions

__all__ = ["TARGETS", "Ingested", "count_rows", "ingest", "remove"]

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
    if into is not None and into not in TARGETS:
        raise unknown("--into table", into, TARGETS)
    if campaign is not None and into != "log":
        raise EvalsqlError("--campaign goes with --into log. Add that, or leave it out.")
    if into == "log":
        from evalsql.ingest.ledger_files import import_log

        if replace or options != ReadOptions():
            raise EvalsqlError("--into log takes no other option than --campaign: the ledger is never rewritten.")
        return Ingested(into=into, added=import_log(database, sources, campaign))
    if into:
        from evalsql.ingest.side_tables import store_side_table

        return store_side_table(database, sources, options, into, replace)
    from evalsql.ingest.storing import store_results

    return store_results(database, sources, options, replace=replace)
