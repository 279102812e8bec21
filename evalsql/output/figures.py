"""Numbers as people read them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

NOT_KNOWN = "n/a"
PLOT_WIDTH = 21
SPARK_WIDTH, SPARKS = 31, "▁▂▃▄▅▆▇█"


def number(value: float | Decimal | None, digits: int = 4, *, signed: bool = False) -> str:
    """About this many significant digits, but every digit of the whole part, and no exponent until it is tiny."""
    if value is None or not math.isfinite(value):
        return NOT_KNOWN
    sign = "+" if signed and value else ""
    if isinstance(value, int) or 10**digits <= abs(float(value)) < 1e15:
        return f"{value:{sign},.0f}"
    return f"{value + 0:{sign},.{digits}g}"


def score(value: float | None, scale: str) -> str:
    """`scale` is the column of that name: fraction, percent or own."""
    if value is None or scale != "fraction" or 0 < value < 1e-3:
        return number(value, 5)
    # Near a perfect score, what matters is the little that is left.
    return f"{value:.7f}" if 0.999 < value < 1 else f"{value:.4f}"


def change(value: float | None, scale: str) -> str:
    """A signed delta: in points for fractions and percentages, else in the metric's own unit."""
    if value is None or scale == "own":
        return number(value, signed=True)
    points = value * 100 if scale == "fraction" else value
    if abs(points) < 1e-12:
        return "0.00"
    return f"{points:+.2f}" if abs(points) >= 0.01 else number(points, 2, signed=True)


def unit(scale: str) -> str:
    """What follows a `change`."""
    return "" if scale == "own" else " points"


def amount(value: float, scale: str) -> str:
    """The size of a change, with its unit and without its sign."""
    return change(abs(value), scale).lstrip("+") + unit(scale)


def interval(low: float | None, high: float | None, scale: str) -> str:
    return NOT_KNOWN if low is None else f"{change(low, scale)} to {change(high, scale)}"


def percent(share: float | None) -> str:
    return NOT_KNOWN if share is None else f"{share * 100:.6g}%"


def p_value(value: float | None) -> str:
    """Three digits, so that 0.0496 is not shown as 0.05."""
    if value is None:
        return NOT_KNOWN
    return "<1e-300" if value < 1e-300 else f"{value:.1e}" if value < 1e-3 else f"{value:.3g}"


def reach(rows: Iterable[Mapping[str, Any]]) -> float:
    """The half-width of an axis that holds every row's delta and interval."""
    return max((abs(row[key] or 0.0) for row in rows for key in ("delta", "ci_low", "ci_high")), default=0.0) or 1.0


def plot(row: Mapping[str, Any], half_width: float) -> str:
    """A row's interval and delta drawn against zero. The line touches zero only if the interval holds it."""
    middle = PLOT_WIDTH // 2

    def cell(value: float) -> int:
        return middle + int(math.copysign(max(1, round(abs(value) / half_width * middle)), value)) if value else middle

    cells = [" "] * PLOT_WIDTH
    if row["ci_low"] is not None:
        for position in range(cell(row["ci_low"]), cell(row["ci_high"]) + 1):
            cells[position] = "─"
    cells[middle] = "┼" if cells[middle] == "─" else "│"
    if row["delta"] is not None:
        cells[cell(row["delta"])] = "●"
    return "".join(cells)


def sparkline(values: Sequence[float | None], least_range: float = 0.0) -> str:
    """A bar for each value, or for the mean of each few. `least_range` keeps mere noise from filling the height."""
    size = math.ceil(len(values) / SPARK_WIDTH) or 1
    groups = ([each for each in values[at : at + size] if each is not None] for at in range(0, len(values), size))
    means = [math.fsum(group) / len(group) if group else None for group in groups]
    known = [mean for mean in means if mean is not None] or [0.0]
    middle, height = (min(known) + max(known)) / 2, max(max(known) - min(known), least_range, 1e-9 * abs(known[0]))
    steps = (None if mean is None else round(3.5 + 7 * (mean - middle) / (height or 1)) for mean in means)
    return "".join(" " if step is None else SPARKS[step] for step in steps)
