"""Per-query output of `trec_eval -q` and `ir_measures -q`."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalsql.credentials import masked_path
from evalsql.readers.files import json_text, unpacking
from evalsql.readers.harness_run import NoScores, Run, Total
from evalsql.readers.harnesses import case_rows, convert, settings
from evalsql.readers.harnesses.case_rows import Case
from evalsql.readers.harnesses.log_files import DOCUMENT_BYTES, at, damaged, plain_name, records
from evalsql.readers.harnesses.trec import KNOWN, LOWER, NEITHER, is_measure_first

# trec_eval's floor under a score in a geometric mean.
FLOOR = 0.00001
GEOMETRIC_MEAN = f"exp(sum(ln(greatest(score, {FLOOR:.5f}))) / count(score))"
# Counts, whose `all` row is a sum.
_COUNTS = ("num_", "Num", "prefs_num_")


def read(path: Path) -> list[Run]:
    queries: dict[str, dict[str, Any]] = defaultdict(dict)
    decimals = set()
    for place, query, measure, value in _lines(path):
        if measure in queries[query]:
            raise damaged(path, place, f"'{measure}' appears twice for query '{query}'; keep one run to a file")
        # With a length, it is relstring_20.
        measure = "relstring" if measure.startswith("relstring_") else measure
        if measure not in ("runid", "relstring"):
            if not measure.startswith(_COUNTS):
                decimals.add(len(value.strip().partition(".")[2]) if isinstance(value, str) else 4)
            with at(path, place):
                value = convert.number(float(value))
        queries[query][measure] = value
    summary = queries.pop("all", {})
    if not queries:
        raise NoScores(f"{path} has only totals. Run trec_eval or ir_measures again with -q.")
    # Rows and totals are both rounded.
    rounding = 1.001 * 10 ** -min(*decimals, 4) if len(decimals) == 1 else 1.001e-4
    geometric = [name for name in ("gm_map", "gm_bpref") if name in summary]
    for values in queries.values():
        # Their per-query values are not printed, but are those of the plain measures.
        values |= {name: values[name[3:]] for name in geometric if name[3:] in values}
    cases = [_case(query, values) for query, values in queries.items()]
    metrics = case_rows.scored_metrics(cases)
    run = Run(plain_name(path), case_rows.rows(cases, metrics), config=settings.config({"runid": summary.get("runid")}))
    counted = convert.count(summary.get("num_q")) or len(cases)
    for metric in metrics:
        is_count = metric.startswith(_COUNTS)
        run.contracts[metric] = settings.contract(None, _higher_is_better(metric))
        tolerance = rounding
        if is_count:
            run.contracts[metric]["unit"] = "count"
        elif metric in geometric:
            run.contracts[metric]["formula"] = GEOMETRIC_MEAN
            tolerance += (summary[metric] or 0) * _blur([case.scores.get(metric) or 0 for case in cases], rounding / 2)
        if counted == len(cases) and summary.get(metric) is not None:
            run.totals.append(Total(metric, summary[metric] / (counted if is_count else 1), tolerance=tolerance))
    for name in sorted(summary.keys() - metrics.keys() - {"runid", "num_q"}):
        if (figure := convert.number(summary[name])) is not None:
            run.totals.append(Total(name, figure))
    if counted != len(cases):
        run.notes.append(
            f"{path} has rows for {len(cases):,} of its {counted:,} queries, so its own totals differ from the means"
            " here: trec_eval -c counts an unanswered query as 0. `--missing zero` does the same."
        )
    return [run]


def _higher_is_better(measure: str) -> bool | None:
    if NEITHER.fullmatch(measure):
        return None
    return False if LOWER.fullmatch(measure) else True if KNOWN.fullmatch(measure) else None


def _blur(scores: list[float], error: float) -> float:
    """By what share rounding can move a geometric mean. It is most where scores are near zero."""
    spans = [math.log(max(score + error, FLOOR) / max(score - error, FLOOR)) for score in scores]
    return math.expm1(sum(spans) / len(spans))


def _case(query: str, values: dict[str, Any]) -> Case:
    # The judgements are not named, but a different count of relevant documents gives away that they changed.
    relevant = convert.count(values.get("num_rel"))
    shared = {
        "case_id": query,
        "expected": None if relevant is None else f"{relevant} relevant",
        "output": values["relstring"].strip("'") if "relstring" in values else None,
    }
    return Case(shared, {measure: convert.number(value) for measure, value in values.items()})


def _lines(path: Path) -> Iterator[tuple[str, str, str, Any]]:
    """Each line's place, query, measure and value."""
    if unpacking.head(path).lstrip().startswith(b"{"):
        for place, record in records(path):
            with at(path, place):
                yield place, str(record["query_id"]), str(record["measure"]), record["value"]
        return
    measure_first = None
    for place, line in json_text.lines(path, masked_path(path), DOCUMENT_BYTES):
        with at(path, place):
            first, second, value = line.decode().split("\t")
        if measure_first is None:
            measure_first = is_measure_first(first, second)
        query, measure = (second, first) if measure_first else (first, second)
        yield place, query.strip(), measure.strip(), value
