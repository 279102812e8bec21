"""Tells a harness's credentials from its settings, by their names and their looks, and masks them."""

import re
from functools import cache, lru_cache
from pathlib import Path

from evalsql.resources import MIGRATIONS


@cache
def pattern_texts() -> dict[str, str]:
    import tomllib

    pieces = tomllib.loads((MIGRATIONS / "setting_patterns.toml").read_text(encoding="utf-8"))
    word = "".join(pieces.pop("credential_word"))
    return {name: "".join(each).replace("CREDENTIAL_WORD", word) for name, each in pieces.items()}


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(pattern_texts()[name], re.ASCII)


def masked(text: str) -> str:
    return pattern("credential").sub("[secret]", text)


def masked_path(path: Path) -> str:
    """lm-eval before 0.4.3 names a file after the model's arguments, with __ for each equals sign."""
    stem, extension, packing = path.name.rpartition(".jsonl")
    return str(path.with_name(masked(stem) + extension + packing) if "__" in stem else path)


def snake_case(name: str) -> str:
    """In ASCII alone, as the patterns are."""
    return re.sub(r"[^A-Za-z0-9]+", "_", re.sub(r"([a-z])([A-Z])", r"\1_\2", name)).lower().strip("_")


@lru_cache(maxsize=4096)
def is_named(kind: str, name: str) -> bool:
    return bool(pattern(f"{kind}_name").search(snake_case(name)))


def is_credential(name: str, value: object) -> bool:
    is_so_named = is_named("credential", name) or is_named("likely_credential", name)
    return is_so_named and not pattern("harmless").fullmatch(_assignment(name, value))


def holds(kind: str, text: str) -> bool:
    return bool(pattern(kind).search(text))


def is_random(text: str) -> bool:
    """Opaque, or with a word that breaks into many short pieces of one case or of digits."""
    words = ((word, len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", word))) for word in re.findall(r"[A-Za-z0-9]{8,}", text))
    return holds("opaque", text) or any(pieces >= max(4, len(word) / 3) for word, pieces in words)


def is_secret_name(name: str) -> bool:
    """A token can be a key, as in a table of tokens and their owners."""
    return holds("credential", name) or holds("opaque", name.rpartition(".")[2])


def is_plain(name: str, value: object) -> bool:
    """Whether the value, and all that it holds, is plainly a setting."""
    if isinstance(value, dict):
        return all(is_plain(f"{name}.{key}", item) for key, item in value.items())
    if isinstance(value, list):
        return all(is_plain(name, item) for item in value)
    return bool(pattern("plain").fullmatch(_assignment(name, value))) and not (
        is_secret_name(name)
        or is_credential(name, value)
        or holds("credential", str(value))
        or (holds("opaque", str(value)) and not is_named("identifier", name))
    )


def _assignment(name: str, value: object) -> str:
    return f"{snake_case(name)}={'' if value is None else str(value).lower() if isinstance(value, bool) else value}"
