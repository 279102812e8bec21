"""What a call's values name in the data: arms, datasets, metrics, slices, and columns of the analyst's tables."""

from collections.abc import Mapping
from typing import Any

from evalsql.errors import unknown
from evalsql.query.arm_notes import refuse_bare_figure
from evalsql.query.engines.engine import KNOWN_NAMES, Engine
from evalsql.query.facts.definitions import Definitions
from evalsql.query.facts.lookups import Lookup, find_lookups
from evalsql.query.files.parameters import Parameter


def look_up_names(
    engine: Engine, definitions: Definitions, parameters: Mapping[str, Parameter], values: Mapping[str, Any]
) -> None:
    """Tell `definitions` what is found, and refuse a value that names nothing."""
    given = {name: value for name, value in values.items() if value is not None}
    # A sweep reads more arms than it names.
    arms = [] if "sweep" in parameters else [value for name, value in given.items() if parameters[name].takes_arm]
    if any(each.of_metric or each.names == "metric" for each in parameters.values()):
        definitions.attach(engine.fetch, engine.known_names("metric"), [*arms, *definitions.runs.pooled])
        engine.known_names("metric").update(definitions.derived)
    for name, value in given.items():
        if (kind := parameters[name].names) in KNOWN_NAMES:
            _refuse_unknown(engine, kind, value if isinstance(value, tuple) else (value,))
    definitions.lookups = _lookups(engine, parameters, values, arms)


def _refuse_unknown(engine: Engine, kind: str, names: tuple[str, ...]) -> None:
    known = engine.known_names(kind)
    for name in names:
        if name not in known:
            if kind == "metric":
                refuse_bare_figure(engine.connection, name)
            raise unknown(kind, name, known)


def _lookups(
    engine: Engine, parameters: Mapping[str, Parameter], values: Mapping[str, Any], arms: list[str]
) -> list[Lookup]:
    texts = {name: each for name in ("by", "where", "cluster") if isinstance(each := values.get(name), str)}
    # An analyst's query may have costs of its own, for another use.
    is_weighed = {"costs", "default_cost"} <= parameters.keys() and parameters["costs"].type == "table"
    costs = values.get("costs") if is_weighed else None
    if costs is None and "." not in "".join(texts.values()):
        return []
    are_stored = engine.known_names("arm").issuperset(arms)
    return find_lookups(engine.connection, engine.fetch, texts, costs, arms if are_stored else [])
