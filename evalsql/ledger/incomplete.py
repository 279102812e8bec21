"""Reading every campaign when some cannot be read."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from evalsql.errors import EvalsqlError
from evalsql.text import note, without_notes

Result = TypeVar("Result")


def without_incomplete(read: Callable[[tuple[str, ...]], Result], names: Sequence[str], error: EvalsqlError) -> Result:
    """Reading them all raised `error`. Read those that can be read, and note why each other one cannot."""
    reasons = {}
    for name in names if len(names) > 1 else ():
        try:
            with without_notes():
                read((name,))
        except EvalsqlError as reason:
            reasons[name] = reason.args[0]
    if len(reasons) in (0, len(names)):
        raise error
    for name, text in reasons.items():
        note(f"The campaign '{name}' is left out, and nothing here judges it. {text}")
    return read(tuple(name for name in names if name not in reasons))
