"""The eval-set ledger: an append-only record of variants, checkpoints and reads."""

from evalsql.ledger.importing import import_log
from evalsql.ledger.log import Ledger
from evalsql.ledger.receipts import Logged

__all__ = ["Ledger", "Logged", "import_log"]
