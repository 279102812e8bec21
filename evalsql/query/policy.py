"""The project's [gate], as the parameters of the query `gate` for one metric."""

from collections.abc import Mapping
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.query.parameters import Parameter, relative_to
from evalsql.query.project import Project


def names_metrics(project: Project) -> bool:
    return any(isinstance(rules, dict) for rules in project.gate.values())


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
