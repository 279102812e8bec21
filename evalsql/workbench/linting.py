"""Finding a query's faults without any data."""

from collections.abc import Iterator
from pathlib import Path

from jinja2 import nodes

from evalsql.errors import EvalsqlError, spelling_hint
from evalsql.query.compiling.choices import choices_as_columns
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.compiling.relations import Relation
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.query_files import QueryFileError, key_line, read_source, split_header
from evalsql.workbench.binding import Binder, NeedsData
from evalsql.workbench.branches import branches


class Linter:
    def __init__(self, catalog: Catalog, binder: Binder, *, spark: bool = False) -> None:
        self._catalog, self._binder, self._spark = catalog, binder, spark
        self._compiler = Compiler(catalog, binder)
        # The queries that could not be checked in full, and why.
        self.gaps: dict[Path, str] = {}

    def faults(self, step: Step) -> Iterator[QueryFileError]:
        query = step.query
        parameters = self._catalog.parameters(step)
        source = read_source(query.path)
        template = self._catalog.jinja.parse(split_header(source)[1])
        undeclared = list(self._undeclared(step, template))
        yield from undeclared
        yield from self._unused(step, template, source)
        seen: set[Relation] = set()
        for values in () if undeclared else branches(query, parameters):
            try:
                relation = self._compiler.relation(step, values, is_guard=query.name.startswith("_"))
                if relation not in seen and relation.sql.strip():
                    seen.add(relation)
                    yield from list(self._constants(relation, step)) or self._relation_faults(relation, source)
            except NeedsData as reason:
                self.gaps[query.path] = str(reason)
            except EvalsqlError as error:
                yield error if isinstance(error, QueryFileError) else QueryFileError(query.path, str(error))

    def _constants(self, relation: Relation, step: Step) -> Iterator[QueryFileError]:
        parameters = self._catalog.parameters(step)
        used = () if step.query.builtin else parameters.keys() & set(step.query.variables)
        if any(parameters[name].type == "choice" for name in used):
            read = [column for each in relation.reads for column in self._binder.columns(each)]
            yield from choices_as_columns(
                relation, parameters, [*self._binder.stored_columns(), *read], self._catalog.jinja
            )

    def _relation_faults(self, relation: Relation, source: str) -> Iterator[QueryFileError]:
        query = relation.query
        if "status" not in self._binder.columns(relation) and query.check:
            problem = "A check needs a column called status, holding pass, fail or unknown."
            yield QueryFileError(query.path, problem, key_line(source, "check"))
        for guard in (guard for each in relation.pipeline() for guard in each.guards):
            if "refusal" not in self._binder.columns(guard) and not guard.query.refusal_layout:
                yield QueryFileError(guard.query.path, "A guard needs a column called refusal.")
        if self._spark:
            from evalsql.spark import untranslatable

            yield from (QueryFileError(query.path, f"On Spark: {problem}") for problem in untranslatable(relation))

    def _undeclared(self, step: Step, template: nodes.Template) -> Iterator[QueryFileError]:
        known = self._catalog.parameters(step)
        names = list(template.find_all(nodes.Name))
        # Jinja counts a name that is set inside an `if` as possibly free.
        assigned = (
            {name.name for name in names if name.ctx != "load"} | _imported(template) | {"resolved", "definitions"}
        )
        for name in step.query.variables:
            if name not in known and name not in assigned:
                problem = f"The parameter '{name}' is not declared under [params]. {spelling_hint(name, known)}"
                yield QueryFileError(step.query.path, problem, next(node.lineno for node in names if node.name == name))

    def _unused(self, step: Step, template: nodes.Template, source: str) -> Iterator[QueryFileError]:
        query = step.query
        imports = template.find_all((nodes.Import, nodes.FromImport, nodes.Include))
        # A macro file or a refusal layout may use any of them, and a private step may declare for its readers.
        is_shared = any(getattr(node, "with_context", False) for node in imports) or query.refusal_layout
        if is_shared or query.name.startswith("_"):
            return
        for name in query.parameters.keys() - set(query.variables) - self._passed_down(step):
            problem = f"The parameter '{name}' is declared and never used. Write {{{{ {name} }}}}, or remove it."
            yield QueryFileError(query.path, problem, key_line(source, name))

    def _passed_down(self, step: Step) -> set[str]:
        refusals = (self._catalog.child(step, name, {}).query for name in step.query.refusals)
        return {name for refusal in refusals for name in refusal.variables} | {
            name
            for target, using, overridden, _ in step.query.dependencies
            for name in self._catalog.parameters(self._catalog.child(step, target, using))
            if name not in overridden
        }


def _imported(template: nodes.Template) -> set[str]:
    names = {node.name for node in template.find_all(nodes.Macro)} | {
        node.target for node in template.find_all(nodes.Import)
    }
    for node in template.find_all(nodes.FromImport):
        names |= {name if isinstance(name, str) else name[1] for name in node.names}
    return names
