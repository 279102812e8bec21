"""The eval-set ledger: an append-only record of variants, checkpoints and reads."""

from evalsql.ledger.log import Ledger
from evalsql.ledger.receipts import Logged

__all__ = ["Ledger", "Logged"]
