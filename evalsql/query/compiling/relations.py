"""A rendered query, and how several of them become one statement."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from evalsql.query.files.functions import Function
from evalsql.query.files.query_files import Query


@dataclass(frozen=True, eq=False)
class Relation:
    """One query rendered with one set of values. Other relations read it as `name`."""

    name: str
    query: Query
    sql: str
    reads: tuple["Relation", ...]
    functions: Sequence[Function] = ()
    guards: list["Relation"] = field(default_factory=list, repr=False)

    @property
    def is_builtin(self) -> bool:
        """Whether its statement holds no SQL of an analyst's."""
        return all(part.query.builtin for part in (self, *self.inlined()))

    @property
    def reads_sums(self) -> bool:
        """Whether it is a built-in step that scans no stored results."""
        return self.is_builtin and not any("_results" in part.sql for part in (self, *self.inlined()))

    def tables(self) -> list[str]:
        """The materialised steps that its statement reads."""
        reads = (read for each in (self, *self.inlined()) for read in each.reads)
        return list(dict.fromkeys(read.name for read in reads if read.query.materialize))

    def inlined(self) -> list["Relation"]:
        """What it reads that is not already a table, each after what it needs."""
        return _in_order(self.reads, whole=False)

    def pipeline(self) -> list["Relation"]:
        """Itself, and all that it reads or is guarded by, each after what it needs."""
        relations = _in_order([self], whole=True)
        # A guard may read what it guards, so each comes after all else that is known so far.
        for relation in relations:
            relations += [each for each in _in_order(relation.guards, whole=True) if each not in relations]
        return relations

    def statement(self, *first: str) -> str:
        """The SELECT that an engine runs once the materialised relations are tables. `first` are more CTEs."""
        steps = [f"{read.name} as not materialized (\n{read.sql}\n)" for read in self.inlined()]
        return _with([*first, *steps]) + f"select * from (\n{self.sql}\n)"

    def standalone(self, more_guards: Sequence[str] = ()) -> str:
        """The functions that the pipeline calls, then all of it as one statement that stops on a refusal."""
        pipeline = self.pipeline()
        functions = dict.fromkeys(function for relation in pipeline for function in relation.functions)
        steps = "\n".join(_shown(each, "" if each is pipeline[-1] else ",") for each in pipeline)
        guards = dict.fromkeys(f"select refusal from {guard.name}" for each in pipeline for guard in each.guards)
        refusals = "\nunion all ".join([" union all ".join(guards), *more_guards] if guards else more_guards)
        refused = f" where (select coalesce(error(min(refusal)), true) from (\n{refusals}))" if refusals else ""
        definitions = "".join(f"{_tidy(function.statement).rstrip().removesuffix(';')};\n" for function in functions)
        return f"{definitions}with {steps}\nselect * from {self.name}{refused};"


def _in_order(relations: Iterable[Relation], *, whole: bool) -> list[Relation]:
    ordered: dict[Relation, None] = {}

    def visit(relation: Relation) -> None:
        if relation not in ordered and (whole or not relation.query.materialize):
            for earlier in relation.reads:
                visit(earlier)
            ordered[relation] = None

    for relation in relations:
        visit(relation)
    return list(ordered)


def _shown(relation: Relation, ending: str) -> str:
    """A CTE with its help beside its first line."""
    opening = f"{relation.name} as {'' if relation.query.materialize else 'not '}materialized ("
    comment = f"  -- {' '.join(relation.query.help.split())}".removesuffix("  -- ")
    sql = _tidy(relation.sql)
    return f"{opening}{comment}\n{sql}){ending}" if "\n" in sql else f"{opening}{sql}){ending}{comment}"


def _with(steps: list[str]) -> str:
    return "with " + ",\n".join(steps) + "\n" if steps else ""


def _tidy(sql: str) -> str:
    """Drop empty lines. Quoted text, which may span lines, stays as it is. A closing comment keeps its line break."""
    sql = re.sub(r"""(--[^\n]*|'[^']*'|"[^"]*")|\n\s*?(?=\n)""", lambda found: found[1] or "", sql).strip()
    return sql + "\n" * ("--" in sql.rpartition("\n")[2])
