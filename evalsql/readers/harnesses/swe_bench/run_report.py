"""SWE-bench's run report: lists of instance ids by outcome."""

from pathlib import Path

from evalsql.readers.harness_run import NoScores, Row, Run, Total
from evalsql.readers.harnesses import case_rows, reasons, settings
from evalsql.readers.harnesses.log_files import load, plain_name

METRIC = "resolved"
# The lists overlap, so a later outcome overrides an earlier one.
_OUTCOMES = {"empty_patch": 0.0, "unresolved": 0.0, "error": None, "infra_failure": None, "resolved": 1.0}
_REASONS = {"empty_patch": "The patch was empty.", "unresolved": "The patch did not make the tests pass."}


def read(path: Path) -> list[Run]:
    report = load(path)
    if "resolved_ids" not in report:
        raise NoScores(f"{path} has counts and no instance ids. Write the report again with a current SWE-bench.")
    outcomes = {instance: outcome for outcome in _OUTCOMES for instance in report.get(f"{outcome}_ids", [])}
    if not outcomes:
        raise NoScores(f"{path} reports no evaluated instance. Run the evaluation with a predictions file.")
    rows = [_row(instance, outcome) for instance, outcome in outcomes.items()]
    scored = sum(row["score"] is not None for row in rows)
    contract = settings.contract(None, higher_is_better=True) | {"unit": "fraction"}
    run = Run(plain_name(path), rows, contracts={METRIC: contract})
    resolved = report.get("resolved_instances", len(report["resolved_ids"]))
    if scored:
        run.totals.append(Total(METRIC, resolved / scored))
    # Instances with no prediction were never tried: they are absent, not wrong.
    if (total := report.get("total_instances", len(rows))) != scored:
        if total:
            # The leaderboard's figure.
            run.totals.append(Total(f"{METRIC},of_all", resolved / total))
        run.notes.append(
            f"'{run.arm}' resolved {resolved:,} of the {scored:,} instances that were scored, which is the rate used"
            f" here. Of {total:,} in all, {len(rows) - scored:,} errored and {total - len(rows):,} had no prediction."
        )
    return [run]


def _row(instance: str, outcome: str) -> Row:
    score = _OUTCOMES[outcome]
    shared = {
        "case_id": instance,
        "slice": instance.rpartition("-")[0] or None,
        "error": f"The evaluation ended in an {outcome.replace('_', ' ')}." if score is None else None,
        "meta": {"outcome": outcome} | reasons.about(reason=_REASONS.get(outcome)),
    }
    return case_rows.row(shared, METRIC, score)
