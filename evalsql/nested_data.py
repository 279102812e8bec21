"""Nested data: reading it from JSON or YAML, writing it as JSON, and naming its leaves."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

# Makes a value of a number's text.
Reader = Callable[[str], Any]
# Any escape is consumed, so that a match never starts at the second half of an escaped backslash.
_ESCAPE = rb"(?i)\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w)|.)"
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"), default=float).encode


def to_json(value: Any) -> str:
    """Compact JSON that DuckDB accepts."""
    return encodable(_encode(value))


def encodable(text: str) -> str:
    """The text with U+FFFD for any half of a surrogate pair."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text


def parse_json(data: bytes, **options: Any) -> Any:
    """JSON as programs write it: with bare NaN, and now and then half a surrogate pair, which becomes U+FFFD."""
    from jiter import from_json

    try:
        return from_json(data, cache_mode="keys", **options)
    except ValueError:
        mended = re.sub(_ESCAPE, lambda match: rb"\ufffd" if match[1] else match[0], data)
    try:
        return from_json(mended, cache_mode="keys", **options)
    except ValueError as error:
        # The caller knows which line of its file this is.
        raise (error if b"\n" in data else ValueError(str(error).replace("line 1 column", "column"))) from None


def parse(data: bytes | str, kind: str, fraction: Reader, whole: Reader | None = None) -> Any:
    """A `json` or `yaml` document, or ValueError. A date stays text, and a key that appears twice is refused."""
    if kind == "json":
        return json.loads(
            data, parse_float=fraction, parse_constant=fraction, parse_int=whole, object_pairs_hook=_distinct
        )
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            _distinct((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
            return super().construct_mapping(node, deep)

    for tag, read in {"int": whole, "float": fraction, "timestamp": str}.items():
        if read:
            Loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node, read=read: read(node.value))  # type: ignore[misc]
    try:
        return yaml.load(data, Loader)
    except (yaml.YAMLError, TypeError, KeyError) as error:
        raise ValueError(str(error)) from None


def leaves(mapping: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is not itself a mapping, under its dotted path."""
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _distinct(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key '{key}' appears twice. Keep one.")
        mapping[key] = value
    return mapping
