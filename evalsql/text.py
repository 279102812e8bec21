"""Messages for people, in which users' text stays text."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from evalsql.notebook import for_caller

# Control and bidirectional-override characters can redraw or reorder a terminal, so they are shown as escapes.
_CODES = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CODES}
# Ordered sets of notes. Each thread has its own.
_collected: ContextVar[dict[str, None] | None] = ContextVar("collected", default=None)
_held: ContextVar[dict[str, None] | None] = ContextVar("held", default=None)


def control_characters(but: str) -> str:
    """Those characters, for a regular expression's brackets."""
    return "".join(chr(code) for code in _CODES if chr(code) not in but)


def one_line(text: str) -> str:
    """The text with line breaks and terminal control codes spelled out."""
    return text.translate(_ESCAPES)


def printable(text: str) -> str:
    """The text with terminal control codes spelled out and its line breaks kept."""
    return "\n".join(one_line(line) for line in text.split("\n"))


def counted(count: int, noun: str) -> str:
    """'1 case', '1,200 cases'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(words: Iterable[str], most: int) -> str:
    """'a, b, c', or 'a, b and 5 more'."""
    words = list(words)
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def opening(clause: str) -> str:
    """With a capital, and the rest as it is."""
    return clause[:1].upper() + clause[1:]


def snake_case(name: str) -> str:
    """'Case ID', 'case-id' and 'caseId' are all 'case_id'."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


def aside(message: str) -> None:
    """Tell the user how the work goes. It reaches stderr unless the 'evalsql' logger is configured."""
    import logging

    logging.getLogger("evalsql").warning(printable(for_caller(message)))


def note(message: str) -> None:
    """Tell the user something that bears on what a result means. The result that is being made carries it too."""
    if (collected := _collected.get()) is not None:
        if message in collected:
            return
        collected[message] = None
    if (held := _held.get()) is not None:
        held[message] = None
    else:
        aside(message)


@contextmanager
def collecting_notes(earlier: Iterable[str] = ()) -> Iterator[Collection[str]]:
    """The notes that this thread makes while the block lasts, each once."""
    outer, collected = _collected.get(), dict.fromkeys(earlier)
    _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.set(outer)


@contextmanager
def holding_notes() -> Iterator[None]:
    """Keep notes from stderr until `release_notes`, or the end of the block."""
    outer = _held.get()
    _held.set({} if outer is None else outer)
    try:
        yield
    finally:
        release_notes()
        _held.set(outer)


@contextmanager
def without_notes() -> Iterator[None]:
    """For a trial whose result is thrown away, or a second look at what has its notes already."""
    held = _held.set({})
    try:
        with collecting_notes():
            yield
    finally:
        _held.reset(held)


def release_notes(*, are_shown: bool = False) -> None:
    """Send the held notes to stderr, unless the user is about to read them in the result."""
    held = _held.get() or {}
    for message in () if are_shown else held:
        aside(message)
    held.clear()
