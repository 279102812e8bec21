"""The one exception users see, and the spelling hints that go into it."""

from collections.abc import Iterable

from evalsql.notebook import for_caller
from evalsql.text import printable, some_of

NAMES_LISTED = 12


class EvalsqlError(Exception):
    """Bad input or a refused comparison. The message gives the cause, the place and the next step."""

    def __str__(self) -> str:
        return for_caller(super().__str__())

    def _render_traceback_(self) -> list[str]:
        """What IPython and Jupyter show in place of a traceback, which would be all evalsql's own frames."""
        return [f"{EvalsqlError.__name__}: {printable(str(self))}"]


def raise_if_interrupt(error: Exception) -> None:
    """DuckDB reports Ctrl-C as a RuntimeError."""
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        raise KeyboardInterrupt from None


def listing(names: Iterable[str]) -> str:
    """Quote the first few names and count the rest."""
    return some_of((f"'{name}'" for name in names), NAMES_LISTED)


def near_matches(name: str, known: Iterable[str], cutoff: float = 0.85) -> list[str]:
    from difflib import get_close_matches

    folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    return [folded[match] for match in get_close_matches(name.casefold(), folded, cutoff=cutoff)]


def spelling_hint(name: str, known: Iterable[str]) -> str:
    """The near matches of a mistyped name or, failing those, what there is."""
    names = sorted(set(known))
    near = near_matches(name, names, cutoff=0.6)
    return f"Did you mean {listing(near)}?" if near else f"Known: {listing(names) or 'none'}."


def unknown(kind: str, name: str, known: Iterable[str]) -> EvalsqlError:
    """The error for a mistyped name."""
    return EvalsqlError(f"There is no {kind} '{name}'. {spelling_hint(name, known)}")
