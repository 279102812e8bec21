"""Works a harness's figure out again from the rows, as the harness's own contract defines the metric."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from evalsql.ingest.sql_files import fetch_with_functions, statement
from evalsql.metrics import fields
from evalsql.metrics.reducers import reducer_sql
from evalsql.readers.harness_run import Total
from evalsql.readers.staging.loading import write_rows

# The rows of one file, and those of a whole arm. A `scope` tells the files apart.
OF_FILES = "select *, concat(_table, '/', _origin) as scope from _incoming"
OF_ARMS = "select *, '' as scope from _results"
WANTED = "(select 0 as total, '' as scope, 0 as series_key, '' as task, '' as slice)"


class Method(NamedTuple):
    """How rows become the figure."""

    formula: str = ""
    aggregate: str = "mean"
    reduce: str = "mean"
    unscored: str = ""
    errors: str = "unscored"
    # What a macro average weighs equally.
    unit: str = "slice"
    over_rows: bool = False


class Part(NamedTuple):
    """Some of the rows behind a figure."""

    scope: str
    series_key: int
    task: str | None
    slice: str | None = None


class Recount(NamedTuple):
    value: float | None = None
    cases: int = 0
    scored_cases: int = 0


def method_of(total: Total, contract: Mapping[str, str], *, has_own_slices: bool) -> Method:
    declared = {
        name: fields.checked(name, contract[name]) for name in fields.FIELDS.keys() & Method._fields & contract.keys()
    }
    declared |= {"aggregate": total.aggregate} if total.aggregate else {}
    weighs_tasks = not has_own_slices or (total.aggregate and total.tasks)
    return Method(**declared, unit="task" if weighs_tasks else "slice", over_rows=total.over_rows)


def recount(
    connection: DuckDBPyConnection, wanted: Sequence[tuple[Method, Collection[Part]]], rows: str
) -> list[Recount]:
    """One scan serves all the figures that share a method."""
    by_method: dict[Method, list[dict[str, object]]] = defaultdict(list)
    for number, (method, parts) in enumerate(wanted):
        by_method[method] += [{"total": number, **part._asdict()} for part in parts]
    found = [Recount()] * len(wanted)
    for method, listed in by_method.items():
        if listed:
            write_rows(connection, "create or replace temp table _wanted as {}", listed, like=WANTED)
            for number, *counts in _rows(connection, method, rows):
                found[number] = Recount._make(counts)
    return found


def _rows(connection: DuckDBPyConnection, method: Method, rows: str) -> list[Any]:
    unscored = [f"stored.score in ({method.unscored})"] if method.unscored else []
    unscored += ["stored.error is not null"] if method.errors != "scored" else []
    counts, beside, figure = "null", "", "avg(term_1)"
    terms: Sequence[str] = ["stored.score"]
    names: Sequence[str] = []
    if method.formula:
        metrics = frozenset(name for (name,) in connection.execute("select distinct metric from _series").fetchall())
        from evalsql.metrics.formulas import parse

        formula = parse(method.formula, metrics)
        counts, terms, names, figure = formula.counts, formula.terms, formula.metrics, formula.over("sum(term_{0})")
        unscored.append(f"not ({formula.is_complete})")
        beside = "\n".join(statement("recount_beside", number=str(number)) for number in range(1, len(names) + 1))
    elif fields.choice_for(method.aggregate, fields.AGGREGATES) == "p{NN}":
        figure = f"quantile_disc(term_1, {method.aggregate[1:]} / 100)"
    reduce = "mean" if method.formula else method.reduce
    sql = statement(
        "recount",
        rows=rows,
        counts=counts,
        beside=beside,
        unit=f"stored.{method.unit}" if method.aggregate == "macro" else "null",
        is_unscored=" or ".join(["stored.score is null", *unscored]),
        terms=", ".join(f"if(is_unscored, null, {term}) as term_{n}" for n, term in enumerate(terms, 1)),
        draw="case_id, repeat" if method.over_rows else "case_id",
        reduced=", ".join(f"{reducer_sql(reduce, f'term_{n}')} as term_{n}" for n in range(1, len(terms) + 1)),
        figure=figure,
    )
    return fetch_with_functions(connection, sql, list(names))
