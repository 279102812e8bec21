"""Messages for people, in which users' text stays text."""

# Control and bidirectional-override characters can redraw or reorder a terminal, so they are shown as escapes.
_CODES = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CODES}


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


def note(message: str) -> None:
    """Tell the user something that is not data. It reaches stderr unless the 'evalsql' logger is configured."""
    import logging

    logging.getLogger("evalsql").warning(printable(message))
