"""Data tests: NAME.test.toml beside NAME.sql gives rows and parameters, and the rows or refusal to expect."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.location import Location
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.parameters import relative_to, resolve, with_metric_options
from evalsql.query.files.query_files import QueryFileError, blamed_on, parse_header, read_source
from evalsql.session import open_session
from evalsql.sqltext import identifier
from evalsql.workbench.given import Scratch
from evalsql.workbench.rows import DIFFERENCES_SHOWN, Table, differences

SUFFIX = ".test.toml"
FILE_KEYS = {"params": dict, "given": dict, "test": list}
TEST_KEYS = {"name": str, "params": dict, "given": dict, "expect": str, "refusal": str, "ordered": bool}


@dataclass(frozen=True)
class DataTest:
    path: Path
    line: int | None
    name: str
    params: Mapping[str, Any]
    given: Mapping[str, str]
    expect: Table | None
    refusal: str | None
    ordered: bool

    def failure(self, catalog: Catalog, step: Step, scratch: Scratch) -> QueryFileError | None:
        try:
            lines = self._differences(catalog, step, scratch)
        except EvalsqlError as error:
            lines = str(error).splitlines()
        problem = "\n    ".join([f"The test '{self.name}' failed.", *lines])
        return QueryFileError(self.path, problem, self.line) if lines else None

    def _differences(self, catalog: Catalog, step: Step, scratch: Scratch) -> list[str]:
        declared = with_metric_options(catalog.parameters(step))
        files = {name for name in self.given if name in declared and declared[name].takes_file}
        database = scratch.database({name: text for name, text in self.given.items() if name not in files})
        given = relative_to(self.path, self.params, declared)
        given |= {name: scratch.file(self.given[name], is_json=declared[name].type == "json") for name in files}
        try:
            with open_session(Location(database), catalog, declared, resolve(declared, given)) as session:
                answer = session.answer(step)
                _ = answer.status
                if self.expect is None:
                    for _row in answer.stream():
                        pass
                    return [f'It ran, and should have been refused with "{self.refusal}".']
                for column in self.expect.columns:
                    if column not in answer.columns:
                        raise unknown("column", column, answer.columns)
                rows = answer.stream([identifier(column) for column in self.expect.columns])
                actual = list(islice(rows, len(self.expect.rows) + DIFFERENCES_SHOWN))
        except EvalsqlError as error:
            if self.refusal is None:
                raise
            return [] if self.refusal in error.args[0] else [f'It was refused without "{self.refusal}":', str(error)]
        return differences(self.expect, actual, ordered=self.ordered)


def tests_of(query_path: Path) -> list[DataTest]:
    """The tests beside a query; none if it has no test file."""
    path = query_path.with_suffix(SUFFIX)
    if not path.exists():
        return []
    with blamed_on(path):
        source = read_source(path)
        shared = parse_header(source, FILE_KEYS)
        if not shared.get("test"):
            raise EvalsqlError("There are no tests here. Start each with [[test]].")
    starts = (source.count("\n", 0, found.start()) + 1 for found in re.finditer(r"(?m)^ *\[\[ *test *]]", source))
    return [_test(path, next(starts, None), number, shared, own) for number, own in enumerate(shared["test"], 1)]


def _test(path: Path, line: int | None, number: int, shared: Mapping[str, Any], own: Any) -> DataTest:
    with blamed_on(path, line):
        if not isinstance(own, dict):
            raise EvalsqlError("Start each test with [[test]].")
        for key, value in own.items():
            if key not in TEST_KEYS:
                raise unknown("key of a test called", key, TEST_KEYS)
            if not isinstance(value, TEST_KEYS[key]):
                raise EvalsqlError(f"A test cannot have {key} = {value!r}.")
        if ("expect" in own) == ("refusal" in own) or own.get("refusal") == "":
            raise EvalsqlError("A test has either `expect`, its rows, or `refusal`, a part of the error message.")
        given = {**shared.get("given", {}), **own.get("given", {})}
        if not all(isinstance(text, str) for text in given.values()):
            raise EvalsqlError('Write each given table as text between """ and """.')
        params = [*shared.get("params", {}).items(), *own.get("params", {}).items()]
        return DataTest(
            path,
            line,
            name=own.get("name", f"number {number}"),
            params={name.replace("-", "_"): value for name, value in params},
            given=given,
            expect=Table.parse(own["expect"]) if "expect" in own else None,
            refusal=own.get("refusal"),
            ordered=own.get("ordered", True),
        )
