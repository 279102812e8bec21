"""The file and line that DuckDB objects to, in a statement made of several queries."""

import re

import duckdb

from evalsql.query.compiling.relations import Relation
from evalsql.query.files.query_files import QueryFileError
from evalsql.query.templates.lines import file_line
from evalsql.query.templates.statements import brief, error_line, word_line

UNBOUND = (duckdb.BinderException, duckdb.CatalogException)


def located(relation: Relation, error: duckdb.Error, problem: str | None = None) -> QueryFileError:
    """`error` is from executing the relation's statement, with no line put before it."""
    problem = problem or brief(error)
    if "Table with name ref_" in problem and "pivot" in relation.sql.lower():
        problem = "A PIVOT with no IN list cannot reach ref() through a WITH. Put the ref() in the PIVOT's own source."
    statement, line = relation.statement(), error_line(error) or 0
    own = [part for part in (relation, *relation.inlined()) if part is relation or not part.query.builtin]
    for part in own:
        within = line - statement.count("\n", 0, statement.rfind(f"(\n{part.sql}\n)") + 2)
        if 0 < within <= part.sql.count("\n") + 1:
            return QueryFileError(part.query.path, problem, file_line(part.sql, within))
    quoted = re.findall(r'"([^"]+)"', problem)[:1]
    for part in own:
        if found := word_line(part.sql, *quoted):
            return QueryFileError(part.query.path, problem, found)
    return QueryFileError(relation.query.path, problem)
