"""Per-query output of `trec_eval -q` and `ir_measures -q`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalsql.readers.files.unpacking import opened
from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import fields, settings
from evalsql.readers.harnesses.fields import Case
from evalsql.readers.harnesses.log_files import at, damaged, lines, plain_name, records

# Rows and totals are both rounded to four decimals.
ROUNDING = 1.001e-4
# Counts, whose `all` row is a sum.
_COUNTS = ("num_", "Num")


def read(path: Path) -> list[Run]:
    queries: dict[str, dict[str, Any]] = defaultdict(dict)
    for place, query, measure, value in _lines(path):
        if measure in queries[query]:
            raise damaged(path, place, f"'{measure}' appears twice for query '{query}'; keep one run to a file")
        if measure not in ("runid", "relstring"):
            with at(path, place):
                value = fields.number(float(value))
        queries[query][measure] = value
    summary = queries.pop("all", {})
    if not queries:
        raise NoScores(f"{path} has only totals. Run trec_eval or ir_measures again with -q.")
    cases = [_case(query, values) for query, values in queries.items()]
    metrics = fields.scored_metrics(cases)
    run = Run(plain_name(path), fields.rows(cases, metrics), config=settings.config({"runid": summary.get("runid")}))
    counted = fields.count(summary.get("num_q")) or len(cases)
    for metric in metrics:
        is_count = metric.startswith(_COUNTS)
        run.contracts[metric] = settings.contract(None, metric != "num_nonrel_judged_ret")
        if is_count:
            run.contracts[metric]["unit"] = "count"
        if counted == len(cases) and summary.get(metric) is not None:
            run.totals.append(Total(metric, summary[metric] / (counted if is_count else 1), tolerance=ROUNDING))
    if counted != len(cases):
        run.notes.append(
            f"{path} has rows for {len(cases):,} of its {counted:,} queries, so its own totals differ from the means"
            " here: trec_eval -c counts an unanswered query as 0. `--missing zero` does the same."
        )
    run.notes += fields.skipped_note(None, summary.keys() - metrics.keys() - {"runid", "num_q"})
    return [run]


def _case(query: str, values: dict[str, Any]) -> Case:
    # The judgements are not named, but a different count of relevant documents gives away that they changed.
    relevant = fields.count(values.get("num_rel"))
    shared = {
        "case_id": query,
        "expected": None if relevant is None else f"{relevant} relevant",
        "output": values["relstring"].strip("'") if "relstring" in values else None,
    }
    return Case(shared, {measure: fields.number(value) for measure, value in values.items()})


def _lines(path: Path) -> Iterator[tuple[str, str, str, Any]]:
    """Each line's place, query, measure and value."""
    with opened(path) as file:
        as_json = file.read(64).lstrip().startswith(b"{")
    if as_json:
        for place, record in records(path):
            with at(path, place):
                yield place, str(record["query_id"]), str(record["measure"]), record["value"]
        return
    measure_first = None
    for place, line in lines(path):
        with at(path, place):
            first, second, value = line.decode().split("\t")
        if measure_first is None:
            # trec_eval puts the measure first, and pads it; ir_measures puts the query first.
            measure_first = first.endswith(" ") or second == "all"
        query, measure = (second, first) if measure_first else (first, second)
        yield place, query.strip(), measure.strip(), value
