"""Several candidates against one baseline, as one table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from evalsql.audit.pair import audit_pair, without_database
from evalsql.location import Location
from evalsql.query.answer import Answer
from evalsql.query.files.catalog import Catalog


@contextmanager
def audit(
    location: Location, catalog: Catalog, baseline: Any, candidates: Sequence[Any], parameters: Mapping[str, Any]
) -> Iterator[Answer]:
    """One row per boundary or, with several candidates, one row for each."""
    if len(candidates) < 2:
        with audit_pair(location, catalog, baseline, next(iter(candidates), None), parameters) as answer:
            yield answer
        return
    rows: list[dict[str, Any]] = []
    notes: list[str] = []
    for position, candidate in enumerate(candidates):
        with audit_pair(location, catalog, baseline, candidate, parameters) as answer:
            rows += [{"position": position, **row} for row in answer.records()]
            notes += answer.notes
    step = catalog.step(catalog.find("_audits", builtin=True))
    with without_database(catalog, step, {"audited": json.dumps(rows)}, notes) as answer:
        yield answer
