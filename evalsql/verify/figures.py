"""Figures as people write them, such as `+1.51 points, ci95 [-0.4, +3.4]`, read into the fields that evalsql writes."""

import re
from decimal import Decimal
from typing import Any, Self

_NUMBER = r"[+-]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,2})?"
_FIGURE = rf"({_NUMBER}) ?(%|percent\b|(?:percentage )?points?\b|pts?\b|pp\b|ms\b)?"
_INTERVAL = rf"[\[(]? *{_FIGURE} *(?:,|;|to|\.\.|-) *{_FIGURE} *[\])]? *(%|points?|pts?|pp)?"
_WITH_INTERVAL = rf"{_FIGURE}[ ,;(]*(?:(?:ci ?95|95 ?% ?(?:ci|interval)|ci)[ :=]*)?({_INTERVAL})\)?"
_DASHES = str.maketrans("\u2212\u2013\u00a0", "-- ")
# Each section that has an interval, and the estimate that the interval belongs to.
ESTIMATES = {
    "winner": "delta",
    "cheapest": "gap_to_winner",
    "measurement.confirmation_delta": "delta",
    "measurement.null_arm_delta": "delta",
}
TALLY = ("queries_better", "queries_worse", "queries_tied")


class Figure(Decimal):
    """A number in the metric's unit, which prints as it was written. `digit` is the worth of its last one."""

    written: str
    digit: Decimal

    @classmethod
    def of(cls, number: str, unit: str, worth: Decimal) -> Self:
        typed = Decimal(number.replace(",", ""))
        figure = cls(typed * worth)
        figure.written = f"{number}{'' if unit == '%' else ' '}{unit}".strip()
        figure.digit = Decimal(1).scaleb(int(typed.as_tuple().exponent)) * worth
        return figure

    def __str__(self) -> str:
        return self.written

    def __format__(self, specifier: str, context: Any = None, /) -> str:
        return self.written


def read_figures(report: dict[str, Any]) -> None:
    """Turn each figure that is text into a number, in place. What cannot be read stays text, and so fails its check."""
    arms = [_section(report, name) for name in ("baseline", "winner", "cheapest")]
    in_percent = any("%" in str(arm.get("score")) for arm in arms)
    for arm in arms:
        if found := _match(_FIGURE, arm.get("score")):
            arm["score"] = Figure.of(found[1], found[2] or "", Decimal("0.01") if _is_percent(found[2]) else Decimal(1))
    scores = [arm["score"] for arm in arms[:2] if isinstance(arm.get("score"), Decimal | int)]
    if len(scores) == 2:
        # A point is 0.01 of a fraction and 1 of any other scale. A percentage is a share of the baseline's score.
        point = Decimal("0.01") if in_percent or all(abs(score) <= 1 for score in scores) else Decimal(1)
        percent = abs(Decimal(scores[0])) / 100
        if in_percent and (found := _match(f"{_FIGURE}.*", arms[1].get("delta"))):
            # Beside scores in percent, people write % for points too.
            typed, difference = Decimal(found[1].replace(",", "")), scores[1] - scores[0]
            percent = min(point, percent, key=lambda worth: abs(typed * worth - difference))
        _read_deltas(report, point, percent)
    if found := _match(rf"({_NUMBER}) ?%", arms[1].get("relative_delta")):
        arms[1]["relative_delta"] = Figure.of(found[1], "%", Decimal("0.01"))
    _read_counts(arms[1], _section(report, "measurement"), report)


def _read_deltas(report: dict[str, Any], point: Decimal, percent: Decimal) -> None:
    def figure(number: str, unit: str | None) -> Figure:
        worth = percent if _is_percent(unit) else Decimal(1) if unit in (None, "ms") else point
        return Figure.of(number, unit or "", worth)

    measurement = _section(report, "measurement")
    for name, key in ESTIMATES.items():
        group, _, inner = name.partition(".")
        if inner and isinstance(measurement.get(inner), str | Decimal) and measurement[inner] != "not measured":
            measurement[inner] = {key: measurement[inner], "ci95": "not measured"}
        section = _section(measurement, inner) if inner else _section(report, group)
        if found := _match(rf"({_FIGURE}) *\(({_NUMBER} ?%)(?: relative)?\)", section.get(key)):
            section[key] = found[1]
            section.setdefault("relative_delta", found[4])
        if (found := _match(_WITH_INTERVAL, section.get(key))) and section.get("ci95") in (None, "not measured"):
            section[key], section["ci95"] = f"{found[1]}{found[2] or ''}", found[3]
        unit = None
        if found := _match(_FIGURE, section.get(key)):
            section[key], unit = figure(found[1], found[2]), found[2]
        limits = section.get("ci95")
        if isinstance(limits, list) and (unit or any(isinstance(limit, str) for limit in limits)):
            limits = ", ".join(map(str, limits))
        if found := _match(_INTERVAL, limits):
            # A limit with no unit has the interval's, else its estimate's, unless it has a plain score's digits.
            is_plain = unit and min(Figure.of(found[n], "", Decimal(1)).digit for n in (1, 3)) <= section[key].digit
            unit = found[5] or found[4] or found[2] or (None if is_plain else unit)
            section["ci95"] = [figure(found[1], found[2] or unit), figure(found[3], found[4] or unit)]


def _read_counts(winner: dict[str, Any], measurement: dict[str, Any], report: dict[str, Any]) -> None:
    count = r"(?<![\d.,])(\d{1,3}(?:,\d{3})+|\d+)"
    for section, key in (*((winner, key) for key in TALLY), (measurement, "queries")):
        if found := _match(rf"{count}(?: (?:queries|cases))?", section.get(key)):
            section[key] = int(found[1].replace(",", ""))
    if measurement.get("queries") is None and "reproduce" not in report:
        for key in ("selection_split", "minimum_detectable_difference"):
            if found := re.search(rf"{count}[ -](?:quer|case)", str(measurement.get(key))):
                measurement["queries"] = int(found[1].replace(",", ""))


def _section(holder: dict[str, Any], name: str) -> dict[str, Any]:
    section = holder.get(name)
    return section if isinstance(section, dict) else {}


def _match(pattern: str, value: object) -> re.Match[str] | None:
    is_figure = isinstance(value, str) and len(value) < 200
    return re.fullmatch(pattern, str(value).translate(_DASHES).strip(), re.IGNORECASE) if is_figure else None


def _is_percent(unit: str | None) -> bool:
    return (unit or "").lower() in ("%", "percent")
