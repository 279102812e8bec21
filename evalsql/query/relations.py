"""A rendered query, and how several of them become one statement."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from evalsql.query.files import Query


@dataclass(frozen=True, eq=False)
class Relation:
    """One query rendered with one set of values. Other relations read it as `name`."""

    name: str
    query: Query
    sql: str
    reads: tuple["Relation", ...]
    guards: tuple["Relation", ...]

    def inlined(self) -> list["Relation"]:
        """What it reads that is not already a table, each after what it needs."""
        return _in_order(self.reads, whole=False)

    def pipeline(self) -> list["Relation"]:
        """All that it reads or is guarded by, each after what it needs, and then itself."""
        return _in_order([self], whole=True)

    def statement(self) -> str:
        """The SELECT that an engine runs once the materialised relations are tables."""
        steps = [f"{read.name} as not materialized (\n{read.sql}\n)" for read in self.inlined()]
        return _with(steps) + f"select * from (\n{self.sql}\n)"

    def standalone(self) -> str:
        """The whole pipeline as one statement, refusals included."""
        pipeline = self.pipeline()
        steps = [
            f"{_comment(relation)}{relation.name} as {'' if relation.query.materialize else 'not '}materialized (\n"
            f"{_tidy(relation)}\n)"
            for relation in pipeline
        ]
        guards = dict.fromkeys(guard.name for relation in pipeline for guard in relation.guards)
        refusals = " union all ".join(f"select refusal from {guard}" for guard in guards)
        refused = f"\nwhere (select coalesce(error(min(refusal)), true) from ({refusals}))" if guards else ""
        return _with(steps) + f"select * from {self.name}{refused};"


def _in_order(relations: Iterable[Relation], *, whole: bool) -> list[Relation]:
    ordered: dict[Relation, None] = {}

    def visit(relation: Relation) -> None:
        if relation not in ordered and (whole or not relation.query.materialize):
            for earlier in (*relation.guards, *relation.reads) if whole else relation.reads:
                visit(earlier)
            ordered[relation] = None

    for relation in relations:
        visit(relation)
    return list(ordered)


def _with(steps: list[str]) -> str:
    return "with\n" + ",\n\n".join(steps) + "\n\n" if steps else ""


def _comment(relation: Relation) -> str:
    return "".join(f"-- {line}\n" for line in textwrap.wrap(f"{relation.query.name}: {relation.query.help}", 117))


def _tidy(relation: Relation) -> str:
    """Drop the lines that Jinja's tags left empty. Quoted text, which may span lines, stays as it is."""
    return re.sub(
        r"""(--[^\n]*|'[^']*'|"[^"]*")|\n\s+?(?=\n)""", lambda found: found[1] or "", relation.sql.strip("\n")
    )
