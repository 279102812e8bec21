"""A harness's settings as configuration and contract, less their secrets and local paths."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from evalsql.readers.harnesses.fields import SHORT_DIGEST, canonical, digest, number

# Longer values, such as prompt templates, are stored as digests.
VALUE_LENGTH = 200

_SECRET_WORD = r"(?:key|token|secret|passw(?:or)?d|pwd|passphrase|credentials?|auth|authorization|bearer|cookies?)"
_PRIVATE_NAME = re.compile(rf"{_SECRET_WORD}(?:_?id)?$|secret|(?:headers?|env|dir|folder|connection_?string)$", re.I)
_PATH_ROOT = r"(?:(?:~|\.\.?)?/|[A-Za-z]:[/\\])"
_REWRITES = [
    (re.compile(r"\bfile://"), ""),
    # A URL keeps only its host: credentials hide in all its other parts.
    (re.compile(r"\b[a-z][a-z0-9+]{0,15}://(?:[^\s/]*@)?([^\s/?#]*)\S*", re.I), r"\1"),
    # A path keeps only its last part, which is how people name a checkpoint. A whole value may hold spaces.
    (re.compile(rf"^{_PATH_ROOT}(?:[^\n]*[/\\])?(?=[^/\\\n]+[/\\]?$)"), ""),
    (re.compile(rf"(?<![^\s=:,\"']){_PATH_ROOT}(?:[^\s,/\\]+[/\\])+(?=[^\s,/\\])"), ""),
    (re.compile(rf"({_SECRET_WORD}=|\bBearer )[^\s,]+", re.I), r"\1[secret]"),
    (re.compile(r"\b(?:sk-|hf_|gsk_|ghp_|xai-|AIza|AKIA)[\w-]{16,}"), "[secret]"),
    # Python prints a function with its address, which differs on every run.
    (re.compile(r" at 0x[0-9a-f]+>"), ">"),
]


def scrub(value: Any) -> Any:
    """The value without secrets, local paths and settings that were left unset."""
    if isinstance(value, dict):
        return {
            key: scrub(item)
            for key, item in value.items()
            if item not in (None, "", [], {}) and (isinstance(item, bool) or not _PRIVATE_NAME.search(key))
        }
    if isinstance(value, list):
        return [scrub(item) for item in value]
    if isinstance(value, str):
        for pattern, replacement in _REWRITES:
            value = pattern.sub(replacement, value)
    return value


def arm_name(name: object) -> str:
    return str(scrub(str(name))).rstrip("/\\")


def config(*sources: Mapping[str, Any] | None) -> dict[str, Any]:
    """A flat object of knobs, with dots in nested names. A later source wins."""
    return {name: value for source in sources for name, value in _flatten(scrub(dict(source or {})))}


def contract(task: str | None, higher_is_better: object = None, **controls: object) -> dict[str, str]:
    """The contract of a metric that is a mean over cases. Tasks share metrics, so controls carry their task."""
    fields = {"aggregation": "mean"}
    if isinstance(higher_is_better, bool):
        fields["direction"] = "higher" if higher_is_better else "lower"
    for name, value in scrub(controls).items():
        fields[f"control.{task}.{name}" if task else f"control.{name}"] = _brief(value)
    return fields


def version(value: object) -> str | None:
    """One spelling for 1, 1.0 and "1.0"."""
    return None if value is None else str(value).removesuffix(".0")


def _flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, _brief(value) if number(value) is None else value


def _brief(value: object) -> str:
    spelled = value if isinstance(value, str) else canonical(value)
    return spelled if len(spelled) <= VALUE_LENGTH else f"sha256:{digest(spelled)[:SHORT_DIGEST]}"
