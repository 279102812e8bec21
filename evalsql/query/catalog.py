"""Finding queries by name, and working out what each one reads and takes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evalsql.errors import EvalsqlError, unknown
from evalsql.query import templates
from evalsql.query.files import Query, blamed_on, load
from evalsql.query.parameters import Parameter
from evalsql.resources import QUERIES
from evalsql.text import note

MAX_DEPTH = 60


@dataclass(eq=False)
class Step:
    """A query, with the steps that stand in for some of the queries beneath it."""

    query: Query
    using: Mapping[str, "Step"]
    # Its own parameters, then those it inherits through `ref`. Set by `Catalog.parameters`.
    parameters: dict[str, Parameter] | None = field(default=None, repr=False)


class Catalog:
    """The built-in queries, and analysts' own from ./queries, EVALSQL_PATH and the given folders."""

    def __init__(self, folders: Iterable[str | Path] = (), *, notes: bool = True) -> None:
        given = [Path(folder) for folder in folders]
        for folder in given:
            if not folder.is_dir():
                raise EvalsqlError(f"There is no query folder {folder}. Check the path given to --queries.")
        from_environment = [Path(entry) for entry in os.environ.get("EVALSQL_PATH", "").split(os.pathsep) if entry]
        # In evalsql's own source tree, ./queries holds the built-ins, wherever the running copy is installed.
        self._in_checkout = os.path.isfile("evalsql/resources.py")  # noqa: PTH113 - never raises
        local = [] if self._in_checkout else [Path("queries")]
        distinct = {folder.resolve(): folder for folder in [*given, *local, *from_environment]}
        self.folders = [folder for real, folder in distinct.items() if real != QUERIES.resolve() and real.is_dir()]
        self.jinja = templates.environment([QUERIES, *self.folders])
        self._queries: dict[Path, Query] = {}
        self._steps: dict[tuple[object, ...], Step] = {}
        self._notes, self._noted = notes, set[str]()

    @cached_property
    def builtin_files(self) -> dict[str, Path]:
        return {path.stem: path for path in files_in(QUERIES, ".sql")}

    @cached_property
    def own_files(self) -> dict[str, list[Path]]:
        """Analysts' files by name. Several under one name are an error only when that name is used."""
        builtin = QUERIES.resolve()
        distinct = {path.resolve(): path for folder in self.folders for path in files_in(folder, ".sql")}
        if self._in_checkout:  # `evalsql new` writes here too.
            added = (path for path in files_in(Path("queries"), ".sql") if path.stem not in self.builtin_files)
            distinct |= {path.resolve(): path for path in added}
        by_name: dict[str, list[Path]] = {}
        for real, path in distinct.items():
            if not real.is_relative_to(builtin):
                by_name.setdefault(path.stem, []).append(path)
        return by_name

    def names(self) -> list[str]:
        """Every public query. A leading underscore marks a private step."""
        return sorted(name for name in {*self.builtin_files, *self.own_files} if not name.startswith("_"))

    def find(self, name: str, *, builtin: bool = False) -> Query:
        """The query with this name, or in this .sql file. `builtin` passes over analysts' queries."""
        if name.lower().endswith(".sql"):
            if not Path(name).is_file():
                raise EvalsqlError(f"There is no file {name}. `evalsql list` shows the named queries.")
            return self._load(Path(name), builtin=False)
        if not builtin and name in self.own_files:
            path, *others = self.own_files[name]
            if others:
                raise EvalsqlError(f"Two files are called '{name}': {path} and {others[0]}. Rename one.")
            if self._notes and name in self.builtin_files and name not in self._noted:
                self._noted.add(name)
                note(f"Using {path} in place of the built-in query '{name}'.")
            return self._load(path, builtin=False)
        if name not in self.builtin_files:
            raise unknown("query", name, self.names())
        return self._load(self.builtin_files[name], builtin=True)

    def root(self, name: str) -> Step:
        """The step that running this query by name starts from."""
        return self.step(self.find(name))

    def step(self, query: Query, using: Mapping[str, Step] | None = None) -> Step:
        using = using or {}
        return self._steps.setdefault((query, *sorted(using.items())), Step(query, using))

    def child(self, parent: Step, name: str, using: Mapping[str, str]) -> Step:
        """What `ref(name, using=...)` means in `parent`. A stand-in keeps the meaning it has where it is named."""
        if name.lower().endswith(".sql"):
            raise EvalsqlError(f"ref() takes a query's name, not a file: leave .sql off '{name}'.")
        step = parent.using.get(name) or self.step(
            self.find(name, builtin=self._means_builtin(parent, name)), parent.using
        )
        stand_ins = {replaced: self.child(parent, stand_in, {}) for replaced, stand_in in using.items()}
        return self.step(step.query, {**step.using, **stand_ins}) if stand_ins else step

    def parameters(self, step: Step, trail: tuple[Step, ...] = ()) -> dict[str, Parameter]:
        """A step's own parameters and those of all it reads; the nearest declaration of a name wins."""
        if step.parameters is not None:
            return step.parameters
        query = step.query
        if step in trail:
            cycle = " -> ".join(link.query.name for link in (*trail[trail.index(step) :], step))
            raise EvalsqlError(f"These queries ref each other in a cycle: {cycle}.")
        if len(trail) > MAX_DEPTH:
            raise EvalsqlError(f"Queries ref each other more than {MAX_DEPTH} deep here. Look for a cycle.")
        found = dict(query.parameters)
        for name, using, overridden, line in query.dependencies:
            with blamed_on(query.path, line):
                inherited = self.parameters(self.child(step, name, using), (*trail, step))
                for key in overridden:
                    if key not in inherited:
                        raise unknown(f"parameter of {name} called", key, inherited)
                _inherit(found, [parameter for key, parameter in inherited.items() if key not in overridden], name)
        if not query.has_header:
            with blamed_on(query.path):
                found |= {name: Parameter.declare(name, {}) for name in query.variables if name not in found}
        step.parameters = found
        return found

    def _means_builtin(self, parent: Step, name: str) -> bool:
        # An analyst's query may wrap the built-in that it shadows.
        return parent.query.builtin or (name == parent.query.name and name in self.builtin_files)

    def _load(self, path: Path, *, builtin: bool) -> Query:
        if path not in self._queries:
            self._queries[path] = load(path, self.jinja, builtin=builtin)
        return self._queries[path]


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
