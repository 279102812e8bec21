"""SQL functions: the DuckDB macros in the functions/ folders, and which of them a statement calls."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import duckdb

from evalsql.query.files.query_files import QueryFileError, blamed_on, read_source
from evalsql.query.templates.lines import refuse_control_codes
from evalsql.query.templates.statements import brief

FOLDER = "functions"
# The comment right above a definition is its help.
_DEFINITION = re.compile(
    r"^((?:--.*\n)*)create\s+(?:or\s+replace\s+)?(?:temp(?:orary)?\s+)?(?:macro|function)\s+(?=(\w+)\s*\()",
    re.MULTILINE | re.IGNORECASE,
)
_AS = re.compile(r"(?<=\))\s*as\b", re.IGNORECASE)
_CALL = re.compile(r"""--.*|'[^']*'|(\w+)"?\s*\(""")


@dataclass(frozen=True)
class Function:
    name: str
    help: str
    # From its name to its semicolon.
    definition: str
    path: Path
    line: int
    builtin: bool

    @property
    def statement(self) -> str:
        return f"create or replace temp macro {self.definition}"

    @property
    def signature(self) -> str:
        return " ".join(_AS.split(self.definition, maxsplit=1)[0].split())

    @property
    def formula(self) -> str:
        return _AS.split(self.definition, maxsplit=1)[1]


def defines_some(path: Path) -> bool:
    """Any other file in a folder of that name is a query."""
    with blamed_on(path):
        return path.parent.name == FOLDER and bool(_DEFINITION.search(read_source(path)))


def read_functions(path: Path, *, builtin: bool) -> Iterator[Function]:
    with blamed_on(path):
        source = read_source(path)
        refuse_control_codes(source)
    starts = list(_DEFINITION.finditer(source))
    if re.sub(r"--.*|\s", "", source[: starts[0].start()]):
        raise QueryFileError(path, "A file of functions holds only `create macro NAME(...) as ...;` statements.")
    for start, end in zip(starts, [*(later.start() for later in starts[1:]), len(source)], strict=True):
        help_text = " ".join(line.removeprefix("--").strip() for line in start[1].splitlines())
        line = source.count("\n", 0, start.end()) + 1
        function = Function(start[2].lower(), help_text, source[start.end() : end].strip(), path, line, builtin)
        yield function if builtin else _checked(function)


def _checked(function: Function) -> Function:
    """A function file must not bring in a statement of any other kind."""
    try:
        statements = duckdb.extract_statements(function.statement)
    except duckdb.Error as error:
        raise QueryFileError(function.path, brief(error), function.line) from None
    if len(statements) != 1:
        problem = "Each statement here is a `create macro`, and starts its own line."
        raise QueryFileError(function.path, problem, function.line)
    return function


def called(texts: Iterable[str], functions: Mapping[str, Function]) -> list[Function]:
    """The functions that this SQL calls, directly or not, each after those that it needs."""
    ordered: dict[str, Function] = {}
    seen: set[str] = set()

    def visit(sql: str) -> None:
        for name in _names_called(sql):
            if name in functions and name not in seen:
                seen.add(name)
                visit(functions[name].definition)
                ordered[name] = functions[name]

    for text in texts:
        visit(text)
    return list(ordered.values())


@lru_cache(maxsize=256)
def _names_called(sql: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str.lower, _CALL.findall(sql))))
