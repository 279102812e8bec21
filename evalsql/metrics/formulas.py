"""A formula such as sum(errors) / sum(words), taken apart into what each case adds and what is done with the sums."""

import json
from dataclasses import dataclass
from functools import lru_cache

import sqlglot
from sqlglot import exp

from evalsql.errors import EvalsqlError
from evalsql.sqltext import identifier, literal

MOST_SUMS = 300
MOST_CHARACTERS = 50_000
# Any other name is a member of `meta`, or another metric of the same arm.
ROW_COLUMNS = frozenset(
    ("score", "slice", "input", "expected", "output", "error", "tokens_in", "tokens_out", "latency_ms", "cost")
)
_FORBIDDEN = (exp.Query, exp.Window, exp.Placeholder, exp.Parameter, exp.Distinct, exp.Alias, exp.Lambda)
_SLOT = "\0"
NUMBER = "coalesce(try_cast({0} as double), case lower({0}) when 'true' then 1e0 when 'false' then 0e0 end)"


@dataclass(frozen=True)
class Formula:
    text: str
    # Every column that it names.
    columns: tuple[str, ...]
    # Those that only `meta` can hold.
    members: tuple[str, ...]
    # Those that are also metrics. The terms read the Nth as `beside_N.score` where `meta` lacks it.
    metrics: tuple[str, ...]
    # SQL for the struct `counts`, which holds the members of a row's `meta` that the terms read.
    counts: str
    # SQL for what one row adds to each sum.
    terms: tuple[str, ...]
    # SQL that is true if the row has every number that the terms need.
    is_complete: str
    _outer: str

    @property
    def reads_own_counts(self) -> bool:
        """Whether it reads only what --compute or a harness's reader counted, whose names start with an underscore."""
        return all(name.startswith("_") for name in self.columns)

    def over(self, pattern: str) -> str:
        """The formula as SQL, with `pattern` in place of each sum. In it, {0} is the term's number, from 1."""
        pieces = self._outer.split(_SLOT)
        return "".join(f"({pattern.format(piece)})" if odd % 2 else piece for odd, piece in enumerate(pieces))


@lru_cache(maxsize=64)
def parse(text: str, metrics: frozenset[str] = frozenset()) -> Formula:
    """`metrics` are the names that may stand for another metric's score."""
    try:
        return _take_apart(text, metrics)
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise _refusal(text, "it is not an SQL expression") from None


def _refusal(text: str, problem: str) -> EvalsqlError:
    shown = text if len(text) < 120 else text[:117] + "..."
    return EvalsqlError(f"Cannot use the formula '{shown}': {problem}. Write it like sum(errors) / sum(words).")


def _take_apart(text: str, metrics: frozenset[str]) -> Formula:
    if len(text) > MOST_CHARACTERS or _SLOT in text:
        raise _refusal(text, f"it is not text of under {MOST_CHARACTERS:,} characters")
    tree = exp.Paren(this=sqlglot.parse_one(text, dialect="duckdb", into=exp.Condition))
    if found := tree.find(*_FORBIDDEN):
        raise _refusal(text, f"it cannot hold {found.sql('duckdb')}")
    columns = list(tree.find_all(exp.Column, bfs=False))
    named = list(dict.fromkeys(_name(column) for column in columns))
    as_text = {_name(column) for column in columns if _is_text(column)}
    needed = {_name(column) for column in columns if not column.find_ancestor(exp.Count, exp.Coalesce, exp.Is)}
    members = [name for name in named if name not in ROW_COLUMNS]
    if len({name.lower() for name in members}) < len(members):
        raise _refusal(text, "two of its columns differ only in letter case")
    beside = [name for name in members if name in metrics and name not in as_text]
    # A user's column may spell a number as true or false.
    spelled = [name for name in members if name not in as_text and not name.startswith("_")]
    read = {name: f"stored.{name}" if name in ROW_COLUMNS else f"counts.{identifier(name)}" for name in named}
    read |= {name: NUMBER.format(read[name]) for name in spelled}
    read |= {name: f"coalesce({read[name]}, beside_{number}.score)" for number, name in enumerate(beside, 1)}

    terms: dict[str, int] = {}
    for call in list(tree.find_all(exp.AggFunc, bfs=False)):
        whole = call.parent if isinstance(call.parent, exp.Filter) else call
        if not isinstance(call, exp.Sum | exp.Count | exp.CountIf) or call.find_ancestor(exp.AggFunc):
            raise _refusal(text, f"only sum and count can add cases up, not {call.sql('duckdb')}")
        number = terms.setdefault(_term(call, whole, read), len(terms) + 1)
        whole.replace(exp.Var(this=f"{_SLOT}{number}{_SLOT}"))
    if column := tree.find(exp.Column):
        raise _refusal(text, f"{_name(column)} stands outside any sum or count")
    if not 0 < len(terms) <= MOST_SUMS:
        raise _refusal(text, f"it needs from 1 to {MOST_SUMS} sums")
    shape = json.dumps({name: "varchar" if name in (*as_text, *spelled) else "double" for name in members})
    numbers = [name for name in named if name in needed - as_text]
    return Formula(
        text,
        columns=tuple(named),
        members=tuple(name for name in members if name not in beside),
        metrics=tuple(beside),
        counts=f"from_json(meta, {literal(shape)})" if members else "null",
        terms=tuple(terms),
        is_complete=" and ".join(f"{read[name]} is not null" for name in numbers) or "true",
        _outer=_sql(tree),
    )


def _name(column: exp.Column) -> str:
    name = ".".join(part.name for part in column.parts)
    return name.lower() if name.lower() in ROW_COLUMNS else name


def _is_text(column: exp.Column) -> bool:
    """A column is a number unless it is compared with text."""
    beside = column.find_ancestor(exp.Predicate, exp.AggFunc)
    return _name(column) in ("slice", "input", "expected", "output", "error") or (
        isinstance(beside, exp.Predicate) and any(each.is_string for each in beside.find_all(exp.Literal))
    )


def _term(call: exp.AggFunc, whole: exp.Expr, read: dict[str, str]) -> str:
    def on_row(node: exp.Expr) -> str:
        return _sql(
            exp.Paren(this=node.copy()).transform(
                lambda each: exp.Var(this=read[_name(each)]) if isinstance(each, exp.Column) else each
            )
        )

    if isinstance(call, exp.Count):
        value = "1" if call.this is None or call.this.is_star else f"({on_row(call.this)} is not null)"
    else:
        value = on_row(call.this)
    kept = f"if({on_row(whole.expression.this)}, {value}::double, 0)" if whole is not call else f"{value}::double"
    return f"coalesce({kept}, 0)"


def _sql(tree: exp.Expr) -> str:
    """A dollar sign in quotes is spelled out, or it would be taken for a placeholder."""
    return tree.transform(
        lambda each: (
            exp.Var(this="(" + literal(each.name).replace("$", "' || chr(36) || '") + ")")
            if isinstance(each, exp.Literal) and each.is_string and "$" in each.name
            else each
        )
    ).sql("duckdb", comments=False)
