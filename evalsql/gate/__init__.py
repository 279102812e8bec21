"""The gate: one decision for every dataset and metric."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.gate.decision import Decision
from evalsql.location import Location
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.parameters import Parameter, resolve
from evalsql.query.files.policy import rules_in, under_policy
from evalsql.reports.cases import read_cases
from evalsql.reports.definition import Definition, cases_step, size_of
from evalsql.resources import QUERIES
from evalsql.session import Session, open_session
from evalsql.text import note, without_notes

__all__ = ["Decision", "baseline_optional", "decide", "definition_of", "is_gate", "on_one_metric", "open_gate"]

HELP = """Decide a release on every dataset and metric: pass (exit 0), fail (1) or unknown (3).

With no policy, it fails if anything is significantly worse. One arm alone gets the rules that need no baseline."""
MOST_EXPLAINED = 3


def definition_of(catalog: Catalog) -> Definition:
    def step(name: str, **using: Step) -> Step:
        return catalog.step(catalog.find(name, builtin=True), using)

    listed = {"_requested": step("_gated")}
    counted = listed | {"_repeats": step("_counted_repeats", **listed), "churn_floor": step("churn_floor", **listed)}
    steps = {
        "gate": step("_suite_gate"),
        "worst_cases": step("_worst_cases", **counted),
        "explain": step("_worst_groups", **counted),
        "not_checked": step("_unchecked"),
    }
    parameters = rules_in(catalog)
    for declared in map(catalog.parameters, steps.values()):
        parameters |= {name: each for name, each in declared.items() if name not in parameters}
    cases = cases_step(catalog, **counted)
    options = baseline_optional(catalog.options(parameters | size_of(cases)))
    return Definition(QUERIES / "reports/gate.toml", HELP, steps, frozenset(), {}, None, None, options, {}, cases)


def decide(
    location: Location, catalog: Catalog, given: Mapping[str, Any], policy: Any = None, format: str | None = None
) -> Decision:
    definition = definition_of(catalog)
    steps = definition.steps
    with open_gate(location, catalog, definition.parameters, given, policy, is_suite=True) as session:
        rows = session.rows(steps["gate"])
        has_baseline = session.origin.catalog.project.policy.has_baseline
        if not any(row["baseline"] is not None or not has_baseline for row in rows):
            raise EvalsqlError("The baseline has no such results to gate. `evalsql run summary` shows what it holds.")
        notes = session.notes()
        # These read parts of the same comparisons, and would repeat each note for its part.
        with without_notes():
            sections = {"gate": rows, "worst_cases": _worst_cases(session, steps["worst_cases"], rows)}
            sections["explain"] = _worst_groups(session, steps["explain"], rows)
            sections["not_checked"] = session.rows(steps["not_checked"])
            samples = read_cases(session, definition, sections, can_wait=format != "html")
        remake = partial(decide, location, catalog, given, policy, "html")
        return Decision(definition, session.origin, sections, {}, notes, samples, remake)


@contextmanager
def open_gate(
    location: Location,
    catalog: Catalog,
    declared: Mapping[str, Parameter],
    given: Mapping[str, Any],
    policy: Any = None,
    *,
    is_suite: bool = False,
) -> Iterator[Session]:
    """A session under the policy. With no baseline, the candidate is paired with itself."""
    catalog, ruled = under_policy(catalog, declared, given, policy, is_suite=is_suite)
    has_baseline = catalog.project.policy.has_baseline
    values = resolve(declared, ruled if has_baseline else {"missing": "drop"} | ruled)
    with open_session(location, catalog, declared, values) as session:
        if not has_baseline:
            session.fix({"baseline": session.values["candidate"]})
            for row in session.rows(catalog.step(catalog.find("_policy", builtin=True))):
                # A policy may serve gates with and without a baseline. A rule that was given for this one is a slip.
                if row["needs_baseline"] and row["own_metric"] is None and given.get(row["rule"]) is not None:
                    flag = declared[row["rule"]].flag
                    raise EvalsqlError(f"{flag} compares two arms. Give a baseline and a candidate.")
        elif session.values["baseline"] == session.values["candidate"]:
            note("The baseline and the candidate are the same arm, so no rule that compares them can fail.")
        yield session


def is_gate(step: Step, declared: Mapping[str, Parameter]) -> bool:
    """Whether this is the query of `run gate`, or an analyst's copy that stands in its place."""
    return step.query.name == "gate" and {"baseline", "candidate"} <= declared.keys()


def on_one_metric(catalog: Catalog, step: Step) -> Step:
    return catalog.step(step.query, {"_requested": catalog.step(catalog.find("_one_metric", builtin=True))})


def baseline_optional(declared: Mapping[str, Parameter]) -> dict[str, Parameter]:
    return {**declared, "baseline": replace(declared["baseline"], required=False)}


def _worst_cases(session: Session, step: Step, rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A second scan, so only of the metrics that did not pass."""
    judged = [row for row in rules if row["status"] != "pass" and row["cases"] and row["required"] is not None]
    pairs = {(row["dataset"], row["metric"]) for row in judged if row["rule"] not in ("max_unscored", "min_cases")}
    if not pairs:
        return []
    metrics = tuple(sorted({metric for _, metric in pairs}))
    rows = session.rows(step, {"metrics": metrics})
    return [row for row in rows if (row["dataset"], row["metric"]) in pairs]


def _worst_groups(session: Session, step: Step, rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What the cases have in common, for the few that did not pass and in which most cases got worse."""
    lost = [row for row in rules if row["status"] != "pass" and (row["worsened"] or 0) > (row["improved"] or 0)]
    lost.sort(key=lambda row: (row["status"] != "fail", row["improved"] - row["worsened"]))
    policy = session.origin.catalog.project.policy
    pairs = list({(row["dataset"], row["metric"]): None for row in lost})[:MOST_EXPLAINED]
    chosen = (policy.with_own({"dataset": dataset, "metric": metric}) for dataset, metric in pairs)
    return [row for values in chosen for row in session.rows(step, values)]
