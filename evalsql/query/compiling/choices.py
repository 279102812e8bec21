"""Finding a `choice` that stands where a column was meant. It is a value, so the query would run on a constant."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from jinja2 import Environment

from evalsql.query.compiling.relations import Relation
from evalsql.query.files.parameters import Parameter
from evalsql.query.files.query_files import QueryFileError, read_source, split_header
from evalsql.query.templates import environment
from evalsql.query.templates.statements import word_line

if TYPE_CHECKING:
    from sqlglot import exp


def choices_as_columns(
    relation: Relation, parameters: Mapping[str, Parameter], columns: Collection[str], jinja: Environment
) -> Iterator[QueryFileError]:
    """`columns` are the names that the query could mean, beside those that it makes itself."""
    choices = [each for each in parameters.values() if each.type == "choice" and f"${each.name}" in relation.sql]
    if not choices:
        return
    from sqlglot import exp

    nodes = parsed(relation.sql)
    compared = environment.compared(jinja.parse(split_header(read_source(relation.query.path))[1]))
    # A query that it reads takes a parameter of the same name without being handed it.
    compared += [name for each in relation.pipeline() if each is not relation for name in each.query.variables]
    names = {name.lower() for name in (*columns, *(node.alias for node in nodes if isinstance(node, exp.Alias)))}
    for parameter in choices:
        uses = [
            node for node in nodes if isinstance(node, exp.Placeholder) and node.name.split("__")[0] == parameter.name
        ]
        are_columns = all(choice.lower() in names for choice in parameter.choices)
        is_value = parameter.name in compared or any(_is_value(use, parameter) for use in uses)
        suspects = [use for use in uses if _needs_column(use) and (are_columns or not is_value)]
        for use in (suspects or (uses if are_columns and not is_value else []))[:1]:
            yield QueryFileError(
                relation.query.path,
                f"{{{{ {parameter.name} }}}} is a choice, so it is the text '{parameter.choices[0]}' and not a column "
                'of that name. To choose a column, declare it with type = "column".',
                word_line(relation.sql, f"${use.name}"),
            )


def parsed(sql: str) -> list["exp.Expr"]:
    """Nothing, for SQL that DuckDB knows and sqlglot does not."""
    import sqlglot

    try:
        return list(sqlglot.parse_one(sql, "duckdb").walk())
    except (sqlglot.errors.SqlglotError, RecursionError):
        return []


def _holder(use: "exp.Expr") -> "exp.Expr | None":
    from sqlglot import exp

    holder = use.parent
    while isinstance(holder, exp.Paren | exp.Cast | exp.Tuple | exp.Lower | exp.Upper | exp.DPipe | exp.Concat):
        holder = holder.parent
    return holder


def _needs_column(use: "exp.Expr") -> bool:
    """Grouping, ordering or adding up a constant is never meant."""
    from sqlglot import exp

    holder = _holder(use)
    is_aggregated = isinstance(holder, exp.AggFunc) and any(node is use for node in holder.this.walk())
    return is_aggregated or isinstance(holder, exp.Group | exp.Ordered | exp.Window | exp.Distinct)


def _is_value(use: "exp.Expr", parameter: Parameter) -> bool:
    """Whether it is looked up by name, or compared with a column or with one of its own choices."""
    from sqlglot import exp

    holder = _holder(use)
    if isinstance(holder, exp.Columns | exp.JSONExtract | exp.JSONExtractScalar | exp.Bracket | exp.StructExtract):
        return True
    if not isinstance(holder, exp.Predicate | exp.Case):
        return False
    texts = [node.name for node in holder.find_all(exp.Literal)]
    return bool(holder.find(exp.Column)) or any(text in parameter.choices for text in texts)
