"""A gate's policy: from flags, else a policy file, else the project's [gate]."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.metrics.fields import FIELDS, checked
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import Parameter, relative_to
from evalsql.query.files.project import Policy, Project, policy_settings
from evalsql.query.files.query_files import blamed_on, read_source
from evalsql.readers.case_fields import of_kind

# They choose what is compared, so a metric cannot have its own.
SHARED = ("metric", "metrics", "dataset", "null_arm", "adjust")


def rules_in(catalog: Catalog) -> dict[str, Parameter]:
    return dict(catalog.find("_policy", builtin=True).parameters)


def under_policy(
    catalog: Catalog,
    declared: Mapping[str, Parameter],
    given: Mapping[str, Any],
    policy: Any = None,
    *,
    is_suite: bool = False,
) -> tuple[Catalog, dict[str, Any]]:
    """The catalog with each metric's own rules, and the parameters with the rules for every metric."""
    project = catalog.project
    general: dict[str, Any] = {}
    by_metric: dict[str, dict[str, Any]] = {}
    metrics = dict(project.metrics)
    for layer in [project] if policy is None else [project, _read(policy)]:
        with blamed_on(layer.path):
            layer.refuse_unknown_rules(declared)
            general |= _converted(layer, layer.gate, declared)
            for name, own in layer.metrics.items():
                metrics[name] = metrics.get(name, {}) | own
            for name, own in layer.gate.items():
                if isinstance(own, dict):
                    for key in sorted(own.keys() & SHARED):
                        raise EvalsqlError(f"{key} is for the whole gate. Move it from [gate.{name}] to [gate].")
                    if defined := {key: checked(key, each) for key, each in own.items() if key in FIELDS}:
                        metrics[name] = metrics.get(name, {}) | defined
                    options = {key: each for key, each in own.items() if key not in FIELDS}
                    by_metric[name] = by_metric.get(name, {}) | _converted(layer, options, declared)
    flags = {name: value for name, value in given.items() if value is not None}
    rules, chosen = rules_in(catalog), (general | flags).get("metric")
    if chosen in of_kind("usage") and chosen in by_metric:
        general = {name: value for name, value in general.items() if name not in rules}
    for name, own in by_metric.items():
        # A flag such as --min-lower -2pt is about the scores, not about latency beside them.
        kept = rules if name in of_kind("usage") and name != chosen else ()
        by_metric[name] = {key: value for key, value in own.items() if key not in flags or key in kept}
    # As a flag, a definition for every metric would displace a metric's own.
    defaults = {name: general.pop(name) for name in FIELDS if name in general and _any_has(metrics, name)}
    values = general | flags
    has_baseline = values.get("baseline", declared["baseline"].default) is not None
    applied = Policy(
        by_metric,
        is_suite,
        has_baseline,
        has_default=is_suite and has_baseline and values.get("no_regression") is not False,
        is_narrowed=any(values.get(name) is not None for name in ("metric", "metrics", "dataset")),
    )
    catalog = copy(catalog)
    catalog.project = replace(project, metrics=metrics, defaults=project.defaults | defaults, policy=applied)
    return catalog, values


def _any_has(metrics: Mapping[str, Mapping[str, str]], field: str) -> bool:
    return any(field in own for own in metrics.values())


def _converted(layer: Project, table: Mapping[str, Any], declared: Mapping[str, Parameter]) -> dict[str, Any]:
    plain = relative_to(layer.path, {key: each for key, each in table.items() if not isinstance(each, dict)}, declared)
    return {key: each if key in FIELDS else declared[key].convert(each) for key, each in plain.items()}


def _read(policy: Any) -> Project:
    import tomllib

    is_file = isinstance(policy, str | os.PathLike)
    path = Path(policy if is_file else "policy")
    if is_file and not path.is_file():
        raise EvalsqlError(f"There is no policy file {path}.")
    with blamed_on(path):
        gate, metrics = policy_settings(tomllib.loads(read_source(path)) if is_file else dict(policy))
    return Project(path, gate=gate, metrics=metrics)
