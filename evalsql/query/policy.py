"""The project's [gate], as the parameters of the query `gate` for one metric."""

from collections.abc import Mapping
from typing import Any

from evalsql.errors import EvalsqlError, listing, near_matches
from evalsql.query.parameters import Parameter, relative_to
from evalsql.query.project import Project


def metrics_named(project: Project) -> list[str]:
    return [name for name, rules in project.gate.items() if isinstance(rules, dict)]


def refuse_unapplied(project: Project, metric: str, *, was_chosen: bool) -> None:
    """A pass must not seem to cover rules that were never tested."""
    others = [name for name in metrics_named(project) if name != metric]
    if metric not in metrics_named(project) and (near := near_matches(metric, others)):
        raise EvalsqlError(
            f"{project.path} has rules for {listing(near)}, and the metric is '{metric}'. Correct the name."
        )
    if others and not was_chosen:
        raise EvalsqlError(
            f"{project.path} has rules for {listing(others)}, and these arms would be gated on '{metric}' alone. "
            "Run the gate once for each, with --metric."
        )


def with_policy(
    project: Project, parameters: Mapping[str, Parameter], given: Mapping[str, Any], metric: str | None
) -> dict[str, Any]:
    """What is given wins over the metric's own rules, and those over the ones for every metric."""
    general = {name: value for name, value in project.gate.items() if not isinstance(value, dict)}
    own = project.gate.get(metric or "")
    policy = relative_to(project.path, general | (own if isinstance(own, dict) else {}), parameters)
    for name in policy.keys() - parameters.keys():
        raise EvalsqlError(f"{project.path}: this gate has no rule {name}. Remove it from [gate].")
    return policy | {name: value for name, value in given.items() if value is not None}
