"""HELM's annotators: which of them define a stat, and where none of them answered."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from evalsql.nested_data import leaves
from evalsql.readers.harnesses import reasons, settings

# Some annotators have their judges written into HELM's code, so only the annotations name them.
_VERDICT = re.compile(r"(?!empty_output)(.+)_(?:score|equivalence_judgement)")


def panel(annotations: dict[str, Any] | None) -> set[str]:
    """The judges that were asked about one request."""
    keys = (key for each in (annotations or {}).values() if isinstance(each, dict) for key in each)
    return {found[1] for key in keys if (found := _VERDICT.fullmatch(key))}


def reason(annotations: dict[str, Any] | None) -> str | None:
    """What the judges wrote about one request."""
    return reasons.among(dict(leaves(annotations or {})))


def controls(spec: dict[str, Any], stat: str, asked: Iterable[str]) -> dict[str, Any]:
    """Nothing for a stat that is computed from the references."""
    arguments = [each.get("args") or {} for each in spec.get("metric_specs") or []]
    own = [each for each in arguments if stat in (each.get("metric_name"), each.get("name"))]
    if not own and any(stat.partition("@")[0] in (each.get("names") or ()) for each in arguments):
        return {}
    annotators = {
        str(each["class_name"]).rpartition(".")[2]: settings.of_judge(each.get("args") or {}) or "default"
        for each in spec.get("annotators") or []
    }
    # A jury's models are among the annotators' arguments too.
    options = [{key: each[key] for key in each if key not in ("annotator_models", "name")} for each in own]
    return {"judge": annotators, "panel": sorted(asked), "scoring": settings.of_judge([*filter(None, options)])}


def unjudged(spec: dict[str, Any], annotations: dict[str, Any] | None) -> Iterator[str]:
    """The stats of juries that gave no verdict, where HELM puts a default score. An empty answer earns that score."""
    for arguments in (each.get("args") or {} for each in spec.get("metric_specs") or []):
        given = (annotations or {}).get(arguments.get("scenario_name", ""))
        if isinstance(given, dict) and "metric_name" in arguments and "empty_output_equivalence_judgement" not in given:
            jury = arguments.get("annotator_models") or ()
            if jury and all(given.get(judge) is None for judge in jury):
                yield arguments["metric_name"]
