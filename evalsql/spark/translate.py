"""DuckDB's SQL as Spark's. This needs neither pyspark nor Java."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope

from evalsql.errors import EvalsqlError
from evalsql.metrics.formulas import parse
from evalsql.query.compiling.relations import Relation
from evalsql.query.files.functions import Function
from evalsql.query.templates.statements import split_ctes
from evalsql.spark.spellings import Untranslatable, respelled

# The tables of per-case rows: those that queries read, and those that the readers make on the way to them.
PER_CASE = re.compile(r"\b(results|_results|_labelled_results|_incoming|_scanned_\d+)\b", re.IGNORECASE)
LONGEST_QUOTE = 80


def scans(sql: str, reads: Sequence[Relation] = ()) -> bool:
    """Whether a statement reads per-case rows, itself or through steps that are not materialised."""
    if any(not read.query.materialize and scans(read.sql, read.reads) for read in reads):
        return True
    if not PER_CASE.search(sql):
        return False
    try:
        return any(map(PER_CASE.fullmatch, tables(sql)))
    except EvalsqlError:
        return True


@lru_cache
def tables(sql: str) -> frozenset[str]:
    """The tables and steps that a statement reads."""
    with _explained():
        found = _outside_tables(sqlglot.parse_one(sql, "duckdb"))
        return frozenset(table.name.lower() for table in found if not table.find_ancestor(exp.Describe))


def to_spark(
    sql: str,
    columns: Mapping[str, Sequence[str]],
    prefix: str,
    *,
    builtin: bool = True,
    functions: Sequence[Function] = (),
) -> str:
    """The statement for Spark, given the columns of the tables it reads. `$name` becomes `:name`.

    Every table's name gets the prefix, and loses its schema, so nothing can be read but views made for the purpose.
    """
    with _explained(builtin=builtin):
        tree = _spelled_out(sql, {each.name: each for each in functions})
        _refuse_unlike(tree)
        for table in tree.find_all(exp.Table):
            table.set("db", None)
            table.set("catalog", None)
        if schema := {name: dict.fromkeys(names, "unknown") for name, names in columns.items()}:
            # This spells out what Spark lacks: `* replace`, `* rename`, and aliases used outside the select list.
            tree = qualify(tree, schema=dict(schema), dialect="duckdb", validate_qualify_columns=False)
        tree = respelled(_prefixed(tree, prefix), builtin)
        for select in reversed(list(tree.find_all(exp.Select))):
            order = select.args.get("order")
            if select.args.get("qualify") or (order and order.find(exp.AggFunc, exp.Window)):
                _split_in_two(select)
        return tree.sql("spark", unsupported_level=ErrorLevel.RAISE, comments=False)


def untranslatable(relation: Relation) -> list[str]:
    """Why this query, or a step beneath it, cannot run on Spark. Empty if it can, or reads no per-case rows."""
    problems = (
        problem if step is relation else f"In {step.query.name}: {problem}"
        for step in relation.pipeline()
        for stage in stages(step)
        if (problem := _problem(stage))
    )
    return list(dict.fromkeys(problems))


def formula_problem(text: str) -> str | None:
    """Why a metric's formula cannot be worked out case by case on Spark, if it cannot."""
    formula = parse(text)
    try:
        to_spark(f"select {', '.join(formula.terms)}, {formula.over('sum_{0}')} from results", {}, "")
    except EvalsqlError as error:
        return str(error)
    return None


def stages(relation: Relation) -> list[Relation]:
    """A query cut at its CTEs, so that what follows a materialised one runs in DuckDB. The last stage gives its rows.

    An analyst's query is left whole if Spark can run it so, since its CTEs may be too large to bring over.
    """
    if not (scans(relation.sql, relation.reads) and (relation.query.builtin or _problem(relation))):
        return [relation]
    ctes, rest = split_ctes(relation.sql)
    if not any(is_materialized for _, is_materialized, _ in ctes):
        return [relation]
    earlier: dict[str, Relation] = {}

    def stage(name: str, sql: str, materialize: bool) -> Relation:
        words = set(re.findall(r"\w+", re.sub(r"--.*", "", sql).lower()))
        own = {cte: each for cte, each in earlier.items() if cte in words and cte in _named_tables(sql)}
        aliases = ", ".join(f"{cte} as (select * from {each.name})" for cte, each in own.items())
        reads = (*own.values(), *(read for read in relation.reads if read.name in words))
        query = replace(relation.query, materialize=materialize, batches=None)
        return Relation(name, query, f"with {aliases}\n{sql}" if own else sql, reads, relation.functions)

    for cte, is_materialized, sql in ctes:
        earlier[cte] = stage(f"{relation.name}__{cte}", sql, is_materialized)
    return [*earlier.values(), stage(relation.name, rest, False)]


def _named_tables(sql: str) -> set[str]:
    """A function such as `pooled` takes a table by name, as if it were a column."""
    return {*tables(sql), *re.findall(r"\w\((\w+)[,)]", sql)}


def _problem(relation: Relation) -> str | None:
    try:
        if scans(relation.sql, relation.reads):
            to_spark(relation.sql, {}, "", builtin=relation.query.builtin, functions=relation.functions)
    except EvalsqlError as error:
        return str(error)
    return None


def _spelled_out(sql: str, functions: Mapping[str, Function]) -> exp.Expr:
    """The parsed SQL with each call of a function replaced by its formula, since Spark does not have the functions."""
    dialect, marked = sqlglot.Dialect.get_or_raise("duckdb"), {f"{name}()": each for name, each in functions.items()}
    tokens = dialect.tokenize(sql)
    for token, following in pairwise(tokens):
        # Unmarked, a name such as nvl would be taken for the function of another engine.
        if following.text == "(" and (mark := f"{token.text.lower()}()") in marked:
            token.text = mark
    tree = exp.paren(dialect.parser().parse(tokens, sql)[0] or exp.null(), copy=False)
    for call in reversed(list(tree.find_all(exp.Anonymous))):
        if function := marked.get(call.name):
            call.set("this", function.name)
            call.replace(_formula(call, function, functions))
    return tree.this.pop()  # type: ignore[no-any-return]


def _formula(call: exp.Anonymous, function: Function, functions: Mapping[str, Function]) -> exp.Expr:
    try:
        parameters = sqlglot.parse_one(f"f{function.signature[len(function.name) :]}", "duckdb").expressions
        formula = exp.paren(_spelled_out(function.formula, functions))
    except SqlglotError:
        raise Untranslatable(call) from None
    # A subquery or lambda has names of its own, which could capture an argument's. A built-in's are private.
    scopes = (exp.Query, exp.Lambda) if function.builtin else (exp.Query, exp.Lambda, exp.Comprehension)
    if isinstance(call.parent, exp.Table | exp.Dot) or formula.find(*scopes):
        raise Untranslatable(call)
    _substitute_named_values(formula)
    arguments = {}
    for given in (parameters, call.expressions):
        for parameter, each in zip(parameters, given, strict=False):
            is_named = isinstance(each, exp.PropertyEQ | exp.Kwarg)
            arguments[(each if is_named else parameter).name.lower()] = each.expression if is_named else each
    for column in list(formula.find_all(exp.Column)):
        if column.parts[0].name.lower() in arguments:
            if column.table:
                raise Untranslatable(call)
            column.replace(exp.paren(arguments[column.name.lower()]))
    return formula


def _substitute_named_values(formula: exp.Expr) -> None:
    """`[body for name in [value]][1]` only gives a value a name."""
    for named in reversed(list(formula.find_all(exp.Comprehension))):
        values, first = named.args["iterator"], named.parent and named.parent.parent
        if isinstance(first, exp.Bracket) and isinstance(values, exp.Array) and len(values.expressions) == 1:
            body = exp.paren(named.this)
            for column in list(body.find_all(exp.Column)):
                if column.parts[0].name == named.expression.name:
                    value = exp.paren(values.expressions[0])
                    column.replace(exp.Dot.build([value, *column.parts[1:]]) if column.table else value)
            first.replace(body)


@contextmanager
def _explained(*, builtin: bool = False) -> Iterator[None]:
    try:
        yield
    except Untranslatable as error:
        text = " ".join(error.args[0].sql("duckdb", comments=False, normalize_functions="lower").split())
        text = re.sub(r'"?\b(stored|counts)"?\.', "", text) if builtin else text
        text = re.sub(r'"(\w+)"(\.(?="))?', lambda name: "" if name[2] else name[1], text)
        problem = f"`{text[:LONGEST_QUOTE]}{'...' * (len(text) > LONGEST_QUOTE)}` has no exact equal on Spark"
    except SqlglotError as error:
        problem = f"The SQL cannot be translated for Spark ({str(error).splitlines()[0]})"
    else:
        return
    if builtin:
        raise EvalsqlError(f"{problem}. If it is in a formula of yours, say it another way; or leave --spark out.")
    raise EvalsqlError(
        f"{problem}. Say it another way, or reduce the per-case rows in a query of their own with "
        "`materialize = true`: whatever reads that runs in DuckDB."
    )


def _refuse_unlike(tree: exp.Expr) -> None:
    """Refuse the forms of shared clauses that would fail on Spark or, worse, mean something else there."""
    for node in tree.walk():
        match node:
            case exp.Join() if node.method in ("ASOF", "POSITIONAL"):
                raise Untranslatable(node)
            case exp.SetOperation() if node.args.get("by_name"):
                raise Untranslatable(exp.var("union by name"))
            case exp.Distinct() if node.args.get("on"):
                raise Untranslatable(node)
            # DuckDB walks several lists in step, and Spark would combine them in every way.
            case exp.Select() if sum(bool(column.find(exp.Explode)) for column in node.selects) > 1:
                raise Untranslatable(node)


def _outside_tables(tree: exp.Expr) -> list[exp.Table]:
    """The tables that are not the statement's own CTEs."""
    own = {
        id(table)
        for scope in traverse_scope(tree)
        for table in scope.tables
        if not table.db and table.name.lower() in map(str.lower, scope.cte_sources)
    }
    return [table for table in tree.find_all(exp.Table) if table.name and id(table) not in own]


def _prefixed(tree: exp.Expr, prefix: str) -> exp.Expr:
    outside = {id(table) for table in _outside_tables(tree)}
    for table in tree.find_all(exp.Table):
        if isinstance(table.this, exp.Identifier):
            table.this.set("this", f"{prefix}{'' if id(table) in outside else 'own_'}{table.name}")
    for cte in tree.find_all(exp.CTE):
        cte.args["alias"].this.set("this", f"{prefix}own_{cte.alias}")
        cte.set("materialized", None)
    return tree


def _split_in_two(select: exp.Select) -> None:
    """Compute the QUALIFY condition and the sort keys in a subquery, and filter and sort outside it.

    sqlglot's own rewrite of QUALIFY applies DISTINCT and LIMIT before the filter, and loses the order.
    """
    after = {clause: select.args.pop(clause, None) for clause in ("with_", "distinct", "order", "limit", "offset")}
    condition = select.args.pop("qualify").this if select.args.get("qualify") else exp.true()
    inner, names = select.copy(), select.named_selects
    shown = {column.unalias(): column.alias_or_name for column in select.selects}
    inner.select(condition.as_("_kept"), copy=False)
    for position, ordered in enumerate(after["order"].expressions if after["order"] else ()):
        key = ordered.this
        if not (key.is_int or isinstance(key, exp.Var) or (key.name in names and not key.args.get("table"))):
            name = shown.get(key) or f"_order_{position}"
            if name not in names:
                inner.select(key.as_(name), copy=False)
            ordered.set("this", exp.column(name, quoted=True))
    outer = exp.select(*(exp.column(name, quoted=True) if name != "*" else name for name in names))
    select.args.clear()
    for clause, value in {**outer.from_(inner.subquery("_qualified")).where("_kept").args, **after}.items():
        select.set(clause, value)
