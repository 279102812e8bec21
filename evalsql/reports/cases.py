"""Reading the cases that a report's page holds. NAME.cases.jinja says whose they are."""

from collections.abc import Mapping
from math import ceil
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.output import layouts
from evalsql.output.queue import Sample
from evalsql.query.files.query_files import QueryFileError
from evalsql.reports.definition import CASES_SUFFIX, Definition
from evalsql.session import Session
from evalsql.text import without_notes

# A condition's cases come on top of its comparison's, so it needs fewer places.
SHARE_OF_CONDITION = 8


def read_cases(
    session: Session, definition: Definition, sections: Mapping[str, Any], *, can_wait: bool
) -> list[Sample] | None:
    """None if they `can_wait` and take a scan of their own, since the page may never be asked for."""
    most = session.values.get("review_rows")
    if not (definition.cases and most):
        return []
    path = definition.template(CASES_SUFFIX)
    wanted = layouts.exported(path, "wanted", {**sections, "sections": sections, "params": session.values})
    if not isinstance(wanted, list) or not all(isinstance(values, dict) for values in wanted):
        raise QueryFileError(path, "Set `wanted` to a list of parameters' values, as in {% set wanted = [{}] %}.")
    if can_wait and not all(values.get("strict") for values in wanted):
        return None
    catalog, samples = session.origin.catalog, []
    declared = catalog.parameters(definition.cases)
    wholes = sum(not values.get("where") for values in wanted)
    for values in wanted:
        given = {name: value for name, value in values.items() if name in declared}
        if missing := [name for name in ("baseline", "candidate") if {**session.values, **given}.get(name) is None]:
            raise QueryFileError(path, f"Give each of `wanted` a {missing[0]}, since the report has none.")
        size = ceil(most / (SHARE_OF_CONDITION if given.get("where") else wholes))
        try:
            # The report has made its own notes. Those of these further comparisons would be about other things.
            with without_notes():
                rows = session.rows(definition.cases, catalog.project.policy.with_own(given) | {"review_rows": size})
            samples.append(Sample(given, rows))
        except EvalsqlError as error:
            samples.append(Sample(given, [], session.origin.shareable(str(error))))
    return samples
