"""Whether a report's own arithmetic holds, to the precision that it is written to."""

from collections.abc import Iterator
from decimal import Decimal

from evalsql.verify.archive import NOT_MEASURED, Document, Fault, is_number, last_digit, lookup
from evalsql.verify.figures import ESTIMATES, Figure

SCORES = ("baseline.score", "winner.score", "winner.delta")
COUNTS = ("winner.queries_better", "winner.queries_worse", "winner.queries_tied", "measurement.queries")
TOTAL = COUNTS[-1]


def open_ends(report: Document) -> Iterator[Fault]:
    # Under AUROC, no single case is better or worse.
    has_counts = "reproduce" not in report or any(lookup(report, field) != NOT_MEASURED for field in COUNTS[:2])
    for fields, check in ((SCORES, _scores), (COUNTS, _counts)) if has_counts else ((SCORES, _scores),):
        unusable = [field for field in fields if not is_number(lookup(report, field))]
        yield from (
            (field, "is missing or is not a number") for field in unusable if field not in dict(unchecked(report))
        )
        if not unusable:
            yield from check(report, *(_as_decimal(lookup(report, field)) for field in fields))
    for section, estimate in ESTIMATES.items():
        if lookup(report, section) not in (None, NOT_MEASURED):
            yield from _interval(report, section, estimate)


def unchecked(report: Document) -> Iterator[Fault]:
    """What a person's report may leave out without being wrong."""
    if "reproduce" not in report and lookup(report, TOTAL) is None:
        yield TOTAL, "is not given, so nothing shows that the three counts cover every case. Add it"


def _as_decimal(number: Decimal | int) -> Decimal:
    return number if isinstance(number, Decimal) else Decimal(number)


def _scores(report: Document, baseline: Decimal, winner: Decimal, delta: Decimal) -> Iterator[Fault]:
    # Each of the three may be out by half of the last digit.
    error = _precision(report, baseline, winner, delta) / 2
    if isinstance(delta, Figure) and "reproduce" in report and not isinstance(baseline, Figure):
        error += delta.digit / 6
    elif any(isinstance(each, Figure) for each in (baseline, winner, delta)):
        # A person rounds each figure as they like, but 0.5 does not stand for 0.54.
        digits = (min(last_digit(each), Decimal(1).scaleb(each.adjusted() - 1)) for each in (baseline, winner))
        error = (sum(digits) + last_digit(delta)) / 6
    difference = winner - baseline
    if abs(difference - delta) > 3 * error:
        yield "winner.delta", f"is {delta}, but winner.score {winner} - baseline.score {baseline} is {difference}"
    relative = lookup(report, "winner.relative_delta")
    if relative not in (None, NOT_MEASURED) and not (
        is_number(relative)
        and abs(relative * abs(baseline) - difference)
        <= (2 + abs(relative)) * error + abs(baseline) * _relative_digit(relative) / 2
    ):
        yield "winner.relative_delta", f"is {relative}, which is not {difference} over baseline.score {baseline}"
    cheapest, gap = lookup(report, "cheapest.score"), lookup(report, "cheapest.gap_to_winner")
    # Where cases are left out or filled in, each pair of arms has its own.
    same_cases = lookup(report, "reproduce.parameters.missing") in (None, "refuse")
    if same_cases and is_number(cheapest) and is_number(gap) and abs(cheapest - winner - gap) > 3 * error:
        yield "cheapest.gap_to_winner", f"is {gap}, but cheapest.score {cheapest} - winner.score {winner} is not"


def _relative_digit(relative: Decimal) -> Decimal:
    return last_digit(relative) if isinstance(relative, Figure) else min(last_digit(relative), Decimal("0.001"))


def _precision(report: Document, baseline: Decimal, winner: Decimal, delta: Decimal) -> Decimal:
    """The last digit of the scores and their delta.

    Writers drop trailing zeros, so where the interval shows that more digits were kept, 0.5 stands for 0.500.
    """
    written = last_digit(baseline, winner, delta)
    kept = last_digit(written, *(_limits(report, "winner") or ()))
    third_digit = Decimal(1).scaleb(max(abs(baseline), abs(winner)).adjusted() - 2)
    return max(kept, min(written, third_digit))


def _counts(_: Document, better: Decimal, worse: Decimal, tied: Decimal, queries: Decimal) -> Iterator[Fault]:
    for field, count in zip(COUNTS, (better, worse, tied, queries), strict=True):
        if count < 0 or count != int(count):
            yield field, f"is {count}, which is not a count"
    if better + worse + tied != queries:
        parts = f"queries_better {better} + queries_worse {worse} + queries_tied {tied}"
        yield "measurement.queries", f"is {queries}, but winner.{parts} is {better + worse + tied}"


def _interval(report: Document, section: str, estimate: str) -> Iterator[Fault]:
    field, value = f"{section}.ci95", lookup(report, f"{section}.{estimate}")
    if lookup(report, field) == NOT_MEASURED:
        return
    if not ((limits := _limits(report, section)) and is_number(value)):
        yield field, f"needs two numbers, and a number in {section}.{estimate}"
        return
    (low, high), slack = limits, last_digit(value, *limits)
    if isinstance(value, Figure):
        slack = (last_digit(value) + max(map(last_digit, limits))) / 2
    if not (low <= high and low - slack <= value <= high + slack):
        yield field, f"is {low} to {high}, which does not hold {section}.{estimate} {value}"


def _limits(report: Document, section: str) -> list[Decimal] | None:
    limits = lookup(report, f"{section}.ci95")
    return limits if isinstance(limits, list) and len(limits) == 2 and all(map(is_number, limits)) else None
