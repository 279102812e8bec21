"""Wording a message's flags as keyword arguments.

A message also holds users' text, which may look like a flag. So one is reworded only outside quotes and commands, and
only beside a word that stands beside it in evalsql's own source.
"""

import re

from evalsql.notebook.phrases import FILLED, FLAG, phrases, word_after, word_before

# An apostrophe inside a word neither opens nor closes a quotation.
_QUOTED = r"""(?<!\w)'.*?'(?!\w)|(?<!\w)"[^"\n]*"(?!\w)"""
_PIECE = re.compile(rf"`(?P<flags>{FLAG}[^`]*)`|`[^`]*`|{_QUOTED}|(?<![^\s(])(?P<flag>{FLAG})")
_VALUE = re.compile(rf" ({_QUOTED}|\S*\.\.\.|[^\s'\"`]*?[^\s'\"`.,;:)])(?=[.,;:)]*(?:\s|$))")
_PROSE = {"a", "an", "and", "as", "for", "in", "is", "it", "of", "on", "or", "out", "that", "the", "to", "with"}
_OF_CONNECT = {"--from": "source", "--db": "path", "--queries": "queries", "--spark": "spark", "--table": "table"}


def with_keywords(message: str, parameters: set[str]) -> str:
    """`parameters` are keywords beside evalsql's own."""
    return _reworded(message, phrases().keywords | parameters, mark="`")


def _reworded(message: str, keywords: set[str], mark: str) -> str:
    pieces, done = [], 0
    for found in _PIECE.finditer(message):
        if found.start() < done:
            continue
        between = message[done : found.start()]
        is_listed = bool(done and re.fullmatch(r",? (and |or )?", between))
        if found["flags"]:
            pieces += [between, f"`{_reworded(found['flags'], keywords, mark='')}`"]
            done = found.end()
        elif found["flag"] and _is_ours(message, found, keywords, is_listed=is_listed or not mark):
            keyword, end = _keyword(message, found)
            keyword = keyword.replace("`", mark)
            if done and between == " " and keyword.startswith(mark):
                # Flags that go together share one span, which sets them apart from the next choice in a list.
                pieces[-1], between, keyword = pieces[-1].removesuffix("`"), ", ", keyword.removeprefix("`")
            pieces += [between, keyword]
            done = end
    return "".join(pieces) + message[done:]


def _is_ours(message: str, found: re.Match[str], keywords: set[str], *, is_listed: bool) -> bool:
    own, flag = phrases(), found[0]
    names = {_name(flag), _name(flag).removeprefix("no_")}
    if flag == "--params" or not (names & keywords or flag in (*_OF_CONNECT, "--help")):
        return False
    if is_listed:
        return True
    if before := word_before(message, found.start()):
        return bool({(before, flag), (before, FILLED)} & own.before)
    if message[: found.start()].endswith("("):
        # Brackets also hold lists of case ids, so only a flag with a placeholder counts there.
        return bool(re.match(r" \S*[A-Z]{3}", message[found.end() :]))
    if not re.search(r"(^|\n|[.:;] |\), )$", message[: found.start()]):
        return False
    if re.match(rf", {FLAG}", message[found.end() :]):
        return True
    after = word_after(message, found.end())
    is_filled = _VALUE.match(message, found.end()) and {(flag, FILLED), (FILLED, FILLED)} & own.after
    return bool(is_filled or (after and {(flag, after), (FILLED, after)} & own.after))


def _name(flag: str) -> str:
    return flag[2:].replace("-", "_")


def _keyword(message: str, found: re.Match[str]) -> tuple[str, int]:
    """The keyword for a flag and any value after it, and where those end."""
    own, flag, name = phrases(), found[0], _name(found[0])
    if flag == "--help":
        return "docs/reference.md", found.end()
    if name in own.switches and flag not in _OF_CONNECT:
        return f"`{name}=True`", found.end()
    if name.startswith("no_") and name[3:] in own.switches:
        return f"`{name[3:]}=False`", found.end()
    following = _VALUE.match(message, found.end())
    value = following if following and _is_value(flag, following[1]) else None
    written = _python(value[1], name) if value else "..."
    keyword = f"connect({_OF_CONNECT[flag]}={written})" if flag in _OF_CONNECT else f"{name}={written}"
    return f"`{keyword}`", (value or found).end()


def _is_value(flag: str, word: str) -> bool:
    own = phrases()
    if word.startswith("--") or word in _PROSE:
        return False
    if not re.fullmatch(r"[A-Za-z][a-z]*", word):
        return True
    if (flag, word) in own.after:
        # A plural is a verb, as in "--arm names one", but for the name of a table.
        return word in own.values and word != "file" and (flag == "--into" or not word.endswith("s"))
    return (FILLED, word) not in own.after


def _python(value: str, name: str) -> str:
    if value[0] in "'\"" and value[-1] == value[0]:
        value = value[1:-1]
    elif re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*[1-9])?|[A-Z_]{2,}|\.\.\.", value):
        return value
    key, equals, rest = value.partition("=")
    if equals and name in ("map", "contract", "direction", "aggregate", "unscored", "range", "formula"):
        return f"{{{_python(key, '')}: {_python(rest or repr(rest), '')}}}"
    return f'"{value}"' if not {'"', "\\"} & set(value) else repr(value)
