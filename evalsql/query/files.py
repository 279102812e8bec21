"""One query file: a TOML header and a Jinja SELECT."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2

from evalsql.errors import EvalsqlError, unknown
from evalsql.query import templates
from evalsql.query.cache import remembered
from evalsql.query.parameters import Parameter

HEADER_KEYS = {"help": str, "params": dict, "check": bool, "guards": list, "materialize": bool, "needs_database": bool}
_OPENING_COMMENT = re.compile(r"\s*/\*(.*?)\*/", re.DOTALL)
# An opening comment in prose is a comment; one with a line of TOML is a header.
_TOML_LINE = re.compile(r"""^\s*(\[params|[\w-]+\s*=\s*(["'\[{]|true\b|false\b))|^\s*(help|check)\s*=""", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Query:
    name: str
    path: Path
    builtin: bool
    help: str
    # Those it declares itself; `Step.parameters` adds the inherited ones.
    parameters: Mapping[str, Parameter]
    has_header: bool
    check: bool
    guards: tuple[str, ...]
    materialize: bool
    needs_database: bool
    references: list[templates.Reference]
    variables: list[str]
    template: jinja2.Template


class QueryFileError(EvalsqlError):
    """A fault in a query file, with its place."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        super().__init__(f"{path}{f':{line}' if line else ''}: {problem}")
        self.path, self.problem, self.line = path, problem, line


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Report what goes wrong in reading a file as that file's fault."""
    try:
        yield
    except QueryFileError:
        raise
    except jinja2.TemplateSyntaxError as error:
        raise QueryFileError(path, f"Jinja cannot read this: {error.message}", error.lineno) from None
    except UnicodeError:
        raise QueryFileError(path, "The file is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, RecursionError, SyntaxError, EvalsqlError) as error:
        raise QueryFileError(path, str(error)) from None


def load(path: Path, jinja: jinja2.Environment, *, builtin: bool) -> Query:
    with blamed_on(path):
        source = path.read_text(encoding="utf-8-sig")
        header, references, variables, code = remembered(source, lambda: _analyse(source, jinja))
        return Query(
            name=path.stem,
            path=path,
            builtin=builtin,
            help=header.get("help", "").strip(),
            parameters=declared_parameters(header),
            has_header=bool(header),
            check=header.get("check", False),
            guards=tuple(map(str, header.get("guards", ()))),
            materialize=header.get("materialize", False) or header.get("check", False),
            needs_database=header.get("needs_database", True),
            references=references,
            variables=variables,
            template=jinja.template_class.from_code(jinja, code, jinja.make_globals(None)),
        )


def declared_parameters(header: Mapping[str, Any]) -> dict[str, Parameter]:
    return {name: Parameter.declare(name, declared) for name, declared in header.get("params", {}).items()}


def parse_header(text: str, keys: Mapping[str, type]) -> dict[str, Any]:
    """TOML with only these keys, each of its type."""
    import json
    import tomllib

    try:
        header = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise EvalsqlError(f"The header is not valid TOML: {error}.") from None
    for key, value in header.items():
        if key not in keys:
            raise unknown("header key", key, keys)
        if not isinstance(value, keys[key]):
            raise EvalsqlError(f"The header cannot have {key} = {value!r}.")
    # A TOML date becomes its text, the only type of parameter that can hold one.
    return dict(json.loads(json.dumps(header, default=str)))


def _analyse(
    source: str, jinja: jinja2.Environment
) -> tuple[dict[str, Any], list[templates.Reference], list[str], CodeType]:
    header: dict[str, Any] = {}
    comment = _OPENING_COMMENT.match(source)
    if comment and _TOML_LINE.search(comment[1]):
        # Blank lines stand in for what is cut, so that line numbers stay those of the file.
        header = parse_header("\n" * source.count("\n", 0, comment.start(1)) + comment[1], HEADER_KEYS)
        source = "\n" * comment[0].count("\n") + source[comment.end() :]
    template = jinja.parse(source)
    return header, templates.references(template), templates.variables(template), jinja.compile(template)
