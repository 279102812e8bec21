"""How to read result files. `ingest` and `--from` share these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    arm: str | None = None
    dataset: str | None = None
    # Field to column; a dotted path reaches into structs and JSON.
    map: Mapping[str, str] = field(default_factory=dict)
    # Columns of a wide file, one metric each.
    score: Sequence[str] = ()
    exact_match: bool = False
    reader: str | None = None
    contract: Mapping[str, str] = field(default_factory=dict)
