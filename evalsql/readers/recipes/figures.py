"""The totals that a recipe found in a file, as ingest will recount them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from statistics import fmean
from typing import Any

from evalsql.readers.harness_run import Row, Run, Total
from evalsql.readers.harnesses import case_rows, convert

TOLERANCE = 1e-6


def attach(run: Run, rows: list[Row], found: Iterable[dict[str, Any]], guessed: Collection[str]) -> None:
    """A metric whose scores are a guess keeps its rows only if they give its total."""
    scores: dict[str, list[float | None]] = defaultdict(list)
    for row in rows:
        scores[row["metric"]].append(None if row.get("error") else row["score"])
    task, doubted = rows[0]["task"], set(guessed)
    for total in found:
        if (value := convert.spelled_number(total["value"])) is None or not total["metric"]:
            continue
        metric, tolerance = str(total["metric"]), total.get("tolerance") or TOLERANCE
        cases, scored = convert.count(total.get("cases")), [score for score in scores[metric] if score is not None]
        if metric in doubted and scored:
            # A figure is often a percentage of scores that are fractions.
            for confirmed in (each for each in (value, value / 100) if abs(each - fmean(scored)) <= tolerance):
                value = confirmed
                doubted.discard(metric)
                break
        if total.get("errors_are_zero") and (errors := len(scores[metric]) - len(scored)):
            run.totals.append(Total(f"{metric},of_all", value, task))
            run.notes.append(
                f"The harness gives '{run.arm}' {value:.4g} for {metric}, counting as failures the {errors:,} of "
                f"{len(scores[metric]):,} results that ended in an error. Here those are unscored."
            )
            if not scored:
                continue
            value *= len(scores[metric]) / len(scored)
        run.totals.append(Total(metric, value, task, cases, tolerance, bool(total.get("over_rows"))))
    run.rows = [row for row in rows if row["metric"] not in doubted]
    run.notes += case_rows.skipped_note(task, doubted)
    for metric in doubted:
        del run.contracts[metric]
