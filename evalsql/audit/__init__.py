"""The metric contract check, on arms or on metric documents."""

from evalsql.audit.candidates import audit
from evalsql.audit.pair import contract_step

__all__ = ["audit", "contract_step"]
