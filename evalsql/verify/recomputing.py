"""Whether a report comes out again from the stored results, with the parameters that it records."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from evalsql.database import Database
from evalsql.errors import EvalsqlError
from evalsql.nested_data import parse
from evalsql.verify.archive import NOT_MEASURED, Document, Fault, decimal, is_number, last_digit, lookup
from evalsql.verify.figures import Figure

PARAMETERS = "reproduce.parameters"
# What its author stated, which no data can check, and the notes, which speak of the call that made it.
STATED = {"judge", "notes", "not_tested", "serving_impact.reindex", "reproduce.evalsql_version", PARAMETERS}
# What holds where a report does not say, whatever the project's default is now.
ASSUMED: dict[str, Any] = {"adjust": "holm", "cluster": "none", "errors": "scored"}
# The columns of `delta`.
OF_THE_PAIR = {
    "baseline.score": "baseline_score",
    "winner.score": "candidate_score",
    "winner.delta": "delta",
    "winner.queries_better": "improved",
    "winner.queries_worse": "worsened",
    "measurement.queries": "cases",
}
# Archives outlive versions. A conclusion that opens so is in words that are no longer written.
FIRST_WORDING = "Within the searched ranges ("
NOT_IN_FIRST_FORM = {"conclusion", "cheapest.p50_latency_ms"}
# The ledger goes on growing after a report is written.
READS = {"measurement.selections_against", "measurement.confirmation_reads"}


def differences(report: Document, database: Database) -> Iterator[Fault]:
    parameters = lookup(report, PARAMETERS)
    if "reproduce" not in report:
        yield from _pair_differences(report, database)
        return
    if not isinstance(parameters, dict):
        yield PARAMETERS, "is missing, so the report cannot be recomputed"
        return
    recorded = {str(name): value for name, value in parameters.items()}
    try:
        again = database.report("sweep", **_assumed(report, recorded) | recorded)
    except EvalsqlError as error:
        yield PARAMETERS, f"cannot be run on {database.path}: {error}"
        return
    faults = _compare(report, parse(again.render("json"), "json", decimal), "")
    is_first_form = str(lookup(report, "conclusion")).startswith(FIRST_WORDING)
    yield from (fault for fault in faults if not (is_first_form and fault[0] in NOT_IN_FIRST_FORM))


def _pair_differences(report: Document, database: Database) -> Iterator[Fault]:
    """A person's report does not say how it was made, so only what its two arms give is compared."""
    baseline, winner, metric = (lookup(report, field) for field in ("baseline.run_id", "winner.run_id", "metric"))
    if baseline is None or winner is None:
        yield "winner.run_id", "and baseline.run_id must name stored arms, or the report cannot be recomputed"
        return
    split = re.split(r"[@ ]", str(lookup(report, "measurement.selection_split")))[0]
    datasets = database.sql("select distinct dataset from results")["dataset"].to_pylist()
    given = {"baseline": str(baseline), "candidate": str(winner), "dataset": split if split in datasets else None}
    try:
        (row,) = database.run("delta", **given, metric=metric).to_pylist()
    except EvalsqlError as error:
        yield "winner.run_id", f"cannot be compared with baseline.run_id on {database.path}: {error}"
        return
    for field, column in OF_THE_PAIR.items():
        if is_number(written := lookup(report, field)):
            found = Decimal(f"{row[column]:.9g}") if isinstance(row[column], float) else row[column]
            yield from _compare(written, found, field)


def _assumed(report: Document, recorded: dict[str, Any]) -> dict[str, Any]:
    """A report that records no definition is from a version in which every metric was a mean of its stored scores."""
    aggregate = {} if "formula" in recorded else {"aggregate": "mean"}
    direction = lookup(report, "measurement.direction")
    return ASSUMED | aggregate | ({"direction": direction} if direction in ("higher", "lower") else {})


def _compare(written: Any, found: Any, field: str) -> Iterator[Fault]:
    if field in STATED or (field in READS and _has_grown(written, found)):
        return
    if isinstance(written, dict) and isinstance(found, dict):
        # A key that the report lacks is a fault; a section may hold its author's own notes, but a config may not.
        for key in found | (written if field.endswith(("config", "searched")) else {}):
            yield from _compare(written.get(key), found.get(key), f"{field}.{key}".removeprefix("."))
    elif not _same(written, found):
        yield field, f"is {_shown(written)}, but the database gives {_shown(found)}"


def _has_grown(written: Any, found: Any) -> bool:
    return bool(written == NOT_MEASURED or (is_number(written) and is_number(found) and written <= found))


def _same(written: Any, found: Any) -> bool:
    if isinstance(written, list) and isinstance(found, list):
        return len(written) == len(found) and all(map(_same, written, found))
    if isinstance(written, Figure) and is_number(found):
        return bool(abs(written - found) <= written.digit / 2)
    if isinstance(found, Decimal) and is_number(written):
        # A figure may have been rounded further, but to no fewer than three digits: 0.5 is not 0.54.
        precision = min(last_digit(written), Decimal(1).scaleb(found.adjusted() - 2))
        return bool(abs(written - found) <= precision / 2)
    return bool(written == found)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value[:12]))}]"
    return "absent" if value is None else "a section" if isinstance(value, dict) else str(value)
