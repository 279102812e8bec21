"""A harness's settings as configuration, contract, labels and names. What is not plainly a setting becomes a digest."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from evalsql import credentials
from evalsql.nested_data import leaves
from evalsql.readers.harness_run import Run
from evalsql.readers.harnesses.convert import SHORT_DIGEST, canonical, digest, unpacked

VALUE_LENGTH = 200
# Longer text is content, not a label to group by.
LABEL_LENGTH = 100

# Where a run put its files.
_SCRATCH = re.compile(r"(^|_)(cache|output|logs?|offload|download|te?mp|save|work)_(dir|folder|path|file)$")
# How a task was run. One model's tasks may differ in these.
_LOGISTICS = re.compile(
    r"(^|_)(batch_size|device|concurrent|connections|retries|timeout|gpu_memory_utilization|max_samples)$"
)
# How a judge was reached, which cannot change what it answers.
_TRANSPORT = re.compile(
    r"(^|_)(connections|concurren(t|cy)|retries|retry|timeout|timeout_ms|delay|cache|cache_prompt|batch|batch_size|"
    r"device|gpu_memory_utilization|port|stream|streaming|label|organization|cost)$"
)
_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:\d+)?")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")

# Stored contracts and arm names were spelled by these, so changing them makes equal settings compare as different.
_SECRET_WORD = r"(?:key|token|secret|passw(?:or)?d|pwd|passphrase|credentials?|auth|authorization|bearer|cookies?)"
_NOT_CONTRACT = re.compile(rf"{_SECRET_WORD}(?:_?id)?$|secret|(?:headers?|env|dir|folder|connection_?string)$", re.I)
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
    (_ADDRESS, ""),
]


def portable(value: Any) -> Any:
    """The value without what differs between machines, or was left unset. It can still hold a secret."""
    if isinstance(value, dict):
        return {
            key: portable(item)
            for key, item in value.items()
            if item not in (None, "", [], {})
            and (isinstance(item, bool) or not (_NOT_CONTRACT.search(key) or credentials.is_named("credential", key)))
        }
    if isinstance(value, list):
        return [portable(item) for item in value]
    if isinstance(value, str):
        for pattern, replacement in _REWRITES:
            value = pattern.sub(replacement, value)
    return value


def of_judge(value: Any) -> Any:
    """As `portable`, and without how the judge was reached."""
    if isinstance(value, list):
        return [of_judge(item) for item in value]
    if not isinstance(value, dict):
        return portable(value)
    kept = {key: of_judge(item) for key, item in value.items() if not _TRANSPORT.search(credentials.snake_case(key))}
    return portable({key: item for key, item in kept.items() if not _LOCAL_HOST.fullmatch(str(item))})


def commit(logged: object) -> str | None:
    """A git hash, alone, in an object's `commit`, or at the end of what `git describe` prints."""
    text = logged.get("commit") if isinstance(logged, dict) else logged
    found = re.search(r"(?:^|-g)([0-9a-f]{7,64})$", text) if isinstance(text, str) else None
    return found[1] if found else None


def arm_name(name: object) -> str:
    """A model's id, path or URL, a command line or a prompt, as a name to show."""
    short = re.sub(r"\?\w+=\S+", "", credentials.masked(portable(str(name)).rstrip("/\\")))
    # A model's id may be opaque, but an opaque argument is likely a token.
    first, *rest = short.split(" ")
    return " ".join([first, *(_hidden(word) if credentials.is_random(word) else word for word in rest)])


def arguments(value: Any) -> dict[str, Any]:
    """Arguments given as an object or as `name=value,name=value`."""
    if isinstance(value, dict):
        return value
    # A comma inside a value, as in JSON or a list, starts no argument.
    pairs = (pair.partition("=") for pair in re.split(r",(?=\s*[\w.-]+=(?!=|,|$)|\s*[a-z_]+=|$)", value or ""))
    return {name.strip(): setting for name, _, setting in pairs}


def configure(run: Run, task: str | None, of_model: list[Any], of_task: list[Any]) -> None:
    """Give the run its configuration, from objects of settings."""
    run.config = config(*of_model, *([] if task else of_task))
    if task:
        logistics = {name: run.config.pop(name) for name in list(run.config) if _LOGISTICS.search(name)}
        run.task_config = {task: logistics | config(*of_task)}


def config(*sources: Mapping[str, Any] | None) -> dict[str, Any]:
    """A flat object of knobs, with dots in nested names. A later source wins."""
    return {name: _knob(name, value) for source in sources for name, value in leaves(_kept(source or {}))}


def contract(task: str | None, higher_is_better: object = None, **controls: object) -> dict[str, str]:
    """The contract of a metric that is a mean over cases. Tasks share metrics, so controls carry their task."""
    fields = {"aggregation": "mean"}
    if isinstance(higher_is_better, bool):
        fields["direction"] = "higher" if higher_is_better else "lower"
    for name, value in portable(controls).items():
        fields[f"control.{task}.{name}" if task else f"control.{name}"] = spelled(name, value)
    return fields


def spelled(name: str, value: object) -> str:
    text = value if isinstance(value, str) else canonical(value)
    return text if len(text) <= VALUE_LENGTH and credentials.is_plain(name, value) else _hidden(text)


def version(value: object) -> str | None:
    """One spelling for 1, 1.0 and "1.0"."""
    return None if value is None else str(value).removesuffix(".0")


def labels(*sources: Mapping[str, Any] | None, are_content: bool = False) -> dict[str, Any]:
    """The short scalar values of these objects, for `meta`. A later source wins. Content may well be opaque."""
    return {
        key: _label(key, value, are_content)
        for source in filter(None, sources)
        for key, value in source.items()
        if (kind := type(value)) in (int, bool)
        or (kind is str and len(value) <= LABEL_LENGTH)
        or (kind is float and math.isfinite(value))
    }


@lru_cache(maxsize=4096, typed=True)
def _label(name: str, value: object, is_content: bool) -> object:
    """Labels are free text, so only one that looks like a secret is hidden. A digest still groups its cases."""
    if credentials.is_named("credential", name) and credentials.is_credential(name, value):
        return "[secret]"
    text = str(value)
    # Most rows have a digest, which is slow to search.
    if len(text) < 6 or (name.endswith(("_digest", "_hash")) and text.isalnum()):
        return value
    # A question may be about a key or a token, and `key` is a common name for an id.
    could_be_word = is_content or name == "key"
    is_secret = (
        credentials.holds("credential", text)
        or (credentials.is_credential(name, value) and not (could_be_word and re.fullmatch(r"\d+|\D{,15}|.* .*", text)))
        or (not is_content and credentials.is_random(text) and not credentials.is_named("identifier", name))
    )
    return _hidden(text) if is_secret else value


def _kept(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Credentials are left out, so that a new one does not make a new arm."""
    kept = {}
    for key, value in zip(settings, map(unpacked, settings.values()), strict=True):
        if (
            value in (None, "", [], {})
            or credentials.is_credential(key, value)
            or _SCRATCH.search(credentials.snake_case(key))
        ):
            continue
        is_name = re.fullmatch(r"[\w./-]{1,80}", key) and not credentials.is_secret_name(key)
        kept[key if is_name else _hidden(key)] = _kept(value) if isinstance(value, dict) else value
    return kept


def _knob(name: str, value: Any) -> Any:
    if isinstance(value, list):
        value = [dict(leaves(_kept(item))) if isinstance(item, dict) else item for item in value]
    text = value if isinstance(value, str) else canonical(value)
    if len(text) <= VALUE_LENGTH and credentials.is_plain(name, value):
        return value if isinstance(value, int | float) else text
    # Paths that end alike, and URLs on one host, differ in their digests.
    hidden = _hidden(credentials.masked(_ADDRESS.sub("", text)).rstrip("/\\"))
    short = portable(text).rstrip("/\\")
    return (
        f"{short} {hidden}"
        if 0 < len(short) < min(len(text), VALUE_LENGTH) and credentials.is_plain(name, short)
        else hidden
    )


def _hidden(text: str) -> str:
    return f"sha256:{digest(text)[:SHORT_DIGEST]}"
