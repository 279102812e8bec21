"""A gate's rows as JUnit XML, with a suite for each dataset and a test for each rule and metric."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from evalsql.output.figures import number
from evalsql.output.markup import visible

Rows = Sequence[Mapping[str, Any]]
# An unknown is an error and not a skip, which most viewers show as green.
ELEMENTS = {"fail": "failure", "unknown": "error"}


def as_junit(rows: Rows, summary: str) -> str:
    by_dataset: dict[str, list[Mapping[str, Any]]] = {}
    for row in rows:
        by_dataset.setdefault(visible(row["dataset"] or "policy"), []).append(row)
    root = Element("testsuites", _totals("evalsql gate", rows))
    for dataset, own in by_dataset.items():
        suite = SubElement(root, "testsuite", _totals(dataset, own))
        for row in own:
            test = SubElement(suite, "testcase", classname=dataset, name=visible(f"{row['metric']}: {row['rule']}"))
            if kind := ELEMENTS.get(row["status"]):
                SubElement(test, kind, type=row["status"], message=visible(row["detail"])).text = _figures(row)
            else:
                SubElement(test, "system-out").text = f"{visible(row['detail'])}\n{_figures(row)}"
    SubElement(root[0], "system-out").text = visible(summary)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _totals(name: str, rows: Rows) -> dict[str, str]:
    statuses = [row["status"] for row in rows]
    counts = {"tests": len(rows), "failures": statuses.count("fail"), "errors": statuses.count("unknown"), "skipped": 0}
    return {"name": name, **{key: str(count) for key, count in counts.items()}}


def _figures(row: Mapping[str, Any]) -> str:
    names = ("required", "observed", "cases", "baseline_score", "candidate_score", "delta", "ci_low", "ci_high")
    return "\n".join(f"{name}: {number(row[name], 6)}" for name in names if row[name] is not None)
