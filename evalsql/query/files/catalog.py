"""Finding queries by name, and working out what each one reads and takes."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from jinja2 import Environment

from evalsql.errors import EvalsqlError, unknown
from evalsql.metrics.fields import FIELDS
from evalsql.query.files import functions
from evalsql.query.files.functions import Function
from evalsql.query.files.parameters import Parameter, relative_to, with_metric_options
from evalsql.query.files.project import Project, find_project
from evalsql.query.files.query_files import Query, QueryFileError, blamed_on, load
from evalsql.query.templates import environment
from evalsql.resources import QUERIES
from evalsql.text import note

MAX_DEPTH = 60


@dataclass(eq=False)
class Step:
    """A query, with the steps that stand in for some of the queries beneath it."""

    query: Query
    using: Mapping[str, "Step"]
    # Only built-ins lie beneath it, so what is worked out about it holds for every catalog.
    is_fixed: bool
    # Its own parameters and those it inherits through `ref`; then the same with those it only accepts.
    needed: dict[str, Parameter] | None = field(default=None, repr=False)
    parameters: dict[str, Parameter] | None = field(default=None, repr=False)


_fixed_steps: dict[tuple[object, ...], Step] = {}


class Catalog:
    """The built-in queries and functions, and analysts' own: from the given folders, the project and EVALSQL_PATH."""

    def __init__(
        self, folders: Iterable[str | Path] = (), *, notes: bool = True, project: Project | None = None
    ) -> None:
        self.project = project or find_project()
        given = [Path(folder) for folder in folders]
        for folder in given:
            if not folder.is_dir():
                raise EvalsqlError(f"There is no query folder {folder}. Check the path given to --queries.")
        from_environment = [Path(entry) for entry in os.environ.get("EVALSQL_PATH", "").split(os.pathsep) if entry]
        # In evalsql's own source tree, ./queries holds the built-ins, wherever the running copy is installed.
        self._in_checkout = os.path.isfile("evalsql/resources.py")  # noqa: PTH113 - never raises
        local = [] if self._in_checkout else [*self.project.queries, Path("queries")]
        existing = filter(Path.is_dir, [*given, *local, *from_environment])
        distinct = {folder.resolve(): folder for folder in existing}
        self.folders = [folder for real, folder in distinct.items() if real != QUERIES.resolve()]
        self.builtin_files = _builtin_files()
        self._queries: dict[Path, Query] = {}
        self._steps: dict[tuple[object, ...], Step] = {}
        self._tells, self.notes = notes, dict[str, str]()
        if self.project.replace:
            self._check_replacements()

    @cached_property
    def jinja(self) -> Environment:
        return environment.jinja_for(self.folders)

    @cached_property
    def _own_paths(self) -> list[Path]:
        paths = [path for folder in self.folders for path in files_in(folder, ".sql")]
        if self._in_checkout:  # `evalsql new` writes here too.
            shipped = {path.stem for path in files_in(QUERIES, ".sql")}
            paths += [path for path in files_in(Path("queries"), ".sql") if path.stem not in shipped]
        distinct = {path.resolve(): path for path in paths}
        return [path for real, path in distinct.items() if not real.is_relative_to(QUERIES.resolve())]

    @cached_property
    def own_files(self) -> dict[str, list[Path]]:
        """Analysts' queries by name. Several under one name are an error only when that name is used."""
        by_name: dict[str, list[Path]] = {}
        for path in self._own_paths:
            if not functions.defines_some(path):
                by_name.setdefault(path.stem, []).append(path)
        return by_name

    @cached_property
    def own_functions(self) -> dict[str, Function]:
        found: dict[str, Function] = {}
        for path in filter(functions.defines_some, self._own_paths):
            for function in functions.read_functions(path, builtin=False):
                if (other := found.setdefault(function.name, function)) is not function:
                    problem = f"{other.path} defines {function.name} too. Rename one."
                    raise QueryFileError(path, problem, function.line)
        return found

    @cached_property
    def functions(self) -> dict[str, Function]:
        """One name is one function in every query, so a built-in gives way only if the project replaces it."""
        replacing = {name: each for name, each in self.own_functions.items() if name in self.project.replace}
        return self.own_functions | builtin_functions() | replacing

    def names(self) -> list[str]:
        """Every public query. A leading underscore marks a private step."""
        return sorted(name for name in {*self.builtin_files, *self.own_files} if not name.startswith("_"))

    def find(self, name: str, *, builtin: bool = False) -> Query:
        """The query with this name, or in this .sql file. `builtin` passes over analysts' unless they replace it."""
        if name.lower().endswith(".sql"):
            if not Path(name).is_file():
                raise EvalsqlError(f"There is no file {name}. `evalsql list` shows the named queries.")
            return self._load(Path(name))
        is_replaced = name in self.project.replace
        if (is_replaced or not builtin) and name in self.own_files:
            path, *others = self.own_files[name]
            if others:
                raise EvalsqlError(f"Two files are called '{name}': {path} and {others[0]}. Rename one.")
            if self._tells and name in self.builtin_files and not is_replaced and name not in self.notes:
                self.notes[name] = (
                    f"Using {path} in place of the built-in query '{name}'. Reports and built-in queries do not, "
                    f'unless {self.project.path} has replace = ["{name}"].'
                )
                note(self.notes[name])
            return self._load(path)
        if name not in self.builtin_files:
            raise unknown("query", name, self.names())
        return builtin_query(name)

    def root(self, name: str) -> Step:
        """The step that running this query by name starts from."""
        return self.step(self.find(name))

    def step(self, query: Query, using: Mapping[str, Step] | None = None) -> Step:
        using = using or {}
        is_fixed = query.builtin and not self.project.replace and all(each.is_fixed for each in using.values())
        steps = _fixed_steps if is_fixed else self._steps
        return steps.setdefault((query, *sorted(using.items())), Step(query, using, is_fixed))

    def child(self, parent: Step, name: str, using: Mapping[str, str]) -> Step:
        """What `ref(name, using=...)` means in `parent`. A stand-in keeps the meaning it has where it is named."""
        if name.lower().endswith(".sql"):
            raise EvalsqlError(f"ref() takes a query's name, not a file: leave .sql off '{name}'.")
        query = parent.query
        # An analyst's query may wrap the built-in that it shadows.
        wraps = name == query.name and not query.builtin and name in self.builtin_files
        step = parent.using.get(name) or self.step(
            builtin_query(name) if wraps else self.find(name, builtin=self._is_shared(query)), parent.using
        )
        stand_ins = {replaced: self.child(parent, stand_in, {}) for replaced, stand_in in using.items()}
        return self.step(step.query, {**step.using, **stand_ins}) if stand_ins else step

    def parameters(self, step: Step, trail: tuple[Step, ...] = ()) -> dict[str, Parameter]:
        """A step's own parameters, those of all it reads, and those it only accepts. The nearest declaration wins."""
        if step.parameters is None:
            found = self._needed(step, trail)
            if name := step.query.accepts:
                with blamed_on(step.query.path):
                    lender = self.find(name, builtin=name in self.builtin_files)
                    accepted = self._needed(self.step(lender, step.using), ())
                found = found | {key: each for key, each in accepted.items() if key not in found}
            step.parameters = found
        return step.parameters

    def options(self, parameters: Mapping[str, Parameter]) -> dict[str, Parameter]:
        """These parameters as a user meets them: with those that define metrics, and the project's defaults."""
        options = with_metric_options(parameters)
        with blamed_on(self.project.path):
            if self.project.gate:
                self.project.refuse_unknown_rules(next(iter(self._all_parameters())))
            for name, value in relative_to(self.project.path, self.project.defaults, parameters).items():
                # A default that defines metrics gives way to [metrics], so `Definitions` applies it.
                if name in parameters and not parameters[name].of_metric:
                    options[name] = replace(options[name], default=options[name].convert(value), required=False)
                elif name not in FIELDS and not any(name in each for each in self._all_parameters()):
                    known = {key for each in self._all_parameters() for key in each}
                    raise unknown("parameter for [defaults] called", name, known)
        return options

    def _all_parameters(self) -> Iterable[Mapping[str, Parameter]]:
        """Of each query that can be read, the likeliest first."""
        for name in ["gate", *self.builtin_files, *self.own_files]:
            with suppress(EvalsqlError):
                yield self.parameters(self.step(self.find(name, builtin=name not in self.own_files)))

    def _needed(self, step: Step, trail: tuple[Step, ...]) -> dict[str, Parameter]:
        if step.needed is not None:
            return step.needed
        query = step.query
        if step in trail:
            cycle = " -> ".join(link.query.name for link in (*trail[trail.index(step) :], step))
            raise EvalsqlError(f"These queries ref each other in a cycle: {cycle}.")
        if len(trail) > MAX_DEPTH:
            raise EvalsqlError(f"Queries ref each other more than {MAX_DEPTH} deep here. Look for a cycle.")
        found = dict(query.parameters)
        # An analyst's query takes every option of what it reads. Between built-ins, that would make cycles.
        inherited_from = self._needed if self._is_shared(query) else self.parameters
        for name, using, overridden, line in query.dependencies:
            with blamed_on(query.path, line):
                inherited = inherited_from(self.child(step, name, using), (*trail, step))
                for key in overridden:
                    if key not in inherited:
                        raise unknown(f"parameter of {name} called", key, inherited)
                _inherit(found, [parameter for key, parameter in inherited.items() if key not in overridden], name)
        if not query.has_header:
            with blamed_on(query.path):
                found |= {name: Parameter.declare(name, {}) for name in query.variables if name not in found}
        step.needed = found
        return found

    def _is_shared(self, query: Query) -> bool:
        """Whether built-in queries read it."""
        return query.builtin or query.name in self.project.replace

    def _check_replacements(self) -> None:
        builtin = {*self.builtin_files, *builtin_functions()}
        with blamed_on(self.project.path):
            for name in sorted(self.project.replace):
                if name not in builtin:
                    raise unknown("built-in query or function to replace called", name, builtin)
                if name not in (self.own_files if name in self.builtin_files else self.own_functions):
                    raise EvalsqlError(
                        f"Nothing of yours replaces '{name}'. `evalsql new {name} --like {name}` starts it."
                    )

    def _load(self, path: Path) -> Query:
        if path not in self._queries:
            self._queries[path] = load(path, self.jinja, builtin=False)
        return self._queries[path]


# The built-ins do not change while a program runs, so each is read once.
@cache
def _builtin_files() -> dict[str, Path]:
    return {path.stem: path for path in files_in(QUERIES, ".sql") if path.parent.name != functions.FOLDER}


@cache
def builtin_query(name: str) -> Query:
    return load(_builtin_files()[name], _builtin_jinja(), builtin=True)


@cache
def _builtin_jinja() -> Environment:
    return environment.jinja_for([], builtin=True)


@cache
def builtin_functions() -> dict[str, Function]:
    paths = files_in(QUERIES / functions.FOLDER, ".sql")
    return {each.name: each for path in paths for each in functions.read_functions(path, builtin=True)}


def _inherit(found: dict[str, Parameter], inherited: Iterable[Parameter], source: str) -> None:
    for parameter in inherited:
        if found.setdefault(parameter.name, parameter).type != parameter.type:
            raise EvalsqlError(f"{source} takes {parameter.name} as {parameter.type}. Use that type or another name.")


def files_in(folder: Path, suffix: str) -> list[Path]:
    """Hidden files and folders, such as an editor's copies, are not queries."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in sorted(names) if name.lower().endswith(suffix) and name[0] != "."]
    return found
