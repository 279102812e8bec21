"""The eval-set ledger: an append-only record of variants, checkpoints and reads."""

from evalsql.ledger.receipts import Logged
from evalsql.ledger.recording import Ledger

__all__ = ["Ledger", "Logged"]
