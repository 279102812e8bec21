"""What a harness reader hands to the normalising step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Required, TypedDict


class Row(TypedDict, total=False):
    """One score of one case. A key that is absent is stored as NULL."""

    case_id: Required[str]
    metric: Required[str]
    score: Required[float | None]
    task: str | None
    repeat: int
    slice: str | None
    input: str | None
    input_digest: str | None
    expected: str | None
    output: str | None
    error: str | None
    tokens_in: int | None
    tokens_out: int | None
    latency_ms: float | None
    cost: float | None
    meta: dict[str, Any] | None


@dataclass(frozen=True)
class Total:
    """The harness's own mean of one metric over cases, which ingest recounts."""

    metric: str
    mean: float
    task: str | None = None
    cases: int | None = None
    tolerance: float = 1e-6


@dataclass
class Run:
    """One arm's results in one file.

    `rows` is read once, first, so a streaming reader may fill the other fields as it goes.
    """

    arm: str
    rows: Iterable[Row]
    # Files of one arm with different run ids are different runs, and so different arms.
    run_id: str | None = None
    dataset: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    # Metric to contract field to value.
    contracts: dict[str, dict[str, str]] = field(default_factory=dict)
    totals: list[Total] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Harness:
    """A harness's format. `read` gives no runs for a companion file, such as totals or settings."""

    name: str
    read: Callable[[Path], list[Run]]
