"""The Jinja that query files run in, and what can be learnt from a template without running it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateRuntimeError, nodes

from evalsql.query.templates.bindings import as_text, each, unwrap
from evalsql.query.templates.cache import bytecode_cache
from evalsql.query.templates.lines import LineError
from evalsql.query.templates.sandbox import Bounded
from evalsql.resources import VERSION

# A reference's target, the queries it substitutes beneath it, the parameters it sets, and its line.
Reference = tuple[str, dict[str, str], tuple[str, ...], int | None]


def jinja_for(folders: Sequence[Path], *, builtin: bool = False) -> Environment:
    """An analyst's template can import macros from each folder's macros/, and reach nothing else."""
    jinja = (Environment if builtin else Bounded)(
        loader=FileSystemLoader([folder / "macros" for folder in folders]),
        bytecode_cache=bytecode_cache(),
        undefined=StrictUndefined,
        finalize=_written,
        auto_reload=False,
    )
    jinja.globals = {"range": jinja.globals["range"], "evalsql_version": VERSION}
    jinja.filters |= {"each": each, "name": as_text}
    jinja.tests["none"] = lambda value: unwrap(value) is None
    jinja.tests["true"] = lambda value: unwrap(value) is True
    jinja.tests["false"] = lambda value: unwrap(value) is False
    return jinja


def _written(value: Any) -> Any:
    if isinstance(value, tuple | list | dict):
        raise TemplateRuntimeError("there is a list between {{ }}. Put SQL that holds braces in {% raw %}")
    return "null" if value is None else value


def references(template: nodes.Template) -> list[Reference]:
    """Each `ref(...)`, on whichever branch it stands."""
    found: list[Reference] = []
    for call in template.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name == "ref":
            keywords = {keyword.key: keyword.value for keyword in call.kwargs}
            try:
                (target,) = (argument.as_const() for argument in call.args)
                using = dict(keywords.pop("using").as_const()) if "using" in keywords else {}
            except (nodes.Impossible, TypeError, ValueError):
                raise LineError("ref() needs a query's name in quotes, as in ref('pairs').", call.lineno) from None
            stand_ins = {str(key): str(value) for key, value in using.items()}
            found.append((str(target), stand_ins, tuple(keywords), call.lineno))
    return found


def compared(template: nodes.Template) -> list[str]:
    """The names that a template branches on by value, or hands to a call."""
    holders = template.find_all((nodes.Compare, nodes.Call))
    return sorted({name.name for holder in holders for name in holder.find_all(nodes.Name)})


def variables(template: nodes.Template) -> list[str]:
    """The names a template reads and does not set, in order of appearance."""
    from jinja2 import meta

    free = meta.find_undeclared_variables(template) - {"ref", "has_rows"}
    return list(dict.fromkeys(name.name for name in template.find_all(nodes.Name) if name.name in free))
