"""The eval-set ledger: an append-only record of variants, checkpoints and reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalsql.ledger.log import Ledger
from evalsql.ledger.receipts import Logged

__all__ = ["Ledger", "Logged", "import_log"]


def import_log(database: Path, paths: Sequence[Any], campaign: str | None = None) -> int:
    """Append the lines of these JSON Lines files that the ledger lacks, all or none, and return how many that was.

    `campaign` is for the lines that name none.
    """
    # The readers would slow every `log` call down.
    from evalsql.ledger.importing import import_files

    return import_files(database, paths, campaign)
