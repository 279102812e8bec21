"""Respelling expressions for Spark, by the patterns in spellings.toml. Only `translate` uses this."""

import json
import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import sqlglot
from sqlglot import exp

# What the engines agree on beside the patterns: clauses, names, logic, and functions of any number of arguments.
SHARED = frozenset({
    exp.Select, exp.Subquery, exp.With, exp.CTE, exp.From, exp.Join, exp.Where, exp.Group, exp.Rollup, exp.Cube,
    exp.GroupingSets, exp.Having, exp.Qualify, exp.Order, exp.Ordered, exp.Limit, exp.Offset, exp.Union, exp.Except,
    exp.Intersect, exp.Values, exp.Unnest, exp.Distinct, exp.Window, exp.WindowSpec, exp.Filter,
    exp.Table, exp.TableAlias, exp.Column, exp.Dot, exp.Identifier, exp.Alias, exp.Star, exp.Var, exp.Placeholder,
    exp.Literal, exp.Null, exp.Boolean, exp.Neg, exp.Paren, exp.Tuple, exp.Array,
    exp.And, exp.Or, exp.Not, exp.Is, exp.In, exp.Exists, exp.Case, exp.If,
    exp.Coalesce, exp.Greatest, exp.Least, exp.Concat, exp.ConcatWs, exp.DPipe, exp.Grouping,
})  # fmt: skip
# In Java's expressions, $ also matches before a last line break, and . stops at more than \n.
JAVA_REGEX = r"concat('(?d)', regexp_replace($regex, '(?<!\\\\)\\$(?=$|[|)])', '\\\\z'))"
_JOINS_TEXT = (exp.Concat, exp.ConcatWs, exp.DPipe)
_AGGREGATE = (exp.AggFunc, exp.WithinGroup, exp.IgnoreNulls, exp.Filter)


class Untranslatable(Exception):
    """Holds the part of a query that has no equal on Spark."""


@dataclass(frozen=True)
class Spelling:
    pattern: exp.Expr
    replacement: exp.Expr | None = None
    in_spark: bool = False


def table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("spellings.toml").read_text(encoding="utf-8"))


@cache
def _spellings(builtin: bool) -> dict[type, list[Spelling]]:
    listed = table()
    spellings = [Spelling(sqlglot.parse_one(pattern, "duckdb")) for pattern in listed["same"]]
    for section in [listed["builtin"], listed] if builtin else [listed]:
        for dialect in ("duckdb", "spark"):
            spellings += [
                Spelling(sqlglot.parse_one(pattern, "duckdb"), _template(text, dialect), dialect == "spark")
                for pattern, text in section[dialect].items()
            ]
    by_type = defaultdict(list)
    for spelling in spellings:
        by_type[type(spelling.pattern)].append(spelling)
    return by_type


@cache
def _template(text: str, dialect: str) -> exp.Expr:
    return sqlglot.parse_one(re.sub(r"\$([a-z])", r":\1", text) if dialect == "spark" else text, dialect)


def respelled(node: exp.Expr, builtin: bool) -> exp.Expr:
    """The tree with each expression as Spark must have it. The tree given is used up."""
    if isinstance(node, exp.Sum) and isinstance(node.this.unnest(), exp.Predicate | exp.Connector | exp.Not):
        node.set("this", exp.cast(node.this, "bigint"))
    for spelling in _spellings(builtin)[type(node)]:
        parts: dict[str, exp.Expr] = {}
        if _fits(spelling.pattern, node, parts):
            return _applied(spelling, parts, builtin)
    match node:
        case exp.JSONPath():
            return _path_as_text(node)
        case exp.JSONObject() if builtin:
            return _json_object(node)
        case exp.FromJson() if builtin and node.expression.is_string:
            return _from_json(node)
        case exp.Anonymous(this="list_product") if builtin:
            return _product(node)
    if type(node) not in SHARED:
        raise Untranslatable(node)
    for child in list(node.iter_expressions()):
        child.replace(respelled(_as_text(child.copy()) if isinstance(node, _JOINS_TEXT) else child, builtin))
    return _spread(node) if isinstance(node, exp.Filter | exp.Window) else node


def _applied(spelling: Spelling, parts: dict[str, exp.Expr], builtin: bool) -> exp.Expr:
    if spelling.replacement and not spelling.in_spark:
        return respelled(_filled(spelling.replacement, parts), builtin)
    parts = {name: respelled(part, builtin) for name, part in parts.items()}
    if "regex" in parts:
        parts["regex"] = _filled(_template(JAVA_REGEX, "spark"), parts)
    return _filled(spelling.replacement or spelling.pattern, parts)


def _fits(pattern: Any, given: Any, parts: dict[str, exp.Expr]) -> bool:
    """Whether `given` has the pattern's shape. `parts` gets what each $name stands for."""
    if isinstance(pattern, exp.Placeholder):
        is_value = isinstance(given, exp.Expr) and not isinstance(given, exp.Distinct | exp.Order)
        return is_value and parts.setdefault(pattern.name, given) == given
    if isinstance(pattern, list) and isinstance(given, list):
        return len(pattern) == len(given) and all(_fits(*pair, parts) for pair in zip(pattern, given, strict=True))
    if type(pattern) is not type(given) or not isinstance(pattern, exp.Expr):
        return (pattern or None) == (given or None)
    if isinstance(pattern, exp.Anonymous):
        return pattern.name == given.name.lower() and _fits(pattern.expressions, given.expressions, parts)
    return all(_fits(pattern.args.get(key), given.args.get(key), parts) for key in {*pattern.args, *given.args})


def _filled(template: exp.Expr, parts: dict[str, exp.Expr]) -> exp.Expr:
    filled = template.copy()
    for blank in list(filled.find_all(exp.Placeholder)):
        blank.replace(_enclosed(parts[blank.name].copy()))
    return _enclosed(filled)


def _enclosed(node: exp.Expr) -> exp.Expr:
    """sqlglot writes operators without regard to precedence."""
    is_operator = isinstance(node, exp.Binary | exp.Predicate | exp.Not | exp.Neg)
    return exp.Paren(this=node) if is_operator else node


def _as_text(node: exp.Expr) -> exp.Expr:
    """Make the cast explicit, so that a number is written as DuckDB writes it."""
    return node if _is_text(node) else exp.Cast(this=node, to=exp.DataType.build("varchar", dialect="duckdb"))


def _is_text(node: exp.Expr) -> bool:
    """False if unsure, which only makes the SQL longer."""
    if isinstance(node := node.unnest(), exp.Case):
        return any(_is_text(branch.args["true"]) for branch in node.args["ifs"])
    return node.is_string or isinstance(node, (*_JOINS_TEXT, exp.Chr, exp.Replace))


def _spread(clause: exp.Filter | exp.Window) -> exp.Expr:
    """Give a FILTER or OVER clause to each aggregate that its function was respelled with."""
    function = clause.this
    if isinstance(function, (*_AGGREGATE, exp.Identifier)) or not function.find(*_AGGREGATE):
        return clause
    function.pop()
    outermost = function.walk(prune=lambda node: isinstance(node, _AGGREGATE))
    for aggregate in [node for node in outermost if isinstance(node, _AGGREGATE)]:
        aggregate.replace(own := clause.copy())
        own.set("this", aggregate)
    return function  # type: ignore[no-any-return]


def _path_as_text(path: exp.JSONPath) -> exp.Expr:
    _root, *steps = path.expressions
    if not all(isinstance(step.this, str | int) for step in steps):
        raise Untranslatable(path)
    if len(steps) == 1 and isinstance(steps[0], exp.JSONPathKey) and not steps[0].name.startswith(("$", "/")):
        return exp.Literal.string(steps[0].name)
    keys = (f"['{step.this}']" if isinstance(step, exp.JSONPathKey) else f"[{step.this}]" for step in steps)
    return exp.Literal.string("$" + "".join(keys))


def _json_object(node: exp.JSONObject) -> exp.Expr:
    """As a patch to json_merge_patch, it loses its null members."""
    is_patch = node.parent is not None and node.parent.name == "json_merge_patch"
    members = [respelled(part, builtin=True) for pair in node.expressions for part in (pair.this, pair.expression)]
    text = f"to_json($members, map('ignoreNullFields', '{is_patch}'))"
    return _filled(_template(text, "spark"), {"members": exp.Anonymous(this="named_struct", expressions=members)})


def _from_json(node: exp.FromJson) -> exp.Expr:
    """A flat struct of text and numbers. Spark's own would read neither "3" nor true as a number."""
    members: list[exp.Expr] = []
    for name, kind in json.loads(node.expression.name).items():
        pointer = exp.Literal.string("/" + name.replace("~", "~0").replace("/", "~1"))
        value = _filled(
            _template("json_extract_string($json, $field)", "duckdb"), {"json": node.this, "field": pointer}
        )
        if kind == "double":
            number = _filled(_template("try_cast($word as double)", "duckdb"), {"word": value})
            shape = exp.Literal.string("`{}` boolean".format(name.replace("`", "``")))
            parts = {"number": number, "json": node.this.copy(), "shape": shape, "name": exp.Literal.string(name)}
            text = "coalesce($number, double(from_json($json, $shape)[$name]))"
            value = _filled(_template(text, "spark"), {key: respelled(part, True) for key, part in parts.items()})
        else:
            value = respelled(value, builtin=True)
        members += [exp.Literal.string(name), value]
    return exp.Anonymous(this="named_struct", expressions=members)


def _product(node: exp.Anonymous) -> exp.Expr:
    """Only `list_product([factor for _try in range(count)])`, with a count of at least 1."""
    factors = node.find(exp.Comprehension)
    if not (factors and factors.expression.name == "_try" and isinstance(factors.args["iterator"], exp.GenerateSeries)):
        raise Untranslatable(node)
    parts = {"factor": factors.this, "count": factors.args["iterator"].args["end"]}
    text = "aggregate(sequence(0, $count - 1), 1e0, (_product, _try) -> _product * $factor)"
    return _filled(_template(text, "spark"), {name: respelled(part, builtin=True) for name, part in parts.items()})
