"""How some rows were made, as SQL and as a command. Pages get passed around, so neither reveals an absolute path."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evalsql.location import DEFAULT_DATABASE, Location
from evalsql.query import conditions
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.facts.definitions import Definitions
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.parameters import MetricOption, Parameter

# Stands for a folder outside the working one, or for wherever a data frame would be saved.
ELSEWHERE = "PATH/TO"


@dataclass(frozen=True)
class Origin:
    location: Location
    catalog: Catalog
    # The parameters as they were given, and as the queries saw them: there, a file has become the arm it holds.
    given: Mapping[str, Any]
    values: Mapping[str, Any]
    definitions: Definitions | None = None
    # A terminal is not passed around, and its commands should run as they stand.
    hides_paths: bool = True

    def sql(self, step: Step) -> str:
        """The query and all it reads, as one statement."""
        values = {
            name: _shareable(self.values[name], name) if parameter.type == "table" else self.values[name]
            for name, parameter in self.catalog.parameters(step).items()
            if self.values.get(name) is not None
        }
        if definitions := copy(self.definitions):
            definitions.lookups = [
                replace(each, source=_shareable(each.source, "costs")) for each in definitions.lookups
            ]
        return Compiler(self.catalog, None, definitions, literals=True).standalone(step, values)

    def command(self, step: Step, /, **values: Any) -> str:
        """The `evalsql run` line that gives the same rows from the same folder, or those for these other values."""
        query = step.query
        named = query.builtin or query.path in self.catalog.own_files.get(query.name, ())
        words = ["evalsql", "run", query.name if named else _shareable(query.path)]
        for parameter in self.catalog.options(self.catalog.parameters(step)).values():
            words += _flag(parameter, values.get(parameter.name, self._as_typed(parameter)))
        for folder in () if query.builtin else self.catalog.folders:
            words += [] if folder == Path("queries") else ["--queries", _shareable(folder)]
        return shlex.join([*words, *_data_flags(self.location, self.reads_files, self._path)])

    def command_named(self, name: str, /, **values: Any) -> str:
        return self.command(
            self.catalog.step(self.catalog.find(name, builtin=name in self.catalog.builtin_files)), **values
        )

    def shareable(self, text: str) -> str:
        """A sentence in which the paths that this call was given are written as in its command."""
        given = [*self.location.sources, *self.given.values(), self.location.database]
        paths = [*given, self.catalog.project.path, *self.catalog.folders]
        folders = {Path(path).parent for path in paths if isinstance(path, str | os.PathLike)}
        outside = [folder for folder in folders if folder.is_absolute() and not folder.is_relative_to(Path.cwd())]
        for folder in sorted([Path.cwd(), *outside], key=lambda each: -len(each.parts)):
            if folder.name:
                start = rf"(?<![\w./]){re.escape(f'{folder}{os.sep}')}"
                text = re.sub(start, f"{ELSEWHERE}/" if folder in outside else "", text)
        return text

    @property
    def reads_files(self) -> bool:
        has_sides = any(given is not self.values.get(name) for name, given in self.given.items())
        return bool(has_sides or self.location.sources or self.location.table)

    def _as_typed(self, parameter: Parameter) -> Any:
        given = self.given.get(parameter.name)
        became_an_arm = parameter.takes_arm and given is not self.values.get(parameter.name)
        is_source = given is not None and (became_an_arm or parameter.type == "table")
        return self._path(given, parameter.name) if is_source else given

    def _path(self, source: Any, name: str = "results") -> str:
        return (
            _shareable(source, name) if self.hides_paths or not isinstance(source, str | os.PathLike) else str(source)
        )


def _flag(parameter: Parameter, value: Any) -> list[str]:
    if value in (None, parameter.default):
        return []
    if isinstance(parameter, MetricOption):
        return [word for name, each in value.items() for word in (parameter.flag, f"{name}={each}" if name else each)]
    if parameter.type == "json":
        # Only its content was kept.
        return [parameter.flag, f"{ELSEWHERE}/{parameter.name}.json"]
    if parameter.name == "where":
        return [parameter.flag, conditions.printable(str(value))]
    if parameter.type == "bool":
        return [parameter.flag if value else f"--no-{parameter.flag[2:]}"]
    return [parameter.flag, ",".join(value) if parameter.type == "list" else str(value)]


def _data_flags(location: Location, reads_files: bool, written: Callable[[Any], str]) -> Iterator[str]:
    reading = location.reading
    is_default = location.database == DEFAULT_DATABASE and not (reads_files and location.is_named)
    is_implied = location.database == location.implied if location.implied else is_default
    options = {
        "--db": [] if is_implied else [written(location.database)],
        "--from": map(written, location.sources),
        "--map": map("=".join, reading.map.items()),
        "--score": reading.score,
        "--compute": reading.compute,
        "--positive": filter(None, [reading.positive]),
        "--encoding": filter(None, [reading.encoding]),
        "--reader": map(_shareable, filter(None, [reading.reader])),
        "--rows": filter(None, [reading.rows]),
        "--arm-columns": reading.arm_columns,
        "--knobs": reading.knobs,
        "--duplicates": filter(None, [reading.duplicates]),
        "--contract": (f"{key}={value}" for key, value in reading.contract.items()),
        # A cluster's address may hold a token.
        "--spark": [] if location.spark is None else ["URL"],
        "--table": filter(None, [location.table]),
    }
    for flag, values in options.items():
        for value in values:
            yield from (flag, value)
    if reading.exact_match:
        yield "--exact-match"


def _shareable(source: Any, name: str = "results") -> str:
    """A relative path as it was typed. Of any other path, only what lies below the working folder."""
    if not isinstance(source, str | os.PathLike):
        return f"{ELSEWHERE}/{name}.parquet"
    path = Path(source)
    if not path.is_absolute():
        return str(source)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else f"{ELSEWHERE}/{path.name}"
