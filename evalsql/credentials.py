"""The patterns that tell a harness's credentials from its settings, and masking what they find."""

import re
from functools import cache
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
